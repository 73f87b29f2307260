"""The connected pieces of an image of ids. They are found among runs of pixels, which are far fewer."""

from collections.abc import Iterator

import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.segmentation.kernel import find_root, kernel, number_sets

Box = tuple[int, int, int, int]
"""Left, top, right and bottom; the last two are exclusive."""
ROW, START, STOP, ID = range(4)
"""The columns of a table of runs."""


def blobs(runs: Ints, smallest: int) -> Iterator[tuple[Box, Bools]]:
    """The box and mask of each 8-connected piece of each id from 1 that has `smallest` pixels or more.

    They come by id, and then largest first.
    """
    runs = runs[runs[:, ID] > 0]
    blob_of = _connect(runs)
    boxes, areas, ids = _measure(runs, blob_of)
    large = np.flatnonzero(areas >= smallest)
    for blob in large[np.lexsort((-areas[large], ids[large]))].tolist():
        left, top, right, bottom = boxes[blob].tolist()
        yield (left, top, right, bottom), _mask(runs, blob_of, blob, boxes[blob])


def runs_of(ids: Ints | Bools, left: int = 0, top: int = 0) -> Ints:
    """The stretches of equal ids along each row, in reading order, of a window at `left`, `top`."""
    return _runs(np.ascontiguousarray(ids, np.int32), left, top)


def count_under(ids: Ints, box: Box, mask: Bools, count: int = 0) -> Ints:
    """How many pixels of a mask, which fills `box`, have each id."""
    left, top, right, bottom = box
    return np.bincount(ids[top:bottom, left:right][mask], minlength=count)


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
def _measure(runs: Ints, blob_of: Ints) -> tuple[Ints, Ints, Ints]:
    """The box, area and id of each blob."""
    count = blob_of.max() + 1 if len(runs) else 0
    boxes, areas, ids = np.empty((count, 4), np.int32), np.zeros(count, np.int32), np.empty(count, np.int32)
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
