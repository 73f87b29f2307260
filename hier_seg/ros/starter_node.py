"""Sends one goal to `/fetch_object` as soon as the robot and perception are ready."""

import threading
import time

from rclpy.node import Node

from hier_seg.action import FetchObject
from hier_seg.errors import HierSegError
from hier_seg.ros import parameters
from hier_seg.ros.client import Client
from hier_seg.ros.running import run
from hier_seg.ros.status import RUNNING, Reports


class StarterNode(Node):
    def __init__(self) -> None:
        super().__init__("starter")
        self._label = parameters.text(self, "label", "What to fetch. A substitute will do.", "coke")
        self._dry_run = parameters.flag(self, "dry_run", "Ask for a plan, and no motion.")
        self._client, self._reports = Client(self), Reports(self)
        self._step = ""
        threading.Thread(target=self._fetch, name="fetch", daemon=True).start()

    def _fetch(self) -> None:
        task = self.resolve_topic_name("task")
        while task not in self._reports.latest or self._reports.latest[task].message != RUNNING:
            time.sleep(0.2)  # Meanwhile each node logs what it waits for.
        self.get_logger().info(f"ready: fetching {self._label}")
        try:
            result = self._client.fetch(
                self._label, self._tell, allow_substitute=True, dry_run=self._dry_run()
            )
        except HierSegError as error:
            self.get_logger().error(str(error))
            return
        self.get_logger().info(f"{'done' if result.success else 'failed'}: {result.message}")

    def _tell(self, feedback: FetchObject.Feedback) -> None:
        if feedback.step != self._step:
            self._step = feedback.step
            self.get_logger().info(": ".join(filter(None, (feedback.step, feedback.message))))


def main() -> None:
    run(StarterNode)
