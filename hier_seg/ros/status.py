"""A node's entry on /diagnostics: its rates, its latency, and why it is silent when it is."""

import math
import statistics
import time
from collections import Counter, deque
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from hier_seg.ros.running import every

HARDWARE_ID = "hier_seg"
RUNNING = "running"
PATIENCE = 2.0
"""Seconds of silence that call for an explanation, which then comes well within five."""
_WINDOW = 5
"""Reports, a second apart, over which rates are averaged and a problem stays on show."""


class Status:
    """Any thread may feed it. The executor publishes it once a second, and logs each new problem."""

    def __init__(self, node: Node, why_silent: Callable[[], str], paused: Callable[[], bool] = bool) -> None:
        self.waiting = ""
        """What the node cannot work without, and does not have yet."""
        self._node, self._why_silent, self._paused = node, why_silent, paused
        self._counts = Counter(received=0, paired=0, processed=0, rejected=0)
        self._history = deque([(time.monotonic(), self._counts.copy())], maxlen=_WINDOW)
        self._latencies: deque[float] = deque(maxlen=30)
        self._last_result = time.monotonic()
        self._problem = -math.inf, DiagnosticStatus.OK, ""
        self._logged = ""
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        every(node, 1.0, self._publish)

    def count(self, event: str) -> None:
        """Count an input as `received`, or a complete set of inputs as `paired`."""
        self._counts[event] += 1

    def processed(self, latency: float) -> None:
        self._counts["processed"] += 1
        self._latencies.append(latency)
        self._last_result = time.monotonic()

    def reject(self, reason: str) -> None:
        """Report an input or a file that cannot be used."""
        self._counts["rejected"] += 1
        self._problem = time.monotonic(), DiagnosticStatus.ERROR, reason

    def warn(self, reason: str) -> None:
        self._problem = time.monotonic(), DiagnosticStatus.WARN, reason

    def _verdict(self) -> tuple[bytes, str]:
        now = time.monotonic()
        since, level, problem = self._problem
        silent = now - self._last_result > PATIENCE
        if self._paused():
            self._last_result = now
            return DiagnosticStatus.OK, "paused"
        if now - since < _WINDOW + 1:
            return level if silent else DiagnosticStatus.WARN, problem
        if self.waiting:
            return DiagnosticStatus.WARN, self.waiting
        if silent:
            return DiagnosticStatus.WARN, self._why_silent()
        return DiagnosticStatus.OK, RUNNING if self._counts["processed"] else "starting"

    def _values(self) -> dict[str, str]:
        now, (then, before) = time.monotonic(), self._history[0]
        self._history.append((now, self._counts.copy()))
        rates = {
            f"{event}_hz": f"{(self._counts[event] - before[event]) / (now - then):.1f}"
            for event in ("received", "paired", "processed")
        }
        latency = statistics.median(self._latencies.copy() or [math.nan])
        return rates | {"latency_ms": f"{1e3 * latency:.0f}", "rejected": str(self._counts["rejected"])}

    def _publish(self) -> None:
        level, message = self._verdict()
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id=HARDWARE_ID,
            values=[KeyValue(key=key, value=value) for key, value in self._values().items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
        self._log(level, message)

    def _log(self, level: bytes, message: str) -> None:
        wording = "".join(filter(str.isalpha, message))  # A figure that drifts is no news.
        if wording == self._logged:
            return
        self._logged = wording
        if level == DiagnosticStatus.OK:
            self._node.get_logger().info(message)
        else:
            self._node.get_logger().warning(message)


def why_nothing_from(node: Node, topic: str, sender: str) -> str:
    """The explanation of a node that waits for another."""
    topic = node.resolve_topic_name(topic)
    if node.count_publishers(topic):
        return f"waiting for {topic}: the {sender}'s entry on /diagnostics says why it is silent"
    return f"nothing publishes {topic}: start the {sender} in this namespace and ROS domain"


class Reports:
    """The newest entry of each hier_seg node on /diagnostics, by the node's full name."""

    def __init__(self, node: Node) -> None:
        self.latest: dict[str, DiagnosticStatus] = {}
        node.create_subscription(DiagnosticArray, "/diagnostics", self._receive, 50)

    def _receive(self, array: DiagnosticArray) -> None:
        ours = {status.name: status for status in array.status if status.hardware_id == HARDWARE_ID}
        self.latest = self.latest | ours  # A new dictionary, so that any thread may read the old one.
