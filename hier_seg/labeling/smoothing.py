"""Sharing class scores among leaves that belong together.

The head sees one leaf at a time, so its errors are speckled. The CRF's edge terms could iron them out, but
edge terms that strong make it ten times slower to solve. A random walk does it first, in a millisecond.
"""

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import kernel

_STEPS = 12
_RESTART = 0.1
_PER_BOUNDARY = 6.0
_PER_TOKEN_DISTANCE = 5.0
_STAY = 0.2  # Times a leaf's side, as if it bordered on itself: a leaf with sharp edges keeps its scores.


def smooth(shares: Floats, leaves: Leaves, tokens: Floats) -> Floats:
    """Average `shares` over a walk from each leaf that avoids edges and changes of appearance."""
    weights = leaves.lengths * np.exp(
        -_PER_BOUNDARY * leaves.boundary - _PER_TOKEN_DISTANCE * _cosine_distances(tokens, leaves.pairs)
    )
    return _walk(shares, leaves.pairs, weights.astype(np.float32), np.float32(_STAY) * np.sqrt(leaves.areas))


@kernel
def _cosine_distances(vectors: Floats, pairs: Ints) -> Floats:
    distances = np.empty(len(pairs), np.float32)
    for e in range(len(pairs)):
        a, b = vectors[pairs[e, 0]], vectors[pairs[e, 1]]
        ab = aa = bb = np.float32(0)
        for c in range(len(a)):
            ab, aa, bb = ab + a[c] * b[c], aa + a[c] * a[c], bb + b[c] * b[c]
        distances[e] = 1 - ab / (np.sqrt(aa) * np.sqrt(bb) + 1e-9)
    return distances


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
