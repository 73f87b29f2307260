"""What the tasks need of a robot and of its camera. No call here may block.

Everything is in the fixed frame, whose z axis points up from the floor. A gripper's pose is a 4x4
matrix at the point between its fingertips: x points out of the palm, and the fingers close along y.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Protocol

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.gripper import MAX_OPENING
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import Box, upright_pose


class Arm(Enum):
    LEFT = "left"
    RIGHT = "right"

    @property
    def other(self) -> "Arm":
        return Arm.RIGHT if self is Arm.LEFT else Arm.LEFT


class BasePose(NamedTuple):
    x: float
    y: float
    yaw: float

    def matrix(self) -> Floats:
        return upright_pose((self.x, self.y, 0.0), self.yaw)


@dataclass(frozen=True)
class Body:
    """The measurements that planning needs. The defaults are a PR2's, with its torso raised."""

    base_width: float = 0.668
    """The side of the square footprint."""
    shoulder: tuple[float, float, float] = (-0.05, 0.188, 1.0)
    """The left shoulder in the base's frame. The right one mirrors it."""
    min_reach: float = 0.3
    max_reach: float = 1.0
    """From a shoulder to the point between the fingertips."""
    gripper_opening: float = MAX_OPENING

    def shoulder_of(self, arm: Arm) -> Floats:
        """A shoulder in the base's frame."""
        return np.multiply(self.shoulder, (1.0, 1.0 if arm is Arm.LEFT else -1.0, 1.0))


class MotionState(Enum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"


class Motion(Protocol):
    """A motion that has been commanded."""

    @property
    def state(self) -> MotionState: ...

    @property
    def message(self) -> str:
        """Why it failed."""

    def cancel(self) -> None:
        """Stop where it is. Harmless once the motion is over."""


@dataclass(frozen=True)
class Finished:
    """A motion that is over as soon as it is commanded."""

    state: MotionState = MotionState.SUCCEEDED
    message: str = ""

    def cancel(self) -> None:
        """Nothing is moving."""


class Robot(Protocol):
    """A mobile base with a head and two arms. The tasks command one motion at a time."""

    @property
    def body(self) -> Body: ...

    def now(self) -> float:
        """Seconds, on the clock that stamps the frames."""

    def base_pose(self) -> BasePose: ...

    def drive(self, goal: BasePose) -> Motion:
        """Go there around whatever is in the way; fail if there is no path."""

    def creep(self, goal: BasePose, holding: Arm | None = None) -> Motion:
        """Slide slowly and exactly to a pose within a metre or so, in a straight line, turning evenly.

        The gripper of `holding` stays where it is in the fixed frame. The caller has checked the way.
        """

    def look_at(self, point: Floats) -> Motion:
        """Turn the head so that the point is in the middle of the image."""

    def move_arm(self, arm: Arm, pose: Floats) -> Motion:
        """Bring the gripper to a pose by any path that avoids the obstacles."""

    def follow(self, arm: Arm, poses: Sequence[Floats], touching: Sequence[str] = ()) -> Motion:
        """Move the gripper in straight lines through poses. It may touch the obstacles named."""

    def tuck(self, arm: Arm) -> Motion:
        """Fold the arm over the base for driving, keeping what it holds upright."""

    def set_gripper(self, arm: Arm, opening: float) -> Motion:
        """Move the fingers to a gap. Stopping against an object is a success."""

    def gripper_gap(self, arm: Arm) -> float:
        """The measured gap between the fingers, which tells whether they hold something."""

    def set_obstacles(self, obstacles: Mapping[str, Box]) -> None:
        """Replace the named boxes that the arms must avoid."""

    def set_load(self, arm: Arm, load: Box | None) -> None:
        """Say what a gripper carries, as a box in the gripper's frame."""

    def load(self, arm: Arm) -> Box | None:
        """What was last given to `set_load`."""


class Senses(Protocol):
    """Where the tasks get what perception sees."""

    @property
    def memory(self) -> Memory: ...

    def silence(self) -> float:
        """Seconds since the newest observation arrived; infinite before the first."""

    def observe(self, since: float, attention: Sequence[str]) -> Observation | None:
        """The newest observation taken at or after `since` and already in `memory`, if there is one.

        `attention` names the labels that the labeler should score first.
        """
