"""The frames of a bag: paired, registered, and posed by its tf."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hier_seg.arrays import Floats
from hier_seg.datasets import realsense
from hier_seg.datasets.assembly import frame_from_images
from hier_seg.datasets.bag_writer import info_message
from hier_seg.datasets.clouds import frame_from_cloud
from hier_seg.datasets.messages import Message, frame_id_of, stamp_of
from hier_seg.datasets.naming import naming
from hier_seg.datasets.pairing import pair
from hier_seg.datasets.recording import Record, Recording
from hier_seg.datasets.topics import Topics, choose_topics
from hier_seg.datasets.transforms import upright_frames
from hier_seg.errors import InputError
from hier_seg.frame import Frame, Intrinsics


class _Shot(NamedTuple):
    """An image, with the calibration that held when it arrived."""

    record: Record
    info: Message | None


class Bag:
    """A bag's frames, named by their index. Its length is an upper bound: not every image finds a partner."""

    def __init__(
        self,
        path: Path,
        topics: Topics | None = None,
        camera: Intrinsics | None = None,
        fixed_frame: str | None = None,
    ) -> None:
        self._recording = recording = Recording(path)
        self._camera = camera
        self._times: dict[str, tuple[float, float]] = {}
        with naming(path):
            self.topics = choose_topics(recording.streams(), topics or Topics())
            self._sources = [t for t in (self.topics.cloud, self.topics.color, self.topics.depth) if t]
            if not (camera or self.topics.cloud or self.topics.color_info):
                raise InputError(
                    "it holds no CameraInfo: record that too, or name a calibration with --camera"
                )
        self.transforms = recording.transforms()
        self.camera_frame = frame_id_of(recording.first[self._sources[0]])
        self.fixed_frame = self._choose_fixed_frame(fixed_frame)
        """The frame of the poses; None if tf joins the camera to no upright frame."""
        units = recording.records([realsense.unit_topic(self.topics.depth or "")])
        self._depth_scale = next((round(unit.message.data * 1000, 6) for unit in units), 1.0)

    def __len__(self) -> int:
        return min(self._recording.counts[topic] for topic in self._sources)

    def __iter__(self) -> Iterator[Frame]:
        if self.topics.cloud:
            return map(self._from_cloud, count(), self._recording.records(self._sources))
        return map(self._from_images, count(), pair(self._shots(), self.topics))

    def lookup(self, target: str, source: str, frame: Frame) -> Floats | None:
        """The matrix from `source` to `target` when a frame that has been read was taken."""
        return self.transforms.lookup(target, source, *self._times[frame.name])

    def _shots(self) -> Iterator[tuple[bool, float, _Shot]]:
        """The images, with the latest calibration before each or, if that is sent late, the first."""
        topics = self.topics
        infos = {name: self._recording.first[name] for name in (topics.color_info, topics.depth_info) if name}
        override = info_message(self._camera) if self._camera else None
        for record in self._recording.records([*self._sources, *infos]):
            if record.topic in infos:
                infos[record.topic] = record.message
            elif record.topic == topics.depth:
                yield True, stamp_of(record.message), _Shot(record, infos.get(topics.depth_info or ""))
            else:
                yield (
                    False,
                    stamp_of(record.message),
                    _Shot(record, override or infos[topics.color_info or ""]),
                )

    def _from_images(self, index: int, shots: tuple[_Shot, _Shot]) -> Frame:
        color, depth = shots
        image = color.record.message
        # The two cameras are one rigid device, so any sample of the transform between them will do.
        lookup = partial(
            self.transforms.lookup, stamp=stamp_of(image), arrival=color.record.arrival, hold=math.inf
        )
        with naming(f"{self._recording.path}, frame {index}"):
            messages = (image, depth.record.message, color.info, depth.info)
            frame = frame_from_images(*messages, self.topics, lookup, self._depth_scale)
            return self._placed(frame, index, color.record)

    def _from_cloud(self, index: int, record: Record) -> Frame:
        with naming(f"{self._recording.path}, frame {index}: {record.topic}"):
            return self._placed(frame_from_cloud(record.message), index, record)

    def _placed(self, frame: Frame, index: int, record: Record) -> Frame:
        frame = replace(frame, name=f"{index:06d}")
        self._times[frame.name] = stamp_of(record.message), record.arrival
        if self.fixed_frame is None:
            return frame
        return replace(frame, pose=self.lookup(self.fixed_frame, frame_id_of(record.message), frame))

    def _choose_fixed_frame(self, named: str | None) -> str | None:
        frames = sorted(self.transforms.connected(self.camera_frame) - {self.camera_frame})
        if named is None:
            return next(iter(upright_frames(frames)), None)
        if named.lstrip("/") not in frames:
            cure = (
                f"set --fixed-frame to one of {', '.join(frames[:20])}"
                if frames
                else "record /tf and /tf_static"
            )
            raise InputError(
                f"{self._recording.path} has no transform from {self.camera_frame!r} to {named!r}: {cure}"
            )
        return named.lstrip("/")
