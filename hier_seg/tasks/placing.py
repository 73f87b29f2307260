"""Putting the held item down."""

from collections.abc import Sequence

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.affordances import pixels_of
from hier_seg.scene.gripper import Grasp
from hier_seg.scene.objects import Observation
from hier_seg.scene.placements import DROP, LOWERING, placements
from hier_seg.scene.shapes import UP, Box, shifted, upright_pose
from hier_seg.scene.snapshot import Remembered
from hier_seg.tasks.mission import Action, Mission, succeeds
from hier_seg.tasks.outcome import StepError, TaskError
from hier_seg.tasks.picking import in_reach
from hier_seg.tasks.robot import Arm
from hier_seg.tasks.stances import reaching_stances, viewing_stances

DISTANCE = 1.2
MAX_VIEWS = 4


def plan_placements(mission: Mission, observation: Observation, target: Remembered, load: Box) -> list[Grasp]:
    on_target = pixels_of(observation, mission.snapshot.hierarchy, target.label)
    opening = mission.robot.body.gripper_opening
    found = placements(observation.frame, target.box.center, on_target, load, opening)
    mission.show(grasps=tuple(release.pose for release in found))
    return found


def place(mission: Mission, arm: Arm, load: Box) -> Action[None]:
    """Put the load on the object of the mission's answer, walking round it if this side shows no spot."""
    target = mission.thing
    center, tried = target.box.center, []
    failure = StepError(TaskError.NO_PLACE, f"saw no free, level spot on the {target.label}")
    for _ in range(MAX_VIEWS):
        releases = plan_placements(mission, (yield from mission.look(center)), target, load)
        tried.append(mission.here)
        if releases:
            try:
                yield from _put_down(mission, arm, load, releases)
                return
            except StepError as error:
                if not mission.robot.load(arm):
                    raise
                failure = error
                yield from mission.tuck(arm)
                yield from mission.back_away()
        stances = viewing_stances(mission.space(center), center, DISTANCE, _open_side(target), tried)
        if not (yield from succeeds(mission.go(stances))):
            break
    raise failure


def _open_side(target: Remembered) -> Floats:
    """A point on the side away from the high parts, where a seat can be seen past its back."""
    points = target.points
    high = points[points[:, 2] >= np.quantile(points[:, 2], 0.75)]
    return np.asarray(2 * target.box.center - high.mean(axis=0))


def _put_down(mission: Mission, arm: Arm, load: Box, releases: Sequence[Grasp]) -> Action[None]:
    robot = mission.robot
    if not in_reach(mission, arm, releases, LOWERING):
        space = mission.space(releases[0].pose[:3, 3])
        yield from mission.go(reaching_stances(space, arm, releases, LOWERING, mission.here), exactly=True)
    failure = StepError(TaskError.UNREACHABLE, "no free spot is within the arm's reach")
    for release in in_reach(mission, arm, releases, LOWERING)[:4]:
        rest, above = release.pose @ load.pose, shifted(release.pose, LOWERING * UP)
        mission.show(grasps=(above, release.pose))
        slab = upright_pose(rest[:3, 3] - (load.size[2] / 2 + DROP + 0.02) * UP)
        mission.avoid(support=Box(slab, np.append(load.size[:2], 0.04)))
        try:
            yield from mission.do(robot.move_arm(arm, above), "bring the item over the spot")
            yield from mission.do(robot.follow(arm, [release.pose], touching=("support",)), "lower the item")
        except StepError as error:
            failure = error
            continue
        yield from mission.grip(arm, release.opening)
        robot.set_load(arm, None)
        mission.arm = arm
        yield from mission.withdraw(arm, [release.pregrasp], touching=("support",))
        yield from mission.back_away()
        return
    raise failure
