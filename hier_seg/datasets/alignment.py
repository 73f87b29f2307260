"""Colour and depth onto one pixel grid."""

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.errors import InputError
from hier_seg.frame import Frame, Intrinsics, resample_ids

_ASPECT_TOLERANCE = 0.01
"""848x480 and 1280x720 differ by 0.6% and share a field of view; 4:3 and 5:4 differ by 7% and do not."""
_SURFACE_STEP = 0.06
"""The largest change of depth over three pixels, relative to the depth, that is still one surface."""
_NOMINAL_FOCAL_LENGTH = 525 / 640
"""A Kinect's, in image widths."""


def nominal_camera(width: int, height: int) -> Intrinsics:
    """A camera for a picture that has no depth, where nothing will be measured with it."""
    focal_length = _NOMINAL_FOCAL_LENGTH * width
    return Intrinsics(width, height, focal_length, focal_length, (width - 1) / 2, (height - 1) / 2)


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Whether images of these array shapes can show one field of view."""
    return abs(first[1] * second[0] / (first[0] * second[1]) - 1) <= _ASPECT_TOLERANCE


def aligned_frame(color: Image, depth: Floats | None, camera: Intrinsics) -> Frame:
    """A frame at the colour image's size, from images of one field of view.

    The calibration is for either image. Without depth, the frame can be labelled but not measured.
    """
    height, width = color.shape[:2]
    if depth is None:
        depth = np.zeros((height, width), np.float32)
    sizes = f"colour is {width}x{height} and depth is {depth.shape[1]}x{depth.shape[0]}"
    if (camera.height, camera.width) not in ((height, width), depth.shape):
        raise InputError(
            f"{sizes}, but the calibration is for {camera.width}x{camera.height}: "
            "use the calibration of the camera mode that took these images"
        )
    if not same_aspect(color.shape, depth.shape):
        raise InputError(
            f"{sizes}, so they cannot share a field of view: turn on the driver's depth registration"
        )
    if depth.shape != (height, width):
        depth = _resized_depth(depth, width, height)
    if (camera.height, camera.width) != (height, width):
        camera = camera.resized(width, height)
    return Frame(color, depth, camera)


def _resized_depth(depth: Floats, width: int, height: int) -> Floats:
    """Blend within a surface, so that a slope gets no stairs, but never across an edge or a hole."""
    nearest = np.asarray(
        cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT), np.float32
    )
    if width <= depth.shape[1]:
        return nearest
    step = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    smooth = resample_ids((step < _SURFACE_STEP * depth).view(np.uint8), width, height)
    return np.asarray(cv2.copyTo(cv2.resize(depth, (width, height)), smooth, nearest), np.float32)
