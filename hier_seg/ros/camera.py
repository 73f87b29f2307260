"""A live camera: its subscriptions, and the reason when no frame comes of them."""

import re
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import partial

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from hier_seg.datasets.assembly import frame_from_images
from hier_seg.datasets.clouds import frame_from_cloud
from hier_seg.datasets.messages import Message, frame_id_of, stamp_of
from hier_seg.datasets.naming import naming
from hier_seg.datasets.pairing import MAX_SKEW, never_paired
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.ros.pairing import COLOR, DEPTH, Pairing
from hier_seg.ros.qos import MatchedSubscription
from hier_seg.ros.running import every
from hier_seg.ros.status import PATIENCE
from hier_seg.ros.survey import Survey
from hier_seg.ros.transforms import Transforms

TF_WAIT = 0.2
"""Seconds that a transform may trail its image."""
_COMPRESSED = re.compile(r"/compressed(Depth)?$")


@dataclass(frozen=True)
class Shot:
    """The messages of one frame, not yet decoded."""

    topics: Topics
    main: Message
    """The colour image or the cloud, whose header is the frame's."""
    depth: Message | None = None
    color_info: Message | None = None
    depth_info: Message | None = None

    def decode(self, transforms: Transforms) -> Frame:
        if self.topics.cloud:
            with naming(self.topics.cloud):
                return frame_from_cloud(self.main)
        lookup = partial(transforms.lookup, stamp=stamp_of(self.main), wait=TF_WAIT)
        return frame_from_images(self.main, self.depth, self.color_info, self.depth_info, self.topics, lookup)

    @property
    def frame_id(self) -> str:
        """The optical frame, from whichever message names one."""
        named = (frame_id_of(message) for message in (self.main, self.depth, self.color_info) if message)
        return next(filter(None, named), "camera")


class Camera:
    """Turns topics into shots, on the executor. Topics that `named` leaves open are looked for."""

    def __init__(
        self,
        node: Node,
        named: Topics,
        on_shot: Callable[[Shot], None],
        on_image: Callable[[], None] = lambda: None,
        paused: Callable[[], bool] = bool,
    ) -> None:
        self.topics: Topics | None = None
        self._node, self._on_shot, self._on_image, self._paused = node, on_shot, on_image, paused
        self._named = Topics(*(name and node.resolve_topic_name(name) for name in astuple(named)))
        self._explicit = bool(named.cloud or (named.color and named.depth))
        self._survey: Survey | None = None
        self._undecided = "looking for the camera's topics"
        self._kinds: dict[str, type] = {}
        self._images: dict[str, MatchedSubscription] = {}
        self._calibrations: dict[str, MatchedSubscription] = {}
        self._infos: dict[str | None, Message] = {}
        self._pairing = Pairing(self._shoot)
        self._heard: dict[str, float] = {}
        self._advanced: dict[str, tuple[float, float]] = {}
        self._last_shot = time.monotonic()
        self._uncalibrated: Shot | None = None
        if self._explicit:
            self._use(_with_calibrations(self._named))
        every(node, 0.2, self._maintain)

    def why_silent(self) -> str:
        """What keeps frames from coming."""
        if self.topics is None:
            return self._undecided
        now = time.monotonic()
        if silent := [topic for topic in self._images if now - self._heard.get(topic, 0.0) > PATIENCE]:
            return "; ".join(map(self._why_nothing_on, silent))
        for topic, (_, since) in self._advanced.items():
            if now - since > PATIENCE:
                return f"the stamps on {topic} do not advance: the camera is frozen, so restart its driver"
        if not self.topics.cloud and abs(self._pairing.skew) > MAX_SKEW:
            return never_paired(self.topics, self._pairing.skew)
        return "frames arrive, but take seconds to segment: the first start compiles its kernels"

    def _why_nothing_on(self, topic: str) -> str:
        types = {info.topic_type for info in self._node.get_publishers_info_by_topic(topic)}
        wanted = f"sensor_msgs/msg/{self._kind(topic).__name__}"
        if not types:
            return f"nothing publishes {topic}: start the camera's driver, or correct the topic parameter"
        if wanted not in types:
            return f"{topic} carries {', '.join(types)}, not {wanted}: correct the topic parameter"
        return f"{topic} has a publisher, but is silent: check the camera, and see docs/troubleshooting.md"

    def _maintain(self) -> None:
        if self._paused():
            self._last_shot = time.monotonic()
            self._end_survey()
            _close_all(self._images)
            _close_all(self._calibrations)
            return
        if self.topics and not self._images:
            self._use(self.topics)
        for subscription in (*self._images.values(), *self._calibrations.values()):
            subscription.match()
        calibrated = self.topics and (self.topics.cloud or self.topics.color_info in self._infos)
        if self._explicit or (calibrated and time.monotonic() - self._last_shot < PATIENCE):
            self._end_survey()
        else:
            self._look_for_topics()

    def _look_for_topics(self) -> None:
        self._survey = survey = self._survey or Survey(self._node)
        try:
            topics = survey.choose(self._named)
        except InputError as error:
            self._undecided = str(error)
            return
        if topics and (topics := _with_calibrations(topics)) != self.topics:
            self._node.get_logger().info(f"reading {topics}")
            self._kinds = survey.kinds
            self._use(topics)
            for topic in (*self._calibrations, *self._images):
                if topic in survey.latest:
                    self._receive(topic, survey.latest[topic])

    def _end_survey(self) -> None:
        if self._survey:
            self._survey.close()
        self._survey = None

    def _use(self, topics: Topics) -> None:
        _close_all(self._images)
        if topics != self.topics:
            _close_all(self._calibrations)
        self.topics = topics
        self._advanced.clear()
        for topic in filter(None, (topics.color_info, topics.depth_info)):
            if topic not in self._calibrations:
                self._calibrations[topic] = self._subscribe(CameraInfo, topic)
        for topic in filter(None, (topics.cloud, topics.color, topics.depth)):
            self._images[topic] = self._subscribe(self._kind(topic), topic)
            self._heard[topic] = 0.0

    def _subscribe(self, kind: type, topic: str) -> MatchedSubscription:
        return MatchedSubscription(self._node, kind, topic, partial(self._receive, topic), kind is CameraInfo)

    def _kind(self, topic: str) -> type:
        if self.topics and topic == self.topics.cloud:
            return PointCloud2
        return self._kinds.get(topic, CompressedImage if _COMPRESSED.search(topic) else Image)

    def _receive(self, topic: str, message: Message) -> None:
        assert self.topics
        if topic in self._calibrations:
            self._infos[topic] = message
            recent = time.monotonic() - self._heard.get(self.topics.depth or "", 0.0) < PATIENCE
            if self._uncalibrated and recent and topic == self.topics.color_info:
                self._shoot(self._uncalibrated.main, self._uncalibrated.depth)
            return
        self._heard[topic] = now = time.monotonic()
        last, _ = self._advanced.setdefault(topic, (0.0, now))
        if stamp_of(message) in (last, 0.0):  # To tf, zero means "the latest", which would be a guess.
            return
        self._advanced[topic] = stamp_of(message), now
        if topic != self.topics.color:
            self._on_image()
        if topic == self.topics.cloud:
            self._shoot(message, None)
        else:
            self._pairing.add(COLOR if topic == self.topics.color else DEPTH, message)

    def _shoot(self, main: Message, depth: Message | None) -> None:
        assert self.topics
        infos = map(self._infos.get, (self.topics.color_info, self.topics.depth_info))
        shot = Shot(self.topics, main, depth, *infos)
        if shot.depth and not shot.color_info:
            # Topics keep no order among each other: the first CameraInfo may be just behind its images.
            waiting, self._uncalibrated = self._uncalibrated, shot
            if waiting is None:
                return
        else:
            self._uncalibrated = None
        self._last_shot = time.monotonic()
        self._on_shot(shot)


def _with_calibrations(topics: Topics) -> Topics:
    """Where no CameraInfo is named, expect it beside its image, as image_transport does."""
    if topics.cloud or not (topics.color and topics.depth):
        return Topics(cloud=topics.cloud)
    color, depth = (_COMPRESSED.sub("", topic).rpartition("/")[0] for topic in (topics.color, topics.depth))
    return replace(
        topics,
        color_info=topics.color_info or f"{color}/camera_info",
        depth_info=topics.depth_info or f"{depth}/camera_info",
    )


def _close_all(subscriptions: dict[str, MatchedSubscription]) -> None:
    while subscriptions:
        subscriptions.popitem()[1].close()
