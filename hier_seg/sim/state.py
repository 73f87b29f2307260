"""The true state of the robot and its room at one instant."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import heading, transform
from hier_seg.sim.grasps import TrueGrasp
from hier_seg.sim.mesh import placed
from hier_seg.sim.views import CAMERA_HEIGHT, optical_pose
from hier_seg.sim.world import FridgeDoor, Scene
from hier_seg.tasks.robot import Arm, BasePose, Body

PR2 = Body()
TUCKED = {Arm.LEFT: placed(0.1, 0.13, 0.95, -np.pi / 2), Arm.RIGHT: placed(0.1, -0.13, 0.72, np.pi / 2)}
"""Each gripper in the base's frame, pointing across it so that even a cushion stays over the base."""


@dataclass(frozen=True, eq=False)
class Grip:
    body: int
    """An index into the scene's bodies."""
    grasp: TrueGrasp
    """The true grasp that holds, in the body's frame."""
    offset: Floats
    """The body in the gripper's frame."""


@dataclass(frozen=True, eq=False)
class Hand:
    pose: Floats
    gap: float = 0.0
    squeeze: float = 0.0
    """The gap that the fingers were told to close to."""
    grip: Grip | None = None


@dataclass(frozen=True, eq=False)
class State:
    scene: Scene
    """With the fridge shut, and each held thing where it was picked up."""
    base: BasePose
    hands: Mapping[Arm, Hand]
    pan: float = 0.0
    tilt: float = 0.3
    """Radians below the horizon."""
    door_angle: float = 0.0
    mishaps: tuple[str, ...] = ()
    """What went wrong for good, such as a dropped can."""
    time: float = 0.0

    @classmethod
    def at_start(cls, scene: Scene) -> State:
        base = BasePose(*scene.start.tolist())
        return cls(scene, base, {arm: Hand(base.matrix() @ pose) for arm, pose in TUCKED.items()})

    def with_hand(self, arm: Arm, hand: Hand, seconds: float = 0.0) -> State:
        return replace(self, hands={**self.hands, arm: hand}, time=self.time + seconds)

    def holds_door(self, arm: Arm) -> bool:
        grip = self.hands[arm].grip
        return grip is not None and isinstance(self.scene.bodies[grip.body], FridgeDoor)

    def carried(self) -> dict[Arm, Grip]:
        """The grips on loose things."""
        return {arm: hand.grip for arm, hand in self.hands.items() if hand.grip and not self.holds_door(arm)}

    def reaches(self, arm: Arm, folded: bool = False) -> bool:
        """Whether a gripper is within its arm's reach. On the way to a goal the arm may fold up."""
        shoulder = transform(self.base.matrix(), PR2.shoulder_of(arm))
        distance = np.linalg.norm(self.hands[arm].pose[:3, 3] - shoulder)
        return bool((folded or distance >= PR2.min_reach) and distance <= PR2.max_reach)

    def camera(self) -> Floats:
        """The optical frame in the room."""
        eye = np.array([self.base.x, self.base.y, CAMERA_HEIGHT])
        return optical_pose(eye, eye + heading(self.base.yaw + self.pan) - (0, 0, np.tan(self.tilt)))

    def world(self) -> Scene:
        """The scene as it is now."""
        scene = opened(self.scene, self.door_angle)
        for arm, grip in self.carried().items():
            scene = scene.with_body(
                grip.body, replace(scene.bodies[grip.body], pose=self.hands[arm].pose @ grip.offset)
            )
        return scene


@lru_cache(4)
def opened(scene: Scene, door_angle: float) -> Scene:
    """The same object for the same arguments, so that what is built from it can be reused."""
    return scene.with_fridge_opened(door_angle)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The states that a command goes through, from the one that it started in."""

    states: list[State]
    failure: str = ""
    """Why it stopped short."""
