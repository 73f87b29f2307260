"""`hier-seg find`: look for a label in each frame."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from hier_seg.cli.options import Input, Models, input_argument, model_options, progress

if TYPE_CHECKING:
    from hier_seg.tasks.find import Answer


@click.command("find")
@click.argument("label")
@input_argument
@click.option("--substitute", is_flag=True, help="Accept a stand-in, such as a Pepsi for a Coke.")
@click.option("--whole", is_flag=True, help="Accept the whole of a part that is not visible.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each frame.")
@model_options
def command(label: str, source: Input, substitute: bool, whole: bool, as_json: bool, models: Models) -> None:
    """Look for LABEL in each frame of INPUT.

    Positions are in metres: in the fixed frame if INPUT has camera poses, else in the camera's.
    """
    from tqdm import tqdm

    from hier_seg.perception import Perception
    from hier_seg.scene.memory import Memory
    from hier_seg.tasks.find import Query, attention, find

    frames = source.open()
    perception = Perception(**models.arguments())
    target = perception.hierarchy.resolve(label)
    wanted = attention(perception.hierarchy, target)
    query = Query(target, allow_substitute=substitute, allow_whole=whole, max_age=0.0)
    memory = Memory(perception.hierarchy)
    for frame in progress(frames, "find"):
        memory.update(perception.perceive(frame, attention=wanted, crop_budget=None))
        tqdm.write((_json if as_json else _text)(frame.name, find(memory, query)))


def _json(frame: str, answer: Answer) -> str:
    thing = answer.object
    return json.dumps(
        {
            "frame": frame,
            "match": answer.match.name.lower(),
            "label": thing.label if thing else None,
            "confidence": round(float(answer.confidence), 3),
            "pixel": list(map(int, thing.seen.pixel)) if thing else None,
            "position": None if answer.pose is None else answer.pose[:3, 3].round(4).tolist(),
            "position_frame": None if answer.pose is None else "fixed" if answer.fixed else "camera",
            "message": answer.message,
        }
    )


def _text(frame: str, answer: Answer) -> str:
    line = f"{frame}: {answer.message}"
    if answer.object:
        u, v = answer.object.seen.pixel
        line += f" (confidence {answer.confidence:.2f}, pixel {u} {v})"
    if answer.pose is not None:
        line += " at {:.2f} {:.2f} {:.2f} m".format(*answer.pose[:3, 3])
    return line
