"""`hier-seg teach`: learn objects from single views, list them and remove them."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from hier_seg.cli.options import Input, hierarchy_option, input_argument, taught_option


@click.group("teach")
def command() -> None:
    """Teach objects by pointing at them, list them and remove them."""


@command.command()
@click.argument("name")
@input_argument
@click.option(
    "--pixel", "pixels", type=(int, int), multiple=True, required=True, metavar="U V",
    help="Column and row of a pixel on the object. Repeat it for an object that came out in pieces.",
)  # fmt: skip
@click.option("--frame", "frame_name", metavar="NAME", help="The frame to look at. Default: the first.")
@click.option("--type-of", default="", metavar="LABEL", help="What it is a type of.")
@click.option(
    "--part-of", default="", metavar="LABEL", help="Its whole. Only the part pointed at is learned."
)
@click.option(
    "--picture", type=click.Path(dir_okay=False, path_type=Path), help="Draw what was learned here."
)
@click.option("--models-dir", type=click.Path(path_type=Path), help="Folder of backbone weights.")
@hierarchy_option
@taught_option
def add(
    name: str, source: Input, pixels: tuple[tuple[int, int], ...], frame_name: str | None, type_of: str,
    part_of: str, picture: Path | None, models_dir: Path | None, hierarchy: Path | None, taught: Path | None,
) -> None:  # fmt: skip
    """Learn the object at a pixel of INPUT under NAME. Add more views of it under the same name."""
    import numpy as np

    from hier_seg.datasets.images import write_image
    from hier_seg.drawing import Caption, draw_ids
    from hier_seg.errors import InputError
    from hier_seg.hierarchy_file import load_hierarchy
    from hier_seg.labeling.encoders.siglip import CropEncoder
    from hier_seg.labeling.scorers.taught import embedder
    from hier_seg.segmentation.segmenter import Segmenter
    from hier_seg.segmentation.taught import TaughtObjects

    store, labels = TaughtObjects(taught), load_hierarchy(hierarchy)
    frame = next((frame for frame in source.open() if frame_name in (None, frame.name)), None)
    if frame is None:
        raise InputError(
            f"{source.path} has no frame {frame_name or 'at all'}: see `hier-seg segment` for the names"
        )
    tree = Segmenter().segment(frame)
    embed = embedder(CropEncoder(models_dir), frame)
    label, leaves = store.teach(
        name, frame, tree, pixels, labels, type_of=type_of, part_of=part_of, embed=embed
    )
    mask = np.isin(tree.leaf_image(*frame.depth.shape[::-1]), leaves)
    click.echo(f"Learned {label} from {mask.sum()} pixels of {frame.name} into {store.path}")
    if picture:
        write_image(picture, draw_ids(frame.color, mask.astype(np.int32), [Caption(label, pixels[0])]))


@command.command("list")
@taught_option
def list_objects(taught: Path | None) -> None:
    """List the taught objects."""
    from hier_seg.segmentation.taught import TaughtObjects

    store = TaughtObjects(taught)
    views = Counter(example.name for example in store.examples)
    if not views:
        click.echo(f"Nothing has been taught in {store.path}", err=True)
    for name, last in {example.name: example for example in store.examples}.items():
        places = (
            f"{kind} of {above}" for kind, above in (("type", last.type_of), ("part", last.part_of)) if above
        )
        click.echo(", ".join([f"{name}: {views[name]} view{'' if views[name] == 1 else 's'}", *places]))


@command.command()
@click.argument("name")
@taught_option
def remove(name: str, taught: Path | None) -> None:
    """Forget every view of NAME."""
    from hier_seg.segmentation.taught import TaughtObjects

    count = TaughtObjects(taught).remove(name)
    click.echo(f"Removed {count} view{'' if count == 1 else 's'} of {name}")
