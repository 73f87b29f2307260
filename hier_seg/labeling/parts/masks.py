"""Masks that are kept within a window of the image, so that small things cost little."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.labeling.blobs import blobs, runs_of

Window = tuple[slice, slice]
"""Rows and columns."""
_SAMPLES = 4  # Along each side of a token.


@dataclass(frozen=True, eq=False)
class Piece:
    """A large part, in the image of the `Geometry`."""

    label: str
    window: Window
    mask: Bools
    confidence: float


Divider = Callable[[Window, Bools], Iterator[Piece]]
"""Gives the parts of a whole, whose mask fills a window."""


def pieces(mask: Bools, smallest: int = 1, origin: Window | None = None) -> Iterator[tuple[Window, Bools]]:
    """The connected pieces of a mask, which itself lies in the window `origin`."""
    corner = (int(origin[1].start), int(origin[0].start)) if origin else (0, 0)
    for (left, top, right, bottom), piece in blobs(runs_of(mask, *corner), smallest):
        yield (slice(top, bottom), slice(left, right)), piece


def shifted(inner: Window, outer: Window) -> Window:
    """A window within a window, in the coordinates of the image."""
    rows, columns = (slice(o.start + i.start, o.start + i.stop) for i, o in zip(inner, outer, strict=True))
    return rows, columns


def grown(window: Window, margin: int) -> Window:
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in window)
    return rows, columns


def near(ids: Ints, by_id: Floats, grid: tuple[int, ...], reach: int) -> Floats:
    """For each token of a grid, the greatest value that any id has within `reach` tokens of it."""
    sampled = by_id.take(resample_ids(ids, _SAMPLES * grid[1], _SAMPLES * grid[0]))
    side = _SAMPLES * (2 * reach + 1)
    spread = cv2.dilate(sampled, np.ones((side, side), np.uint8))
    return np.asarray(spread[_SAMPLES // 2 :: _SAMPLES, _SAMPLES // 2 :: _SAMPLES])


def stretched(grid: Floats, shape: tuple[int, ...], window: Window | None = None) -> Floats:
    """Values on the token grid, interpolated over an image or a window of it."""
    if window is None:
        return np.asarray(cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR))
    down, across = _tent(shape[0], grid.shape[0])[window[0]], _tent(shape[1], grid.shape[1])[window[1]]
    return np.asarray(down @ grid @ across.T)


@lru_cache
def _tent(size: int, cells: int) -> Floats:
    """The weights (pixels, cells) of linear interpolation along one axis."""
    places = np.clip((np.arange(size)[:, None] + 0.5) * cells / size - 0.5, 0, cells - 1)
    return np.asarray(np.maximum(1 - np.abs(places - np.arange(cells)), 0), np.float32)
