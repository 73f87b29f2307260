"""Sharing class scores among leaves that belong together, since the head sees one leaf at a time."""

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import kernel

_STEPS = 8
_RESTART = 0.15
_STAY = 0.2  # Times a leaf's side, as if it bordered on itself: a leaf with sharp edges keeps its scores.


def smooth(shares: Floats, leaves: Leaves, bonds: Floats) -> Floats:
    """Average `shares` over a random walk from each leaf that seldom leaves its object."""
    weights = (leaves.lengths * bonds**3).astype(np.float32)
    return _walk(shares, leaves.pairs, weights, np.float32(_STAY) * np.sqrt(leaves.areas))


@kernel
def _walk(start: Floats, pairs: Ints, weights: Floats, stay: Floats) -> Floats:
    """Personalised PageRank, by power iteration."""
    totals = stay.copy()
    for e in range(len(pairs)):
        totals[pairs[e, 0]] += weights[e]
        totals[pairs[e, 1]] += weights[e]
    current = start
    for _ in range(_STEPS):
        gathered = current * stay.reshape(-1, 1)
        for e in range(len(pairs)):
            a, b = pairs[e, 0], pairs[e, 1]
            for k in range(start.shape[1]):
                gathered[a, k] += weights[e] * current[b, k]
                gathered[b, k] += weights[e] * current[a, k]
        current = np.float32(1 - _RESTART) * gathered / totals.reshape(-1, 1) + np.float32(_RESTART) * start
    return current
