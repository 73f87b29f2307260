"""Publishing recorded frames as a camera would."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_ros import TransformBroadcaster

from hier_seg.datasets.bag import Bag
from hier_seg.datasets.bag_writer import CAMERA_FRAME, FIXED_FRAME
from hier_seg.datasets.images import to_millimetres
from hier_seg.datasets.source import Frames, attempts
from hier_seg.datasets.transforms import upright_frames
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.ros.geometry import to_header, to_transform
from hier_seg.ros.graph import STILL_CAMERA
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.views import to_camera_info, to_image

_MOST_TF_FRAMES = 12
"""Of a bag's tf tree, upright frames first. Each costs a lookup per image."""
_UNRELATED_GAP = 1.0
_FRAME_PERIOD = 1 / 30
_REWIND = -10.0
"""The gap where a recording's own clock restarts: the nodes must see time jump back, and start afresh."""


@dataclass(frozen=True)
class Take:
    """One frame's messages, short of their stamp."""

    gap: float
    """Seconds since the frame before, as recorded."""
    camera_frame: str
    color: Image
    depth: Image
    info: CameraInfo
    links: tuple[TransformStamped, ...]


def takes(frames: Frames) -> Iterator[Take | InputError]:
    """Each frame ready to publish, or what is wrong with it."""
    before = None
    for frame in attempts(frames):
        if isinstance(frame, InputError):
            yield frame
        else:
            yield _take(frames, frame, before)
            before = frame.stamp


def _take(frames: Frames, frame: Frame, before: float | None) -> Take:
    bag = frames if isinstance(frames, Bag) else None
    camera = STILL_CAMERA if frame.stamp is None else (bag and bag.camera_frame) or CAMERA_FRAME
    fixed = bag.fixed_frame if bag else FIXED_FRAME
    links = [(fixed, camera, frame.pose)] if fixed and frame.pose is not None else []
    if bag:
        others = sorted(bag.transforms.connected(camera) - {camera, fixed})
        for other in list(dict.fromkeys([*upright_frames(others), *others]))[:_MOST_TF_FRAMES]:
            if (pose := bag.lookup(camera, other, frame)) is not None:
                links.append((camera, other, pose))
    if frame.stamp is None:
        gap = _UNRELATED_GAP
    elif before is not None and frame.stamp < before:
        gap = _REWIND
    else:
        gap = _FRAME_PERIOD if before in (None, frame.stamp) else frame.stamp - (before or 0.0)
    color, depth = (to_image(Header(), pixels) for pixels in (frame.color, to_millimetres(frame.depth)))
    transforms = tuple(to_transform(Header(frame_id=parent), child, pose) for parent, child, pose in links)
    return Take(gap, camera, color, depth, to_camera_info(Header(), frame.intrinsics), transforms)


class Player:
    """Publishes under `replay/`, and hears when a frame has reached memory. Its node must be spinning."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._color = node.create_publisher(Image, "replay/color", 2)
        self._depth = node.create_publisher(Image, "replay/depth", 2)
        self._info = node.create_publisher(CameraInfo, "replay/camera_info", LATCHED)
        self._tf = TransformBroadcaster(node)
        self._sent: Header | None = None
        self._has_sent_tf = False
        self._remembered, self._answered = threading.Event(), threading.Event()
        node.create_subscription(Header, "remembered", self._hear, 10)

    def connected(self) -> bool:
        """Whether all three nodes are there. They may not have discovered each other yet."""
        node = self._node
        readers = (node.get_subscriptions_info_by_topic(out.topic_name) for out in (self._color, self._depth))
        reliable = all(
            any(reader.qos_profile.reliability == ReliabilityPolicy.RELIABLE for reader in topic_readers)
            for topic_readers in readers
        )
        links = map(node.resolve_topic_name, ("segments", "labels"))
        return reliable and all(
            node.count_publishers(link) and node.count_subscribers(link) for link in links
        )

    def probe(self, take: Take) -> bool:
        """Whether any frame has got through yet. If not, try this one as a still, which leaves no trace."""
        if not self._answered.is_set():
            self.send(replace(take, camera_frame=STILL_CAMERA, links=()), time.time())
        return self._answered.wait(1.0)

    def send(self, take: Take, stamp: float) -> None:
        header = to_header(take.camera_frame, stamp)
        for link in take.links:
            link.header.stamp = header.stamp
        if take.links:
            self._tf.sendTransform(list(take.links))
            if not self._has_sent_tf:
                self._has_sent_tf = True
                time.sleep(0.2)  # The segmenter waits for a transform only once it knows that there is tf.
        if header != self._sent:
            self._sent = header
            self._remembered.clear()
        for publisher, message in (
            (self._info, take.info),
            (self._color, take.color),
            (self._depth, take.depth),
        ):
            message.header = header
            publisher.publish(message)

    def remembered(self, timeout: float) -> bool:
        """Wait until the frame sent last is in the task node's memory."""
        return self._remembered.wait(timeout)

    def _hear(self, header: Header) -> None:
        self._answered.set()
        if header == self._sent:
            self._remembered.set()
