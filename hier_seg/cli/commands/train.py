"""`hier-seg train`: fit a model to labelled frame folders."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from hier_seg.cli.options import FILE, out_option


@click.command("train")
@click.argument(
    "paths", metavar="FOLDER...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@out_option
@click.option("--hierarchy", type=FILE, help="Label hierarchy. Default: the shipped one.")
@click.option("--models-dir", type=click.Path(path_type=Path), help="Folder of backbone weights.")
@click.option("--head", type=click.Choice(["mlp", "ridge"]), default="mlp", help="`ridge` is the paper's.")
@click.option("--merge", metavar="LABEL,...", default="", help="Count all that is below these as these.")
@click.option("--views", type=click.IntRange(1, 32), default=4, help="Mirrored and zoomed views per frame.")
@click.option("--parts", is_flag=True, help="Fit the heads for doors, handles and furniture parts instead.")
def command(
    paths: tuple[Path, ...],
    out: Path,
    hierarchy: Path | None,
    models_dir: Path | None,
    head: str,
    merge: str,
    views: int,
    parts: bool,
) -> None:
    """Fit a model to the labelled frames of each FOLDER. Use it with `--model OUT`."""
    from tqdm import tqdm

    from hier_seg.datasets.folder import FrameFolder
    from hier_seg.hierarchy_file import load_hierarchy
    from hier_seg.labeling.encoders.dinov2 import TRAINING_SIZE, Backbone
    from hier_seg.labeling.head import save_head
    from hier_seg.labeling.model_folder import CLASSES, PARTS
    from hier_seg.labeling.parts.training import train_parts
    from hier_seg.labeling.training.train import collect_examples, fit_head

    def progress(steps: Sequence[Any], title: str) -> Iterable[Any]:
        return tqdm(steps, title, disable=None)

    folders, labels = list(map(FrameFolder, paths)), load_hierarchy(hierarchy)
    out.mkdir(parents=True, exist_ok=True)  # Fail now, not after the work.
    backbone = Backbone(models_dir, TRAINING_SIZE)
    if parts:
        train_parts(folders, backbone, progress).save(out / PARTS)
        click.echo(f"Wrote the part heads to {out / PARTS}")
        return
    merged = [name for name in merge.split(",") if name.strip()]
    examples = collect_examples(folders, labels, backbone, merged=merged, views=views, progress=progress)
    fitted = fit_head(examples, labels, ridge=head == "ridge", progress=progress)
    save_head(fitted, out / CLASSES)
    click.echo(f"Wrote {len(fitted.classes)} classes to {out / CLASSES}: {', '.join(fitted.classes)}")
