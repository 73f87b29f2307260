"""The simulated PR2, in-process: each motion is over as soon as it is commanded."""

from dataclasses import replace

import numpy as np

from hier_seg.frame import Frame
from hier_seg.sim.commands import Command, CommandedRobot, execute
from hier_seg.sim.render import Renderer, Truth
from hier_seg.sim.state import Outcome, State
from hier_seg.tasks.robot import Arm, BasePose, Finished, Motion, MotionState

_LOOK_SECONDS = 0.5


class Camera:
    """The Kinect on the robot's head. Its noise is seeded."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng([seed, 3])
        self._renderer: Renderer | None = None

    def capture(self, state: State) -> tuple[Frame, Truth]:
        world = state.world()
        if self._renderer is None or self._renderer.scene is not world:
            self._renderer = Renderer(world)
        return self._renderer.render(state.camera(), self._rng, stamp=state.time)


class SimulatedRobot(CommandedRobot):
    """Implements `Robot`, and keeps what it was told and what came of it."""

    def __init__(self, state: State, seed: int = 0) -> None:
        super().__init__()
        self.state = state
        self.history: list[tuple[Command, Outcome]] = []
        self._camera = Camera(seed)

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
        return self._camera.capture(self.state)
