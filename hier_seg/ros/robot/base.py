"""The base: Nav2 for going places, and plain velocities for the last centimetres."""

import math
import time

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import SpeedLimit
from rclpy.node import Node

from hier_seg.arrays import Floats
from hier_seg.ros import parameters
from hier_seg.ros.geometry import to_header, to_pose_stamped, to_vector
from hier_seg.ros.requests import Action, Goal
from hier_seg.ros.robot.job import Job, MotionError
from hier_seg.ros.robot.settings import Limits, required
from hier_seg.ros.robot.whereabouts import Whereabouts
from hier_seg.tasks.robot import BasePose

_PERIOD = 0.05
_SLIDE_SPEED = np.array([0.05, 0.15])
"""m/s and rad/s. Nothing watches for obstacles during a slide, so it goes at a crawl."""
_ARRIVED = np.array([0.004, 0.006])
"""Metres and radians, which together leave a gripper within a centimetre of where it should be."""
_APPROACH_TIME = 0.4
"""Seconds: near the goal, the speed is the remaining distance over this."""
_SPARE_TIME = 2.0
"""Seconds that a slide may take beyond twice what it should, before the base counts as blocked."""


class Base:
    """Needs a base that can move sideways, as a PR2's can."""

    def __init__(self, node: Node, whereabouts: Whereabouts, limits: Limits) -> None:
        self._where, self._limits = whereabouts, limits
        self.navigate = Action(node, NavigateToPose, "navigate_to_pose")
        self._speed_limit = node.create_publisher(SpeedLimit, "speed_limit", 1)
        topic = required(
            node, "velocity_topic", "Where the base takes velocities, for sliding short distances."
        )
        self._stamped = parameters.flag(node, "velocity_stamped", "TwistStamped, not Twist. Read at start.")()
        self._velocity = node.create_publisher(TwistStamped if self._stamped else Twist, topic, 1)

    def drive(self, job: Job, pose: BasePose) -> None:
        """Have Nav2 go there, under our speed limit."""
        goal = NavigateToPose.Goal(pose=to_pose_stamped(self._where.header(), pose.matrix()))
        speed = self._limits.base_speed()
        if speed:
            self._speed_limit.publish(SpeedLimit(speed_limit=speed))
        try:
            job.ask(Goal(self.navigate, goal, self._limits.motion_timeout()))
        except MotionError as error:
            detail = error.reply and (error.reply.error_msg or f"Nav2's error code {error.reply.error_code}")
            raise MotionError(f"{error}: {detail}" if detail else str(error)) from error
        if speed:  # Lifted only on arrival: after a failure, the base may not have stopped yet.
            self._speed_limit.publish(SpeedLimit(speed_limit=0.0))

    def slide(self, job: Job, goal: BasePose) -> None:
        """Move in a straight line, turning evenly, and stop whatever happens."""
        error = offset(self._where.base_pose(), goal)
        deadline = time.monotonic() + _SPARE_TIME + 2 * (magnitudes(error) / _SLIDE_SPEED).max()
        try:
            while (magnitudes(error) > _ARRIVED).any():
                if time.monotonic() > deadline:
                    raise MotionError(
                        f"the base is blocked, or does not listen on {self._velocity.topic_name}"
                    )
                self._command(error / max(_APPROACH_TIME, *(magnitudes(error) / _SLIDE_SPEED)))
                job.pause(_PERIOD)
                error = offset(self._where.base_pose(), goal)
        finally:
            self._command(np.zeros(3))

    def _command(self, velocity: Floats) -> None:
        x, y, turn = velocity
        twist = Twist(linear=to_vector(np.array([x, y, 0])), angular=to_vector(np.array([0, 0, turn])))
        header = to_header(self._where.base_frame, self._where.now())
        self._velocity.publish(TwistStamped(header=header, twist=twist) if self._stamped else twist)


def offset(start: BasePose, goal: BasePose) -> Floats:
    """Ahead, to the left, and the shorter turn, from `start` to `goal`."""
    step = np.linalg.inv(start.matrix()) @ goal.matrix()
    return np.array([step[0, 3], step[1, 3], math.atan2(step[1, 0], step[0, 0])])


def magnitudes(step: Floats) -> Floats:
    """The distance and the angle of an offset."""
    return np.array([math.hypot(step[0], step[1]), abs(step[2])])
