"""What the task node knows: memory, how old it is, and the frames that it is in."""

import copy
import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rclpy.node import Node
from std_msgs.msg import Header

from hier_seg.datasets.messages import stamp_of, transform_matrix
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.msg import HierLabelArray
from hier_seg.ros import parameters
from hier_seg.ros.attention import Wanted
from hier_seg.ros.geometry import to_header
from hier_seg.ros.labels import from_labels
from hier_seg.ros.markers import Markers
from hier_seg.ros.requests import PATIENCE
from hier_seg.ros.transforms import Transforms
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import Observation
from hier_seg.tasks.find import STALE_AFTER, Answer, FindError, Query, attention, find
from hier_seg.tasks.outcome import Plan

_ALARM = 1.0
"""Seconds: several ticks of a task."""
_TF_GAP = 1.0
"""Seconds for which frames without a pose are passed over, before tf counts as lost."""
_WILD = 60.0
"""Seconds between two frames that show one of their stamps to be wrong."""


@dataclass(frozen=True)
class _Newest:
    """The last frame that went into memory, with memory as it was then."""

    observation: Observation
    memory: Memory
    header: Header
    """The frame that memory's poses are in, and the image's stamp."""
    arrival: float
    """When the images reached the segmenter, by `time.monotonic`."""

    @property
    def age(self) -> float:
        """In seconds. Stamps cannot tell: a bag's are years old."""
        return time.monotonic() - self.arrival


class World:
    """The `Senses` of a robot whose perception runs in other nodes. One thread feeds it; any may ask."""

    def __init__(self, node: Node) -> None:
        self.stale_after = parameters.number(
            node, "stale_after", "Seconds after which the newest frame is too old.", STALE_AFTER, (0.1, 3600)
        )
        self._max_age = parameters.number(
            node, "max_age", "Seconds since an object was seen, where a request gives 0.", 600, (0.1, 1e6)
        )
        self.memory = Memory(Hierarchy(()))
        self.fixed_frame = ""
        """The frame of remembered poses; empty while there has been no tf."""
        self.transforms = Transforms(node)
        self._newest: _Newest | None = None
        self._upset = self._unposed_since = -math.inf
        self._wanted = Wanted(node)
        self._markers = Markers(node)
        self._changing = threading.Condition()

    @property
    def ready(self) -> bool:
        return self._newest is not None

    def silence(self) -> float:
        """The age in seconds of the newest frame in memory.

        It is infinite for a moment after time has jumped back or the fixed frame has changed. That stops
        a running task, whose poses no longer mean what they did.
        """
        newest = self._newest
        return newest.age if newest and time.monotonic() > self._upset + _ALARM else math.inf

    def set_hierarchy(self, hierarchy: Hierarchy) -> None:
        """Follow the labeler. Memory survives a hierarchy that only adds labels, as teaching does."""
        with self._changing:
            known = self.memory.hierarchy.labels
            if hierarchy.labels[: len(known)] == known and self._newest and self.memory.snapshot:
                self.memory.hierarchy = hierarchy
                self.memory.snapshot = replace(self.memory.snapshot, hierarchy=hierarchy)
                self._newest = replace(self._newest, memory=copy.copy(self.memory))
            else:
                self.memory.reset(hierarchy)
                self._newest = None
            self._changing.notify()

    def absorb(self, labels: HierLabelArray, arrival: float) -> None:
        """Add a labelled frame to memory."""
        observation = from_labels(labels)
        fixed_frame = labels.view.camera_pose.header.frame_id
        names = {label.label for label in labels.labels}
        with self._changing:
            # The hierarchy comes on a topic of its own, which may be a moment behind.
            if not self._changing.wait_for(lambda: names <= self.memory.hierarchy.ids.keys(), PATIENCE):
                raise InputError("the labels are not those of the `hierarchy` topic: run only one labeler")
            if self._passes_over(observation.frame):
                return
            rewound = self._newest and stamp_of(labels) < stamp_of(self._newest)
            if rewound or labels.view.unrelated or fixed_frame not in ("", self.fixed_frame):
                if self.fixed_frame:
                    self._upset = time.monotonic()
                self.memory.reset()
                self.fixed_frame = fixed_frame
            snapshot = self.memory.update(observation)
            header = Header(stamp=labels.header.stamp, frame_id=fixed_frame or labels.header.frame_id)
            self._newest = _Newest(observation, copy.copy(self.memory), header, arrival)
        self._markers.show_objects(header.frame_id, snapshot)

    def _passes_over(self, frame: Frame) -> bool:
        """Whether memory is a better answer than a frame that tf cannot place, as when its stamp is wrong."""
        posed = self._newest and self._newest.observation.frame.pose is not None
        if frame.pose is not None or frame.stamp is None or not posed:
            self._unposed_since = -math.inf
            return False
        if not 0 <= frame.stamp - self._unposed_since < _WILD:
            self._unposed_since = frame.stamp
        return frame.stamp - self._unposed_since < _TF_GAP

    def find(self, query: Query, frame_id: str = "") -> tuple[Answer, Header]:
        """Answer at once, in `frame_id` or the default frame. A `max_age` of 0 means the default."""
        newest = self._newest
        memory = newest.memory if newest else Memory(self.memory.hierarchy)
        if len(memory.hierarchy) == 1:
            return Answer(FindError.NOT_READY, "the labeler has not started: see /diagnostics"), Header()
        query = replace(query, max_age=query.max_age if query.max_age > 0 else self._max_age())
        answer = find(memory, query, newest.age if newest else math.inf, self.stale_after())
        if answer.error is not FindError.UNKNOWN_LABEL:
            self._wanted.add(attention(memory.hierarchy, memory.hierarchy.resolve(query.label)))
        if not (newest and answer.object and answer.found):
            return answer, Header()
        source = newest.header.frame_id
        target = frame_id.strip().lstrip("/") or self.fixed_frame or source
        if target == source:
            return answer, to_header(target, answer.object.stamp or stamp_of(newest))
        # What stands in the fixed frame is there still; what is in the camera's was so at the image's stamp.
        transform = self.transforms.stamped(target, source, 0.0 if answer.fixed else stamp_of(newest))
        if transform is None:
            return answer.in_frame(target, None), Header()
        header = to_header(target, stamp_of(transform) or stamp_of(newest))
        return answer.in_frame(target, transform_matrix(transform.transform)), header

    def observe(self, since: float, attention: Sequence[str]) -> Observation | None:
        self._wanted.add(attention)
        newest = self._newest
        return newest.observation if newest and stamp_of(newest) >= since else None

    def show(self, plan: Plan) -> None:
        """Draw a task's grasps and door arc."""
        self._markers.show_plan(self.fixed_frame, plan)
