"""Masks that are kept within a window of the image, so that small things cost little."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import ndimage

from hier_seg.arrays import Bools, Floats

Window = tuple[slice, slice]
"""Rows and columns."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A large part, in the image of the `Geometry`."""

    label: str
    window: Window
    mask: Bools
    confidence: float


def pieces(mask: Bools, smallest: int = 1, origin: Window | None = None) -> Iterator[tuple[Window, Bools]]:
    """The connected pieces of a mask, which itself lies in the window `origin`."""
    _, ids = cv2.connectedComponents(mask.view(np.uint8))
    for number, window in enumerate(ndimage.find_objects(ids), start=1):
        piece = ids[window] == number
        if np.count_nonzero(piece) >= smallest:
            yield shifted(window, origin) if origin else window, piece


def shifted(inner: Window, outer: Window) -> Window:
    """A window within a window, in the coordinates of the image."""
    rows, columns = (slice(o.start + i.start, o.start + i.stop) for i, o in zip(inner, outer, strict=True))
    return rows, columns


def grown(window: Window, margin: int) -> Window:
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in window)
    return rows, columns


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
