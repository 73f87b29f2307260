"""`hier-seg up`: the three nodes as processes."""

import signal
import threading
from pathlib import Path

import click

from hier_seg.cli.options import FILE, Input, Models, input_option, model_options

_GRACE = 1.6
"""Seconds that the nodes get to end by themselves, so that Ctrl-C takes under two."""


@click.command()
@input_option
@click.option("--loop", is_flag=True, help="Start the input again at its end.")
@click.option("--rate", type=click.FloatRange(0, 120, min_open=True), help="Frames per second of the replay.")
@click.option("--lock-step", is_flag=True, help="Send each frame once the last is in memory.")
@click.option("--preset", help="A camera of config/cameras/, such as realsense.")
@click.option("--params-file", type=FILE, help="ROS parameters, read on top of config/perception.yaml.")
@click.option("--namespace", default="", help="ROS namespace of the nodes.")
@click.option("--use-sim-time", is_flag=True, help="Follow /clock.")
@model_options
def command(
    source: Input | None,
    loop: bool,
    rate: float | None,
    lock_step: bool,
    preset: str | None,
    params_file: Path | None,
    namespace: str,
    use_sim_time: bool,
    models: Models,
) -> None:
    """Run the segmenter, labeler and task nodes on a camera or a replay, until Ctrl-C."""
    ending = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ending.set())

    from hier_seg.ros.graph import perception, replaying
    from hier_seg.ros.processes import Processes

    graph = perception(params_file, preset, namespace).with_parameters("labeler", **vars(models))
    if source:
        options = _reading(source) | {"loop": loop, "rate": rate, "lock_step": lock_step}
        graph = replaying(graph, source.path, **options)
    elif loop or rate or lock_step:
        raise click.UsageError("--loop, --rate and --lock-step need --input")
    else:
        graph = graph.with_parameters("segmenter", **_live_topics())
        graph = graph.with_parameters(None, use_sim_time=use_sim_time or None)
    with Processes(graph, grace=_GRACE) as processes:
        if source:
            source.open()  # Refuses a bad input in one line, while the nodes are still loading.
        if models.hierarchy:
            models.load_hierarchy()
        while not ending.wait(0.5):
            for name in processes.revive():
                click.echo(f"The {name} node ended, and has been started again.", err=True)


def _reading(source: Input) -> dict[str, object]:
    topics = {f"{role}_topic": name for role, name in vars(source.topics).items()}
    return topics | {"depth": source.depth, "camera": source.camera, "fixed_frame": source.fixed_frame}


def _live_topics() -> dict[str, object]:
    """Without --input, the topic options and --fixed-frame are the segmenter's."""
    given = click.get_current_context().params
    return {name: value for name, value in given.items() if name.endswith("_topic") or name == "fixed_frame"}
