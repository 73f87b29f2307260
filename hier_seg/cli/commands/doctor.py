"""`hier-seg doctor`: why is it silent?"""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from hier_seg.cli.options import Input, Live, optional_input_argument

if TYPE_CHECKING:
    from hier_seg.evaluation.checkup import Finding

_COLORS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@optional_input_argument
@click.option("--namespace", default="", help="Where the camera and the nodes are, in a live system.")
def command(source: Input | Live, namespace: str) -> None:
    """Check a recording, or without INPUT the live system, and say what to change.

    Exits with status 1 if there is a problem.
    """
    if isinstance(source, Input):
        from hier_seg.evaluation.checkup import examine_recording

        findings = examine_recording(source.open())
    else:
        findings = _examine_live(source, namespace)
    healthy = True
    for finding in findings:
        click.echo(f"{click.style(f'{finding.level:8}', fg=_COLORS[finding.level])}{finding.text}")
        healthy &= finding.level != "problem"
    sys.exit(0 if healthy else 1)


def _examine_live(camera: Live, namespace: str) -> Iterator["Finding"]:
    from hier_seg.ros.environment import installed

    installed()  # Says in one line if there is no ROS.
    from hier_seg.ros.doctor import examine_system
    from hier_seg.ros.running import background_node

    with background_node("doctor", namespace) as node:
        yield from examine_system(node, camera.topics, camera.fixed_frame)
