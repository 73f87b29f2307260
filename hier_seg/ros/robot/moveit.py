"""Arm motions through MoveIt 2's move_group."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import Constraints, MoveItErrorCodes, RobotState, RobotTrajectory
from moveit_msgs.srv import ApplyPlanningScene, GetCartesianPath, GetPlanningScene
from rclpy.node import Node
from std_msgs.msg import Header, String

from hier_seg.arrays import Floats
from hier_seg.ros.geometry import to_pose
from hier_seg.ros.requests import Action, Call, Goal
from hier_seg.ros.robot.job import Job, MotionError
from hier_seg.ros.robot.planning_scene import NEEDED, scene_change
from hier_seg.ros.robot.settings import ArmSettings, Limits
from hier_seg.scene.shapes import Box

_PLANNING_TIME = 10.0
_PATH_STEP = 0.005
_LARGEST_JOINT_STEP = 0.5
"""Radians between two points of a straight path. More means that the arm would swing to another posture."""
_CODE_NAMES = {
    getattr(MoveItErrorCodes, name): name for name in dir(type(MoveItErrorCodes)) if name.isupper()
}


class MoveIt:
    """move_group, under its default names."""

    def __init__(self, node: Node, limits: Limits) -> None:
        self._limits = limits
        self._move = Action(node, MoveGroup, "move_action")
        self._execute = Action(node, ExecuteTrajectory, "execute_trajectory")
        self._get_scene = node.create_client(GetPlanningScene, "get_planning_scene")
        self._apply_scene = node.create_client(ApplyPlanningScene, "apply_planning_scene")
        self._cartesian = node.create_client(GetCartesianPath, "compute_cartesian_path")
        self._events = node.create_publisher(String, "trajectory_execution_event", 1)
        self.actions = (self._move, self._execute)
        self.services = (self._get_scene, self._apply_scene, self._cartesian)

    def set_scene(
        self, job: Job, header: Header, obstacles: Mapping[str, Box], loads: list[tuple[ArmSettings, Box]]
    ) -> None:
        """Make these our only objects in the planning scene."""
        present = job.ask(Call(self._get_scene, GetPlanningScene.Request(components=NEEDED))).scene
        request = ApplyPlanningScene.Request(scene=scene_change(present, header, obstacles, loads))
        if not job.ask(Call(self._apply_scene, request)).success:
            raise MotionError(
                f"MoveIt refused the obstacles: does its tf know the frame {header.frame_id!r}?"
            )

    def move(
        self, job: Job, arm: ArmSettings, target: Constraints, on_the_way: Constraints | None = None
    ) -> None:
        """Plan any collision-free path, and follow it."""
        goal = MoveGroup.Goal()
        request = goal.request
        request.group_name, request.goal_constraints = arm.group, [target]
        request.path_constraints = on_the_way or Constraints()
        request.allowed_planning_time = _PLANNING_TIME
        request.start_state.is_diff = True
        goal.planning_options.planning_scene_diff.is_diff = True
        goal.planning_options.planning_scene_diff.robot_state.is_diff = True
        self._slow_down(request)
        self._run(job, self._move, goal)

    def follow(self, job: Job, arm: ArmSettings, header: Header, poses: Sequence[Floats]) -> None:
        """Move in straight lines through poses: all the way, or not at all."""
        request = GetCartesianPath.Request(
            header=header,
            start_state=RobotState(is_diff=True),
            group_name=arm.group,
            link_name=arm.tool_link,
            waypoints=list(map(to_pose, poses)),
            max_step=_PATH_STEP,
            avoid_collisions=True,
        )
        self._slow_down(request)
        path = job.ask(Call(self._cartesian, request, _PLANNING_TIME))
        _check(self._cartesian.srv_name, path)
        if not math.isclose(path.fraction, 1):
            raise MotionError(f"{arm.group} can follow only {math.floor(100 * path.fraction)}% of the path")
        if _largest_step(path.solution) > _LARGEST_JOINT_STEP:
            raise MotionError(f"{arm.group} would have to swing to another posture along the path")
        self._run(job, self._execute, ExecuteTrajectory.Goal(trajectory=path.solution))

    def _slow_down(self, request: Any) -> None:
        request.max_velocity_scaling_factor = request.max_acceleration_scaling_factor = (
            self._limits.arm_speed()
        )

    def _run(self, job: Job, action: Action, goal: Any) -> None:
        try:
            result = job.ask(Goal(action, goal, self._limits.motion_timeout()), halt=self._halt)
        except MotionError as error:
            if error.reply and error.reply.error_code.val:
                _check(action.name, error.reply)
            raise
        _check(action.name, result)

    def _halt(self) -> None:
        """execute_trajectory accepts a cancel but moves on. This event is what stops the arm."""
        self._events.publish(String(data="stop"))


def _check(server: str, reply: Any) -> None:
    code = reply.error_code.val
    if code != MoveItErrorCodes.SUCCESS:
        raise MotionError(f"{server} failed with {_CODE_NAMES.get(code, code)}")


def _largest_step(trajectory: RobotTrajectory) -> float:
    positions = np.array([point.positions for point in trajectory.joint_trajectory.points])
    return float(np.abs(np.diff(np.unwrap(positions, axis=0), axis=0)).max(initial=0))
