"""Which robot the task node commands, by its parameter `robot`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from rclpy.node import Node

from hier_seg.errors import HierSegError
from hier_seg.ros import parameters
from hier_seg.ros.robot.job import MotionError
from hier_seg.ros.robot.motionless import Motionless
from hier_seg.ros.robot.settings import declare_body
from hier_seg.ros.robot.whereabouts import Whereabouts, level
from hier_seg.ros.world import World
from hier_seg.tasks.robot import BasePose, Robot

_KINDS = ("none", "dry_run", "real", "sim")


@dataclass(frozen=True)
class Connection:
    """A robot, and what the action servers need of it beyond the tasks' protocol."""

    kind: str
    robot: Robot
    missing: Callable[[], list[str]] = list
    stop: Callable[[], None] = lambda: None


def connect(node: Node, world: World) -> Connection:
    """Only `real` creates anything that could command hardware."""
    kind = parameters.text(node, "robot", f"What the actions command: {', '.join(_KINDS)}.", "none")
    if kind not in _KINDS:
        raise HierSegError(f"the parameter robot is one of {', '.join(_KINDS)}, not {kind!r}")
    if kind == "sim":
        from hier_seg.ros.sim_robot import SimRobot

        simulated = SimRobot(node)
        return Connection(kind, simulated, simulated.missing, simulated.stop)
    where = Whereabouts(node, world.transforms, lambda: world.fixed_frame)
    if kind != "real":
        return Connection(
            kind, Motionless(declare_body(node), where.now, lambda: _recorded_base(where, world))
        )
    try:
        from hier_seg.ros.robot.real import RealRobot
    except ModuleNotFoundError as error:
        raise HierSegError(
            f"a real robot needs {error.name}: install nav2_msgs, moveit_msgs and control_msgs"
        ) from error
    real = RealRobot(node, where)
    return Connection(kind, real, real.missing, real.stop)


def _recorded_base(where: Whereabouts, world: World) -> BasePose:
    """For a plan that is only shown. A recording of a camera alone has its base under the camera."""
    try:
        return where.base_pose(live=False)
    except MotionError:
        seen = world.observe(-math.inf, ())
        if seen is None or seen.frame.pose is None:
            raise
        return level(seen.frame.pose[:, [2, 0, 1, 3]])  # The optical axis takes the place of x.
