"""`hier-seg sim`: frames and task episodes from the simulator."""

import json
from pathlib import Path

import click

from hier_seg.cli.options import FILE, Models, model_options, out_option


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
@click.option("--close-ups", "close", is_flag=True, help="Instead, near views of walls, doors and cabinets.")
@out_option
def render(seeds: range, close: bool, out: Path) -> None:
    """Write a labelled frame folder, with ten views of each seed's rooms."""
    from tqdm import tqdm

    from hier_seg.datasets.folder import write_frame
    from hier_seg.hierarchy_file import load_hierarchy
    from hier_seg.report.results import write_labels
    from hier_seg.sim.views import close_ups, training_views

    hierarchy = load_hierarchy()
    for seed in tqdm(seeds, "render", unit="seed", disable=None):
        for frame, truth in (close_ups if close else training_views)(seed):
            write_frame(out, frame, {"label": truth.labels(hierarchy), "instance": truth.instances()})
    write_labels(out, hierarchy)


@command.command()
@click.option("--task", required=True, type=click.Choice(["soda", "bowl", "cushion", "search"]))
@seeds_option
@click.option("--flat", is_flag=True, help="Base labels only, and no substitutes: the paper's baseline.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--save", type=click.Path(file_okay=False, path_type=Path), help="Folder for the episodes.")
@model_options
def bench(task: str, seeds: range, flat: bool, as_json: bool, save: Path | None, models: Models) -> None:
    """Run a task once for each seed, under the judge."""
    from tqdm import tqdm

    from hier_seg.perception import Perception
    from hier_seg.sim.bench import run_episode, summarize

    perception, reports = Perception(**models.arguments()), []
    for seed in tqdm(seeds, task, unit="episode", disable=None):
        episode, report = run_episode(task, seed, perception, flat)
        reports.append(report)
        if save:
            episode.save(save, report)
        if not as_json:
            tqdm.write(f"{seed}: {report.verdict.reason}. The task said: {report.result.message}")
    summary = summarize(reports)
    click.echo(json.dumps(summary) if as_json else ", ".join(f"{k} {v:.3g}" for k, v in summary.items()))


@command.command()
@click.argument("episode", type=FILE)
def replay(episode: Path) -> None:
    """Check a saved fetch or placement: send its commands again, and print the judge's verdict."""
    from hier_seg.sim.record import replay_episode

    click.echo(json.dumps(vars(replay_episode(episode).verdict)))
