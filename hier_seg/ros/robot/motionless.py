"""The robot of a dry run."""

from collections.abc import Callable, Mapping

from hier_seg.scene.shapes import Box
from hier_seg.tasks.robot import Arm, BasePose, Body, Finished, MotionState


class Motionless:
    """A `Robot` that knows where it is, but has no client or publisher through which it could move."""

    def __init__(self, body: Body, now: Callable[[], float], base_pose: Callable[[], BasePose]) -> None:
        self.body, self.now, self.base_pose = body, now, base_pose

    def _refuse(self, *arguments: object, **named: object) -> Finished:
        return Finished(MotionState.FAILED, "a dry run never moves")

    drive = creep = look_at = move_arm = follow = tuck = set_gripper = _refuse

    def gripper_gap(self, arm: Arm) -> float:
        return 0.0

    def set_obstacles(self, obstacles: Mapping[str, Box]) -> None:
        """Nothing moves, so nothing can collide."""

    def set_load(self, arm: Arm, load: Box | None) -> None:
        """Nothing is picked up."""

    def load(self, arm: Arm) -> Box | None:
        return None
