"""The head and the grippers, through control_msgs."""

from control_msgs.action import GripperCommand, PointHead
from geometry_msgs.msg import PointStamped, Vector3
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from hier_seg.ros.requests import Action, Goal
from hier_seg.ros.robot.job import Job, MotionError
from hier_seg.ros.robot.settings import ArmSettings, Limits, required

_HEAD_SPEED = 0.6
"""rad/s: slow enough not to startle anyone."""
_LONGEST_MOVE = 30.0
"""Seconds. A head or gripper that needs more is stuck."""


class Head:
    """Points the camera."""

    def __init__(self, node: Node, limits: Limits) -> None:
        self._limits = limits
        self.action = Action(
            node, PointHead, required(node, "head_action", "A control_msgs/PointHead action.")
        )
        self._camera = required(node, "head_camera_frame", "The colour camera's optical frame.")

    def look_at(self, job: Job, target: PointStamped) -> None:
        goal = PointHead.Goal(
            target=target, pointing_frame=self._camera, pointing_axis=Vector3(z=1.0), max_velocity=_HEAD_SPEED
        )
        job.ask(Goal(self.action, goal, min(_LONGEST_MOVE, self._limits.motion_timeout())))


class Gripper:
    """One pair of fingers."""

    def __init__(self, node: Node, arm: ArmSettings, limits: Limits) -> None:
        self._limits = limits
        self.joint = arm.gripper_joint
        self.action = Action(node, GripperCommand, arm.gripper_action)
        self.gap: float | None = None
        """Metres, once `joint_states` has told."""
        node.create_subscription(JointState, "joint_states", self._measure, qos_profile_sensor_data)

    def move(self, job: Job, opening: float) -> None:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = float(opening), self._limits.grip_force()
        try:
            result = job.ask(Goal(self.action, goal, min(_LONGEST_MOVE, self._limits.motion_timeout())))
        except MotionError as error:
            # Controllers abort when the fingers stall, which is what closing on an object does.
            result = error.reply
            if not (result and result.stalled and result.position > opening):
                raise
        self.gap = result.position

    def _measure(self, state: JointState) -> None:
        self.gap = dict(zip(state.name, state.position, strict=False)).get(self.joint, self.gap)
