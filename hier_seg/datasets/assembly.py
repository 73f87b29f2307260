"""A camera's messages to a checked, registered frame. The nodes and the bag reader both call this."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.datasets.alignment import aligned_frame
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.lens import Lens
from hier_seg.datasets.messages import Message, decode_color, decode_depth, frame_id_of, stamp_of
from hier_seg.datasets.naming import naming
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.frame import Frame

Lookup = Callable[[str, str], Floats | None]
"""The matrix that takes points from the second frame to the first, or None if tf has none."""

_SAME_VIEW = 0.02
"""Cameras whose matrices differ by less than this part of the focal length are one camera."""
_LEAST_AXIS_COSINE = 0.87
"""The optical axes of one device's two cameras are well within 30 degrees of each other."""
_TURN_ON_REGISTRATION = "turn on the driver's depth registration and use its registered topic"


def frame_from_images(
    color: Message,
    depth: Message,
    color_info: Message | None,
    depth_info: Message | None,
    topics: Topics,
    lookup: Lookup,
    depth_scale: float = 1.0,
) -> Frame:
    """The frame that the colour camera saw, at the colour image's size and stamp, without a pose.

    `depth_scale` is for recordings that state another unit than their encoding's.
    """
    with naming(topics.color):
        pixels = decode_color(color)
    with naming(topics.depth):
        metres = decode_depth(depth) * np.float32(depth_scale)
    with naming(topics.color_info):
        if color_info is None:
            raise InputError(
                "no CameraInfo has arrived: check this topic's name, and that the driver sends it"
            )
        lens = Lens.of(color_info)
    color_from_depth = _offset(frame_id_of(color), frame_id_of(depth), lookup, topics)
    if color_from_depth is None and _sees_otherwise(depth, depth_info, lens):
        color_from_depth = np.eye(4)
    if color_from_depth is None:
        metres = lens.straighten(metres, topics.depth)
    else:
        metres = _registered(metres, depth_info, lens, color_from_depth, topics)
    with naming(topics.color_info):
        if color_from_depth is not None and pixels.shape[:2] != (lens.raw.height, lens.raw.width):
            raise _wrong_size(pixels.shape, lens)
        frame = aligned_frame(lens.straighten(pixels, topics.color), metres, lens.rectified)
    return replace(frame, stamp=stamp_of(color))


def _offset(color_frame: str, depth_frame: str, lookup: Lookup, topics: Topics) -> Floats | None:
    """Where the depth camera is for the colour camera, or None if their frame ids do not tell them apart."""
    if not color_frame or not depth_frame or color_frame == depth_frame:
        return None
    offset = lookup(color_frame, depth_frame)
    unregistered = (
        f"{topics.depth} is not registered: it is in {depth_frame!r} and colour is in {color_frame!r}"
    )
    if offset is None:
        raise InputError(
            f"{unregistered}, with no transform between them: publish it, or {_TURN_ON_REGISTRATION}"
        )
    if offset[2, 2] < _LEAST_AXIS_COSINE:
        raise InputError(
            f"{unregistered}, and tf points them apart: both must be optical frames of one device"
        )
    return offset


def _sees_otherwise(depth: Message, depth_info: Message | None, color: Lens) -> bool:
    """Whether depth that claims the colour camera's frame has its own field of view all the same."""
    if depth_info is None or frame_id_of(depth_info) not in ("", frame_id_of(depth)):
        return False
    try:
        camera = Lens.of(depth_info).rectified.resized(color.rectified.width, color.rectified.height)
    except InputError:
        return False  # Drivers leave the calibration of a stream that needs none empty.
    difference = np.abs(camera_matrix(camera) - camera_matrix(color.rectified)).max()
    return bool(difference > _SAME_VIEW * camera.fx)


def _registered(depth: Floats, info: Message | None, color: Lens, offset: Floats, topics: Topics) -> Floats:
    from hier_seg.datasets.registration import register  # Numba takes a while to load, and few need it here.

    if info is None:
        raise InputError(
            f"{topics.depth} is not registered, and {topics.depth_info or 'its CameraInfo topic'} has sent "
            f"no calibration to register it with: check that topic's name, or {_TURN_ON_REGISTRATION}"
        )
    with naming(topics.depth_info):
        lens = Lens.of(info)
        if depth.shape != (lens.raw.height, lens.raw.width):
            raise _wrong_size(depth.shape, lens)
        return register(lens.straighten(depth, topics.depth), lens.rectified, color.rectified, offset)


def _wrong_size(shape: tuple[int, ...], lens: Lens) -> InputError:
    return InputError(
        f"the images are {shape[1]}x{shape[0]}, but the calibration is for "
        f"{lens.raw.width}x{lens.raw.height}: use the calibration of the camera mode that took them"
    )
