"""Backs, seats, tops and legs: by their looks, and by their height against the whole's level surface."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.labeling.geometry import Geometry
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.masks import Piece, Window, pieces, shifted, stretched

# Each part's span of height, in metres from the surface that one sits or puts things on.
SPANS = {
    "chair": {"chair_back": (0.04, math.inf), "chair_seat": (-0.08, 0.04), "chair_leg": (-math.inf, -0.08)},
    "sofa": {"sofa_back": (0.05, math.inf), "sofa_seat": (-math.inf, 0.05), "sofa": (-math.inf, 0.3)},
    "table": {"table_top": (-0.1, math.inf), "table_leg": (-math.inf, -0.1)},
}
"""A whole's own name stands for what is no named part, such as a sofa's arms."""
_LEVEL = math.cos(math.radians(25))
_MIN_LEVEL_SHARE = 0.05
_MIN_LEVEL_PIXELS = 20
_SLAB = 0.06  # Metres: the thickness of the layer in which most level pixels must lie.
_OUT_OF_SPAN = 0.03  # What is left of a part's share at the wrong height. Looks can still overrule it.
_MIN_PIXELS = 30
_BEHIND = 0.15  # Metres behind the slats nearby. What lies there is seen through a chair, and no part of it.
_SLATS = np.ones((9, 9), np.uint8)


def furniture_parts(
    whole: str, window: Window, mask: Bools, head: Head, shares: Floats, geometry: Geometry
) -> Iterator[Piece]:
    """The parts of one chair, sofa or table. `shares` is the head's output on the token grid."""
    names = tuple(SPANS[whole])
    looks = shares[..., [head.classes.index(name) for name in names]] + np.float32(1e-4)
    looks = stretched(looks / looks.sum(axis=-1, keepdims=True), geometry.heights.shape, window)[mask]
    depth = geometry.frame.depth[window]
    measured, heights = depth[mask] > 0, geometry.heights[window][mask]
    level_part = next(n for n, name in enumerate(names) if name.endswith(("_seat", "_top")))
    surface = surface_height(heights, geometry.normals[window][mask] @ geometry.up, looks[:, level_part])
    if surface is not None:
        looks *= np.where(measured[:, None] & (within_spans(whole, heights - surface) == 0), _OUT_OF_SPAN, 1)
    choice, sureness = np.full(mask.shape, -1, np.int8), np.zeros(mask.shape, np.float32)
    choice[mask], sureness[mask] = looks.argmax(axis=1), looks.max(axis=1) / looks.sum(axis=1)
    everything = (slice(0, mask.shape[0]), slice(0, mask.shape[1]))
    for number, name in enumerate(names):
        own = choice == number
        if name == "chair_back":
            own &= depth < cv2.erode(np.where(own & (depth > 0), depth, np.float32(99)), _SLATS) + _BEHIND
        if name == whole or np.count_nonzero(own) < _MIN_PIXELS:
            continue
        # A whole has one back or seat, even if something cuts it in two, but it has several legs.
        for place, piece in pieces(own, _MIN_PIXELS) if name.endswith("_leg") else [(everything, own)]:
            yield Piece(name, shifted(place, window), piece, float(sureness[place][piece].mean()))


def surface_height(heights: Floats, upness: Floats, support: Floats) -> float | None:
    """The height of a whole's main level surface, if enough of it is in view.

    `upness` is the upward part of each pixel's normal, and `support` how much it counts, from 0 to 1.
    """
    level = upness > _LEVEL
    order = np.argsort(heights[level])
    ordered, summed = heights[level][order], np.concatenate([[0], np.cumsum(support[level][order])])
    ends = np.searchsorted(ordered, ordered + _SLAB)
    within = summed[ends] - summed[:-1]
    if within.max(initial=0) < max(_MIN_LEVEL_PIXELS, _MIN_LEVEL_SHARE * len(heights)):
        return None
    start = within.argmax()
    return float(ordered[(start + ends[start]) // 2])


def within_spans(whole: str, above_surface: Floats) -> Floats:
    """For each pixel and each part of a whole: 1 if it is at that part's height, else 0."""
    low, high = np.array(list(SPANS[whole].values()), np.float32).T
    return ((above_surface[:, None] >= low) & (above_surface[:, None] < high)).astype(np.float32)
