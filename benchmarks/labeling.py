"""Labelling, against a plain backbone pass in the same run: `python benchmarks/labeling.py FOLDER`."""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from hier_seg.datasets.folder import FrameFolder
from hier_seg.hierarchy import Label
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.perception import Perception

SIZES = ((320, 240), (640, 480), (1920, 1080))


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def stages(perception, frames, crop_budget=0):
    """Each stage's times in milliseconds, by frame."""
    perception.perceive(frames[0], crop_budget=crop_budget)
    timings = [perception.perceive(frame, crop_budget=crop_budget).labeling.timings_ms for frame in frames]
    return {stage: np.array([row[stage] for row in timings]) for stage in timings[0]}


def ten_times(hierarchy):
    """Nine more types under each label."""
    return hierarchy.extended(Label(f"{name}_{n}", (name,)) for name in hierarchy.names[1:] for n in range(9))


@click.command(help=__doc__)
@click.argument("path", metavar="FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option("--frames", "count", default=100, show_default=True)
@click.option("--large-hierarchy", is_flag=True, help="The first run embeds a thousand phrases, for minutes.")
def main(path, count, large_hierarchy):
    folder = FrameFolder(path)
    frames = [replace(folder[int(n)], stamp=None) for n in np.linspace(0, len(folder) - 1, count)]
    few, backbone, perception = frames[:: max(count // 15, 1)], Backbone(quantized=False), Perception()
    plain = 1e3 * np.median([seconds(backbone, frame.color) for frame in few * 2])
    print(f"plain DINOv2-small pass: {plain:.0f} ms")

    def report(name, times):
        print(f"{name}: {np.median(times):.1f} ms, {np.median(times) / plain:.2f}x the plain pass")

    times = stages(perception, frames)
    for stage, values in times.items():
        report(f"  {stage}", values)
    print(f"CRF, 99th percentile: {np.percentile(times['crf'], 99):.0f} ms")
    report("with 2 crops", stages(perception, few, crop_budget=2)["total"])
    for size in SIZES:
        report("{}x{}".format(*size), stages(perception, [frame.resized(*size) for frame in few])["total"])
    if large_hierarchy:
        report("ten times the labels", stages(Perception(ten_times(load_hierarchy())), few)["total"])
    first = [path / kind / sorted((path / kind).iterdir())[0].name for kind in ("rgb", "depth")]
    program = Path(sys.executable).with_name("hier-seg")
    for name, arguments in (("--help", ["--help"]), ("find, one frame", ["find", "fridge", *first])):
        took = min(
            seconds(subprocess.run, [program, *arguments], check=True, capture_output=True) for _ in range(2)
        )
        print(f"hier-seg {name}: {took:.2f} s")


if __name__ == "__main__":
    main()
