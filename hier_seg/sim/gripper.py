"""Closing the fingers on things, and letting them go."""

from dataclasses import replace

import numpy as np

from hier_seg.scene.shapes import UP, shifted, transform
from hier_seg.sim import door
from hier_seg.sim.contact import gripper_points, obstacles
from hier_seg.sim.grasps import nearest_grasp
from hier_seg.sim.state import PR2, Grip, Outcome, State
from hier_seg.tasks.robot import Arm

MAX_FALL = 0.06
_FINGER_STEP = 0.002
_SECONDS = 2.0


def set_gripper(state: State, arm: Arm, opening: float) -> Outcome:
    """Move the fingers until they reach the opening, take hold of something or are stopped."""
    if not 0 <= opening <= PR2.gripper_opening:
        return Outcome([state], f"the gripper cannot open to {opening:.3f} m")
    hand = replace(state.hands[arm], squeeze=opening)
    after = state.with_hand(arm, hand, _SECONDS)
    if hand.grip is not None and opening <= hand.gap:
        return Outcome([state, after])
    if hand.grip is not None:
        return Outcome([state, _release(_move_fingers(after, arm, hand.grip.body), arm, hand.grip)])
    grip = _true_grip(state, arm)
    if grip is None or not opening <= grip.grasp.width <= hand.gap:
        return Outcome([state, _move_fingers(after, arm)])
    closed = _move_fingers(after.with_hand(arm, replace(hand, squeeze=grip.grasp.width)), arm, grip.body)
    gap = closed.hands[arm].gap
    return Outcome(
        [state, after.with_hand(arm, replace(hand, gap=gap, grip=grip if gap == grip.grasp.width else None))]
    )


def slip(state: State, arm: Arm) -> State:
    """Fingers that pinched something without holding it close further once they have slid off."""
    hand = state.hands[arm]
    return _move_fingers(state, arm) if hand.grip is None and hand.gap != hand.squeeze else state


def support(state: State, index: int) -> tuple[int, str]:
    """The body and the part under the middle of a body."""
    below = obstacles(state, index)
    return below.owner(below.cast(state.scene.bodies[index].centre()[None], -UP)[1][0])


def _true_grip(state: State, arm: Arm) -> Grip | None:
    taken = {hand.grip.body for hand in state.hands.values() if hand.grip}
    grips = []
    for index, body in enumerate(state.world().bodies):
        gripper = np.linalg.inv(body.pose) @ state.hands[arm].pose
        grasp = nearest_grasp(body, gripper)
        if grasp is not None and index not in taken and grasp.miss(gripper) <= 1:
            grips.append(Grip(index, grasp, np.linalg.inv(gripper)))
    return grips[0] if grips else None


def _move_fingers(state: State, arm: Arm, *ignored: int) -> State:
    hand = state.hands[arm]
    gaps = np.linspace(hand.gap, hand.squeeze, int(abs(hand.gap - hand.squeeze) / _FINGER_STEP) + 2)
    hands = [replace(hand, gap=float(gap)) for gap in gaps]
    reached, _ = obstacles(state, *ignored).first_contact(np.stack([gripper_points(x) for x in hands]))
    return state.with_hand(arm, hands[reached - 1])


def _release(state: State, arm: Arm, grip: Grip) -> State:
    """A loose thing falls straight down. From too high, or onto an edge, it counts as dropped."""
    empty = state.with_hand(arm, replace(state.hands[arm], grip=None))
    if state.holds_door(arm):
        return door.let_go(empty)
    body = state.world().bodies[grip.body]
    vertices, centre = transform(body.pose, body.mesh.vertices), body.centre()
    # Rays start level with the middle, which is above the support even when the body is pressed into it.
    origins = np.vstack([centre, np.column_stack([vertices[:, :2], vertices[:, 2].clip(centre[2])])])
    ground = origins[:, 2] - obstacles(state).cast(origins, -UP)[0]
    fall = float(np.clip((vertices[:, 2] - ground[1:]).min(), 0, centre[2]))
    steady = fall <= MAX_FALL and vertices[:, 2].min() - fall - ground[0] <= MAX_FALL
    scene = state.scene.with_body(grip.body, replace(body, pose=shifted(body.pose, -fall * UP)))
    return replace(
        empty, scene=scene, mishaps=state.mishaps + (() if steady else (f"the {body.label} was dropped",))
    )
