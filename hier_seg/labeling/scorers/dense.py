"""The trained class head as a scorer: Wu's w for every leaf and proposal."""

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head
from hier_seg.labeling.proposals.affinity import Affinity
from hier_seg.labeling.proposals.objects import Proposals
from hier_seg.labeling.scorers.scores import log_odds
from hier_seg.labeling.scorers.smoothing import smooth

OWN_WEIGHT = 0.4
"""How much a whole object's pooled features count against the mean of its leaves.

Pooling makes a mixed segment look pure, so the weight falls with the proposal's wholeness.
"""


def score_leaves(head: Head, evidence: Evidence, affinity: Affinity) -> Floats:
    """Each class's share of each leaf."""
    return smooth(head.predict(evidence.features), evidence.leaves, affinity.bonds)


def score_proposals(head: Head, proposals: Proposals, by_leaf: Floats) -> Floats:
    """Each class's share of each proposal."""
    shares, larger = proposals.mean(by_leaf), np.s_[len(by_leaf) :]
    own = OWN_WEIGHT * proposals.wholeness[larger, None]
    shares[larger] += own * (head.predict(proposals.features[larger]) - shares[larger])
    return shares


def dense_cues(proposals: Proposals, rows: Ints, scores: Floats) -> Floats:
    """What a label's confidence is calibrated on. `scores` holds its w, with a row for each of `rows`."""
    own = np.array([log_odds(proposals.wholeness[rows]), np.log(proposals.areas[rows])])
    return np.stack(np.broadcast_arrays(log_odds(scores).T, *own)).T
