"""Pausing. A robot's tf never stops, so a node rests only once it has left that too."""

from rclpy.node import Node
from std_msgs.msg import Bool

from hier_seg.ros import parameters
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.transforms import Transforms

TOPIC = "paused"


class Pause:
    """The segmenter's parameter `paused`, which it tells the task node of. Call it for its value."""

    def __init__(self, node: Node, transforms: Transforms) -> None:
        self._value = parameters.flag(
            node, "paused", "Leave the camera and tf, so that all three nodes rest."
        )
        self._transforms = transforms
        self._publisher = node.create_publisher(Bool, TOPIC, LATCHED)
        node.add_post_set_parameters_callback(lambda _: self._apply())
        self._apply()

    def __call__(self) -> bool:
        return self._value()

    def _apply(self) -> None:
        self._transforms.listen(not self())
        self._publisher.publish(Bool(data=self()))
