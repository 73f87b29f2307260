"""Runs one trial. The tasks get the robot, a map and what perception makes of the pixels: no truth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import Observation
from hier_seg.sim.contact import floor
from hier_seg.sim.floor import CELL, HALF_EXTENT
from hier_seg.sim.record import save_episode
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.state import State
from hier_seg.sim.trials import Trial, Verdict, judge
from hier_seg.tasks.api import Options, fetch_object, place_object, search_object
from hier_seg.tasks.find import Match
from hier_seg.tasks.robot import Arm, BasePose
from hier_seg.tasks.senses import LocalSenses
from hier_seg.tasks.site import OccupancyGrid, Site
from hier_seg.tasks.task import Result

Perceive = Callable[[Frame, Sequence[str]], Observation]
"""Observes a frame, given the labels to attend to."""
SEARCH_STEPS, EARLY_STEPS = 20, 3
_TIMEOUT = 1800.0
"""Simulated seconds."""


@dataclass(frozen=True, eq=False)
class Report:
    result: Result
    """What the task itself said."""
    verdict: Verdict
    early_overlap: float | None = None
    """A search's overlap after its first steps."""


class Episode:
    """A trial under way. `flat` tasks, like the paper's, know of no substitutes."""

    def __init__(self, trial: Trial, hierarchy: Hierarchy, perceive: Perceive, flat: bool = False) -> None:
        self.trial, self.flat = trial, flat
        self.robot = SimulatedRobot(trial.start, trial.seed)
        for arm in Arm:
            self.robot.set_load(arm, trial.load(arm))
        self._hierarchy, self._perceive = hierarchy, perceive
        self._overlaps: dict[float | None, float] = {}
        self._senses = LocalSenses(Memory(hierarchy), self._look)
        self._options = Options(site=Site.from_grid(occupancy_grid(trial.start)), timeout=_TIMEOUT)

    def run(self) -> Report:
        if self.trial.task == "search":
            return self._search()
        start = place_object if self.trial.task == "cushion" else fetch_object
        task = start(
            self.robot, self._senses, self.trial.label, self._options, allow_substitute=not self.flat
        )
        result = task.run()
        verdict = judge(self.trial, self.robot.state, self.robot.camera.seen)
        if verdict.success and not result.success:
            verdict = Verdict(0.0, False, "the task reported a failure")
        elif verdict.success and self.trial.absent and result.answer and result.answer.match is Match.EXACT:
            verdict = Verdict(0.0, True, f"passed a substitute off as the {self.trial.label}")
        return Report(result, verdict)

    def save(self, folder: Path, report: Report) -> None:
        result = report.result
        said = {"error": result.error.name, "step": result.failed_step, "message": result.message}
        history, seen = self.robot.history, self.robot.camera.seen
        save_episode(
            folder, self.trial, history, seen, self.flat, verdict=vars(report.verdict), reported=said
        )

    def _search(self) -> Report:
        task = search_object(
            self.robot, self._senses, self.trial.label, self._options, max_steps=SEARCH_STEPS
        )
        result, early, overlap = None, 0.0, 0.0
        while result is None:
            result, best = task.tick(), task.best
            overlap = self._overlaps[best.object.stamp] if best and best.object else 0.0
            early = overlap if task.feedback.steps <= EARLY_STEPS else early
        wrong = result.success and overlap == 0
        return Report(result, Verdict(overlap, wrong, f"overlap {overlap:.2f}"), early)

    def _look(self, attention: Sequence[str]) -> Observation:
        frame, truth = self.robot.capture()
        observation = self._perceive(frame, attention)
        if self.trial.task == "search":
            true = truth.mask(self._hierarchy, self.trial.label)
            found = self._hierarchy.closure[:, self._hierarchy.ids[self.trial.label]][
                observation.labeling.labels
            ]
            self._overlaps[frame.stamp] = float((true & found).sum() / max((true | found).sum(), 1))
        return observation


def occupancy_grid(state: State) -> OccupancyGrid:
    """The map that a robot would have made of the room: free floor, and no labels."""
    return OccupancyGrid(~floor(state).blocked, CELL, BasePose(-HALF_EXTENT, -HALF_EXTENT, 0.0))
