"""Masks, and the connected pieces of an image of ids. Pieces are found among runs of pixels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.frame import resample_ids
from hier_seg.segmentation.kernel import find_root, kernel, number_sets

Box = tuple[int, int, int, int]
"""Left, top, right and bottom; the last two are exclusive."""
ROW, START, STOP, ID = range(4)
"""The columns of a table of runs."""


@dataclass(frozen=True, eq=False)
class Mask:
    """Some pixels of an image, kept within their box so that a small thing costs little."""

    box: Box
    pixels: Bools

    @classmethod
    def of(cls, pixels: Bools, left: int = 0, top: int = 0) -> Mask:
        """From an image, or from a window of one whose corner is at `left`, `top`."""
        u, v, width, height = cv2.boundingRect(pixels.view(np.uint8))
        box = left + u, top + v, left + u + width, top + v + height
        return cls(box, pixels[v : v + height, u : u + width])

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    @property
    def window(self) -> tuple[slice, slice]:
        """The box as an index into the image."""
        return np.s_[self.box[1] : self.box[3], self.box[0] : self.box[2]]

    def around(self, margin: int) -> tuple[slice, slice]:
        """The same for the box with a margin."""
        left, top, right, bottom = self.box
        return np.s_[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]

    def under(self, image: Any) -> Any:
        """The image's values at these pixels."""
        return image[self.window][self.pixels]

    def where(self, keep: Bools) -> Mask:
        """The pixels at which `keep`, which fills the box, is true."""
        return Mask.of(self.pixels & keep, *self.box[:2])

    def resized(self, shape: tuple[int, ...], to: tuple[int, ...]) -> Mask:
        """The mask in an image of the shape `to`, if it is now in one of `shape`."""
        left, top, right, bottom = (x * to[1 - n % 2] // shape[1 - n % 2] for n, x in enumerate(self.box))
        width, height = max(right - left, 1), max(bottom - top, 1)
        pixels = resample_ids(np.ascontiguousarray(self.pixels).view(np.uint8), width, height).view(bool)
        return Mask((left, top, left + width, top + height), pixels)


def pieces(ids: Ints | Bools, smallest: int = 1, left: int = 0, top: int = 0) -> Iterator[Mask]:
    """Each 8-connected piece of each id from 1 that has `smallest` pixels or more, by id and largest first.

    `ids` may be a window of the image, whose corner is at `left`, `top`.
    """
    runs = _runs(np.ascontiguousarray(ids, np.int32), left, top)
    runs = runs[runs[:, ID] > 0]
    blob_of = _connect(runs)
    boxes, areas, ids = _measure(runs, blob_of, blob_of.max(initial=-1) + 1)
    large = np.flatnonzero(areas >= smallest)
    for blob in large[np.lexsort((-areas[large], ids[large]))].tolist():
        left, top, right, bottom = boxes[blob].tolist()
        yield Mask((left, top, right, bottom), _mask(runs, blob_of, blob, boxes[blob]))


def piece_image(ids: Ints) -> Ints:
    """An image in which each 8-connected piece of each id has a number of its own, from 1."""
    runs = _runs(np.ascontiguousarray(ids, np.int32), 0, 0)
    return np.repeat(_connect(runs) + 1, runs[:, STOP] - runs[:, START]).reshape(ids.shape)


def boxes_of(ids: Ints, count: int) -> Ints:
    """The box of each id below `count`; all zero for one that has no pixel."""
    runs = _runs(np.ascontiguousarray(ids, np.int32), 0, 0)
    return _measure(runs, runs[:, ID].astype(np.int64), count)[0]


@kernel
def _runs(ids: Ints, left: int, top: int) -> Ints:
    height, width = ids.shape
    runs, count = np.empty((ids.size, 4), np.int32), 0
    cuts = np.zeros(width + 1, np.int32)
    for v in range(height):
        row, found = ids[v], np.uint64(1)
        for u in range(width - 1):  # Without a branch, which would be mispredicted at every edge.
            cuts[found] = u + 1
            found += np.uint64(row[u + 1] != row[u])
        cuts[found] = width
        for n in range(found):
            runs[count, ROW], runs[count, ID] = top + v, row[cuts[n]]
            runs[count, START], runs[count, STOP] = left + cuts[n], left + cuts[n + 1]
            count += 1
    return runs[:count].copy()


@kernel
def _connect(runs: Ints) -> Ints:
    """Each run's blob, from 0."""
    parent, first = np.arange(len(runs)), 0
    for n in range(len(runs)):
        row, start, stop = runs[n, ROW], runs[n, START], runs[n, STOP]
        while runs[first, ROW] < row - 1 or (runs[first, ROW] < row and runs[first, STOP] < start):
            first += 1
        above = first
        while runs[above, ROW] < row and runs[above, START] <= stop:
            if runs[above, ID] == runs[n, ID]:
                parent[find_root(parent, n)] = find_root(parent, above)
            above += 1
        if n and (runs[n - 1, ROW], runs[n - 1, STOP], runs[n - 1, ID]) == (row, start, runs[n, ID]):
            parent[find_root(parent, n)] = find_root(parent, n - 1)
    return number_sets(parent)


@kernel
def _measure(runs: Ints, blob_of: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """The box, area and id of each blob."""
    boxes, areas, ids = np.zeros((count, 4), np.int32), np.zeros(count, np.int32), np.empty(count, np.int32)
    for n, blob in enumerate(blob_of):
        row, start, stop = runs[n, ROW], runs[n, START], runs[n, STOP]
        if not areas[blob]:
            boxes[blob, 0], boxes[blob, 1], boxes[blob, 2], ids[blob] = start, row, stop, runs[n, ID]
        boxes[blob, 0], boxes[blob, 2] = min(boxes[blob, 0], start), max(boxes[blob, 2], stop)
        boxes[blob, 3] = row + 1
        areas[blob] += stop - start
    return boxes, areas, ids


@kernel
def _mask(runs: Ints, blob_of: Ints, blob: int, box: Ints) -> Bools:
    left, top, right, bottom = box
    mask = np.zeros((bottom - top, right - left), np.bool_)
    for n in range(np.searchsorted(runs[:, ROW], top), np.searchsorted(runs[:, ROW], bottom)):
        if blob_of[n] == blob:
            mask[runs[n, ROW] - top, runs[n, START] - left : runs[n, STOP] - left] = True
    return mask
