"""A CameraInfo as a pinhole camera, and the removal of what its lens adds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hier_seg.arrays import Floats
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.messages import Message
from hier_seg.errors import InputError
from hier_seg.frame import Intrinsics

_NEGLIGIBLE_BEND = 0.003
"""Radians: 3 mm at a metre. Below that, resampling an image would do more harm than the lens does."""


@dataclass(frozen=True)
class Lens:
    """A camera, before and after rectification."""

    raw: Intrinsics
    rectified: Intrinsics
    distortion: tuple[float, ...]
    fisheye: bool

    @staticmethod
    def of(info: Message) -> Lens:
        """Read a CameraInfo of ROS 2 or, with its capital field names, of ROS 1."""
        k, p, d = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kpd")
        raw = _pinhole(info, k[0], k[4], k[2], k[5])
        if not np.any(d):
            return Lens(raw, raw, (), fisheye=False)
        fisheye = info.distortion_model == "equidistant"
        if not np.isfinite(d).all() or len(d) not in ((4,) if fisheye else (4, 5, 8, 12, 14)):
            raise InputError("the distortion coefficients do not fit their model: calibrate the camera again")
        rectified = _pinhole(info, p[0], p[5], p[2], p[6]) if p[0] else raw
        return Lens(raw, rectified, tuple(map(float, d)), fisheye)

    def straighten(self, image: NDArray[Any], topic: str | None) -> NDArray[Any]:
        """Colour or depth of any size as the `rectified` camera sees it.

        Only its topic tells whether an image is rectified already: by ROS's convention, the name says "rect".
        """
        if not self.distortion or "rect" in (topic or "").lower():
            return image
        maps = _rectification(self, image.shape[1], image.shape[0])
        interpolation = cv2.INTER_LINEAR if image.ndim == 3 else cv2.INTER_NEAREST  # Depth must not blend.
        return np.asarray(cv2.remap(image, *maps, interpolation)) if maps else image


def _pinhole(info: Message, fx: float, fy: float, cx: float, cy: float) -> Intrinsics:
    """The camera of the images as they are sent: cropped to the region of interest, then binned."""
    roi = info.roi
    width, height = roi.width or info.width, roi.height or info.height
    cropped = Intrinsics(
        width, height, float(fx), float(fy), float(cx - roi.x_offset), float(cy - roi.y_offset)
    )
    size = (width // max(info.binning_x, 1), height // max(info.binning_y, 1))
    return cropped if size == (width, height) else cropped.resized(*size)


@lru_cache(maxsize=4)
def _rectification(lens: Lens, width: int, height: int) -> tuple[Floats, Floats] | None:
    """The column and row in the raw image of each rectified pixel, or None if they hardly move."""
    raw, rectified = (camera.resized(width, height) for camera in (lens.raw, lens.rectified))
    build = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
    u, v = build(
        camera_matrix(raw),
        np.array(lens.distortion),
        np.eye(3),
        camera_matrix(rectified),
        (width, height),
        cv2.CV_32F,
    )
    shift = np.hypot(u - np.arange(width), v - np.arange(height)[:, None]).max()
    return (np.asarray(u), np.asarray(v)) if shift > _NEGLIGIBLE_BEND * raw.fx else None
