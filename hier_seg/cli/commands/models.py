"""`hier-seg models`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
def command(folder: Path | None) -> None:
    """Download the pretrained models (1.6 GB) now, and print where they are.

    With FOLDER, copy them there for a robot with no internet. Name that folder on the robot with
    --models-dir or HIER_SEG_MODELS.
    """
    from hier_seg.labeling.encoders.weights import ALL_FILES

    for file in ALL_FILES:
        click.echo(file.copy_into(folder) if folder else file.from_hub())
