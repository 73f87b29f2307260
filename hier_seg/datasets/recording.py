"""The messages of a bag: ROS 1, or ROS 2 in SQLite or MCAP."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from hier_seg.datasets import realsense
from hier_seg.datasets.messages import Message, frame_id_of, stamp_of, transform_parts
from hier_seg.datasets.topics import CLOUD_TYPE, IMAGE_TYPES, INFO_TYPE, Stream
from hier_seg.datasets.transforms import TransformHistory
from hier_seg.errors import InputError

_TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


class Record(NamedTuple):
    """A message as it was recorded."""

    topic: str
    arrival: float
    """Seconds on the recorder's clock, which never goes back."""
    message: Message


class Recording:
    """A bag that can be read any number of times, from any thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as reader:
            topics = {name: topic for name, topic in reader.topics.items() if topic.msgcount}
            self.types = {name: str(topic.msgtype) for name, topic in topics.items()}
            self.counts = {name: topic.msgcount for name, topic in topics.items()}
            kinds = (*IMAGE_TYPES, INFO_TYPE, CLOUD_TYPE)
            wanted = [name for name, kind in self.types.items() if kind in kinds]
            firsts = (next(_records(reader, [name]), None) for name in wanted)
            self.first = {record.topic: record.message for record in firsts if record}
            """The first message of each topic of images, clouds or calibrations."""

    def streams(self) -> list[Stream]:
        """The topics that may belong to a camera."""
        return [Stream.of(topic, self.types[topic], message) for topic, message in self.first.items()]

    def records(self, topics: Collection[str | None]) -> Iterator[Record]:
        """The messages on these topics, in the order of arrival."""
        with self._open() as reader:
            yield from _records(reader, topics)

    def transforms(self) -> TransformHistory:
        """All of tf."""
        history = TransformHistory()
        topics = [name for name, kind in self.types.items() if kind in _TF_TYPES or realsense.is_offset(name)]
        for topic, arrival, message in self.records(topics):
            if realsense.is_offset(topic):
                realsense.add_offset(history, topic, message)
                continue
            for stamped in message.transforms:
                parent, child = frame_id_of(stamped), stamped.child_frame_id.lstrip("/")
                stamp = None if topic.endswith("_static") else stamp_of(stamped)
                history.add(parent, child, transform_parts(stamped.transform), stamp, arrival)
        return history

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        try:
            # Bags from Humble and before hold no message definitions.
            with AnyReader([self.path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
                yield reader
        except Exception as error:  # Damage surfaces as the errors of SQLite, struct and each decompressor.
            cure = "rosbag reindex" if self.path.suffix == ".bag" else "ros2 bag reindex or mcap recover"
            reason = " ".join(str(error).split())[:200]
            raise InputError(
                f"{self.path} is truncated or corrupt ({reason}): copy it again, or mend it with {cure}"
            ) from error


def _records(reader: AnyReader, topics: Collection[str | None]) -> Iterator[Record]:
    connections = [connection for connection in reader.connections if connection.topic in topics]
    for connection, arrival_ns, data in reader.messages(connections) if connections else ():
        message: Message = reader.deserialize(data, connection.msgtype)
        if hasattr(message, "header") and (frame := realsense.frame_of(connection.topic)):
            message.header.frame_id = frame
        yield Record(connection.topic, arrival_ns * 1e-9, message)
