"""`hier-seg models`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Download the pretrained models (1.6 GB) into FOLDER, for a robot with no internet."""
    from hier_seg.labeling.encoders.weights import ALL_FILES, MODELS_VARIABLE

    for file in ALL_FILES:
        click.echo(file.copy_into(folder))
    click.echo(
        f"Copy {folder} to the robot, and name it there with --models-dir or {MODELS_VARIABLE}.", err=True
    )
