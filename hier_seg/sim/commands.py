"""Commands as plain data, so that they can be sent to the node, saved and replayed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import Box
from hier_seg.sim import door, gripper, motions
from hier_seg.sim.state import PR2, Outcome, State
from hier_seg.tasks.robot import Arm, BasePose, Motion


@dataclass(frozen=True)
class Command:
    name: str
    """A method of `Robot`."""
    arm: str = ""
    values: Sequence[float] = ()
    """A base pose, a point, an opening, or 4x4 poses row by row."""


def execute(state: State, command: Command) -> Outcome:
    """What a command does in a state. The same arguments always give the same outcome."""
    arm, values = Arm(command.arm) if command.arm else None, np.array(command.values, float)
    if not np.isfinite(values).all():
        return Outcome([state], "the goal is not finite")
    match command.name, arm:
        case "drive", None:
            outcome = motions.drive(state, BasePose(*values))
        case "creep", _:
            outcome = motions.creep(state, BasePose(*values), arm)
        case "look_at", None:
            outcome = motions.look_at(state, values)
        case "move_arm", Arm() as arm:
            outcome = motions.move_arm(state, arm, values.reshape(4, 4))
        case "follow", Arm() as arm:
            outcome = motions.follow(state, arm, list(values.reshape(-1, 4, 4)))
        case "tuck", Arm() as arm:
            outcome = motions.tuck(state, arm)
        case "set_gripper", Arm() as arm:
            outcome = gripper.set_gripper(state, arm, values.item())
        case _:
            return Outcome([state], f"{command.name!r} with arm {command.arm!r} is not a command")
    settled = door.swing_shut(outcome.states[-1])
    for each in Arm:
        settled = gripper.slip(settled, each)
    return replace(outcome, states=[*outcome.states, settled])


class CommandedRobot(ABC):
    """The part of `Robot` that is the same in-process and over ROS."""

    body = PR2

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
