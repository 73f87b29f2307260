"""`hier-seg demo`: a simulated robot is asked for a Coke, and brings what there is."""

from pathlib import Path

import click

from hier_seg.cli.options import Models, model_options
from hier_seg.errors import HierSegError

SEED = 1203
"""A kitchen with Pepsi as its only soda, whose fridge and a chair are in view from the start."""


@click.command()
@click.option("--out", default="out/demo", type=click.Path(file_okay=False, path_type=Path), help="Results.")
@click.option("--seed", default=SEED, type=click.IntRange(0, 2**31 - 1), help="The kitchen. Odd: no Coke.")
@model_options
def command(out: Path, seed: int, models: Models) -> None:
    """Fetch a drink in a simulated kitchen, through the real nodes."""
    from hier_seg.ros.graph import perception

    graph = perception().with_parameters("labeler", **vars(models))  # Says so first if there is no ROS.

    from hier_seg.ros.demo import run_demo
    from hier_seg.sim.animation import save_animation
    from hier_seg.sim.record import replay_episode

    audience = run_demo(graph, seed, out, click.echo)
    replay = replay_episode(out / f"soda_{seed}.json")
    click.echo(
        f"The judge: {'success' if replay.verdict.success else 'failure'}; the robot {replay.verdict.reason}"
    )
    captions = [*audience.captions, (replay.states[-1].time, f"The robot {replay.verdict.reason}")]
    save_animation(out / "fetch.webp", replay.states, audience.pictures, captions)
    click.echo(f"Saved the animation {out / 'fetch.webp'} and the labelled picture {out / 'labels.jpg'}")
    if not replay.verdict.success:
        raise HierSegError(f"the fetch failed: {out / 'nodes.log'} has the nodes' messages")
