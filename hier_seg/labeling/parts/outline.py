"""From a coarse share of handle on the token grid to handles outlined to the pixel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import MIN_SIDE, Frame
from hier_seg.labeling.head import Head
from hier_seg.labeling.masks import Mask, pieces
from hier_seg.labeling.parts.cues import pixel_cues
from hier_seg.labeling.parts.grids import stretched

OUTLINE_PIXELS = 640 * 480
CANDIDATE = 0.03
"""The coarse share from which pixels are looked at: a thin handle fills little of a token."""
_MAX_CANDIDATES = 5000  # Bounds the time in a wall of drawers; the likeliest pixels are kept.
_MIN_PIXELS = 16
_WORTH_A_LOOK = 0.3
_INSIDE = 0.45
_NEARLY = 0.95
# The blur, in pixels, over which strength is taken, and the strength that gives a confidence of 0.5.
_WITH_DEPTH, _WITHOUT_DEPTH = (2.0, 0.45), (6.0, 0.3)
_NEAR, _WIDEST, _STANDS_OFF = 1.3, 0.07, 0.015  # Metres: distance, and a bar's width and height.
_BAR = np.ones((1, 3), np.uint8)
_AROUND_SEED = np.ones((3, 3), np.uint8)
_BRIDGE = np.ones((5, 5), np.uint8)  # A highlight or a hole in depth does not cut a handle in two.


@dataclass(frozen=True, eq=False)
class Outline:
    """One handle, in a frame of the working size."""

    mask: Mask
    fine: Floats
    """Each pixel's share of handle, by the outline head."""
    measured: bool
    """Whether there is depth around it."""

    def judged(self, likeness: Floats | float = 1.0) -> tuple[float, tuple[int, int]]:
        """The confidence and the surest pixel (u, v), given how much each pixel is of the expected kind.

        Depth confirms even a thin handle. From colour alone, a thin line is more often a seam.
        """
        sigma, even = _WITH_DEPTH if self.measured else _WITHOUT_DEPTH
        blurred = cv2.GaussianBlur(self.fine * likeness, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
        strength = np.where(self.mask.pixels, blurred, 0)
        # Of the nearly strongest pixels, the most central: the ends of a bar are the least sure.
        best = np.argwhere(strength >= _NEARLY * strength.max())
        v, u = best[np.square(best - best.mean(axis=0)).sum(axis=1).argmin()]
        confidence = float(np.interp(strength.max(), (0, even, 1), (0, 0.5, 1)))
        return confidence, (int(u + self.mask.box[0]), int(v + self.mask.box[1]))


def working_frame(frame: Frame) -> Frame:
    """The frame with about `OUTLINE_PIXELS`, the size that the cues are made for."""
    height, width = frame.depth.shape
    scale = math.sqrt(OUTLINE_PIXELS / (width * height))
    return frame.resized(max(round(width * scale), MIN_SIDE), max(round(height * scale), MIN_SIDE))


def bridged(grid: Floats) -> Floats:
    """Close short gaps along rows and columns of tokens: a thin bar shows at its ends more than between."""
    return np.asarray(np.maximum(*(cv2.morphologyEx(grid, cv2.MORPH_CLOSE, line) for line in (_BAR, _BAR.T))))


def candidate_cues(frame: Frame, coarse: Floats, rows: Ints, columns: Ints) -> Floats:
    """The outline head's input. Contiguous arrays let one compiled kernel serve every frame."""
    color, depth = np.ascontiguousarray(frame.color), np.ascontiguousarray(frame.depth)
    return pixel_cues(color, depth, coarse, rows, columns)


def outlines(head: Head, frame: Frame, grid: Floats, care: Floats) -> Iterator[Outline]:
    """The handles in a working frame. By token, `grid` is the share of handle, `care` how hard to look."""
    grid = bridged(grid)
    rows, columns = _sparse_candidates(grid * care, frame.depth.shape)
    if not len(rows):
        return
    coarse = stretched(grid, frame.depth.shape)
    likely = head.predict(candidate_cues(frame, coarse, rows, columns))[:, 0] > _WORTH_A_LOOK
    seeds = np.zeros(coarse.shape, np.uint8)
    seeds[rows[likely], columns[likely]] = 1
    rows, columns = np.divmod(np.flatnonzero(cv2.dilate(seeds, _AROUND_SEED).view(bool)), seeds.shape[1])
    if not len(rows):
        return
    fine = np.zeros(coarse.shape, np.float32)
    fine[rows, columns] = head.predict(candidate_cues(frame, coarse, rows, columns))[:, 0]
    left, top = max(int(columns.min()) - 2, 0), max(int(rows[0]) - 2, 0)
    area = np.s_[top : rows[-1] + 3, left : columns.max() + 3]
    inside = np.zeros_like(seeds)
    inside[area] = cv2.GaussianBlur(fine[area], (3, 3), 0.6) > _INSIDE
    for piece in pieces(cv2.dilate(inside[area], _BRIDGE) > 0, 1, left, top):
        mask = Mask(piece.box, piece.pixels & inside[piece.window].view(bool))
        if mask.area >= _MIN_PIXELS:
            yield Outline(
                mask, fine[mask.window], np.count_nonzero(frame.depth[mask.window]) > mask.pixels.size / 4
            )


def lies_flat(mask: Mask, frame: Frame) -> bool:
    """Whether depth, from near enough to tell, shows a seam and no bar that stands off its door."""
    depth = frame.depth[mask.window]
    measured = mask.pixels & (depth > 0)
    if 2 * np.count_nonzero(measured) < mask.area:
        return False
    distance = float(np.median(depth[measured]))
    if distance > _NEAR:
        return False
    reach = round(_WIDEST / 2 * frame.intrinsics.fx / max(distance, 0.3))
    around = mask.around(2 * reach)
    # Closing the depth image removes whatever is narrow and in front, and leaves planes and steps alone.
    square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    standoff = cv2.morphologyEx(frame.depth[around], cv2.MORPH_BLACKHAT, square)
    rows, columns = np.nonzero(measured)
    top, left = (inner.start - outer.start for inner, outer in zip(mask.window, around, strict=True))
    return float(np.median(standoff[rows + top, columns + left].astype(np.float32))) < _STANDS_OFF


def _sparse_candidates(grid: Floats, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Every other row and column: a first look at these rules out most of the others."""
    sparse = stretched(grid, (shape[0] // 2, shape[1] // 2))
    chosen = np.flatnonzero(sparse > CANDIDATE)
    if len(chosen) > _MAX_CANDIDATES:
        chosen = chosen[np.argpartition(sparse.flat[chosen], -_MAX_CANDIDATES)[-_MAX_CANDIDATES:]]
    rows, columns = np.divmod(chosen, sparse.shape[1])
    return 2 * rows, 2 * columns
