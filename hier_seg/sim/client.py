"""A `Robot` whose commands are plain data, which can be sent to the sim node, saved and replayed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import Box
from hier_seg.tasks.robot import Arm, BasePose, Body, Motion


@dataclass(frozen=True)
class Command:
    name: str
    """A method of `Robot`."""
    arm: str = ""
    values: Sequence[float] = ()
    """A base pose, a point, an opening, or 4x4 poses row by row."""


class CommandedRobot(ABC):
    """The part of `Robot` that is the same in-process and over ROS."""

    body = Body()

    def __init__(self) -> None:
        self._loads: dict[Arm, Box | None] = {}

    @abstractmethod
    def send(self, command: Command) -> Motion: ...

    def drive(self, goal: BasePose) -> Motion:
        return self._send("drive", None, goal)

    def creep(self, goal: BasePose, holding: Arm | None = None) -> Motion:
        return self._send("creep", holding, goal)

    def look_at(self, point: Floats) -> Motion:
        return self._send("look_at", None, point)

    def move_arm(self, arm: Arm, pose: Floats) -> Motion:
        return self._send("move_arm", arm, pose)

    def follow(self, arm: Arm, poses: Sequence[Floats], touching: Sequence[str] = ()) -> Motion:
        return self._send("follow", arm, poses)

    def tuck(self, arm: Arm) -> Motion:
        return self._send("tuck", arm, ())

    def set_gripper(self, arm: Arm, opening: float) -> Motion:
        return self._send("set_gripper", arm, opening)

    def set_obstacles(self, obstacles: Mapping[str, Box]) -> None:  # noqa: B027
        """The judge goes by the true room, whatever the task believes."""

    def set_load(self, arm: Arm, load: Box | None) -> None:
        self._loads[arm] = load

    def load(self, arm: Arm) -> Box | None:
        return self._loads.get(arm)

    def _send(self, name: str, arm: Arm | None, values: ArrayLike) -> Motion:
        return self.send(Command(name, arm.value if arm else "", np.ravel(values).astype(float).tolist()))
