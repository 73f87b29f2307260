"""Finding the camera among the topics of a live system."""

import re
import time
from functools import partial

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from hier_seg.datasets.messages import Message
from hier_seg.datasets.topics import CLOUD_TYPE, IMAGE_TYPES, INFO_TYPE, Stream, Topics, choose_topics
from hier_seg.errors import InputError
from hier_seg.ros.graph import BAG_NAMESPACE, SIM_NAMESPACE
from hier_seg.ros.qos import MatchedSubscription

_KINDS = {
    IMAGE_TYPES[0]: Image,
    IMAGE_TYPES[1]: CompressedImage,
    INFO_TYPE: CameraInfo,
    CLOUD_TYPE: PointCloud2,
}
_SETTLE = 1.0
"""Seconds to wait, after the last new stream, for advertised topics that have not spoken."""


class Survey:
    """Listens to every image, calibration and cloud in the node's namespace, until it is closed."""

    def __init__(self, node: Node) -> None:
        self.latest: dict[str, Message] = {}
        self.kinds: dict[str, type] = {}
        self._node = node
        self._probes: dict[str, MatchedSubscription] = {}
        self._streams: dict[str, Stream] = {}
        self._changed = time.monotonic()

    def choose(self, named: Topics) -> Topics | None:
        """The camera's topics, or None while there is more to hear. Raises if the choice is not clear."""
        for topic, msgtype in self._candidates().items():
            if topic not in self._probes:
                self.kinds[topic] = kind = _KINDS[msgtype]
                heard = partial(self._heard, topic, msgtype)
                self._probes[topic] = MatchedSubscription(self._node, kind, topic, heard, kind is CameraInfo)
                self._changed = time.monotonic()
            self._probes[topic].match()
        patience = _SETTLE if len(self._streams) < len(self._probes) else _SETTLE / 5
        if time.monotonic() - self._changed < patience:
            return None
        try:
            return choose_topics(list(self._streams.values()), named)
        except InputError as error:
            # The cure names options of the command line; here they are parameters.
            reason = re.sub(r"--([\w-]+)", lambda option: option[1].replace("-", "_"), str(error))
            silent = ", ".join(sorted(self._probes.keys() - self._streams.keys())[:8])
            raise InputError(f"{reason}. Advertised but silent: {silent}" if silent else reason) from error

    def close(self) -> None:
        for probe in self._probes.values():
            probe.close()

    def _heard(self, topic: str, msgtype: str, message: Message) -> None:
        if topic not in self._streams:
            self._changed = time.monotonic()
        self._streams[topic], self.latest[topic] = Stream.of(topic, msgtype, message), message

    def _candidates(self) -> dict[str, str]:
        here = self._node.get_namespace().rstrip("/") + "/"
        topics = {
            topic: types[0]
            for topic, types in self._node.get_topic_names_and_types()
            if types[0] in _KINDS
            and topic.startswith(here)
            and not {SIM_NAMESPACE, BAG_NAMESPACE} & set(topic.removeprefix(here).split("/"))
            and any(info.node_name != "labeler" for info in self._node.get_publishers_info_by_topic(topic))
        }
        # Asking for the compressed form of a raw topic would only make the driver work.
        return {topic: kind for topic, kind in topics.items() if topic.rpartition("/")[0] not in topics}
