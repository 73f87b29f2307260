"""Telling the labeler which labels the task node is after."""

import threading
import time
from collections.abc import Sequence

from rclpy.node import Node

from hier_seg.msg import Attention
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.running import every

_LINGER = 10.0
"""Seconds for which a label stays wanted after it was last asked for."""


class Wanted:
    """The labels asked for lately, newest first."""

    def __init__(self, node: Node) -> None:
        self._until: dict[str, float] = {}
        self._sent: list[str] | None = None
        self._lock = threading.Lock()
        self._publisher = node.create_publisher(Attention, "attention", LATCHED)
        every(node, 1.0, lambda: self.add(()))

    def add(self, labels: Sequence[str]) -> None:
        now = time.monotonic()
        with self._lock:
            new = {label: now + _LINGER for label in labels if label not in self._until}
            self._until.update((label, now + _LINGER) for label in labels if label not in new)
            self._until = new | {label: until for label, until in self._until.items() if until > now}
            if list(self._until) != self._sent:
                self._sent = list(self._until)
                self._publisher.publish(Attention(labels=self._sent))
