"""Where the robot is, by tf."""

import math
from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import Header

from hier_seg.arrays import Floats
from hier_seg.datasets.messages import stamp_of, transform_matrix
from hier_seg.ros import parameters
from hier_seg.ros.geometry import to_header
from hier_seg.ros.robot.job import MotionError
from hier_seg.ros.running import now
from hier_seg.ros.transforms import Transforms
from hier_seg.tasks.robot import BasePose

_OLDEST = 1.0
"""Seconds. tf's latest pose is served for ever, so an older one means that localisation has stopped."""


class Whereabouts:
    """Poses of the robot's links in the fixed frame, whose name is known only once frames arrive."""

    def __init__(self, node: Node, transforms: Transforms, fixed_frame: Callable[[], str]) -> None:
        self._node, self._transforms, self._fixed_frame = node, transforms, fixed_frame
        self.base_frame = parameters.text(
            node, "base_frame", "On the floor under the robot.", "base_footprint"
        )

    def now(self) -> float:
        return now(self._node)

    def header(self) -> Header:
        """The fixed frame, with the zero stamp that asks tf for its latest."""
        return to_header(self._fixed_frame(), 0.0)

    def pose(self, link: str, live: bool = True) -> Floats:
        """A link's latest pose. Unless it may come from a recording, it has to be recent."""
        found = self._transforms.stamped(self._fixed_frame(), link)
        route = f"from {link!r} to {self._fixed_frame() or 'a fixed frame'!r}"
        if found is None:
            raise MotionError(f"tf has no transform {route}: start localisation, or set base_frame")
        if live and (age := self.now() - stamp_of(found)) > _OLDEST:
            raise MotionError(f"the transform {route} is {age:.1f} s old: check localisation and the clocks")
        return transform_matrix(found.transform)

    def base_pose(self, live: bool = True) -> BasePose:
        return level(self.pose(self.base_frame, live))


def level(pose: Floats) -> BasePose:
    """A pose as it stands on the floor."""
    return BasePose(float(pose[0, 3]), float(pose[1, 3]), math.atan2(pose[1, 0], pose[0, 0]))
