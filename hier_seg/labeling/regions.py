"""Building a `Labeling` from painted regions: boxes, inner pixels and the label image follow from them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.result import Labeling, Region
from hier_seg.segmentation.kernel import kernel

_GRID = 24
"""Samples across a region's box, in the search for a pixel well inside it."""


class Draft:
    """A labelling under edit. Region ids stay as they are; a region left with no pixel is dropped."""

    def __init__(self, hierarchy: Hierarchy, instances: Ints) -> None:
        self.hierarchy = hierarchy
        self.instances: Ints = instances.astype(np.uint16)
        self.regions: dict[int, Region] = {}

    def add(
        self,
        mask: Bools,
        label: str,
        confidence: float,
        *,
        origin: tuple[int, int] = (0, 0),
        whole_id: int = 0,
        ancestors: Mapping[str, float] | None = None,
        pending: bool = False,
    ) -> int:
        """Give the pixels of `mask`, whose top left corner is at `origin` (u, v), to a new region."""
        region_id = max(self.regions, default=0) + 1
        left, top = origin
        self.instances[top : top + mask.shape[0], left : left + mask.shape[1]][mask] = region_id
        self.name(region_id, label, confidence, whole_id=whole_id, ancestors=ancestors, pending=pending)
        return region_id

    def name(
        self,
        region_id: int,
        label: str,
        confidence: float,
        *,
        whole_id: int = 0,
        ancestors: Mapping[str, float] | None = None,
        pending: bool = False,
    ) -> None:
        """Give a region its label.

        An ancestor's confidence comes from `ancestors` or from the whole, and is never below the label's own.
        """
        whole = self.regions.get(whole_id)
        known = {**whole.ancestors, whole.label: whole.confidence} if whole else {}
        known |= ancestors or {}
        chain = {name: float(max(known.get(name, 0), confidence)) for name in self.hierarchy.ancestors(label)}
        self.regions[region_id] = Region(
            region_id, whole_id, label, float(confidence), chain, (0, 0, 0, 0), (0, 0), pending
        )

    def finish(self) -> Labeling:
        """Measure the regions and draw the label image."""
        label_ids = np.zeros(max(self.regions, default=0) + 1, np.uint16)
        label_ids[list(self.regions)] = [self.hierarchy.ids[r.label] for r in self.regions.values()]
        boxes, labels = _scan(self.instances, label_ids)
        inner = _inner_pixels(self.instances, boxes)
        ordered = sorted(self.regions.values(), key=self._nesting)
        for part in reversed(ordered):
            if whole := part.whole_id:
                boxes[whole, :2] = np.minimum(boxes[whole, :2], boxes[part.id, :2])
                boxes[whole, 2:] = np.maximum(boxes[whole, 2:], boxes[part.id, 2:])
                if inner[part.id, 2] > inner[whole, 2]:
                    inner[whole] = inner[part.id]
        regions = tuple(
            replace(region, box=tuple(boxes[region.id].tolist()), pixel=tuple(inner[region.id, :2].tolist()))
            for region in ordered
            if inner[region.id, 2]
        )
        return Labeling(labels, self.instances, regions)

    def _nesting(self, region: Region) -> int:
        return 1 + self._nesting(self.regions[region.whole_id]) if region.whole_id else 0


@kernel
def _scan(ids: Ints, label_ids: Ints) -> tuple[Ints, Ints]:
    """Left, top, right and bottom of each id, and the image of their labels."""
    height, width = ids.shape
    boxes, labels = np.zeros((len(label_ids), 4), np.int32), np.empty_like(ids)
    boxes[:, 0], boxes[:, 1] = width, height
    for v in range(height):
        start, row = 0, ids[v]
        while start < width:
            n, end = row[start], start + 1
            while end < width and row[np.uint32(end)] == n:
                end += 1
            labels[v, start:end] = label_ids[n]
            boxes[n, 0], boxes[n, 1] = min(boxes[n, 0], start), min(boxes[n, 1], v)
            boxes[n, 2], boxes[n, 3] = max(boxes[n, 2], end), v + 1
            start = end
    return boxes, labels


@kernel
def _inner_pixels(ids: Ints, boxes: Ints) -> Ints:
    """Centre u, v and side of a large square inside each id, looked for on as coarse a grid as will do."""
    inner = np.zeros((len(boxes), 3), np.int32)
    for n in range(1, len(boxes)):
        left, top, right, bottom = boxes[n]
        step = max(min(right - left, bottom - top) // _GRID, 1)
        while step and right > left:
            u, v, side = _largest_square(ids[top:bottom:step, left:right:step], n)
            inner[n] = left + u * step, top + v * step, side * step
            step = 0 if side > _GRID // 8 else step // 2
    return inner


@kernel
def _largest_square(ids: Ints, n: int) -> tuple[int, int, int]:
    """Its centre u, v and its side. Of equal ones, the most central."""
    height, width = ids.shape
    best, least_offset, sides = (0, 0, 0), 0, np.zeros(width, np.int64)
    for v in range(height):
        side = diagonal = 0
        for u in range(width):
            side = min(side, sides[u], diagonal) + 1 if ids[v, u] == n else 0
            sides[u], diagonal = side, sides[u]
            if side >= max(best[2], 1):
                offset = abs(2 * (u - side // 2) - width) + abs(2 * (v - side // 2) - height)
                if side > best[2] or offset < least_offset:
                    best, least_offset = (u - side // 2, v - side // 2, side), offset
    return best
