"""Picking an item up."""

from collections.abc import Sequence

import numpy as np

from hier_seg.scene.evidence import compatible
from hier_seg.scene.grasps import Vessel, fit_vessel, vessel_grasps
from hier_seg.scene.gripper import APPROACH, Grasp
from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import UP, Box, shifted, transform, upright_box
from hier_seg.scene.snapshot import Remembered
from hier_seg.tasks.find import Answer, Query, ranked
from hier_seg.tasks.mission import Action, Mission, succeeds
from hier_seg.tasks.outcome import StepError, TaskError
from hier_seg.tasks.robot import Arm
from hier_seg.tasks.stances import grasp_margin, reaching_stances

LIFT = 0.03  # Clears the lip of a shelf, and not the shelf above.
SAME_PLACE = 0.04
MIN_MARGIN = 0.01


def pick_in_the_open(mission: Mission, query: Query) -> Action[None]:
    """Fetch the item of the mission's answer from a table or a counter."""
    thing, vessel, grasps = yield from measure(mission, query)
    arm = Arm.RIGHT
    if not in_reach(mission, arm, grasps):
        mission.say(f"moving into reach of the {thing.label}")
        stances = reaching_stances(mission.space(vessel.foot), arm, grasps, LIFT, mission.here)
        yield from mission.go(stances, exactly=True)
        _, vessel, grasps = yield from measure(mission, query)
    mission.avoid(support=support_box(vessel))
    yield from take(mission, arm, vessel, grasps)


def measure(
    mission: Mission, query: Query, holding_door: bool = False
) -> Action[tuple[Remembered, Vessel, list[Grasp]]]:
    """Look at the mission's item again, make sure that it still answers the query, and plan grasps."""
    before = mission.thing
    observation = yield from mission.look(before.box.center, holding_door)
    answer = _same_item(mission, query, before)
    if answer is None or answer.object is None:
        raise StepError(TaskError.NO_GRASP, f"from close by, the {before.label} is gone or is something else")
    mission.answer = answer
    return answer.object, *plan_grasps(mission, observation, answer.object)


def plan_grasps(mission: Mission, observation: Observation, thing: Remembered) -> tuple[Vessel, list[Grasp]]:
    frame = observation.frame
    assert frame.pose is not None
    # Memory keeps few points, so the newest view's are better where there is one.
    views = (o for o in observation.objects if thing.stamp == frame.stamp and o.region is thing.seen.region)
    seed = next((transform(frame.pose, o.measurement.points) for o in views if o.measurement), None)
    vessel = fit_vessel(frame, thing.points if seed is None else seed)
    if vessel is None:
        raise StepError(TaskError.NO_GRASP, f"depth shows no round, upright shape where the {thing.label} is")
    _check_label(mission, thing, vessel)
    grasps = list(vessel_grasps(vessel, frame.pose[:3, 3], mission.robot.body.gripper_opening))
    if not grasps:
        raise StepError(TaskError.NO_GRASP, f"the {thing.label} is too wide for the gripper, or hemmed in")
    mission.show(grasps=tuple(grasp.pose for grasp in grasps))
    return vessel, grasps


def in_reach(mission: Mission, arm: Arm, grasps: Sequence[Grasp], lift: float = LIFT) -> list[Grasp]:
    """The grasps that an arm reaches from where the base is, in their order."""
    here, body = mission.here[None], mission.robot.body
    return [grasp for grasp in grasps if grasp_margin(body, arm, here, grasp, lift)[0] > MIN_MARGIN]


def take(
    mission: Mission, arm: Arm, vessel: Vessel, grasps: Sequence[Grasp], way_out: float = APPROACH
) -> Action[None]:
    """Grasp, lift, withdraw by `way_out` and tuck. After a failure the arm is empty and tucked."""
    robot = mission.robot
    grasp = yield from reach_for(mission, arm, grasps)
    try:
        yield from mission.do(robot.follow(arm, [grasp.pose]), "reach the item")
        yield from mission.grip(arm, 0.0)
        if not mission.holds_something(arm):
            raise StepError(TaskError.NO_GRASP, "the gripper closed on nothing")
    except StepError:
        yield from succeeds(mission.grip(arm, grasp.opening))
        yield from mission.withdraw(arm, [grasp.pregrasp])
        raise
    robot.set_load(arm, vessel.box.moved(np.linalg.inv(grasp.pose)))
    mission.arm = arm
    lifted = shifted(grasp.pose, LIFT * UP)
    path = [lifted, shifted(lifted, -way_out * grasp.pose[:3, 0])]
    yield from mission.withdraw(arm, path, touching=tuple(mission.obstacles))
    if not mission.holds_something(arm):
        robot.set_load(arm, None)
        mission.arm = None
        raise StepError(TaskError.NO_GRASP, "the item slipped out of the gripper")


def reach_for(mission: Mission, arm: Arm, grasps: Sequence[Grasp]) -> Action[Grasp]:
    """Bring the open gripper before the first grasp that the arm finds a way to."""
    failure = StepError(TaskError.UNREACHABLE, "no grasp is within the arm's reach")
    for grasp in in_reach(mission, arm, grasps)[:4]:
        mission.show(grasps=(grasp.pregrasp, grasp.pose))
        try:
            yield from mission.grip(arm, grasp.opening)
            yield from mission.do(mission.robot.move_arm(arm, grasp.pregrasp), "reach the pre-grasp")
        except StepError as error:
            failure = error
        else:
            return grasp
    yield from mission.tuck(arm)
    raise failure


def support_box(vessel: Vessel) -> Box:
    """The measured part of the surface that an item stands on, as a slab."""
    points = vessel.surroundings[np.abs(vessel.surroundings[:, 2] - vessel.foot[2]) < 0.01]
    box = upright_box(np.concatenate([points, vessel.foot[None]]))
    return Box(shifted(box.pose, -0.025 * UP), np.append(box.size[:2], 0.04))


def _same_item(mission: Mission, query: Query, before: Remembered) -> Answer | None:
    for answer in ranked(mission.snapshot, query):
        if answer.pose is not None and before.box.distance(answer.pose[:3, 3]) < SAME_PLACE:
            return answer
    return None


def _check_label(mission: Mission, thing: Remembered, vessel: Vessel) -> None:
    """A scrap of a thing may carry a wrong label, as the inside of a mug that looks like a bowl."""
    for other in mission.snapshot.in_view:
        larger = other.measurement and not other.whole_id and other.seen.coverage > thing.seen.coverage
        same_thing = larger and vessel.box.distance(other.box.center) < 0.01
        if same_thing and not compatible(mission.snapshot.hierarchy, other.label, thing.label):
            raise StepError(
                TaskError.NO_GRASP, f"what looked like a {thing.label} is a piece of a {other.label}"
            )
