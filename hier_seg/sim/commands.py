"""Carries out a command under the rules of the room."""

from dataclasses import replace

import numpy as np

from hier_seg.sim import door, gripper, motions
from hier_seg.sim.client import Command
from hier_seg.sim.state import Outcome, State
from hier_seg.tasks.robot import Arm, BasePose

_FARTHEST = 100.0


def execute(state: State, command: Command) -> Outcome:
    """What a command does in a state. The same arguments always give the same outcome."""
    arm = next((arm for arm in Arm if arm.value == command.arm), None)
    values = np.array(command.values, float)
    if not (np.abs(values) < _FARTHEST).all():
        return Outcome([state], "the goal is not finite, or far outside the room")
    match command.name, arm:
        case "drive", None if values.size == 3:
            outcome = motions.drive(state, BasePose(*values))
        case "creep", _ if values.size == 3:
            outcome = motions.creep(state, BasePose(*values), arm)
        case "look_at", None if values.size == 3:
            outcome = motions.look_at(state, values)
        case "move_arm", Arm() as arm if values.size == 16:
            outcome = motions.move_arm(state, arm, values.reshape(4, 4))
        case "follow", Arm() as arm if values.size % 16 == 0:
            outcome = motions.follow(state, arm, list(values.reshape(-1, 4, 4)))
        case "tuck", Arm() as arm:
            outcome = motions.tuck(state, arm)
        case "set_gripper", Arm() as arm if values.size == 1:
            outcome = gripper.set_gripper(state, arm, values.item())
        case _:
            return Outcome([state], f"{command.name!r} does not take this arm and {values.size} values")
    settled = door.swing_shut(outcome.states[-1])
    for each in Arm:
        settled = gripper.slip(settled, each)
    return replace(outcome, states=[*outcome.states, settled])
