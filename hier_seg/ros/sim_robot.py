"""The `Robot` that the sim node plays. It knows only that node's action, so it cannot move a real one."""

from rclpy.node import Node
from sensor_msgs.msg import JointState

from hier_seg.action import SimCommand
from hier_seg.datasets.messages import stamp_of
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.requests import Action, Goal
from hier_seg.ros.robot.job import Job, MotionError
from hier_seg.ros.running import now
from hier_seg.sim.client import Command, CommandedRobot
from hier_seg.tasks.robot import Arm, BasePose, Motion

ACTION, JOINTS_TOPIC = "sim/command", "sim/joints"
JOINTS = ["base_x", "base_y", "base_yaw", *(f"{arm.value}_gap" for arm in Arm)]


class SimRobot(CommandedRobot):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self._action = Action(node, SimCommand, ACTION)
        self._joints: JointState | None = None
        self._job: Job | None = None
        node.create_subscription(JointState, JOINTS_TOPIC, self._hear, LATCHED)

    def send(self, command: Command) -> Motion:
        def script(job: Job) -> None:
            result = job.ask(Goal(self._action, SimCommand.Goal(**vars(command))))
            self._hear(result.joints)
            if result.failure:
                raise MotionError(result.failure)

        self._job = Job(script, after=self._job)
        return self._job

    def missing(self) -> list[str]:
        """What it still waits for."""
        return [] if self._joints and self._action.server_is_ready() else ["the sim node"]

    def stop(self) -> None:
        """Cancel the motion under way, and wait until the sim node has been told."""
        if self._job:
            self._job.stop()

    def now(self) -> float:
        return now(self._node)

    def base_pose(self) -> BasePose:
        return BasePose(*map(self._joint, JOINTS[:3]))

    def gripper_gap(self, arm: Arm) -> float:
        return self._joint(f"{arm.value}_gap")

    def _joint(self, name: str) -> float:
        if self._joints is None:
            raise MotionError(f"the sim node has not published {JOINTS_TOPIC} yet")
        return float(self._joints.position[JOINTS.index(name)])

    def _hear(self, joints: JointState) -> None:
        if self._joints is None or stamp_of(joints) >= stamp_of(self._joints):
            self._joints = joints
