"""Backs, seats, tops and legs: by their looks, and by their height against the whole's level surface."""

import math
from collections.abc import Collection, Iterator
from functools import partial

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.labeling.geometry import Geometry
from hier_seg.labeling.parts.looks import Looks
from hier_seg.labeling.parts.masks import Divider, Piece, Window, pieces, shifted, stretched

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
_MOSTLY_MEASURED = 0.6  # Below this, holes in depth come from a black or shiny surface, not from shadows.
_WIDEST_GAP = 0.22  # Metres between slats.
_BEHIND = 0.025  # Metres at a depth of 1 m. Like Kinect noise, it grows with depth.


def furniture_parts(whole: str, regions: Collection[int], looks: Looks) -> Divider:
    """How to divide these chairs, sofas or tables."""
    head = looks.heads.furniture
    grids = looks.shares(head, regions).transpose(2, 0, 1)[list(map(head.classes.index, SPANS[whole]))]
    return partial(_parts, whole, grids / grids.sum(axis=0), looks.evidence.geometry)


def _parts(whole: str, grids: Floats, geometry: Geometry, window: Window, mask: Bools) -> Iterator[Piece]:
    names, shares = tuple(SPANS[whole]), _shares(whole, grids, geometry, window, mask)
    choice, sureness = np.full(mask.shape, -1, np.int8), np.zeros(mask.shape, np.float32)
    choice[mask], sureness[mask] = shares.argmax(axis=0), shares.max(axis=0) / shares.sum(axis=0)
    everything = (slice(0, mask.shape[0]), slice(0, mask.shape[1]))
    for number, name in enumerate(names):
        own = choice == number
        if name == "chair_back":
            own &= ~_seen_through(own, geometry.frame.depth[window], geometry.frame.intrinsics.fx)
        if name == whole or np.count_nonzero(own) < _MIN_PIXELS:
            continue
        # A whole has one back or seat, even if something cuts it in two, but it has several legs.
        for place, piece in pieces(own, _MIN_PIXELS) if name.endswith("_leg") else [(everything, own)]:
            yield Piece(name, shifted(place, window), piece, float(sureness[place][piece].mean()))


def _shares(whole: str, grids: Floats, geometry: Geometry, window: Window, mask: Bools) -> Floats:
    """For each part and each pixel of the mask: its share by looks, cut down where the height is wrong."""
    shares = np.stack([stretched(grid, geometry.heights.shape, window)[mask] for grid in grids])
    measured, heights = geometry.frame.depth[window][mask] > 0, geometry.heights[window][mask]
    level = next(n for n, name in enumerate(SPANS[whole]) if name.endswith(("_seat", "_top")))
    surface = surface_height(heights, (geometry.normals[window] @ geometry.up)[mask], shares[level])
    if surface is not None:
        shares *= np.where(
            measured & ~within_spans(whole, heights - surface), np.float32(_OUT_OF_SPAN), np.float32(1)
        )
    return shares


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


def within_spans(whole: str, above_surface: Floats) -> Bools:
    """For each part of a whole and each pixel, whether the pixel is at that part's height."""
    return np.array([(above_surface >= low) & (above_surface < high) for low, high in SPANS[whole].values()])


def _seen_through(mask: Bools, depth: Floats, focal: float) -> Bools:
    """The gaps between slats. An opening of the depth image closes them, and leaves planes alone."""
    measured = mask & (depth > 0)
    if np.count_nonzero(measured) <= _MOSTLY_MEASURED * np.count_nonzero(mask):
        return np.zeros_like(mask)
    distance = float(np.median(depth[measured]))
    side = 2 * round(_WIDEST_GAP * focal / max(distance, 0.5) / 2) + 1
    behind = np.where(measured, depth, np.float32(99))  # The projector's shadows fall in the gaps.
    front = cv2.morphologyEx(behind, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    return np.asarray(behind > front + _BEHIND * max(distance, 1))
