"""What the robot is asked to do for each seed, and how the end state is judged."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import Box
from hier_seg.sim import items
from hier_seg.sim.grasps import TrueGrasp
from hier_seg.sim.gripper import support
from hier_seg.sim.materials import pick
from hier_seg.sim.mesh import placed
from hier_seg.sim.rooms import kitchen, living_room
from hier_seg.sim.state import Grip, Hand, State
from hier_seg.sim.world import Body
from hier_seg.tasks.robot import Arm

SEARCH_TARGETS = ("chair_back", "fridge_handle", "mug_handle", "baseball")
_HOME_RADIUS = 0.25
_PINCH, _DENT = 0.03, 0.06


@dataclass(frozen=True, eq=False)
class Trial:
    task: str
    seed: int
    label: str
    """What to fetch, to search for, or to put the cushion on."""
    substitutes: tuple[str, ...]
    """What the judge accepts in its place when the room has none."""
    start: State

    @property
    def absent(self) -> bool:
        return not self.start.scene.find(self.label)

    def load(self, arm: Arm) -> Box | None:
        """What a gripper holds at the start, as whoever handed it over would describe it."""
        grip = self.start.hands[arm].grip
        if grip is None:
            return None
        bounds = self.start.scene.bodies[grip.body].bounds
        return Box(grip.offset @ placed(*bounds.mean(axis=0)), np.ptp(bounds, axis=0))


@dataclass(frozen=True)
class Verdict:
    success: float
    """1 or 0; for a search, the overlap of the reported mask."""
    wrong_object: bool
    reason: str


def set_up(task: str, seed: int) -> Trial:
    """Odd seeds have no Coke and no sofa."""
    rng, present = np.random.default_rng([seed, 4]), seed % 2 == 0
    if task == "soda":
        others = pick(rng, (("pepsi",), ("sprite",), ("pepsi", "sprite")))
        scene = kitchen(seed, ("coke", *others) if present else others)
        return Trial(task, seed, "coke", ("pepsi", "sprite"), State.at_start(scene))
    if task == "cushion":
        return Trial(
            task, seed, "sofa", ("chair",), _with_cushion(State.at_start(living_room(seed, present)), rng)
        )
    label = "bowl" if task == "bowl" else SEARCH_TARGETS[seed % len(SEARCH_TARGETS)]
    return Trial(task, seed, label, (), State.at_start(kitchen(seed)))


def judge(trial: Trial, end: State, seen: Collection[str]) -> Verdict:
    """Judge a fetch or a placement by the true state alone. `seen` names the bodies that were in view."""
    chosen, fault = _placed(end) if trial.task == "cushion" else _fetched(trial, end)
    if chosen and chosen != trial.label and chosen not in trial.substitutes:
        return Verdict(0.0, True, f"chose the {chosen}, which is the wrong kind of thing")
    if chosen and chosen != trial.label and not trial.absent:
        return Verdict(0.0, trial.label in seen, f"chose the {chosen}, though the room has a {trial.label}")
    if reason := next(iter(end.mishaps), fault):
        return Verdict(0.0, False, reason)
    return Verdict(1.0, False, f"chose the {chosen}")


def _fetched(trial: Trial, end: State) -> tuple[str, str]:
    """What the robot holds, and what is amiss."""
    held = [end.scene.bodies[grip.body].label for grip in end.carried().values()]
    if not held:
        return "", "brought nothing"
    away = np.linalg.norm(np.subtract(end.base, trial.start.base)[:2]) > _HOME_RADIUS
    faults = {"the fridge is open": end.door_angle > 0, "did not come back": away}
    return next((x for x in held if x != trial.label), trial.label), ", ".join(x for x in faults if faults[x])


def _placed(end: State) -> tuple[str, str]:
    """What the cushion rests on, and what is amiss."""
    if end.carried():
        return "", "still holds the cushion"
    index, part = support(end, len(end.scene.bodies) - 1)
    label = end.scene.bodies[index].label
    return label, "" if part == f"{label}_seat" else f"the cushion is on the {part}, not on a seat"


def _with_cushion(state: State, rng: np.random.Generator) -> State:
    """The right gripper pinches the edge of a level cushion, which is the scene's last body."""
    cushion, gripper = items.cushion(rng), state.hands[Arm.RIGHT].pose
    grasp = TrueGrasp(
        placed(cushion.bounds[0, 0] + 0.04, 0, cushion.bounds[1, 2] / 2, tilt=np.pi / 2), _PINCH
    )
    cushion = _dented(cushion, grasp.pose[:3, 3])
    grip = Grip(len(state.scene.bodies), grasp, np.linalg.inv(grasp.pose))
    holding = State.at_start(state.scene.with_body(grip.body, cushion))
    return holding.with_hand(Arm.RIGHT, Hand(gripper @ placed(tilt=np.pi / 2), _PINCH, grip=grip))


def _dented(cushion: Body, pinch: Floats) -> Body:
    """Bodies are rigid, so a cushion is given the dent that the fingers make."""
    (piece,) = cushion.pieces
    offsets = piece.mesh.vertices - pinch
    squeezed = (np.abs(offsets[:, :2]) < _DENT).all(axis=1)
    offsets[squeezed, 2] = offsets[squeezed, 2].clip(-0.45 * _PINCH, 0.45 * _PINCH)
    return replace(cushion, pieces=[replace(piece, mesh=replace(piece.mesh, vertices=pinch + offsets))])
