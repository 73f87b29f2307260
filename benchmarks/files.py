"""Reading folders and bags, and writing results and the report."""

from functools import partial

import cv2
from rosbags.highlevel import AnyReader

from benchmarks.data import LARGE, ROOMS, SMALL, TABLE, USUAL, named
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import over_folders, race
from hier_seg.datasets.bag_writer import write_bag
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.source import open_frames
from hier_seg.perception import Perception
from hier_seg.report.page import Page
from hier_seg.report.results import write_observation
from hier_seg.segmentation.segmenter import Segmenter


def reading(data):
    count = data.count(30)
    for size in (SMALL, USUAL, LARGE):
        folder = data.copy(TABLE, count, size)
        inputs = {"frame folder": folder} | {f"{x} bag": bag_of(data, folder, x) for x in ("mcap", "sqlite3")}
        for name, path in inputs.items():
            ours, plain = (x.median / count for x in race((_read, [path] * 2), (_read_plainly, [path] * 2)))
            yield Row("reading", LIBRARY, f"{name}, {named(size)}", ours, "ms", "a plain read", plain)
    bags = [bag_of(data, folder) for folder in data.tenfold(TABLE, 200)]
    arguments = ("segment", "--out", data.new_folder())
    yield from over_folders("reading", "segmenting an mcap bag", bags, arguments, Segmenter().segment)


def bag_of(data, folder, storage="mcap"):
    path = data.new_folder() / "bag"
    write_bag(path, FrameFolder(folder), storage)
    return path


def _read(path):
    for _ in open_frames(path):
        pass


def _read_plainly(path):
    """The least that any reader must do: decode the files, or deserialise the messages."""
    if (path / "rgb").is_dir():
        for file in path.glob("*/*"):
            cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        return
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)


def report(data):
    perception, out = Perception(), data.new_folder()
    perceive = partial(perception.perceive, crop_budget=0)
    for size in (SMALL, USUAL, LARGE):
        page, frames = Page("", perception.hierarchy), data.frames(ROOMS, 5, size)
        views = [(perceive(frame), perception.tree) for frame in frames]
        labelling, *others = race(
            (perceive, frames),
            (lambda view: write_observation(out, view[0]), views),
            (lambda view, page=page: page.add(*view), views),
        )
        for name, times in zip(("a frame's files", "a frame of the page"), others, strict=True):
            case = f"{data.name(ROOMS)}, {named(size)}, {name}"
            yield Row("report", LIBRARY, case, times.median, "ms", "labelling it", labelling.median)
    arguments, case = ("label", "--crops", 0, "--report", "--out", out), f"{data.name(ROOMS)}, label --report"
    yield from over_folders("report", case, data.tenfold(ROOMS, 30), arguments, perceive)
