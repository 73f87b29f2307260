"""Where to stand to open a door, and where to creep to while an arm holds it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.doors import Door
from hier_seg.scene.shapes import transform
from hier_seg.tasks.robot import Arm, Body
from hier_seg.tasks.space import MARGIN, Space, slide
from hier_seg.tasks.stances import REACH_MARGIN, best_first, reach_margin, stances_around

OPEN_ANGLES = np.radians([85.0, 70.0, 50.0, 30.0])
"""A pull goes to the widest that the arm reaches. In a corner it takes several, backing off in between."""
MAX_GOALS = 300
DETOURS = ((0.1, 0.1), (0.2, 0.2), (0.1, 0.3), (0.3, 0.1), (0.0, 0.2))
"""From a goal: towards the door's free side, and away from the cabinet."""


@dataclass(frozen=True, eq=False)
class Opening:
    """A way to open a door."""

    door: Door
    arm: Arm
    stance: Floats
    angle: float

    def held_point(self, body: Body) -> Floats:
        """Where the gripper is while the door is open."""
        return transform(self.door.turn(self.angle), self.door.grasp(body.shoulder[2]).pose[:3, 3])


def sweep(door: Door, start: float, end: float) -> Floats:
    """Points (n, 2) of the floor that the door passes over."""
    return np.concatenate([door.outline(angle) for angle in np.linspace(start, end, 40)])


def openings(door: Door, angle: float, space: Space) -> Iterator[Opening]:
    """Ways to open a door this far, best first. The door's sweep must be among the obstacles of `space`.

    The arm on the hinge's side pulls, which leaves the other one facing the shelves.
    """
    arm = Arm.LEFT if door.swing < 0 else Arm.RIGHT
    stances = best_first(space, *pulling_stances(door, arm, 0.0, angle, space))
    return (Opening(door, arm, stance, angle) for stance in stances)


def pulling_stances(door: Door, arm: Arm, start: float, end: float, swept: Space) -> tuple[Floats, Floats]:
    """Stances and their costs: finite where the arm reaches the whole pull and the base is clear of it."""
    grasp = door.grasp(swept.body.shoulder[2])
    first = [door.turn(start) @ pose for pose in (grasp.pregrasp, grasp.pose)]
    path = np.array([*first, *door.arc(grasp.pose, start, end)[::-4]])[:, :3, 3]
    center = transform(door.turn((start + end) / 2), grasp.pose[:3, 3])
    stances = stances_around(center, np.arange(0.4, 1.0, 0.04), np.radians(np.arange(-40.0, 41.0, 10.0)))
    margins = reach_margin(swept.body, arm, stances, path)
    usable = ((stances[:, :2] - door.edge[:2]) @ door.normal[:2] > 0) & (margins > REACH_MARGIN)
    usable[usable] = swept.clearance(stances[usable]) > MARGIN
    return stances, np.where(usable, -4 * margins, np.inf)


def while_holding(
    opening: Opening, space: Space, here: Floats, stances: Floats, costs: Floats
) -> list[Floats]:
    """The way to the cheapest stance that the base can creep to with the door in hand, or no way.

    The open door must be among the obstacles of `space`.
    """
    held = opening.held_point(space.body)[None]

    def possible(start: Floats, goal: Floats) -> bool:
        in_reach = reach_margin(space.body, opening.arm, slide(start, goal), held).min() > 0.01
        return bool(in_reach) and space.passable(start, goal)

    usable = (reach_margin(space.body, opening.arm, stances, held) > REACH_MARGIN) & np.isfinite(costs)
    usable[usable] = space.clearance(stances[usable]) > MARGIN
    goals = stances[usable][np.argsort(costs[usable])][:MAX_GOALS]
    direct = ([goal] for goal in goals if possible(here, goal))
    # Between door and cabinet there may be no room to turn, so the base turns first and then slides in.
    vias = (
        (goal + across * opening.door.across + out * opening.door.normal, goal)
        for goal in goals
        for across, out in DETOURS
    )
    detours = ([via, goal] for via, goal in vias if possible(via, goal) and possible(here, via))
    return next(itertools.chain(direct, detours), [])
