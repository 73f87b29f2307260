import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.labeling.vocabulary.pacing import CROPS_PER_SECOND, Pace


@given(st.lists(st.floats(0.01, 3), max_size=60), st.integers(1, 8))
def test_crops_keep_to_the_rate_and_never_dry_up(gaps, budget):
    pace = Pace()
    assert pace.grant(0.0, budget) == budget
    grants = [pace.grant(stamp, budget) for stamp in np.cumsum(gaps)]
    assert sum(grants) <= sum(gaps) * CROPS_PER_SECOND + 1e-6
    assert all(grant <= budget and (grant or gap < 0.51) for grant, gap in zip(grants, gaps, strict=True))
