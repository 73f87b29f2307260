"""`hier-seg up`: the three nodes as processes."""

import signal
import threading
from pathlib import Path

import click

from hier_seg.cli.options import Input, Live, Models, input_option, model_options, params_file_option

_GRACE = 1.6
"""Seconds that the nodes get to end by themselves, so that Ctrl-C takes under two."""


@click.command()
@input_option
@click.option("--loop", is_flag=True, help="Start the input again at its end.")
@click.option("--rate", type=click.FloatRange(0, 120, min_open=True), help="Frames per second of the replay.")
@click.option("--lock-step", is_flag=True, help="Send each frame once the last is in memory.")
@click.option("--preset", help="A camera of config/cameras/, such as realsense.")
@params_file_option
@click.option("--namespace", default="", help="ROS namespace of the nodes.")
@click.option("--use-sim-time", is_flag=True, help="Follow /clock, unless there is an --input.")
@model_options
def command(
    source: Input | Live,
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
    reading = source.topics.settings() | {"fixed_frame": source.fixed_frame}
    if isinstance(source, Input):
        pace = {"loop": loop, "rate": rate, "lock_step": lock_step}
        graph = replaying(graph, source.path, depth=source.depth, camera=source.camera, **reading, **pace)
    elif loop or rate or lock_step:
        raise click.UsageError("--loop, --rate and --lock-step need --input")
    else:
        graph = graph.with_parameters("segmenter", **reading)
        graph = graph.with_parameters(None, use_sim_time=use_sim_time or None)
    with Processes(graph, grace=_GRACE) as processes:
        if isinstance(source, Input):
            source.open()  # Refuses a bad input in one line, while the nodes are still loading.
        if models.hierarchy:
            models.load_hierarchy()
        while not ending.wait(0.5):
            for name in processes.revive():
                click.echo(f"The {name} node ended, and has been started again.", err=True)
