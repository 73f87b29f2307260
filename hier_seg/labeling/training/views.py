"""Other views of a labelled frame, so that a few hundred rooms teach more than themselves."""

from dataclasses import replace

import cv2
import numpy as np

from hier_seg.arrays import Ints
from hier_seg.frame import MIN_SIDE, Frame

ZOOMS = ((1.15, 1.8), (1.8, 3.2))
"""The range of zoom of even and of odd views. Rooms are seldom filmed from as near as a robot works."""


def view_of(frame: Frame, truth: Ints, view: int, rng: np.random.Generator) -> tuple[Frame, Ints]:
    """View 0 is the frame itself. Odd views are mirrored; from 2 on, they are zoomed and lit otherwise."""
    if view % 2:
        frame, truth = _mirrored(frame, truth)
    if view >= 2:
        frame, truth = _zoomed(frame, truth, rng.uniform(*ZOOMS[view % 2]), rng)
        curve = 255 * (np.arange(256)[:, None] / 255) ** rng.uniform(0.7, 1.4) * rng.uniform(0.85, 1.1, 3)
        lit = cv2.LUT(frame.color, np.clip(curve, 0, 255).astype(np.uint8)[None])
        frame = replace(frame, color=np.asarray(lit))
    return frame, truth


def _mirrored(frame: Frame, truth: Ints) -> tuple[Frame, Ints]:
    camera = replace(frame.intrinsics, cx=frame.intrinsics.width - 1 - frame.intrinsics.cx)
    flip = np.diag([-1.0, 1, 1, 1])
    pose = None if frame.pose is None else flip @ frame.pose @ flip
    color, depth = frame.color[:, ::-1].copy(), frame.depth[:, ::-1].copy()
    return replace(frame, color=color, depth=depth, intrinsics=camera, pose=pose), truth[:, ::-1]


def _zoomed(frame: Frame, truth: Ints, zoom: float, rng: np.random.Generator) -> tuple[Frame, Ints]:
    full = frame.intrinsics
    width, height = max(int(full.width / zoom), MIN_SIDE), max(int(full.height / zoom), MIN_SIDE)
    left, top = int(rng.integers(full.width - width + 1)), int(rng.integers(full.height - height + 1))
    window = np.s_[top : top + height, left : left + width]
    camera = replace(full, width=width, height=height, cx=full.cx - left, cy=full.cy - top)
    color, depth = frame.color[window].copy(), frame.depth[window].copy()
    return replace(frame, color=color, depth=depth, intrinsics=camera), truth[window]
