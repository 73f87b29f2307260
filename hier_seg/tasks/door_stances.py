"""Where to stand to open a door, and where to creep to while an arm holds it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.doors import Door
from hier_seg.tasks.robot import Arm, Body
from hier_seg.tasks.space import Space, slide
from hier_seg.tasks.stances import REACH_MARGIN, best_first, reach_margin, stances_around

OPEN_ANGLES = np.radians([85.0, 75.0, 65.0])
"""The widest that the arm can reach is used."""


@dataclass(frozen=True, eq=False)
class Opening:
    """A way to open a door."""

    door: Door
    arm: Arm
    stance: Floats
    angle: float

    def held_point(self, body: Body) -> Floats:
        """Where the gripper is while the door is open."""
        return np.asarray((self.door.turn(self.angle) @ self.door.grasp(body.shoulder[2]).pose)[:3, 3])


def sweep(door: Door, angle: float) -> Floats:
    """Points (n, 2) of the floor that the door passes over."""
    return np.concatenate([door.outline(part) for part in np.linspace(0.0, angle, 40)])


def openings(door: Door, angle: float, space: Space) -> Iterator[Opening]:
    """Ways to open a door this far, best first. The door's sweep must be among the obstacles of `space`.

    The arm on the hinge's side pulls, which leaves the other one facing the shelves.
    """
    body, arm = space.body, Arm.LEFT if door.swing < 0 else Arm.RIGHT
    grasp = door.grasp(body.shoulder[2])
    path = np.array([grasp.pregrasp, grasp.pose, *door.arc(grasp.pose, 0.0, angle)[::-4]])[:, :3, 3]
    center = door.turn(angle / 2)[:3] @ np.append(grasp.pose[:3, 3], 1.0)
    stances = stances_around(center, np.arange(0.4, 1.0, 0.04), np.radians(np.arange(-40.0, 41.0, 10.0)))
    margins = reach_margin(body, arm, stances, path)
    in_front = (stances[:, :2] - door.edge[:2]) @ door.normal[:2] > 0
    costs = np.where(in_front & (margins > REACH_MARGIN), -4 * margins, np.inf)
    return (Opening(door, arm, stance, angle) for stance in best_first(space, stances, costs))


def while_holding(
    opening: Opening, space: Space, here: Floats, stances: Floats, costs: Floats
) -> Floats | None:
    """The cheapest stance that the base can creep to with the open door in hand and in `space`."""
    held = opening.held_point(space.body)[None]
    usable = (reach_margin(space.body, opening.arm, stances, held) > REACH_MARGIN) & np.isfinite(costs)
    usable[usable] = space.clearance(stances[usable]) > REACH_MARGIN
    for index in np.flatnonzero(usable)[np.argsort(costs[usable])][:200]:
        goal = stances[index]
        if reach_margin(space.body, opening.arm, slide(here, goal), held).min() > 0.01 and space.passable(
            here, goal
        ):
            return np.asarray(goal)
    return None
