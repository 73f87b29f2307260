"""The simulated PR2, in-process: each motion is over as soon as it is commanded."""

from dataclasses import replace

import numpy as np

from hier_seg.frame import Frame
from hier_seg.sim.client import Command, CommandedRobot
from hier_seg.sim.commands import execute
from hier_seg.sim.render import Renderer, Truth
from hier_seg.sim.state import Outcome, State
from hier_seg.tasks.robot import Arm, BasePose, Finished, Motion, MotionState

_LOOK_SECONDS = 0.5
_IN_VIEW_PIXELS = 50


class Camera:
    """The Kinect on the robot's head. Its noise is seeded."""

    def __init__(self, seed: int) -> None:
        self.seen: set[str] = set()
        """The labels of the bodies that have been in view, for the judge."""
        self._rng = np.random.default_rng([seed, 3])
        self._renderer: Renderer | None = None

    def capture(self, state: State) -> tuple[Frame, Truth]:
        world = state.world()
        if self._renderer is None or self._renderer.scene is not world:
            self._renderer = Renderer(world)
        frame, truth = self._renderer.render(state.camera(), self._rng, stamp=state.time)
        areas = np.bincount(truth.instances().ravel())[1:]
        self.seen = self.seen | {world.bodies[i].label for i in np.flatnonzero(areas >= _IN_VIEW_PIXELS)}
        return frame, truth


class SimulatedRobot(CommandedRobot):
    """Implements `Robot`, and keeps what it was told and what came of it."""

    def __init__(self, state: State, seed: int = 0) -> None:
        super().__init__()
        self.state = state
        self.history: list[tuple[Command, Outcome]] = []
        self.camera = Camera(seed)

    def send(self, command: Command) -> Motion:
        outcome = execute(self.state, command)
        self.history.append((command, outcome))
        self.state = outcome.states[-1]
        return Finished(MotionState.FAILED, outcome.failure) if outcome.failure else Finished()

    def now(self) -> float:
        return self.state.time

    def base_pose(self) -> BasePose:
        return self.state.base

    def gripper_gap(self, arm: Arm) -> float:
        return self.state.hands[arm].gap

    def capture(self) -> tuple[Frame, Truth]:
        self.state = replace(self.state, time=self.state.time + _LOOK_SECONDS)
        return self.camera.capture(self.state)
