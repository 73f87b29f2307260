"""The segmenter: camera topics in, `segments` out."""

import math
import time
from dataclasses import replace

from rclpy.node import Node
from std_msgs.msg import Empty, Header

from hier_seg.datasets.messages import stamp_of
from hier_seg.datasets.topics import Topics
from hier_seg.frame import Frame
from hier_seg.msg import SegmentTree
from hier_seg.ros import parameters
from hier_seg.ros.camera import TF_WAIT, Camera, Shot
from hier_seg.ros.graph import STILL_CAMERA
from hier_seg.ros.pause import Pause
from hier_seg.ros.qos import NEWEST
from hier_seg.ros.running import run
from hier_seg.ros.status import Status
from hier_seg.ros.transforms import Transforms
from hier_seg.ros.views import to_segments, to_view
from hier_seg.ros.worker import Worker

_TOPICS = {
    "color": "Colour Image or CompressedImage. Empty: the one sensible choice in the namespace.",
    "depth": "Depth Image or CompressedImage. Empty: likewise.",
    "color_info": "The colour camera's CameraInfo. Empty: camera_info beside the colour topic.",
    "depth_info": "The depth camera's CameraInfo, for unregistered depth. Empty: beside the depth topic.",
    "cloud": "An organised XYZRGB PointCloud2, in place of the images.",
}
_UNASKED_RATE = 2.0
"""Hz, between the labeler's demands. It would skip most other trees, which cost its backbone a core."""


class SegmenterNode(Node):
    def __init__(self) -> None:
        super().__init__("segmenter")
        topics = {
            role: parameters.text(self, f"{role}_topic", help) or None for role, help in _TOPICS.items()
        }
        self._fixed_frame = parameters.text(
            self, "fixed_frame", "The frame of memory, z up. Empty: map, else odom, else the robot's base."
        ).lstrip("/")
        self._compress = parameters.flag(
            self, "compress", "Send JPEG and PNG, for a labeler on another computer."
        )
        max_rate = parameters.number(self, "max_rate", "Frames per second; 0 for automatic.", 0, (0, 120))
        self._last_stamp, self._upright = -math.inf, ""
        self._transforms = Transforms(self)
        paused = Pause(self, self._transforms)
        self._publisher = self.create_publisher(SegmentTree, "segments", NEWEST)
        self._status: Status = Status(self, lambda: self._camera.why_silent(), paused)
        worker = Worker(self._status, self._process, self._load, lambda: max_rate() or self._useful_rate())
        self.create_subscription(Empty, "demand", lambda _: None if max_rate() else worker.hurry(), NEWEST)
        self._camera = Camera(
            self, Topics(**topics), worker.submit, lambda: self._status.count("received"), paused
        )

    def _useful_rate(self) -> float:
        """No limit, unless every tree goes to the labeler alone."""
        readers = self.get_subscriptions_info_by_topic(self._publisher.topic_name)
        return _UNASKED_RATE if {reader.node_name for reader in readers} == {"labeler"} else 0.0

    def _load(self) -> None:
        from hier_seg.segmentation.segmenter import Segmenter  # The node listens while this loads.

        self._segmenter = Segmenter()

    def _process(self, shot: Shot, arrival: float) -> float:
        frame, stamp = shot.decode(self._transforms), stamp_of(shot.main)
        if stamp < self._last_stamp:
            self._segmenter.reset()
            self._upright = ""
        self._last_stamp = stamp
        if shot.frame_id == STILL_CAMERA:
            frame, fixed_frame = replace(frame, stamp=None), ""
        else:
            fixed_frame = self._fixed_frame or self._transforms.upright_frame(shot.frame_id, self._upright)
            frame = self._posed(frame, fixed_frame, shot.frame_id, stamp) if fixed_frame else frame
        self._upright = fixed_frame
        tree = self._segmenter.segment(frame)
        header = Header(stamp=shot.main.header.stamp, frame_id=shot.frame_id)
        segments = to_segments(tree, to_view(header, frame, fixed_frame, self._compress()))
        segments.view.age = age = time.monotonic() - arrival
        self._publisher.publish(segments)
        return age

    def _posed(self, frame: Frame, fixed_frame: str, camera: str, stamp: float) -> Frame:
        """The frame with the camera's pose at its own stamp. No other time's pose will do."""
        pose = self._transforms.lookup(fixed_frame, camera, stamp, TF_WAIT)
        if pose is None:
            self._status.warn(
                f"no transform from {camera!r} to {fixed_frame!r} at the image's stamp: check that tf joins "
                "them, and that it and the camera stamp from one clock"
            )
        return replace(frame, pose=pose)


def main() -> None:
    run(SegmenterNode, niceness=5)  # Below the labeler, which uses only some of its trees.
