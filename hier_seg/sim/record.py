"""Episodes as JSON, with commanded and true poses, and the replay that checks their verdicts."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hier_seg.errors import InputError
from hier_seg.files import write_atomically
from hier_seg.sim.commands import Command
from hier_seg.sim.episode import Episode, Report
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.state import Hand, State
from hier_seg.sim.trials import Verdict, judge, set_up
from hier_seg.sim.world import FridgeDoor

FORMAT_VERSION = 1


def save_episode(folder: Path, episode: Episode, report: Report) -> Path:
    trial, result = episode.trial, report.result
    record = {
        "format_version": FORMAT_VERSION,
        "task": trial.task,
        "seed": trial.seed,
        "flat": episode.flat,
        "label": trial.label,
        "verdict": asdict(report.verdict),
        "reported": {"error": result.error.name, "step": result.failed_step, "message": result.message},
        "seen": sorted(episode.seen),
        "start": _robot(trial.start) | {"bodies": _bodies(trial.start)},
        "motions": [
            {"commanded": asdict(command), "failure": outcome.failure, "true": _robot(outcome.states[-1])}
            for command, outcome in episode.robot.history
        ],
        "end": _robot(episode.robot.state) | {"bodies": _bodies(episode.robot.state)},
    }
    file = folder / f"{trial.task}_{trial.seed}{'_flat' * episode.flat}.json"
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(file, json.dumps(record, default=lambda array: array.tolist()).encode())
    return file


def replay_episode(file: Path) -> Verdict:
    """Send a saved fetch's or placement's commands to a fresh room, and judge what they do."""
    try:
        record = json.loads(file.read_bytes())
        if record["format_version"] != FORMAT_VERSION or record["task"] == "search":
            raise ValueError(f"only fetches and placements of format {FORMAT_VERSION} can be replayed")
        trial = set_up(record["task"], record["seed"])
        robot = SimulatedRobot(trial.start)
        for motion in record["motions"]:
            robot.send(Command(**motion["commanded"]))
        return judge(trial, robot.state, record["seen"])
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
