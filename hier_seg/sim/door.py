"""How the fridge's door moves: along its arc in a gripper, or shut under its own spring."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import transform, untransform
from hier_seg.sim.contact import gripper_points, lattice, moving_points, obstacles
from hier_seg.sim.grasps import hinge_angle
from hier_seg.sim.state import PR2, Outcome, State
from hier_seg.sim.world import FridgeDoor
from hier_seg.tasks.robot import Arm

_MAX_ANGLE = np.radians(120)
_SHUT = np.radians(5)
"""A door that is let go within this angle closes gently on its seal."""
_SWING_STEP = np.radians(1)


def pull(states: list[State], arm: Arm) -> Outcome:
    """Let the door follow the gripper that holds it, until it leaves the arc or something is in the way."""
    first = states[0]
    index, door = _door(first)
    grip = first.hands[arm].grip
    assert grip is not None
    turned, failure = [first], ""
    for state in states[1:]:
        gripper = state.hands[arm].pose
        angle = float(np.clip(hinge_angle(door, grip.grasp, gripper), 0, _MAX_ANGLE))
        local = np.linalg.inv(door.turned(angle).pose) @ gripper
        if grip.grasp.miss(local) > 1:
            offset, tilt = grip.grasp.error(local)
            failure = (
                f"the gripper left the door's arc by {100 * offset:.1f} cm and {np.degrees(tilt):.0f} degrees"
            )
        elif _meets_robot(state, angle, arm.other):
            failure = "the door hit the robot"
        if failure:
            break
        turned.append(replace(state, door_angle=angle))
    low, high = door.pieces[0].mesh.bounds().tolist()
    leaf = lattice(low, high, spacing=0.05)
    sweep = [
        np.concatenate([transform(door.turned(x.door_angle).pose, leaf), gripper_points(x.hands[arm])])
        for x in turned
    ]
    reached, label = obstacles(replace(first, door_angle=0.0), index).first_contact(np.stack(sweep))
    return Outcome(turned[:reached], f"the door or the gripper hit the {label}" if label else failure)


def let_go(state: State) -> State:
    """The state after a gripper has opened around the handle."""
    if state.door_angle <= _SHUT:
        return replace(state, door_angle=0.0)
    return replace(state, mishaps=(*state.mishaps, "the fridge's door was let go while open"))


def swing_shut(state: State) -> State:
    """A door that nothing holds closes until it meets the robot."""
    angle = state.door_angle
    if angle == 0 or any(map(state.holds_door, Arm)):
        return state
    while angle > 0 and not _meets_robot(state, angle - _SWING_STEP, *Arm):
        angle = max(angle - _SWING_STEP, 0.0)
    return replace(state, door_angle=angle)


def _door(state: State) -> tuple[int, FridgeDoor]:
    return next((i, body) for i, body in enumerate(state.scene.bodies) if isinstance(body, FridgeDoor))


@lru_cache(1)
def _outline(door: FridgeDoor) -> Floats:
    """Points around the plan of each piece of the door."""
    plans = (piece.mesh.bounds() * (1, 1, 0) for piece in door.pieces)
    return np.concatenate([lattice(*plan.tolist()) for plan in plans])


def _meets_robot(state: State, angle: float, *arms: Arm) -> bool:
    """Whether the door at this angle would cut into the base, or into one of these grippers."""
    door = _door(state)[1]
    pose = door.turned(angle).pose
    over_base = untransform(state.base.matrix(), transform(pose, _outline(door)))[:, :2]
    if (np.abs(over_base) < PR2.base_width / 2).all(axis=1).any():
        return True
    low, high = door.pieces[0].mesh.bounds()
    points = untransform(pose, np.concatenate([moving_points(state, arm) for arm in arms]))
    return bool(((low < points) & (points < high)).all(axis=1).any())
