"""Recordings of the RealSense SDK and Viewer: ROS 1 bags, but with conventions of their own.

Every image has the frame id "0" whatever its camera, and the cameras' offsets are on topics of their own.
"""

import re

import numpy as np

from hier_seg.datasets.messages import Message, transform_matrix
from hier_seg.datasets.poses import pose_parts
from hier_seg.datasets.transforms import TransformHistory

_STREAM = re.compile(r"/(device_\d+)/sensor_\d+/(\w+)/(?:image/data|info/camera_info|tf/(\d+))")


def frame_of(topic: str) -> str | None:
    """A frame id for the camera behind one of the SDK's topics; None for any other topic."""
    match = _STREAM.fullmatch(topic)
    return f"{match[1]}_{match[2]}_optical_frame".lower() if match else None


def is_offset(topic: str) -> bool:
    """Whether the topic holds a camera's offset from its device's reference point."""
    match = _STREAM.fullmatch(topic)
    return bool(match and match[3])


def add_offset(history: TransformHistory, topic: str, transform: Message) -> None:
    """Add an offset as a static transform. The SDK stores the inverse of what tf does."""
    match = _STREAM.fullmatch(topic)
    assert match
    pose = np.linalg.inv(transform_matrix(transform))
    history.add(f"{match[1]}_reference_{match[3]}", str(frame_of(topic)), pose_parts(pose), None, 0.0)


def unit_topic(depth_topic: str) -> str:
    """Where the SDK says how many metres one step of depth is: a millimetre on most models, but not all."""
    return "/".join([*depth_topic.split("/")[:3], "option/Depth Units/value"])
