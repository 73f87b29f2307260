"""`hier-seg eval`: score a frame folder against its ground truth."""

import json
from pathlib import Path
from typing import Any

import click

from hier_seg.cli.options import Models, crops_option, model_options, progress, specificity_option
from hier_seg.errors import InputError
from hier_seg.files import write_atomically


@click.command("eval")
@click.argument("path", metavar="FOLDER", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for JSON and plots.")
@click.option("--find", "targets", metavar="LABEL", multiple=True, help="Score `find` for this. Repeatable.")
@click.option("--ablation/--no-ablation", default=True, help="Also run the paper's ablation and curves.")
@click.option("--bare-names", is_flag=True, help="Instead, add each boxed name to the hierarchy and find it.")
@click.option("--teach", is_flag=True, help="Instead, teach each boxed object from one view and find it.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of tables.")
@specificity_option
@crops_option
@model_options
def command(
    path: Path,
    out: Path | None,
    targets: tuple[str, ...],
    ablation: bool,
    bare_names: bool,
    teach: bool,
    as_json: bool,
    specificity: float,
    crops: int,
    models: Models,
) -> None:
    """Score the frames of FOLDER against its ground truth.

    Object ids in label/ score segmentation. Class ids score labelling and `find`. boxes.json scores `find`.
    """
    from dataclasses import asdict

    from rich.console import Console

    from hier_seg.datasets.folder import FrameFolder
    from hier_seg.evaluation.segmentation import evaluate_segmentation, is_object_folder
    from hier_seg.evaluation.tables import tables

    folder = FrameFolder(path)
    if not any((path / name).exists() for name in ("label", "instance", "boxes.json")):
        raise InputError(f"{path} has no ground truth: add label/ or boxes.json")
    if (bare_names or teach) and not folder.boxes:
        raise InputError(f"{path} does not say which objects it shows: add boxes.json")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    frames = progress(folder, "eval")
    results: dict[str, Any]
    if bare_names or teach:
        from hier_seg.evaluation.new_objects import by_bare_names, by_teaching

        trials = {"bare_names": by_bare_names} if bare_names else {}
        trials |= {"teaching": by_teaching} if teach else {}
        results = {name: trial(folder, **models.arguments()) for name, trial in trials.items()}
    elif is_object_folder(path):
        scores = evaluate_segmentation((frame, folder.label(frame.name)) for frame in frames)
        results = {"segmentation": asdict(scores)}
    else:
        from hier_seg.evaluation.folder import evaluate_labels
        from hier_seg.labeling.labeler import Labeler

        labeler = Labeler(**models.arguments())
        results = evaluate_labels(
            folder, frames, labeler, targets=targets, specificity=specificity, crops=crops, ablation=ablation
        )
    text = json.dumps({"frames": len(folder), **results}, indent=1)
    if as_json:
        click.echo(text)
    else:
        for table in tables(results):
            Console().print(table, "")
    if out:
        from hier_seg.evaluation.plots import save_plots

        write_atomically(out / "results.json", text.encode())
        save_plots(results, out)
