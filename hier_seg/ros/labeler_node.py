"""The labeler: `segments` in, `labels` out. It also serves `/teach_object`."""

import math
import threading
import time

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Empty, String

from hier_seg.errors import HierSegError
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.labeler import CROP_BUDGET, DEFAULT_SPECIFICITY, Labeler
from hier_seg.msg import Attention, HierLabelArray, SegmentTree
from hier_seg.ros import parameters
from hier_seg.ros.labels import to_hierarchy, to_labels
from hier_seg.ros.pictures import Pictures
from hier_seg.ros.qos import LATCHED, NEWEST
from hier_seg.ros.running import run
from hier_seg.ros.status import Status, why_nothing_from
from hier_seg.ros.views import from_segments, from_view
from hier_seg.ros.worker import Worker
from hier_seg.scene.objects import locate
from hier_seg.segmentation.tree import SegmentTree as Tree
from hier_seg.srv import TeachObject

_FILES = {
    "hierarchy": "The label hierarchy. Empty: the shipped one.",
    "model": "A model from `hier-seg train`. Empty: the shipped one.",
    "models_dir": "A folder filled by `hier-seg models`. Empty: download on first use.",
    "taught": "The file of taught objects. Empty: the user's own, as on the command line.",
}
_TREE_TIME = 0.05
"""Seconds from a demand to its tree."""


class LabelerNode(Node):
    def __init__(self) -> None:
        super().__init__("labeler")
        self._files = {name: parameters.path(self, name, description) for name, description in _FILES.items()}
        self._specificity = parameters.number(
            self,
            "specificity",
            "How much a specific label is worth against a safe, general one. `max` never hedges.",
            DEFAULT_SPECIFICITY,
            (0, 1000),
            {"max": math.inf},
        )
        self._crop_budget = parameters.count(
            self, "crop_budget", "Crops scored from text per frame.", CROP_BUDGET, 64
        )
        max_rate = parameters.number(self, "max_rate", "Frames per second; 0 for no limit.", 0, (0, 120))
        self._attention: list[str] = []
        self._busy = threading.Lock()
        self._newest: tuple[Frame, Tree] | None = None
        self._announced: Hierarchy | None = None
        self._labels = self.create_publisher(HierLabelArray, "labels", NEWEST)
        self._hierarchy = self.create_publisher(String, "hierarchy", LATCHED)
        self._demand = self.create_publisher(Empty, "demand", NEWEST)
        self._pictures = Pictures(self)
        self._status = Status(self, lambda: why_nothing_from(self, "segments", "segmenter"))
        self._worker = Worker(self._status, self._process, self._load, max_rate)
        # Raw, since most trees are replaced by newer ones before their turn comes.
        self.create_subscription(SegmentTree, "segments", self._receive, NEWEST, raw=True)
        self.create_subscription(Attention, "attention", self._attend, LATCHED)
        self.create_service(TeachObject, "teach_object", self._teach)

    def _receive(self, segments: bytes) -> None:
        self._status.count("received")
        self._worker.submit(segments)

    def _attend(self, attention: Attention) -> None:
        self._attention = attention.labels

    def _load(self) -> None:
        files = self._files
        self._labeler = Labeler(
            load_hierarchy(files["hierarchy"]),
            model=files["model"],
            models_dir=files["models_dir"],
            taught=files["taught"],
        )
        self._announce()

    def _announce(self) -> Hierarchy:
        """Publish the hierarchy if it is new. `hier-seg teach` can change it from outside."""
        hierarchy = self._labeler.hierarchy
        if hierarchy is not self._announced:
            self._announced = hierarchy
            self._hierarchy.publish(to_hierarchy(hierarchy))
        return hierarchy

    def _teach(self, request: TeachObject.Request, _: TeachObject.Response) -> TeachObject.Response:
        if self._newest is None:
            return TeachObject.Response(message="no frame has been labelled yet: see /diagnostics")
        with self._busy:  # Soon free: while this callback waits, no new frame is taken.
            try:
                place = {"type_of": request.type_of, "part_of": request.part_of}
                label = self._labeler.teach(*self._newest, (request.u, request.v), request.name, **place)
            except (HierSegError, OSError) as error:
                return TeachObject.Response(message=str(error))
            self._announce()
        return TeachObject.Response(success=True, message=f"learned a view of {label}", label=label)

    def _process(self, serialized: bytes, arrival: float) -> float:
        segments = deserialize_message(serialized, SegmentTree)
        frame, tree = from_view(segments.view), from_segments(segments)
        with self._busy:
            if self._newest and (frame.stamp or 0) < (self._newest[0].stamp or 0):
                self._labeler.reset()
            labeling = self._labeler.label(
                self._labeler.evidence(frame, tree),
                specificity=self._specificity(),
                attention=[label for label in self._attention if label in self._labeler.hierarchy],
                crop_budget=self._crop_budget(),
                live=True,
            )
            self._newest, hierarchy = (frame, tree), self._announce()
        self._demand.publish(Empty())  # The rest needs one core, so the next tree can be made beside it.
        observation = locate(frame, labeling)
        labels = to_labels(observation, segments.view)
        labels.view.age += time.monotonic() - arrival
        self._labels.publish(labels)
        self._pictures.publish(segments.header, observation, hierarchy)
        self._worker.prefer_fresh(_TREE_TIME)  # Else each tree could wait out a whole frame, for ever.
        return float(labels.view.age)


def main() -> None:
    run(LabelerNode, niceness=2)  # So that the task node's replies never wait for a core.
