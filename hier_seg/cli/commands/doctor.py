"""`hier-seg doctor`: why is it silent?"""

import sys
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hier_seg.cli.options import FILE, PATH, reading_options
from hier_seg.datasets.topics import Topics

if TYPE_CHECKING:
    from hier_seg.evaluation.checkup import Finding

_COLORS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@click.argument("path", metavar="[INPUT]", type=PATH, required=False)
@click.argument("depth", metavar="[DEPTH]", type=FILE, required=False)
@reading_options
@click.option("--namespace", default="", help="Where the camera and the nodes are, in a live system.")
def command(path: Path | None, namespace: str, fixed_frame: str | None, **reading: Any) -> None:
    """Check a recording, or without INPUT the live system, and say what to change.

    Exits with status 1 if there is a problem.
    """
    topics = Topics(*(reading.pop(f"{role.name}_topic") for role in fields(Topics)))
    if path:
        from hier_seg.datasets.source import open_frames
        from hier_seg.evaluation.checkup import examine_recording

        findings = examine_recording(open_frames(path, topics=topics, fixed_frame=fixed_frame, **reading))
    else:
        findings = _examine_live(namespace, topics, fixed_frame)
    healthy = True
    for finding in findings:
        click.echo(f"{click.style(f'{finding.level:8}', fg=_COLORS[finding.level])}{finding.text}")
        healthy &= finding.level != "problem"
    sys.exit(0 if healthy else 1)


def _examine_live(namespace: str, topics: Topics, fixed_frame: str | None) -> Iterator["Finding"]:
    from hier_seg.ros.environment import installed

    installed()  # Says in one line if there is no ROS.
    from hier_seg.ros.doctor import examine_system
    from hier_seg.ros.running import background_node

    with background_node("doctor", namespace) as node:
        yield from examine_system(node, topics, fixed_frame)
