"""A robot that moves."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node

from hier_seg.arrays import Floats
from hier_seg.errors import HierSegError
from hier_seg.ros.geometry import to_point
from hier_seg.ros.robot import constraints
from hier_seg.ros.robot.base import Base, magnitudes, offset
from hier_seg.ros.robot.job import Job, MotionError
from hier_seg.ros.robot.joints import Gripper, Head
from hier_seg.ros.robot.moveit import MoveIt
from hier_seg.ros.robot.settings import ArmSettings, Limits, declare_body, declare_point
from hier_seg.ros.robot.whereabouts import Whereabouts
from hier_seg.scene.shapes import Box, transform
from hier_seg.tasks.robot import Arm, BasePose

_HOLDING_STEP = np.array([0.01, 0.012])
"""Metres and radians that the base moves before the arm makes up for it: what a hand on a door can yield."""
_LONGEST_CREEP = 2.0
"""Metres. Anything farther needs Nav2, which watches for obstacles."""


class RealRobot:
    """The tasks' `Robot`, which documents the methods. Each motion is a script run as a `Job`."""

    def __init__(self, node: Node, whereabouts: Whereabouts) -> None:
        limits = Limits.declare(node)
        self.body = declare_body(node)
        self.now, self.base_pose = whereabouts.now, whereabouts.base_pose
        self._where = whereabouts
        self._arms = {arm: ArmSettings.declare(node, arm) for arm in Arm}
        self._carry = declare_point(node, "carry", "Where the left gripper carries things.", (0.4, 0.15, 0.9))
        self._base, self._head = Base(node, whereabouts, limits), Head(node, limits)
        self._moveit = MoveIt(node, limits)
        self._grippers = {arm: Gripper(node, self._arms[arm], limits) for arm in Arm}
        self._obstacles: Mapping[str, Box] = {}
        self._loads: dict[Arm, Box | None] = dict.fromkeys(Arm)
        self._touching: dict[Arm, Sequence[str]] = dict.fromkeys(Arm, ())
        self._job: Job | None = None

    def missing(self) -> list[str]:
        """What has to come up before the robot can be commanded."""
        grippers = self._grippers.values()
        actions = (
            self._base.navigate,
            self._head.action,
            *self._moveit.actions,
            *(g.action for g in grippers),
        )
        missing = [f"the action {action.name}" for action in actions if not action.server_is_ready()]
        missing += [f"the service {s.srv_name}" for s in self._moveit.services if not s.service_is_ready()]
        missing += [f"{gripper.joint} on joint_states" for gripper in grippers if gripper.gap is None]
        try:
            self.base_pose()
        except HierSegError as error:
            missing.append(f"the base's pose ({error})")
        return missing

    def stop(self) -> None:
        """Stop whatever moves, and wait until its server has been told."""
        if self._job:
            self._job.stop()

    def drive(self, goal: BasePose) -> Job:
        return self._start(lambda job: self._base.drive(job, goal))

    def creep(self, goal: BasePose, holding: Arm | None = None) -> Job:
        def script(job: Job) -> None:
            start = self.base_pose()
            way = offset(start, goal)
            if magnitudes(way)[0] > _LONGEST_CREEP:
                raise MotionError(f"{magnitudes(way)[0]:.1f} m is too far to slide without watching the way")
            if holding is None:
                self._base.slide(job, goal)
                return
            held = self._where.pose(self._arms[holding].tool_link)
            end = np.array([goal.x, goal.y, start.yaw + way[2]])
            for stop in np.linspace(start, end, math.ceil((magnitudes(way) / _HOLDING_STEP).max()) + 1)[1:]:
                self._base.slide(job, BasePose(*stop))
                self._follow(job, holding, [held])

        return self._start(script)

    def look_at(self, point: Floats) -> Job:
        target = PointStamped(header=self._where.header(), point=to_point(point))
        return self._start(lambda job: self._head.look_at(job, target))

    def move_arm(self, arm: Arm, pose: Floats) -> Job:
        def script(job: Job) -> None:
            header, link = self._where.header(), self._arms[arm].tool_link
            # The third row of a pose says where up is for the gripper.
            keeps_tilt = self._where.pose(link)[2, :3] @ pose[2, :3] > math.cos(constraints.SPILL_ANGLE)
            on_the_way = constraints.upright(header, link, pose) if self._loads[arm] and keeps_tilt else None
            self._set_scene(job)
            self._moveit.move(job, self._arms[arm], constraints.at_pose(header, link, pose), on_the_way)

        return self._start(script)

    def follow(self, arm: Arm, poses: Sequence[Floats], touching: Sequence[str] = ()) -> Job:
        self._touching[arm] = touching
        return self._start(lambda job: self._follow(job, arm, poses))

    def tuck(self, arm: Arm) -> Job:
        def script(job: Job) -> None:
            settings, header = self._arms[arm], self._where.header()
            self._set_scene(job)
            if self._loads[arm] is None:
                self._moveit.move(job, settings, constraints.at_joints(settings.tucked))
                return
            link, mirror = settings.tool_link, (1, 1 if arm is Arm.LEFT else -1, 1)
            pose = self._where.pose(link)
            pose[:3, 3] = transform(self.base_pose().matrix(), np.multiply(self._carry, mirror))
            target = constraints.carrying_at(header, link, pose)
            self._moveit.move(job, settings, target, constraints.upright(header, link, pose))

        return self._start(script)

    def set_gripper(self, arm: Arm, opening: float) -> Job:
        return self._start(lambda job: self._grippers[arm].move(job, opening))

    def gripper_gap(self, arm: Arm) -> float:
        gripper = self._grippers[arm]
        if gripper.gap is None:
            raise MotionError(f"joint_states has not told the position of {gripper.joint}")
        return gripper.gap

    def set_obstacles(self, obstacles: Mapping[str, Box]) -> None:
        self._obstacles = dict(obstacles)

    def set_load(self, arm: Arm, load: Box | None) -> None:
        self._loads[arm] = load

    def load(self, arm: Arm) -> Box | None:
        return self._loads[arm]

    def _start(self, script: Callable[[Job], None]) -> Job:
        self._job = Job(script, after=self._job)
        return self._job

    def _follow(self, job: Job, arm: Arm, poses: Sequence[Floats]) -> None:
        self._set_scene(job, without=self._touching[arm])
        self._moveit.follow(job, self._arms[arm], self._where.header(), poses)

    def _set_scene(self, job: Job, without: Sequence[str] = ()) -> None:
        obstacles = {name: box for name, box in self._obstacles.items() if name not in without}
        loads = [(self._arms[arm], load) for arm, load in self._loads.items() if load]
        self._moveit.set_scene(job, self._where.header(), obstacles, loads)
