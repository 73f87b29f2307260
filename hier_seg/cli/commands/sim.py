"""`hier-seg sim`: frames and task episodes from the simulator."""

import json
from pathlib import Path

import click

from hier_seg.cli.options import out_option


def _seeds(context: click.Context, parameter: click.Parameter, text: str) -> range:
    first, _, end = text.partition(":")
    if not (first.isdecimal() and end.isdecimal() and int(first) < int(end)):
        raise click.BadParameter(f"{text!r} is not a range such as 1000:1050, which leaves out its end")
    return range(int(first), int(end))


seeds_option = click.option(
    "--seeds",
    required=True,
    metavar="A:B",
    callback=_seeds,
    help="From A up to B, without B. Train below 1000.",
)


@click.group()
def command() -> None:
    """Render simulated rooms, and run the tasks in them."""


@command.command()
@seeds_option
@out_option
def render(seeds: range, out: Path) -> None:
    """Write a labelled frame folder, with ten views of each seed's rooms."""
    from tqdm import tqdm

    from hier_seg.datasets.folder import write_frame
    from hier_seg.hierarchy_file import load_hierarchy
    from hier_seg.sim.views import training_views

    hierarchy = load_hierarchy()
    for seed in tqdm(seeds, "render", unit="seed", disable=None):
        for frame, truth in training_views(seed):
            write_frame(out, frame, {"label": truth.labels(hierarchy), "instance": truth.instances()})
    (out / "labels.json").write_text(
        json.dumps(
            [{"id": i, "name": n, "ancestors": hierarchy.ancestors(n)} for i, n in enumerate(hierarchy.names)]
        )
    )
