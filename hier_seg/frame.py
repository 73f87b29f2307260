"""The RGB-D frame that every stage reads. Lengths are in metres, axes those of an optical frame."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.errors import InputError

MAX_PIXELS = 4096 * 3072
MIN_SIDE = 16


def check_size(width: int, height: int) -> None:
    """Refuse an image size outside the limits. Call it before allocating the image."""
    if min(width, height) < MIN_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"an image of {width}x{height} is outside the limits of {MIN_SIDE} pixels a side "
            "and 4096x3072 in all: choose another camera mode"
        )


def resample_ids(ids: Ints, width: int, height: int) -> Ints:
    """Resize an image of ids without blending them or shifting them by half a pixel."""
    if ids.shape == (height, width):
        return ids
    return np.asarray(cv2.resize(ids, (width, height), interpolation=cv2.INTER_NEAREST_EXACT))


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        check_size(self.width, self.height)
        values = (self.fx, self.fy, self.cx, self.cy)
        if not all(map(math.isfinite, values)) or min(self.fx, self.fy) <= 0:
            raise InputError(
                f"the intrinsics fx, fy, cx, cy = {values} are zero or not finite: "
                "calibrate the camera, or give its driver the calibration file"
            )

    def resized(self, width: int, height: int) -> Intrinsics:
        """The same field of view at another image size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Intrinsics(width, height, self.fx * sx, self.fy * sy, cx, cy)

    @property
    def rays(self) -> tuple[Floats, Floats]:
        """float32: x / z of each column, and y / z of each row."""
        x = (np.arange(self.width, dtype=np.float32) - float(self.cx)) / float(self.fx)
        y = (np.arange(self.height, dtype=np.float32) - float(self.cy)) / float(self.fy)
        return x, y

    def backproject(self, u: ArrayLike, v: ArrayLike, depth: ArrayLike) -> Floats:
        """The points (..., 3) seen at columns `u` and rows `v`."""
        z = np.asarray(depth, np.float32)
        x = (np.asarray(u, np.float32) - self.cx) / self.fx * z
        y = (np.asarray(v, np.float32) - self.cy) / self.fy * z
        return np.stack([x, y, z], axis=-1)

    def project(self, points: Floats) -> Floats:
        """The pixels (..., 2), as u and v, of points in front of the camera."""
        return np.asarray(points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy))


@dataclass(frozen=True, eq=False)
class Frame:
    """Colour and depth on one pixel grid."""

    color: Image
    depth: Floats
    """float32 metres along the optical axis; 0 where nothing was measured."""
    intrinsics: Intrinsics
    name: str = ""
    stamp: float | None = None
    """Seconds. None for a frame that is unrelated to the one before it."""
    pose: Floats | None = None
    """The camera in the fixed frame, whose z axis points up, as a 4x4 matrix."""

    def __post_init__(self) -> None:
        width, height = self.intrinsics.width, self.intrinsics.height
        if self.color.shape != (height, width, 3) or self.depth.shape != (height, width):
            raise InputError(
                f"colour of shape {self.color.shape} and depth of shape {self.depth.shape} "
                f"do not fit a calibration for {width}x{height}"
            )
        if self.color.dtype != np.uint8 or self.depth.dtype != np.float32:
            raise InputError(
                f"a frame needs uint8 colour and float32 depth in metres, "
                f"not {self.color.dtype} and {self.depth.dtype}"
            )

    def points(self) -> Floats:
        """The organised cloud (height, width, 3); all zero where there is no depth."""
        x, y = self.intrinsics.rays
        return np.asarray(cv2.merge([x * self.depth, y[:, None] * self.depth, self.depth]))

    def resized(self, width: int, height: int) -> Frame:
        """The same view at another size. Depth is sampled, since blending would invent surfaces."""
        if self.depth.shape == (height, width):
            return self
        color, size = self.color, (width, height)
        # Halving averages as INTER_AREA does, which is several times slower at other ratios.
        while color.shape[1] > 2 * width and color.shape[0] > 2 * height:
            color = np.asarray(cv2.resize(color, (color.shape[1] // 2, color.shape[0] // 2)))
        return replace(
            self,
            color=np.asarray(cv2.resize(color, size)),
            depth=np.asarray(cv2.resize(self.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)),
            intrinsics=self.intrinsics.resized(width, height),
        )
