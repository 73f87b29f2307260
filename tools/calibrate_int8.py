"""Measure the input ranges with which the encoders' linear layers run in int8.

python tools/calibrate_int8.py ../shared/data/{nyu,osd,doors}/train
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.folder import FrameFolder
from hier_seg.labeling.encoders import dinov2, graph, siglip
from hier_seg.labeling.encoders.runtime import ov
from hier_seg.labeling.encoders.weights import DINOV2, INT8_RANGES, SIGLIP

FRAMES_PER_FOLDER = 16
# How much of the channels' unevenness the weights take over, as in SmoothQuant. Of 0.5, 0.75 and 1, this
# gives most layers their least error.
MIGRATION = 0.75
MAX_WIDENING = 4
# It stays in floating point: in int8 it blurs the positions that alone tell blank patches apart.
FIRST_BLOCK = ".0."


def measure(model: ov.Model, prefix: str, images: Iterable[Image]) -> dict[str, Floats]:
    """The ranges of the layers whose names start with `prefix`. Keys and values share their queries'."""
    readers: dict[Any, list[Any]] = {}
    for op in model.get_ordered_ops():
        if op.get_friendly_name().startswith(prefix) and FIRST_BLOCK not in op.get_friendly_name():
            readers.setdefault(op.input_value(0), []).append(op)
    tapped = ov.Core().compile_model(ov.Model(list(readers), model.get_parameters()), "CPU")
    height, width, _ = model.input().shape
    seen = [
        [
            (x[0].min(0), x[0].max(0), x[0].mean(0))
            for x in tapped(graph.resized(image, width, height)).to_tuple()
        ]
        for image in images
    ]
    ranges = {}
    for layers, statistics in zip(readers.values(), zip(*seen, strict=True), strict=True):
        lows, highs, means = np.transpose(statistics, (1, 0, 2))
        weight = np.vstack([op.input_value(1).get_node().data for op in layers])
        names = [op.get_friendly_name() for op in layers]
        name = next((name for name in names if name.endswith((".query", ".q_proj"))), names[0])
        ranges[name] = np.array([*widened(lows.min(0), highs.max(0), weight), means.mean(0)], np.float32)
    return ranges


def widened(low: Floats, high: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Widen the narrow channels, whose weights would otherwise round to nothing."""
    span = np.maximum(high - low, 1e-4)
    balanced = span**MIGRATION / np.sqrt(np.mean(weight**2, axis=0)) ** (1 - MIGRATION)
    span = np.minimum(balanced * (span / balanced).max(), MAX_WIDENING * span)
    return (low + high - span) / 2, (low + high + span) / 2


def crops(images: list[Image], random: np.random.Generator) -> Iterator[Image]:
    for image in images:
        for side in (40, 90, 300):
            top, left = (random.integers(max(length - side, 1)) for length in image.shape[:2])
            yield image[top : top + side, left : left + side]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    random = np.random.default_rng(0)
    images = [
        folder[int(index)].color
        for folder in map(FrameFolder, folders)
        for index in random.permutation(len(folder))[:FRAMES_PER_FOLDER]
    ]
    backbone = dinov2.build(graph.Checkpoint(DINOV2.locate(), quantized=False))
    tower = siglip.build(graph.Checkpoint(SIGLIP.locate(), quantized=False))
    ranges = measure(backbone, "encoder.", images) | measure(
        tower, "vision_model.encoder.", crops(images, random)
    )
    np.savez_compressed(INT8_RANGES, **ranges)


if __name__ == "__main__":
    main()
