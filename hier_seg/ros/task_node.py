"""The task node: `labels` in, memory, and the service and actions that act on it."""

import sys
import time

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, Header, String

from hier_seg.msg import HierLabelArray
from hier_seg.ros import pause
from hier_seg.ros.actions import TaskServers
from hier_seg.ros.labels import from_hierarchy, to_reply
from hier_seg.ros.qos import LATCHED, NEWEST
from hier_seg.ros.running import every, run
from hier_seg.ros.status import Status, why_nothing_from
from hier_seg.ros.worker import Worker
from hier_seg.ros.world import World
from hier_seg.srv import FindObject
from hier_seg.tasks.find import Query

_SWITCH_INTERVAL = 2e-4
"""Seconds that a thread may keep the interpreter from a reply. At Python's 5 ms, replies take tens."""


class TaskNode(Node):
    def __init__(self) -> None:
        super().__init__("task")
        self._world = World(self)
        self._servers = TaskServers(self, self._world)
        self._remembered = self.create_publisher(Header, "remembered", 10)
        self._paused = False
        self._status = Status(self, lambda: why_nothing_from(self, "labels", "labeler"), lambda: self._paused)
        self._worker = Worker(self._status, self._process)
        self.create_subscription(HierLabelArray, "labels", self._receive, NEWEST, raw=True)
        self.create_subscription(String, "hierarchy", self._follow, LATCHED)
        self.create_subscription(Bool, pause.TOPIC, self._pause, LATCHED)
        self.create_service(FindObject, "find_object", self._find)
        every(self, 1.0, self._maintain)

    def stop(self) -> None:
        self._servers.stop()

    def _receive(self, labels: bytes) -> None:
        self._status.count("received")
        self._worker.submit(labels)

    def _follow(self, hierarchy: String) -> None:
        self._world.set_hierarchy(from_hierarchy(hierarchy))

    def _pause(self, paused: Bool) -> None:
        self._paused = paused.data
        self._maintain()

    def _process(self, serialized: bytes, arrival: float) -> float:
        labels = deserialize_message(serialized, HierLabelArray)
        self._world.absorb(labels, arrival - labels.view.age)
        self._remembered.publish(labels.header)
        return float(time.monotonic() - arrival + labels.view.age)

    def _find(self, request: FindObject.Request, _: FindObject.Response) -> FindObject.Response:
        query = Query(request.label, request.allow_substitute, request.allow_whole, request.max_age)
        return to_reply(*self._world.find(query, request.frame_id))

    def _maintain(self) -> None:
        # Until the last frame goes stale, answers and a running task still need tf.
        self._world.transforms.listen(not self._paused or self._world.silence() < self._world.stale_after())
        missing = self._servers.waiting_for()
        self._status.waiting = f"waiting for the robot: {', '.join(missing)}" if missing else ""


def main() -> None:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    run(TaskNode)
