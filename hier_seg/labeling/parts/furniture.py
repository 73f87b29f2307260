"""Backs, seats, tops and legs: by their looks, and by their height against the whole's level surface."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.hierarchy import Hierarchy, Label, Role
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.geometry import Geometry
from hier_seg.labeling.masks import Mask, pieces
from hier_seg.labeling.parts.grids import stretched

_REMAINDER = (-math.inf, 0.3)  # Metres above the seat of what is no named part, such as a sofa's arms.
_LEVEL = math.cos(math.radians(25))
_MIN_LEVEL_SHARE = 0.05
_MIN_LEVEL_PIXELS = 20
_SLAB = 0.06  # Metres: the thickness of the layer in which most level pixels must lie.
_OUT_OF_SPAN = 0.03  # What is left of a part's share at the wrong height. Looks can still overrule it.
_MIN_PIXELS = 30
_MOSTLY_MEASURED = 0.6  # Below this, holes in depth come from a black or shiny surface, not from shadows.
_WIDEST_GAP = 0.22  # Metres between slats.
_BEHIND = 0.025  # Metres at a depth of 1 m. Like Kinect noise, it grows with depth.


def divisions(hierarchy: Hierarchy, classes: Sequence[str]) -> dict[str, list[Label]]:
    """A furniture head's classes by whole. One that the hierarchy lacks still takes its share of the pixels.

    A whole's own name among the classes stands for what is no named part.
    """
    shipped, by_whole = load_hierarchy(), defaultdict(list)
    for name in classes:
        source = hierarchy if name in hierarchy and hierarchy.wholes(name) else shipped
        if name in source:
            wholes = source.wholes(name)
            by_whole[(name, *wholes)[-1]].append(source[name] if wholes else Label(name, height=_REMAINDER))
    return by_whole


def divide(
    parts: Sequence[Label], grids: Floats, geometry: Geometry, whole: Mask
) -> Iterator[tuple[str, Mask, float]]:
    """The label, mask and confidence of each part of a whole. `grids` holds each part's share by token."""
    shares, shape = _shares(parts, grids, geometry, whole), whole.pixels.shape
    choice, sureness = np.full(shape, -1, np.int8), np.zeros(geometry.heights.shape, np.float32)
    choice[whole.pixels] = shares.argmax(axis=0)
    sureness[whole.window][whole.pixels] = shares.max(axis=0) / shares.sum(axis=0)
    for number, part in enumerate(parts):
        own = choice == number
        if part.role == Role.BACK:
            own &= ~_seen_through(own, geometry.frame.depth[whole.window], geometry.frame.intrinsics.fx)
        if np.count_nonzero(own) >= _MIN_PIXELS:
            # A whole has one back or seat, even if something cuts it in two, but it has several legs.
            masks = pieces(own, _MIN_PIXELS, *whole.box[:2]) if part.role == Role.LEG else [whole.where(own)]
            yield from ((part.name, mask, float(mask.under(sureness).mean())) for mask in masks)


def _shares(parts: Sequence[Label], grids: Floats, geometry: Geometry, whole: Mask) -> Floats:
    """For each part and each pixel of the whole: its share by looks, cut down where the height is wrong."""
    grids = grids / grids.sum(axis=0)
    shares = np.stack([stretched(grid, geometry.heights.shape, whole.window)[whole.pixels] for grid in grids])
    measured, heights = whole.under(geometry.frame.depth) > 0, whole.under(geometry.heights)
    top = shares[[part.role == Role.TOP for part in parts]].sum(axis=0)
    surface = surface_height(heights, whole.under(geometry.normals) @ geometry.up, top)
    if surface is not None:
        misplaced = measured & ~within_spans(parts, heights - surface)
        shares *= np.where(misplaced, np.float32(_OUT_OF_SPAN), np.float32(1))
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


def within_spans(parts: Sequence[Label], above_surface: Floats) -> Bools:
    """For each part of a whole and each pixel, whether the pixel is at that part's height."""
    spans = (part.height or (-math.inf, math.inf) for part in parts)
    return np.array([(above_surface >= low) & (above_surface < high) for low, high in spans])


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
