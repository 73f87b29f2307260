"""Frames as a camera's messages, and messages as a bag. Replay tests are made from these."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from hier_seg.arrays import Floats
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.images import to_millimetres
from hier_seg.datasets.messages import Message
from hier_seg.datasets.poses import pose_parts
from hier_seg.datasets.recording import Record
from hier_seg.frame import Frame, Intrinsics

COLOR_TOPIC, DEPTH_TOPIC = "/camera/rgb/image_rect_color", "/camera/depth_registered/image_rect_raw"
INFO_TOPIC = "/camera/rgb/camera_info"
CAMERA_FRAME, FIXED_FRAME = "camera_rgb_optical_frame", "map"
TYPESTORE = get_typestore(Stores.ROS2_JAZZY)
_START = 1000.0
"""Seconds before the first frame that has no stamp. A stamp of zero would mean "the latest" to tf."""


def write_bag(path: Path, frames: Iterable[Frame], storage: str = "mcap") -> None:
    """Record frames in a new ROS 2 bag, `mcap` or `sqlite3`. Frames without a stamp come a second apart."""
    stamped = ((f, _START + (index if f.stamp is None else f.stamp)) for index, f in enumerate(frames))
    write_records(
        path, (record for frame, stamp in stamped for record in frame_records(frame, stamp)), storage
    )


def write_records(path: Path, records: Iterable[Record], storage: str = "mcap") -> None:
    """Record messages in a new ROS 2 bag."""
    connections = {}
    with Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        for topic, arrival, content in records:
            kind = content.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPESTORE)
            writer.write(connections[topic], round(arrival * 1e9), TYPESTORE.serialize_cdr(content, kind))


def frame_records(frame: Frame, stamp: float) -> Iterator[Record]:
    """What a Kinect's driver sends for one frame, after the camera's pose if it has one."""
    if frame.pose is not None:
        yield Record("/tf", stamp, tf_message(FIXED_FRAME, CAMERA_FRAME, frame.pose, stamp))
    yield Record(INFO_TOPIC, stamp, info_message(frame.intrinsics, stamp))
    yield Record(COLOR_TOPIC, stamp, image_message(frame.color, "rgb8", stamp))
    yield Record(DEPTH_TOPIC, stamp, image_message(to_millimetres(frame.depth), "16UC1", stamp))


def message(name: str, *fields: Any) -> Message:
    """A message of a type such as `sensor_msgs/Image`, from its fields in order."""
    return TYPESTORE.types[name.replace("/", "/msg/")](*fields)


def header(stamp: float, frame_id: str = CAMERA_FRAME) -> Message:
    """A std_msgs/Header."""
    time = message("builtin_interfaces/Time", *divmod(round(stamp * 1e9), 10**9))
    return message("std_msgs/Header", time, frame_id)


def image_message(pixels: NDArray[Any], encoding: str, stamp: float, frame_id: str = CAMERA_FRAME) -> Message:
    """A sensor_msgs/Image of the array's bytes."""
    height, width = pixels.shape[:2]
    data, big_endian = np.ascontiguousarray(pixels).ravel().view(np.uint8), pixels.dtype.byteorder == ">"
    fields = (height, width, encoding, int(big_endian), len(data) // height, data)
    return message("sensor_msgs/Image", header(stamp, frame_id), *fields)


def info_message(camera: Intrinsics, stamp: float = 0.0, frame_id: str = CAMERA_FRAME) -> Message:
    """The sensor_msgs/CameraInfo of an undistorted camera."""
    k = camera_matrix(camera)
    matrices = (np.zeros(5), k.ravel(), np.eye(3).ravel(), (k @ np.eye(3, 4)).ravel())
    whole_image = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    fields = (camera.height, camera.width, "plumb_bob", *matrices, 0, 0, whole_image)
    return message("sensor_msgs/CameraInfo", header(stamp, frame_id), *fields)


def tf_message(parent: str, child: str, pose: Floats, stamp: float) -> Message:
    """A tf2_msgs/TFMessage with the child's pose in its parent."""
    translation, rotation = pose_parts(pose)
    parts = message("geometry_msgs/Vector3", *translation), message("geometry_msgs/Quaternion", *rotation)
    transform = message("geometry_msgs/Transform", *parts)
    stamped = message("geometry_msgs/TransformStamped", header(stamp, parent), child, transform)
    return message("tf2_msgs/TFMessage", [stamped])
