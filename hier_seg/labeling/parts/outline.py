"""From a coarse share of handle on the token grid to handles outlined to the pixel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import MIN_SIDE, Frame
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.cues import pixel_cues
from hier_seg.labeling.parts.masks import Window, grown, pieces, stretched

OUTLINE_PIXELS = 640 * 480
CANDIDATE = 0.08
"""The coarse share from which pixels are looked at: a thin handle fills little of a token."""
_MAX_CANDIDATES = 20_000  # Bounds the time in a wall of drawers; the likeliest pixels are kept.
_MIN_PIXELS = 16
_INSIDE = 0.45
_NEARLY = 0.95
# The blur in pixels over which a handle's strength is taken, and the strength that is as often right as wrong.
_WITH_DEPTH, _WITHOUT_DEPTH = (2.0, 0.45), (6.0, 0.3)
_BRIDGE = np.ones((5, 5), np.uint8)  # A highlight or a hole in depth does not cut a handle in two.


@dataclass(frozen=True, eq=False)
class Outline:
    """One handle, in a frame of the working size."""

    window: Window
    mask: Bools
    confidence: float
    pixel: tuple[int, int]
    """Where (u, v) the handle is surest."""


def working_frame(frame: Frame) -> Frame:
    """The frame with about `OUTLINE_PIXELS`, the size that the cues are made for."""
    height, width = frame.depth.shape
    scale = math.sqrt(OUTLINE_PIXELS / (width * height))
    return frame.resized(max(round(width * scale), MIN_SIDE), max(round(height * scale), MIN_SIDE))


def candidate_cues(frame: Frame, coarse: Floats, pixels: Ints) -> Floats:
    """The cues of pixels, which are given as flat indices."""
    rows, columns = np.divmod(pixels, coarse.shape[1])
    return pixel_cues(
        np.ascontiguousarray(frame.color), np.ascontiguousarray(frame.depth), coarse, rows, columns
    )


def outlines(head: Head, frame: Frame, grid: Floats, allowed: Bools) -> Iterator[Outline]:
    """The handles in a working frame. `grid` holds each token's share of handle, `allowed` where to look."""
    coarse = stretched(grid, frame.depth.shape)
    pixels = np.flatnonzero(stretched(grid * allowed, frame.depth.shape) > CANDIDATE)
    if len(pixels) > _MAX_CANDIDATES:
        pixels = np.sort(pixels[np.argpartition(coarse.flat[pixels], -_MAX_CANDIDATES)[-_MAX_CANDIDATES:]])
    if len(pixels) < _MIN_PIXELS:
        return
    fine = np.zeros_like(coarse)
    fine.ravel()[pixels] = head.predict(candidate_cues(frame, coarse, pixels))[:, 0]
    rows, columns = np.divmod(pixels, fine.shape[1])
    area = grown((slice(rows[0], rows[-1] + 1), slice(columns.min(), columns.max() + 1)), 2)
    inside = np.zeros(fine.shape, np.uint8)
    inside[area] = cv2.GaussianBlur(fine[area], (3, 3), 0.6) > _INSIDE
    for window, piece in pieces(cv2.dilate(inside[area], _BRIDGE) > 0, origin=area):
        mask = piece & inside[window].view(bool)
        if np.count_nonzero(mask) >= _MIN_PIXELS:
            yield _outline(window, mask, fine[window] * piece, frame.depth[window])


def _outline(window: Window, mask: Bools, fine: Floats, depth: Floats) -> Outline:
    """Depth confirms even a thin handle. From colour alone, a thin line is more often a seam."""
    measured = np.count_nonzero(depth) > depth.size / 4
    sigma, even = _WITH_DEPTH if measured else _WITHOUT_DEPTH
    strength = cv2.GaussianBlur(fine, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT) * mask
    # Of the nearly strongest pixels, the most central: the ends of a bar are the least sure.
    best = np.argwhere(strength >= _NEARLY * strength.max())
    v, u = best[np.square(best - best.mean(axis=0)).sum(axis=1).argmin()]
    confidence = float(np.interp(strength.max(), (0, even, 1), (0, 0.5, 1)))
    return Outline(window, mask, confidence, (int(u + window[1].start), int(v + window[0].start)))
