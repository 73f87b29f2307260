"""The planes of walls, floors and ceilings: which leaves lie in them, and which are seen through them."""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import components

_MOST_PLANES = 6
_MIN_LEAVES = 12  # That look like a surface, for a plane to be fitted to them.
_NOISE = (0.008, 0.004)  # Metres off a plane that a leaf on it may read: at any depth, and per square metre.
_PARALLEL = 0.85
_BEYOND = 0.7  # Metres behind a wall. Niches and cupboards are shallower.
_FRAMED = 0.6  # The share of an opening's outline, and of its lower edge, that must be the wall itself.


@dataclass(frozen=True, eq=False)
class Surfaces:
    """By leaf."""

    plane: Ints
    """The plane that it lies in, or -1."""
    tolerance: Floats
    """How far from that plane it may be, in metres."""
    beyond: Bools
    """Whether it shows through an opening with wall all round it: a mirror or a window, but no doorway."""


def find_surfaces(evidence: Evidence, shares: Floats) -> Surfaces:
    """Fit a plane to each smooth patch in which enough leaves have most of their `shares` in surfaces."""
    leaves, sums = evidence.leaves, evidence.sums
    tolerance = (_NOISE[0] + _NOISE[1] * np.square(sums.depths)).astype(np.float32)
    measured = (sums.measured > 0.5) & (leaves.patches >= 0)
    plane, beyond = np.full(len(leaves), -1), np.zeros(len(leaves), bool)
    counts = np.bincount(leaves.patches[measured & (shares > 0.5)])
    for patch in np.argsort(-counts, kind="stable")[
        : min(_MOST_PLANES, np.count_nonzero(counts >= _MIN_LEAVES))
    ]:
        points = sums.centres[measured & (shares > 0.5) & (leaves.patches == patch)]
        middle = points.mean(axis=0)
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        behind = (sums.centres - middle) @ (normal * np.sign(normal @ middle))
        inside = measured & (np.abs(behind) < tolerance) & (np.abs(sums.normals @ normal) > _PARALLEL)
        plane[inside & (plane < 0)] = patch
        if abs(normal[2]) < 0.5 and (far := measured & (behind > _BEYOND)).any():
            beyond |= far & _framed(
                leaves, ~measured | (behind > 2 * tolerance), np.abs(behind) < 2 * tolerance
            )
    return Surfaces(plane, tolerance, beyond)


def _framed(leaves: Leaves, opening: Bools, wall: Bools) -> Bools:
    """The leaves of the openings that stay inside the image, and have wall around and below them."""
    piece = components(len(leaves), leaves.pairs[opening[leaves.pairs].all(axis=1)])
    inner, outer = np.vstack([leaves.pairs, leaves.pairs[:, ::-1]]).T
    outline = np.tile(leaves.lengths, 2) * (opening[inner] & ~opening[outer])
    bottoms = np.zeros(len(leaves), np.int32)
    np.maximum.at(bottoms, piece, leaves.boxes[:, 3])
    framed = np.ones(len(leaves), bool)
    for edge in (outline, outline * (leaves.boxes[outer, 3] > bottoms[piece[inner]])):
        total, walled = (np.bincount(piece[inner], edge * x, len(leaves)) for x in (1, wall[outer]))
        framed &= walled > _FRAMED * total
    height, width = leaves.image.shape
    at_rim = (leaves.boxes[:, 0] == 0) | (leaves.boxes[:, 2] == width) | (leaves.boxes[:, 3] == height)
    return np.asarray(opening & (framed & (np.bincount(piece, at_rim, len(leaves)) == 0))[piece])
