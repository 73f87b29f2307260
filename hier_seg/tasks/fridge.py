"""Opening a fridge, holding its door while the other arm reaches in, and closing it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.affordances import HANDLE, pixels_of
from hier_seg.scene.doors import HANDLE_OPENING, THICKNESS, Door
from hier_seg.scene.gripper import Grasp
from hier_seg.scene.handles import Front, fit_front
from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import Box
from hier_seg.scene.snapshot import Remembered
from hier_seg.tasks.door_stances import OPEN_ANGLES, Opening, openings, pulling_stances, sweep, while_holding
from hier_seg.tasks.mission import Action, Mission, succeeds
from hier_seg.tasks.outcome import AbortError, StepError, TaskError
from hier_seg.tasks.robot import BasePose
from hier_seg.tasks.stances import viewing_stances

HANDLE_HEIGHT = 1.05
DOOR_DISTANCE = 1.25  # A Kinect then sees a 90 cm door whole, and a bar is ten pixels wide.
MAX_DISTANCE, MAX_SLANT = 1.7, np.radians(30.0)  # Of a view that is good enough to grasp by.
MAX_VIEWS = 6
MAX_DRIFT = 0.08
PULL = np.radians(20.0)  # The grip is checked after each such stretch.
MIN_OPEN = np.radians(55.0)
CABINET_DEPTH = 0.65  # The camera cannot see it; a full-size fridge has about this much.


def read_front(mission: Mission, observation: Observation, container: Remembered) -> Front | None:
    hierarchy = mission.snapshot.hierarchy
    center = np.append(container.box.center[:2], HANDLE_HEIGHT)
    masks = (pixels_of(observation, hierarchy, label) for label in (container.label, HANDLE))
    return fit_front(observation.frame, center, *masks)


def plan_opening(mission: Mission, door: Door) -> Iterator[Opening]:
    """Ways to open the door, the widest first. Each is shown as it is given."""
    grasp = door.grasp(mission.robot.body.shoulder[2])
    mission.show(
        grasps=(grasp.pregrasp, grasp.pose), door_arc=tuple(door.arc(grasp.pose, 0.0, OPEN_ANGLES[0]))
    )
    for angle in OPEN_ANGLES:
        for opening in itertools.islice(
            openings(door, angle, mission.space(door.edge, sweep(door, 0.0, angle))), 2
        ):
            mission.show(door_arc=tuple(door.arc(grasp.pose, 0.0, angle)), stance=BasePose(*opening.stance))
            yield opening


class DoorKeeper:
    """The steps that deal with the door of the container in the mission's answer."""

    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self.container: Remembered
        self.door: Door
        self.opening: Opening
        self._trail: list[tuple[Floats, float]] = []
        """Each place that the base has left with the door in hand, and the door's angle then."""
        self._angle = 0.0
        self._grip: Floats | None = None

    def measure(self) -> Action[None]:
        """Find the side with the handle, and measure the door from straight ahead."""
        mission = self._mission
        self.container = mission.thing
        center = np.append(self.container.box.center[:2], HANDLE_HEIGHT)
        point, tried, reason = center, [], "no bar stands off any side that the robot could see"
        puzzled = 0  # Good views of this side that showed a bar but no hinge.
        for _ in range(MAX_VIEWS):
            front = read_front(mission, (yield from mission.look(point)), self.container)
            tried.append(mission.here)
            puzzled += bool(front and not front.door and _seen_well(front, mission.here))
            if front is None or puzzled > 1:
                puzzled = 0
                point = center
                stances = viewing_stances(mission.space(point), point, DOOR_DISTANCE + 0.2, tried[0], tried)
            elif front.door and _seen_well(front, mission.here):
                self.door = front.door
                return
            else:
                reason = "the door's edges, and so its hinge, could not be made out"
                point = (
                    front.door.at(front.door.width / 2, 0, HANDLE_HEIGHT)
                    if front.door
                    else _onto(front, center)
                )
                # If this was the view from straight ahead already, one from farther back may show more.
                distance = DOOR_DISTANCE + (0.3 if _seen_well(front, mission.here) else 0.0)
                stances = viewing_stances(mission.space(point), point, distance, point + front.normal)
            if not (yield from succeeds(mission.go(stances))):
                break
        raise StepError(TaskError.NO_HANDLE, f"measured no handle on the {self.container.label}: {reason}")

    def grasp(self) -> Action[None]:
        mission, robot = self._mission, self._mission.robot
        plans = list(plan_opening(mission, self.door))
        reached = yield from mission.go((plan.stance for plan in plans), exactly=True)
        plan = next(plan for plan in plans if plan.stance is reached)
        front = read_front(mission, (yield from mission.look(self.door.handle.middle)), self.container)
        if front and front.handle.vertical == self.door.handle.vertical:
            moved = self.door.realigned(front.handle)
            self.door = moved if np.linalg.norm(moved.edge - self.door.edge) < MAX_DRIFT else self.door
        door, arm = self.door, plan.arm
        self.opening = Opening(door, arm, plan.stance, plan.angle)
        mission.avoid(door=door.leaf(0.0), **_cabinet(door))
        grasp = door.grasp(robot.body.shoulder[2])
        try:
            yield from mission.grip(arm, grasp.opening)
            yield from mission.do(robot.move_arm(arm, grasp.pregrasp), "reach the pre-grasp")
            yield from mission.do(robot.follow(arm, [grasp.pose], touching=("door",)), "reach the handle")
            yield from mission.grip(arm, 0.0)
            if not mission.holds_something(arm):
                raise StepError(TaskError.NO_HANDLE, "the gripper closed on nothing")
        except StepError:
            yield from self._let_go(grasp.pose)
            raise
        self._grip, self._angle, self._trail = grasp.pose, 0.0, []

    def open(self) -> Action[None]:
        """Pull the door open. If it stops against something when it is wide enough, that will do."""
        try:
            yield from self._swing(self.opening.angle)
            while self._angle < OPEN_ANGLES[0] and (pull := self._next_pull()):
                yield from self.creep(pull[0])
                yield from self._swing(pull[1])
        except StepError:
            if self._angle < MIN_OPEN or not self._mission.holds_something(self.opening.arm):
                raise
            yield from self._swing(self._angle)
        if self._angle < MIN_OPEN:
            raise StepError(TaskError.UNREACHABLE, "there is no room to pull the door wide enough")

    def way_to(self, stances: Floats, costs: Floats) -> list[Floats]:
        """The way to the cheapest stance that the base can creep to with the door as it is."""
        space = self._mission.space(self.door.edge, self.door.outline(self._angle))
        return while_holding(
            replace(self.opening, angle=self._angle), space, self._mission.here, stances, costs
        )

    def creep(self, way: list[Floats]) -> Action[None]:
        for stance in way:
            if np.abs(stance - self._mission.here).max() > 0.02:
                self._trail.append((self._mission.here, self._angle))
                yield from self._mission.creep(stance, holding=self.opening.arm)

    def close(self) -> Action[None]:
        """Retrace the base's steps, shut the door and let go. The robot never drives off with it in hand."""
        mission = self._mission
        assert self._grip is not None
        try:
            while self._trail:
                stance, angle = self._trail.pop()
                if angle < self._angle:
                    yield from self._swing(angle)
                yield from mission.creep(stance, holding=self.opening.arm)
            if mission.holds_something(self.opening.arm) and not (yield from succeeds(self._swing(0.0))):
                # The door may meet its seal a little early.
                yield from self._swing(self._angle if self._angle < np.radians(6.0) else 0.0)
            yield from self._let_go(self.door.turn(self._angle) @ self._grip)
        except StepError as error:
            raise AbortError(error.error, f"{error}; the door may be open") from error
        yield from mission.back_away()

    def _next_pull(self) -> tuple[list[Floats], float] | None:
        """The way to a stance from which the door opens wider, and how wide."""
        for angle in OPEN_ANGLES[self._angle + 0.01 < OPEN_ANGLES]:
            swept = self._mission.space(self.door.edge, sweep(self.door, self._angle, angle))
            way = self.way_to(*pulling_stances(self.door, self.opening.arm, self._angle, angle, swept))
            if way:
                return way, float(angle)
        return None

    def _swing(self, angle: float) -> Action[None]:
        mission, arm = self._mission, self.opening.arm
        assert self._grip is not None
        stops = np.linspace(self._angle, angle, int(abs(angle - self._angle) / PULL) + 2)[1:]
        if angle == 0:
            stops = np.insert(stops, -1, min(np.radians(3.0), self._angle))
        for stop in stops:
            arc = self.door.arc(self._grip, self._angle, stop)
            yield from mission.do(mission.robot.follow(arm, arc, touching=("door",)), "swing the door")
            self._angle = float(stop)
            mission.avoid(door=self.door.leaf(self._angle))
            if not mission.holds_something(arm):
                raise StepError(TaskError.MOTION_FAILED, "the handle slipped out of the gripper")

    def _let_go(self, pose: Floats) -> Action[None]:
        mission, arm = self._mission, self.opening.arm
        grasp = Grasp(pose, HANDLE_OPENING)
        yield from mission.grip(arm, grasp.opening)
        yield from mission.withdraw(arm, [grasp.pregrasp], touching=("door",))


def _seen_well(front: Front, here: Floats) -> bool:
    middle = front.door.at(front.door.width / 2, 0.0, 0.0) if front.door else front.pose[:3, 3]
    offset = here[:2] - middle[:2]
    distance = np.linalg.norm(offset)
    return bool(distance < MAX_DISTANCE and offset @ front.normal[:2] > distance * np.cos(MAX_SLANT))


def _onto(front: Front, point: Floats) -> Floats:
    return np.asarray(point - ((point - front.pose[:3, 3]) @ front.normal) * front.normal)


def _cabinet(door: Door) -> dict[str, Box]:
    """The walls behind a door."""
    wall, front, back = 0.03, -THICKNESS, -THICKNESS - CABINET_DEPTH
    return {
        "hinge_side": door.box((0.0, back, 0.0), (wall, front, door.height)),
        "free_side": door.box((door.width - wall, back, 0.0), (door.width, front, door.height)),
        "back": door.box((0.0, back, 0.0), (door.width, back + wall, door.height)),
    }
