"""Episodes as JSON, with commanded and true poses, and the replay that checks their verdicts."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from hier_seg.errors import InputError
from hier_seg.files import write_atomically
from hier_seg.sim.client import Command
from hier_seg.sim.commands import execute
from hier_seg.sim.state import Hand, Outcome, State
from hier_seg.sim.trials import Trial, Verdict, judge, set_up
from hier_seg.sim.world import FridgeDoor

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Replay:
    states: list[State]
    """Every step of every motion, at the time that it was taken."""
    verdict: Verdict


def save_episode(
    folder: Path,
    trial: Trial,
    history: Sequence[tuple[Command, Outcome]],
    seen: Collection[str],
    flat: bool = False,
    **notes: Any,
) -> None:
    """Write `TASK_SEED.json` or `TASK_SEED_flat.json`, with any `notes` such as the verdict."""
    end = history[-1][1].states[-1] if history else trial.start
    record = {
        "format_version": FORMAT_VERSION,
        "task": trial.task,
        "seed": trial.seed,
        "label": trial.label,
        "flat": flat,
        **notes,
        "seen": sorted(seen),
        "start": _robot(trial.start) | {"bodies": _bodies(trial.start)},
        "motions": [
            {
                "commanded": asdict(command),
                "started": outcome.states[0].time,
                "steps": len(outcome.states),
                "failure": outcome.failure,
                "true": _robot(outcome.states[-1]),
            }
            for command, outcome in history
        ],
        "end": _robot(end) | {"bodies": _bodies(end)},
    }
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(record, default=lambda array: array.tolist())
    write_atomically(folder / f"{trial.task}_{trial.seed}{'_flat' if flat else ''}.json", text.encode())


def replay_episode(file: Path) -> Replay:
    """Send a saved fetch's or placement's commands to a fresh room, and judge what they do."""
    try:
        record = json.loads(file.read_bytes())
        if record["format_version"] != FORMAT_VERSION or record["task"] == "search":
            raise ValueError(f"only fetches and placements of format {FORMAT_VERSION} can be replayed")
        trial = set_up(record["task"], record["seed"])
        states = [trial.start]
        for motion in record["motions"]:
            steps = execute(states[-1], Command(**motion["commanded"])).states[: motion["steps"]]
            start, pace = motion["started"], (motion["true"]["time"] - motion["started"]) / len(steps)
            states += [replace(state, time=start + pace * i) for i, state in enumerate(steps, 1)]
        return Replay(states, judge(trial, states[-1], record["seen"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is not an episode from `hier-seg sim bench --save`: {error}") from error


def _robot(state: State) -> dict[str, Any]:
    hands = {arm.value: _hand(hand) for arm, hand in state.hands.items()}
    return {"time": state.time, "base": state.base, "door_angle": state.door_angle, **hands}


def _hand(hand: Hand) -> dict[str, Any]:
    grip = hand.grip and {"body": hand.grip.body, "true_grasp": hand.grip.grasp.pose}
    return {"pose": hand.pose, "gap": hand.gap, "grip": grip}


def _bodies(state: State) -> list[dict[str, Any]]:
    return [
        {"label": body.label, "pose": body.pose, "bounds": body.bounds}
        | ({"swing": body.swing, "bar": body.bar} if isinstance(body, FridgeDoor) else {})
        for body in state.world().bodies
    ]
