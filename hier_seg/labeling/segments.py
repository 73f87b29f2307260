"""Step 3 of Wu's Algorithm 1: the candidate segments, and each class's share of them."""

from collections.abc import Iterable

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import describe, sum_members
from hier_seg.labeling.head import Head
from hier_seg.labeling.smoothing import smooth
from hier_seg.labeling.trees import grow_trees, with_leaves

_OWN_WEIGHT = 0.25
"""How much a larger segment's own features count against the mean of its leaves.

Pooled features make a mixed segment look pure, so on their own they would swallow small neighbours.
"""


def score_leaves(head: Head, evidence: Evidence) -> Floats:
    """Each class's share of each leaf."""
    return smooth(head.predict(describe(evidence.sums)), evidence.leaves, evidence.sums.tokens)


def score_segments(head: Head, evidence: Evidence, trees: Iterable[str]) -> tuple[Bools, Floats]:
    """The leaves and the segments of `trees`, as rows of member leaves and rows of class shares."""
    leaves, sums = evidence.leaves, evidence.sums
    by_leaf = score_leaves(head, evidence)
    members = with_leaves(len(leaves), grow_trees(trees, leaves, evidence.tree, sums, by_leaf).values())
    larger = members[len(leaves) :]
    of_leaves = sum_members(larger, by_leaf * leaves.areas[:, None])
    of_leaves /= of_leaves.sum(axis=1, keepdims=True)
    by_segment = _OWN_WEIGHT * head.predict(describe(sums, larger)) + (1 - _OWN_WEIGHT) * of_leaves
    return members, np.vstack([by_leaf, by_segment])
