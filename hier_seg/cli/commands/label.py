"""`hier-seg label`: label every pixel of each frame."""

from pathlib import Path

import click

from hier_seg.cli.options import (
    Input,
    Models,
    crops_option,
    input_argument,
    model_options,
    out_option,
    progress,
    specificity_option,
)


@click.command("label")
@input_argument
@out_option
@specificity_option
@crops_option
@click.option("--report", is_flag=True, help="Also write report.html, a page to explore the results in.")
@model_options
def command(source: Input, out: Path, specificity: float, crops: int, report: bool, models: Models) -> None:
    """Label every pixel of each frame.

    INPUT is a frame folder, a colour image and its DEPTH image, an organised PCD cloud, or a bag.
    """
    from hier_seg.datasets.prefetch import background
    from hier_seg.perception import Perception
    from hier_seg.report.page import Page
    from hier_seg.report.results import write_labels, write_observation

    frames = source.open()
    perception = Perception(**models.arguments())
    page = Page(source.path.resolve().name, perception.hierarchy)
    out.mkdir(parents=True, exist_ok=True)
    count = 0
    with background() as submit:
        for frame in progress(frames, "label"):
            observation = perception.perceive(frame, specificity=specificity, crop_budget=crops)
            if not count:  # Only now: an input that fails at once leaves earlier results whole.
                submit(write_labels, out, perception.hierarchy)
            submit(write_observation, out, observation)
            if report:
                submit(page.add, observation, perception.tree)
            count += 1
    if report:
        page.write(out / "report.html")
    click.echo(f"Labelled {count} frame{'' if count == 1 else 's'} into {out}", err=True)
