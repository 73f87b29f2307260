"""The base, head and arms. Each function takes a state and a goal, and goes as far as the room allows."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import UP, heading, shifted, untransform, upright_pose
from hier_seg.sim import door
from hier_seg.sim.contact import floor, moving_points, obstacles
from hier_seg.sim.floor import sweep
from hier_seg.sim.state import PR2, TUCKED, Outcome, State
from hier_seg.sim.views import CAMERA_HEIGHT
from hier_seg.tasks.robot import Arm, BasePose

_BASE_STEP_SECONDS = 0.04
"""A step is 2 cm, so the base drives at 0.5 m/s."""
_ARM_STEP, _ARM_SPEED = 0.01, 0.2
_LEVER = 0.2
"""Counts a turn of the gripper as the distance that its far end travels."""
_MAX_PAN, _TILTS = np.radians(168), np.radians((-30, 80))
_HEAD_SPEED = 1.5


def drive(state: State, goal: BasePose) -> Outcome:
    if any(map(state.holds_door, Arm)):
        return Outcome([state], "the base cannot drive while a gripper holds the door")
    route = floor(state).route(np.array(state.base), np.array(goal), PR2.base_width)
    if route is None:
        return Outcome([state], "no free path leads to the goal")
    return _roll(state, route, None)


def creep(state: State, goal: BasePose, holding: Arm | None) -> Outcome:
    """Slide the base in a straight line while one gripper stays where it is."""
    if any(state.holds_door(arm) and arm is not holding for arm in Arm):
        return Outcome([state], "the base cannot drag the gripper that holds the door")
    route, ground = sweep([np.array(state.base), np.array(goal)]), floor(state)
    free = list(itertools.takewhile(lambda pose: ground.fits(pose[None], PR2.base_width), route[1:]))
    outcome = _roll(state, np.array([route[0], *free]), holding)
    return (
        outcome
        if outcome.failure or len(free) == len(route) - 1
        else replace(outcome, failure="the base hit something")
    )


def look_at(state: State, point: Floats) -> Outcome:
    x, y, z = untransform(state.base.matrix(), point)
    pan, tilt = np.arctan2(y, x), np.arctan2(CAMERA_HEIGHT - z, np.hypot(x, y))
    if abs(pan) > _MAX_PAN or not _TILTS[0] <= tilt <= _TILTS[1]:
        return Outcome([state], "the head cannot turn that far")
    seconds = 0.1 + max(abs(pan - state.pan), abs(tilt - state.tilt)) / _HEAD_SPEED
    steps = np.linspace((state.pan, state.tilt, state.time), (pan, tilt, state.time + seconds), 10).tolist()
    return Outcome([replace(state, pan=pan, tilt=tilt, time=time) for pan, tilt, time in steps])


def follow(state: State, arm: Arm, poses: Sequence[Floats], folded: bool = False) -> Outcome:
    """Move a gripper along straight lines. Only the way to or from a tucked pose may be `folded`."""
    states = [state]
    for pose in _interpolate([state.hands[arm].pose, *poses]):
        states.append(states[-1].with_hand(arm, replace(state.hands[arm], pose=pose), _ARM_STEP / _ARM_SPEED))
    within = [state, *itertools.takewhile(lambda x: x.reaches(arm, folded), states[1:])]
    outcome = door.pull(within, arm) if state.holds_door(arm) else _until_contact(within, arm)
    return (
        outcome if outcome.failure or len(within) == len(states) else replace(outcome, failure="out of reach")
    )


def move_arm(state: State, arm: Arm, pose: Floats) -> Outcome:
    if not state.with_hand(arm, replace(state.hands[arm], pose=pose)).reaches(arm):
        return Outcome([state], "out of reach")
    return _plan(state, arm, pose)


def tuck(state: State, arm: Arm) -> Outcome:
    pose, now = state.base.matrix() @ TUCKED[arm], state.hands[arm].pose
    if state.hands[arm].grip is not None:
        turn = (
            np.arctan2(pose[1, 0], pose[0, 0]) - np.arctan2(now[1, 0], now[0, 0])
            if abs(now[2, 0]) < 0.9
            else 0.0
        )
        pose[:3, :3] = upright_pose(np.zeros(3), turn)[:3, :3] @ now[:3, :3]
    return _plan(state, arm, pose)


def _plan(state: State, arm: Arm, goal: Floats) -> Outcome:
    """Stand in for a motion planner: move only once a few straight lines are known to be free."""
    if state.holds_door(arm):
        return Outcome([state], "the gripper holds the door")
    direct = follow(state, arm, [goal], folded=True)
    detours = (follow(state, arm, [*vias, goal], folded=True) for vias in _detours(state, arm, goal))
    free = (outcome for outcome in itertools.chain([direct], detours) if not outcome.failure)
    return next(free, Outcome([state], f"no free path for the arm: {direct.failure}"))


def _detours(state: State, arm: Arm, goal: Floats) -> Iterator[list[Floats]]:
    """Ways round by backing off or rising, at the start, at the goal or at both."""

    def vias(pose: Floats) -> list[Floats]:
        back = -heading(state.base.yaw)
        return [
            shifted(pose, x)
            for x in (0 * UP, -0.12 * pose[:3, 0], 0.3 * UP, 0.25 * back, 0.25 * back + 0.3 * UP)
        ]

    return map(list, itertools.product(vias(state.hands[arm].pose), vias(goal)))


def _interpolate(poses: Sequence[Floats]) -> Iterator[Floats]:
    for a, b in itertools.pairwise(poses):
        turn, shift = Rotation.from_matrix(b[:3, :3] @ a[:3, :3].T).as_rotvec(), b[:3, 3] - a[:3, 3]
        count = int(max(np.linalg.norm(shift), _LEVER * np.linalg.norm(turn)) / _ARM_STEP) + 1
        shares = np.linspace(0, 1, count + 1)[1:, None]
        between = np.tile(a, (count, 1, 1))
        between[:, :3, :3] = Rotation.from_rotvec(shares * turn).as_matrix() @ a[:3, :3]
        between[:, :3, 3] += shares * shift
        yield from between


def _roll(state: State, route: Floats, holding: Arm | None) -> Outcome:
    """Take the grippers along a route of the base, all but the one that is holding on."""
    riding = [arm for arm in Arm if arm is not holding]
    from_base = np.linalg.inv(state.base.matrix())
    states, failure = [state], ""
    for step, base in enumerate(map(BasePose._make, route[1:].tolist()), 1):
        moved = base.matrix() @ from_base
        hands = {
            arm: replace(x, pose=moved @ x.pose) if arm in riding else x for arm, x in state.hands.items()
        }
        after = replace(state, base=base, hands=hands, time=state.time + step * _BASE_STEP_SECONDS)
        if holding is not None and not after.reaches(holding):
            failure = "the gripper that holds on is out of reach"
            break
        states.append(after)
    outcome = _until_contact(states, *riding)
    return replace(outcome, failure=outcome.failure or failure)


def _until_contact(states: list[State], *arms: Arm) -> Outcome:
    points = np.stack([np.concatenate([moving_points(state, arm) for arm in arms]) for state in states])
    reached, label = obstacles(states[0]).first_contact(points)
    return Outcome(states[:reached], label and f"a gripper or its load hit the {label}")
