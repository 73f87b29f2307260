"""The state that a task's steps share, and the small actions that they are made of.

An action is a generator that yields whenever it waits, so that no tick blocks.
"""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.objects import Observation
from hier_seg.scene.shapes import Box, heading
from hier_seg.scene.snapshot import Remembered, Snapshot
from hier_seg.tasks.find import Answer
from hier_seg.tasks.outcome import AbortError, Feedback, Plan, StepError, TaskError
from hier_seg.tasks.robot import Arm, BasePose, Motion, MotionState, Robot, Senses
from hier_seg.tasks.site import Site
from hier_seg.tasks.space import MARGIN, Clutter, Space, turn_between

T = TypeVar("T")
Action: TypeAlias = Generator[None, None, T]

MAX_FRAMES = 30  # Waited for in one look, while crops are scored or a transform is missing.
MAX_DRIVES = 4
RUN_UP = 0.25  # Planners keep away from furniture, so this last stretch is crept.
MIN_HELD_GAP = 0.002  # Thinner than the rim of a cup.


@dataclass(frozen=True)
class Options:
    site: Site = field(default_factory=Site)
    timeout: float = 600.0
    stale_after: float = 5.0
    """Seconds without a labelled frame after which the robot stops."""
    dry_run: bool = False
    """Plan from what the camera shows, and command nothing."""


class Mission:
    def __init__(self, robot: Robot, senses: Senses, options: Options) -> None:
        self.robot, self.senses, self.options = robot, senses, options
        self.attention: tuple[str, ...] = ()
        self.feedback, self.plan = Feedback(), Plan()
        self.answer: Answer | None = None
        self.arm: Arm | None = None
        self.failures: dict[str, StepError] = {}
        """By name, the steps whose last run failed; the latest comes last."""
        self.view: Observation | None = None
        """The last one used."""
        self.obstacles: dict[str, Box] = {}
        self._snapshot: Snapshot | None = None
        self._clutter = Clutter(robot.body)

    @property
    def snapshot(self) -> Snapshot:
        """Memory as it was at the last look."""
        assert self._snapshot is not None
        return self._snapshot

    @property
    def thing(self) -> Remembered:
        """The object of the answer that a search has left."""
        assert self.answer
        assert self.answer.object
        return self.answer.object

    @property
    def here(self) -> Floats:
        return np.array(self.robot.base_pose())

    def found_one_of(self, kinds: Iterable[str]) -> bool:
        return any(self.snapshot.hierarchy.is_a(self.thing.label, kind) for kind in kinds)

    def say(self, message: str) -> None:
        self.feedback = replace(self.feedback, message=message)

    def show(self, **parts: Any) -> None:
        self.plan = replace(self.plan, **parts)

    def space(self, center: Floats, *extra: Floats) -> Space:
        """The free floor around a point, less the `extra` obstacle points."""
        obstacles = np.concatenate([self._clutter.points(), *extra])
        return Space.around(center, self.robot.body, self.options.site.grid, obstacles)

    def avoid(self, **boxes: Box) -> None:
        self.obstacles.update(boxes)
        self.robot.set_obstacles(dict(self.obstacles))

    def holds_something(self, arm: Arm) -> bool:
        return self.robot.gripper_gap(arm) > MIN_HELD_GAP

    def pending(self, observation: Observation) -> bool:
        """Whether something that has not been scored yet may be what the task is after."""
        hierarchy = self.senses.memory.hierarchy
        hedges = {kind for label in self.attention for kind in hierarchy.types(label)}
        return any(region.pending and region.label in hedges for region in observation.labeling.regions)

    def do(self, motion: Motion, what: str) -> Action[None]:
        """Wait for a motion, and stop it if the task is interrupted."""
        try:
            while motion.state is MotionState.RUNNING:
                yield
        finally:
            if motion.state is MotionState.RUNNING:
                motion.cancel()
        if motion.state is MotionState.FAILED:
            raise StepError(TaskError.MOTION_FAILED, f"could not {what}: {motion.message}")
        yield  # A cancel is noticed before the next motion starts, however quick this one was.

    def observe(self, clutter: bool = True, scored: bool = True) -> Action[Observation]:
        """A frame taken from now on, in the fixed frame and, if `scored`, with no candidate pending."""
        since = asked = self.robot.now()
        for _ in range(MAX_FRAMES):
            while (observation := self.senses.observe(since, self.attention)) is None:
                if self.robot.now() - asked > 3 * self.options.stale_after:
                    raise AbortError(
                        TaskError.STALE_CAMERA, "frames arrive with old stamps: check the clocks"
                    )
                yield
            snapshot = self.senses.memory.snapshot
            placed = observation.frame.pose is not None and snapshot is not None and snapshot.fixed
            if placed and not (scored and self.pending(observation)):
                break
            since, asked = (observation.frame.stamp or since) + 1e-3, self.robot.now()
        assert observation
        if not placed:
            raise AbortError(
                TaskError.NO_TRANSFORM, "no transform from the camera to the fixed frame: check tf"
            )
        self.view, self._snapshot = observation, snapshot
        if clutter:
            self._clutter.add(observation.frame)
        return observation

    def look(self, point: Floats, holding_door: bool = False) -> Action[Observation]:
        """Observe a point, turning the base if the head alone cannot."""
        if not (yield from succeeds(self.do(self.robot.look_at(point), "turn the head"))):
            if not holding_door:
                x, y, _ = self.here
                yield from self.drive(np.array([x, y, np.arctan2(point[1] - y, point[0] - x)]))
            yield from self.do(self.robot.look_at(point), "turn the head")
        return (yield from self.observe(clutter=not holding_door))

    def drive(self, stance: Floats) -> Action[None]:
        goal = BasePose(*map(float, stance))
        self.show(stance=goal)
        yield from self.do(self.robot.drive(goal), f"drive to ({goal.x:.2f}, {goal.y:.2f})")

    def creep(self, stance: Floats, holding: Arm | None = None) -> Action[None]:
        goal = BasePose(*map(float, stance))
        self.show(stance=goal)
        yield from self.do(self.robot.creep(goal, holding), "move the base")

    def go(self, stances: Iterable[Floats], exactly: bool = False) -> Action[Floats]:
        """Go to the first of the stances that can be reached."""
        reason = "no free floor near enough"
        for stance in itertools.islice(stances, MAX_DRIVES):
            try:
                yield from self._dock(stance) if exactly else self.drive(stance)
            except StepError as error:
                reason = str(error)
            else:
                return stance
        raise StepError(TaskError.UNREACHABLE, reason)

    def back_away(self) -> Action[None]:
        """Leave the furniture, if there is room behind, so that the planner can take over."""
        here = self.here
        space, behind = self.space(here), here - RUN_UP * heading(here[2])
        if space.clearance(here[None])[0] < RUN_UP and space.passable(here, behind):
            yield from succeeds(self.creep(behind))

    def tuck(self, arm: Arm) -> Action[None]:
        """With an arm left out it is not safe to drive or to shut a door, so failing ends the task."""
        for _ in range(2):
            motion = self.robot.tuck(arm)
            if (yield from succeeds(self.do(motion, "tuck"))):
                return
        raise AbortError(TaskError.MOTION_FAILED, f"could not tuck the {arm.value} arm: {motion.message}")

    def withdraw(self, arm: Arm, poses: Sequence[Floats], touching: Sequence[str] = ()) -> Action[None]:
        """Take the gripper out through poses as far as it gets, and tuck the arm from there."""
        yield from succeeds(self.do(self.robot.follow(arm, poses, touching), "withdraw"))
        yield from self.tuck(arm)

    def grip(self, arm: Arm, opening: float) -> Action[None]:
        verb = "open" if opening else "close"
        yield from self.do(self.robot.set_gripper(arm, opening), f"{verb} the {arm.value} gripper")

    def _dock(self, stance: Floats) -> Action[None]:
        space, run_up = self.space(stance), stance - RUN_UP * heading(stance[2])
        roomy = space.clearance(run_up[None])[0] > MARGIN and space.passable(run_up, stance)
        yield from self.drive(run_up if roomy else stance)
        here = self.here
        if np.linalg.norm(here[:2] - stance[:2]) > 0.01 or abs(turn_between(here[2], stance[2])) > 0.02:
            if np.linalg.norm(here[:2] - stance[:2]) > 3 * RUN_UP or not space.passable(here, stance):
                raise StepError(TaskError.UNREACHABLE, "the base stopped too far from where it was sent")
            yield from self.creep(stance)


def succeeds(action: Action[Any]) -> Action[bool]:
    """Run an action whose failure the caller can live with."""
    try:
        yield from action
    except StepError:
        return False
    return True
