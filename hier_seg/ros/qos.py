"""Quality of service: our own topics', and matching whatever a camera offers."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

NEWEST = QoSProfile(depth=1)
"""For results. Not latched: a restarted node would take an old result for a fresh one."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DEPTH = 3
"""Colour and depth are taken in turn, so each needs a little room while the other is."""


class MatchedSubscription:
    """A subscription that is as reliable as its publishers allow.

    A reliable one gets nothing from a best-effort camera, and a best-effort one loses large images
    from a reliable camera. With `latched`, it also asks for the last message that a publisher has kept.
    """

    def __init__(
        self, node: Node, kind: type, topic: str, callback: Callable[[Any], None], latched: bool = False
    ) -> None:
        self._node, self._kind, self._topic = node, kind, topic
        self._callback, self._latched = callback, latched
        # This suits every publisher, so it hears a message that comes before the graph tells of its sender.
        self._qos = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscriptions = [node.create_subscription(kind, topic, callback, self._qos)]
        self.match()

    def match(self) -> None:
        """Look at the publishers again. Call it from the executor."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self._topic)]
        if not offers:
            return
        qos = QoSProfile(depth=_DEPTH)
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if qos != self._qos:
            self._qos = qos
            self._subscriptions.append(
                self._node.create_subscription(self._kind, self._topic, self._callback, qos)
            )
        elif len(self._subscriptions) > 1:  # One look later, so that nothing in flight is lost.
            self._node.destroy_subscription(self._subscriptions.pop(0))

    def close(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())
