"""Labelling and crops, against Open3D and against a plain pass of the backbone."""

from functools import partial

import numpy as np

from benchmarks.data import LARGE, OBJECTS, ROOMS, SMALL, TABLE, USUAL, WALK, named, pixel_ratio
from benchmarks.segmentation import beside_open3d, open3d_rival
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import PROGRAM, over_folders, race, warm_start
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.perception import Perception

_PLAIN = "a plain DINOv2 pass"


def without_crops(hierarchy=None):
    return partial(Perception(hierarchy).perceive, crop_budget=0)


def label(data):
    perceive = without_crops()
    yield from _against_yardsticks(data, perceive)
    yield from _sizes(data, perceive)
    yield from _cameras(data, perceive)
    arguments = ("label", "--crops", 0, "--out", data.new_folder())
    yield warm_start("help", "hier-seg --help", PROGRAM, "--help", at_most=0.3)
    yield warm_start("label", "warm start, one frame", PROGRAM, *arguments, data.copy(ROOMS, 1), at_most=6)
    for size, count in ((USUAL, 50), (LARGE, 20)):
        case, folders = f"{data.name(ROOMS)}, {named(size)}", data.tenfold(ROOMS, count, size)
        yield from over_folders("label", case, folders, arguments, perceive, 1.15 if size == USUAL else None)


def _against_yardsticks(data, perceive):
    rival, rooms = open3d_rival(data), data.frames(ROOMS, 100)
    peer, plain, objects, ours = race(
        rival,
        (Backbone(size=(448, 336), quantized=False), [frame.color for frame in rooms[::3]]),
        (perceive, rival[1]),
        (perceive, rooms),
    )
    name = data.name(ROOMS)
    yield Row("label", LIBRARY, f"{name}, {_PLAIN} at 448x336", plain.median)
    yield beside_open3d("label", f"{name}, no crops", ours.median, peer, data, 0.5)
    if data.root:
        yield beside_open3d("label", f"{OBJECTS}, no crops", objects.median, peer, data, 0.5)
    yield Row("label", LIBRARY, f"{name}, no crops", ours.median, "ms", _PLAIN, plain.median, 2)
    stages = _stages(ours)
    for stage, ms in stages.items():
        limit = 25 if stage == "crf" else None
        yield Row("label", LIBRARY, f"{name}, of that: {stage}", np.median(ms), at_most=limit)
    yield Row(
        "label", LIBRARY, f"{name}, crf, 99th percentile", np.quantile(stages["crf"], 0.99), at_most=100
    )


def _stages(times):
    """Each stage's milliseconds, by frame."""
    frames = [observation.labeling.timings_ms for observation in times.results]
    return {stage: [frame.get(stage, 0.0) for frame in frames] for stage in frames[0] if stage != "total"}


def _sizes(data, perceive):
    usual, *others = race(*((perceive, data.frames(ROOMS, 10, size)) for size in (USUAL, SMALL, LARGE)))
    for size, times in zip((SMALL, LARGE), others, strict=True):
        case = f"{data.name(ROOMS)}, {named(size)}"
        yield Row("label", LIBRARY, case, times.median, "ms", named(USUAL), usual.median, pixel_ratio(size))


def _cameras(data, perceive):
    """Frames that follow each other. The mean counts those that a still camera does not skip."""
    moving, still = race((perceive, data.frames(WALK, 25)), (without_crops(), data.still_camera(25)))
    yield Row("label", LIBRARY, f"{data.name(WALK)}, a moving camera, mean", moving.mean)
    yield Row("label", LIBRARY, "a still camera, mean", still.mean, "ms", "a moving one", moving.mean)


def crops(data):
    perceive, frames, name = Perception().perceive, data.frames(TABLE, 5), data.name(TABLE)
    budgets = {"no crops": 0, "2 crops": 2, "every candidate for coke": None}
    asking = (partial(perceive, attention=("coke",), crop_budget=budget) for budget in budgets.values())
    none, *others = race(*((work, frames) for work in asking))
    for case, times in zip(list(budgets)[1:], others, strict=True):
        yield Row("crops", LIBRARY, f"{name}, frame with {case}", times.median, "ms", "none", none.median)
    arguments, work = ("label", "--crops", 2, "--out", data.new_folder()), partial(perceive, crop_budget=2)
    yield from over_folders("crops", f"{name}, 2 crops", data.tenfold(TABLE, 20), arguments, work)
