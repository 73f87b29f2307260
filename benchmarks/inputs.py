"""Reading, the report, and `hier-seg label` over the library call: `python benchmarks/inputs.py FOLDER`."""

import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import click
import cv2
from rosbags.highlevel import AnyReader

from hier_seg.cli.main import main as hier_seg
from hier_seg.datasets.bag_writer import write_bag
from hier_seg.datasets.folder import write_frame
from hier_seg.datasets.source import open_frames
from hier_seg.perception import Perception
from hier_seg.report.page import Page
from hier_seg.report.results import write_observation

SIZES = ((320, 240), (640, 480), (1920, 1080))


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1e3 * (time.perf_counter() - start)


def read_frames(path):
    for _ in open_frames(path):
        pass


def read_plainly(path):
    """The least that any reader must do: decode the files, or deserialise the messages."""
    if (path / "rgb").is_dir():
        for file in path.glob("*/*"):
            cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        return
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)


def write_folder(path, frames):
    for index, frame in enumerate(frames):
        write_frame(path, replace(frame, name=f"{index:06d}", pose=None))
    return path


def time_reading(frames, scratch):
    for width, height in SIZES:
        sized = [frame.resized(width, height) for frame in frames]
        folder = write_folder(scratch / f"folder{width}", sized)
        inputs = {"frame folder": folder}
        for storage in ("mcap", "sqlite3"):
            inputs[storage] = scratch / f"{storage}{width}"
            write_bag(inputs[storage], sized, storage)
        for name, path in inputs.items():
            ours, plain = (
                min(milliseconds(read, path) for _ in range(2)) / len(frames)
                for read in (read_frames, read_plainly)
            )
            print(f"read {name}, {width}x{height}: {ours:.1f} ms a frame, {ours / plain:.1f}x a plain read")


def time_labelling(frames, scratch):
    """The command runs on n and on 2n frames, so that the difference is free of its start-up."""
    once, twice = write_folder(scratch / "once", frames), write_folder(scratch / "twice", frames * 2)
    frames, perception = list(open_frames(once)), Perception()
    observation = perception.perceive(frames[0], crop_budget=0)
    add = milliseconds(Page("", perception.hierarchy).add, observation, perception.tree)
    print(f"write a frame's results: {milliseconds(write_observation, scratch, observation):.1f} ms")
    print(f"add a frame to the report: {add:.1f} ms")
    library = sum(milliseconds(lambda f: perception.perceive(f, crop_budget=0), f) for f in frames)

    def label(folder):
        hier_seg(["label", str(folder), "--out", str(scratch / "out"), "--crops", "0"], standalone_mode=False)

    label(once / "rgb" / "000000.jpg")  # Pays for the imports.
    command = milliseconds(label, twice) - milliseconds(label, once)
    print(f"library call: {library / len(frames):.0f} ms a frame")
    print(f"hier-seg label: {100 * (command / library - 1):+.0f}% a frame (target: at most +15%)")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--frames", "count", default=30, show_default=True)
def main(folder, count):
    frames = list(islice(cycle(open_frames(folder)), count))
    with tempfile.TemporaryDirectory() as scratch:
        time_reading(frames, Path(scratch))
        time_labelling(frames, Path(scratch))


if __name__ == "__main__":
    main()
