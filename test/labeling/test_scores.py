import math

import numpy as np
import pytest

from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.labeling.labeler import DEFAULT_SPECIFICITY
from hier_seg.labeling.scorers.space import LabelSpace

CLASSES = ("chair", "sofa", "bed", "wall", "floor", "ceiling", "door", "window")


def best(hierarchy, specificity, **shares):
    space, row = LabelSpace(hierarchy, CLASSES), np.float32([[shares.get(name, 0) for name in CLASSES]])
    return space.names[space.best(row, specificity)[0]]


@pytest.mark.parametrize(
    ("specificity", "chair", "expected"),
    [
        (DEFAULT_SPECIFICITY, 0.97, "chair"),
        (DEFAULT_SPECIFICITY, 0.55, "sittable"),
        (math.inf, 0.55, "chair"),
    ],
)
def test_doubt_between_siblings_gives_their_parent_unless_at_max(hierarchy, specificity, chair, expected):
    assert best(hierarchy, specificity, chair=chair, sofa=1 - chair) == expected


def test_a_class_that_the_hierarchy_lacks_is_unknown():
    assert best(Hierarchy([Label("chair")]), DEFAULT_SPECIFICITY, wall=0.4, floor=0.3, chair=0.3) == "unknown"


def test_untrained_labels_do_not_shift_the_scores(hierarchy):
    more = hierarchy.extended(Label(f"chair_{n}", type_of=("chair",)) for n in range(50))
    shares = np.random.default_rng(0).dirichlet(np.ones(len(CLASSES)), 5).astype(np.float32)
    assert np.array_equal(*(LabelSpace(h, CLASSES).best(shares, 0.3) for h in (hierarchy, more)))
