"""Finding and taking an item from behind a door that the other arm holds open."""

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.clouds import cloud_around, levels
from hier_seg.scene.doors import THICKNESS
from hier_seg.scene.gripper import APPROACH
from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import Box
from hier_seg.tasks.find import Answer, Match, Query, ranked
from hier_seg.tasks.fridge import CABINET_DEPTH, DoorKeeper
from hier_seg.tasks.mission import Action, Mission
from hier_seg.tasks.outcome import StepError, TaskError
from hier_seg.tasks.picking import LIFT, in_reach, measure, take
from hier_seg.tasks.stances import grasping_candidates, stances_around

VIEWS = ((0.5, 0.75, (1.0,)), (0.75, 0.6, (0.95, 1.35, 0.55)), (0.3, 0.6, (0.95,)))
"""From where to look in: the share of the door's width, the distance, and the heights to look at.

The first view usually has the item. The others show every shelf, and labels that face aside.
"""
SHELF_POINTS = 400  # At 1 cm apart: a strip of 7 cm across a fridge.
SURELY = 0.95


class Shelves:
    def __init__(self, mission: Mission, keeper: DoorKeeper, query: Query) -> None:
        self._mission, self._keeper, self._query = mission, keeper, query
        self._shelves: list[float] = []

    @property
    def _inside(self) -> Box:
        door = self._keeper.door
        return door.box((0.0, -THICKNESS - CABINET_DEPTH, 0.0), (door.width, -THICKNESS, 2.2))

    def look(self) -> Action[None]:
        """Leave the best item in the mission's answer: a substitute only after every view."""
        mission, door = self._mission, self._keeper.door
        self._shelves = []
        for share, distance, heights in VIEWS:
            middle = door.at(door.width / 2, -0.2, 0.0)
            stances = stances_around(
                middle, np.arange(0.6, 1.3, 0.05), np.radians(np.arange(-30.0, 31.0, 10.0))
            )
            wish = door.at(share * door.width, distance, 0.0)
            yield from self._creep(stances, np.linalg.norm(stances[:, :2] - wish[:2], axis=1))
            for height in heights:
                self._add_shelves(
                    (yield from mission.look(door.at(door.width / 2, -0.2, height), holding_door=True))
                )
                answer = self._best()
                if answer and answer.match is Match.EXACT:
                    mission.answer = answer
                    return
        if answer is None:
            raise StepError(
                TaskError.NOT_FOUND, f"found no {self._query.label} in the {self._keeper.container.label}"
            )
        mission.answer = answer

    def pick(self) -> Action[None]:
        mission, arm, door = self._mission, self._keeper.opening.arm.other, self._keeper.door
        mission.answer = self._best() or mission.answer
        for moves_left in (2, 1, 0):
            _, vessel, grasps = yield from measure(mission, self._query, holding_door=True)
            if (best := self._best()) and mission.answer and best.match < mission.answer.match:
                mission.answer = best  # The closer look has shown the very thing.
                _, vessel, grasps = yield from measure(mission, self._query, holding_door=True)
            # Straight in is the way least likely to brush a wall or a neighbour.
            grasps.sort(key=lambda grasp: float(grasp.pose[:3, 0] @ door.normal))
            grasps = grasps[:4]
            if in_reach(mission, arm, grasps) or not moves_left:
                break
            stances, margins = grasping_candidates(mission.robot.body, arm, grasps, LIFT)
            yield from self._creep(stances, -np.minimum(margins, 0.15))
        if not mission.holds_something(arm.other):
            raise StepError(TaskError.MOTION_FAILED, "the handle slipped out of the gripper")
        depth = float((door.edge - vessel.foot) @ door.normal) - THICKNESS
        yield from take(mission, arm, vessel, grasps, way_out=max(APPROACH, depth + 2 * vessel.radius))

    def _best(self) -> Answer | None:
        """The very thing, else what may be it, else another substitute."""
        answers = ranked(self._mission.snapshot, self._query)
        inside = [a for a in answers if a.pose is not None and self._inside.distance(a.pose[:3, 3]) == 0]
        return min(inside, key=lambda answer: (answer.match, not self._is_unread(answer)), default=None)

    def _is_unread(self, answer: Answer) -> bool:
        """Whether it is surely "some soda", which unlike a Pepsi may yet be the Coke."""
        families = self._mission.snapshot.hierarchy[self._query.label].type_of
        return bool(answer.object and answer.object.label in families and answer.confidence >= SURELY)

    def _creep(self, stances: Floats, costs: Floats) -> Action[None]:
        yield from self._keeper.creep(self._keeper.way_to(stances, costs))

    def _add_shelves(self, observation: Observation) -> None:
        """Tell the arm's planner of the level surfaces inside."""
        door, inside = self._keeper.door, self._inside
        points = cloud_around(observation.frame, inside.center, radius=1.1, spacing=0.01).points
        clear_of_walls = Box(inside.pose, inside.size - (0.15, 0.25, 0.0))
        for height in levels(points[clear_of_walls.distance(points) == 0, 2], SHELF_POINTS, band=0.008):
            if all(abs(height - known) > 0.1 for known in self._shelves):
                self._shelves.append(height)
                low, high = (0.0, -THICKNESS - CABINET_DEPTH, height - 0.02), (door.width, -THICKNESS, height)
                self._mission.avoid(**{f"shelf_{len(self._shelves)}": door.box(low, high)})
