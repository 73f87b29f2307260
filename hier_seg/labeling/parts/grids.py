"""Between the backbone's grid of tokens and images."""

from functools import lru_cache

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head

_SAMPLES = 4  # Along each side of a token.
_UNREAD = 1e-9  # The share of every class at a token that the head has not read. Shares are divided by.


def token_shares(head: Head, evidence: Evidence, members: Bools, reach: int) -> Floats:
    """A head's shares (rows, columns, classes). It reads only the tokens within `reach` of some leaves."""
    tokens = evidence.tokens
    grid = np.full((*tokens.shape[:2], len(head.classes)), _UNREAD, np.float32)
    wanted = near(evidence.leaves.image, members.astype(np.float32), grid.shape, reach) > 0
    grid[wanted] = head.predict(tokens[wanted])
    return grid


def near(ids: Ints, by_id: Floats, grid: tuple[int, ...], reach: int) -> Floats:
    """For each token of a grid, the greatest value that any id has within `reach` tokens of it."""
    sampled = by_id.take(resample_ids(ids, _SAMPLES * grid[1], _SAMPLES * grid[0]))
    side = _SAMPLES * (2 * reach + 1)
    spread = cv2.dilate(sampled, np.ones((side, side), np.uint8))
    return np.asarray(spread[_SAMPLES // 2 :: _SAMPLES, _SAMPLES // 2 :: _SAMPLES])


def stretched(grid: Floats, shape: tuple[int, ...], window: tuple[slice, slice] | None = None) -> Floats:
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
