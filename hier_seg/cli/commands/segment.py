"""`hier-seg segment`: cut each frame into a tree of segments, and into objects."""

from pathlib import Path

import click

from hier_seg.cli.options import Input, input_argument, out_option, progress


@click.command("segment")
@input_argument
@out_option
def command(source: Input, out: Path) -> None:
    """Cut each frame into objects, without naming them.

    INPUT is a frame folder, a colour image and its DEPTH image, an organised PCD cloud, or a bag.
    """
    from hier_seg.datasets.prefetch import background
    from hier_seg.segmentation.files import write_tree
    from hier_seg.segmentation.segmenter import Segmenter

    frames, segmenter, count = source.open(), Segmenter(), 0
    out.mkdir(parents=True, exist_ok=True)
    with background() as submit:
        for frame in progress(frames, "segment"):
            submit(write_tree, out, frame, segmenter.segment(frame))
            count += 1
    click.echo(f"Segmented {count} frame{'' if count == 1 else 's'} into {out}", err=True)
