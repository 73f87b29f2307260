"""Segmentation, against Open3D's plane removal with DBSCAN."""

import sys
from dataclasses import replace

import numpy as np
import open3d as o3d

from benchmarks.data import LARGE, OBJECTS, ROOMS, SMALL, TABLE, USUAL, WALK, named, pixel_ratio
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import PROGRAM, over_folders, race, timed, warm_start
from hier_seg.evaluation.segmentation import SegmentationScores, score_objects, true_objects
from hier_seg.segmentation.segmenter import Segmenter

_FIRST_TREE = """
import sys
from pathlib import Path
from hier_seg.datasets.folder import FrameFolder
from hier_seg.segmentation.segmenter import Segmenter
Segmenter().segment(FrameFolder(Path(sys.argv[1]))[0])
"""
_SCORES = {
    "overlap F": "overlap_f",
    "boundary F": "boundary_f",
    "objects with F > 0.75": "good_objects",
    "tp": "true_positive",
    "fp": "false_positive",
}


def open3d_objects(frame):
    """The usual recipe: remove the largest plane by RANSAC, and cluster the rest by DBSCAN."""
    pixels = np.flatnonzero(frame.depth)
    cloud = o3d.geometry.PointCloud(
        o3d.utility.Vector3dVector(frame.points().reshape(-1, 3)[pixels].astype(float))
    )
    _, plane = cloud.segment_plane(distance_threshold=0.01, ransac_n=3, num_iterations=200)
    objects = np.zeros(frame.depth.shape, np.uint16)
    clusters = cloud.select_by_index(plane, invert=True).cluster_dbscan(eps=0.01, min_points=20)
    objects.flat[np.delete(pixels, plane)] = np.asarray(clusters) + 1
    return objects


def open3d_rival(data):
    """The yardstick's work and inputs. It is slow on whole rooms, so it gets few rendered frames."""
    o3d.utility.random.seed(0)
    return open3d_objects, data.frames(OBJECTS, 33 if data.root else 5)


def beside_open3d(feature, case, ms, peer, data, at_most=None):
    """The goals are for Open3D's time on osd/val, so rendered frames have none."""
    yardstick = f"Open3D on {data.name(OBJECTS)}"
    return Row(feature, LIBRARY, case, ms, "ms", yardstick, peer.median, at_most if data.root else None)


def segment(data):
    yield from _against_open3d(data)
    yield from _sizes(data)
    yield from _odd_inputs(data)
    one, out = data.copy(TABLE, 1), ("--out", data.new_folder())
    start = warm_start("segment", "warm start, one frame", sys.executable, "-c", _FIRST_TREE, one, at_most=2)
    yield replace(start, interface=LIBRARY)
    yield warm_start("segment", "warm start, one frame", PROGRAM, "segment", one, *out, at_most=6)
    for size, count in ((USUAL, 1000), (LARGE, 50)):
        case, folders = f"{data.name(TABLE)}, {named(size)}", data.tenfold(TABLE, count, size)
        goal = 1.15 if size == USUAL else None
        yield from over_folders("segment", case, folders, ("segment", *out), Segmenter().segment, goal)


def _against_open3d(data):
    rival = _, objects = open3d_rival(data)
    rooms = (TABLE, WALK, ROOMS) if data.root else (WALK,)
    peer, ours, paper, *others = race(
        rival,
        (Segmenter().segment, objects),
        (Segmenter(None).segment, objects),
        *((Segmenter().segment, data.frames(kind, 50)) for kind in rooms),
    )
    name = data.name(OBJECTS)
    yield Row("segment", LIBRARY, f"{name}, by Open3D", peer.median)
    yield beside_open3d("segment", name, ours.median, peer, data, 1 / 20)
    yield beside_open3d("segment", f"{name}, the paper's weights", paper.median, peer, data)
    for kind, times in zip(rooms, others, strict=True):
        yield beside_open3d("segment", data.name(kind), times.median, peer, data, 1 / 10)
    if data.root:
        truths = [true_objects(data.folder(OBJECTS).label(frame.name)) for frame in objects]
        yield from _accuracy("Open3D", peer.results, truths)
        for method, times in (("the paper's weights", paper), ("hier_seg", ours)):
            yield from _accuracy(method, [tree.object_image(*USUAL) for tree in times.results], truths)


def _accuracy(method, images, truths):
    """So that no method is fast by being wrong."""
    scores = SegmentationScores.mean(map(score_objects, images, truths))
    for name, field in _SCORES.items():
        yield Row("segment", LIBRARY, f"{OBJECTS}, {method}: {name}", getattr(scores, field), "%")


def _sizes(data):
    sizes = (SMALL, (1280, 720), LARGE)
    usual, *others = race(*((Segmenter().segment, data.frames(TABLE, 10, x)) for x in (USUAL, *sizes)))
    for size, times in zip(sizes, others, strict=True):
        case, limit = f"{data.name(TABLE)}, {named(size)}", pixel_ratio(size)
        yield Row("segment", LIBRARY, case, times.median, "ms", named(USUAL), usual.median, limit)


def _odd_inputs(data):
    yield Row("segment", LIBRARY, "a still camera", timed(Segmenter().segment, data.still_camera(20)).median)
    frames, rng = data.frames(TABLE, 5), np.random.default_rng(0)
    depths = {
        "no depth": lambda: np.zeros((480, 640)),
        "pure noise": lambda: rng.uniform(0.5, 5, (480, 640)),
        "4,800 patches": lambda: np.kron(rng.uniform(1, 1.2, (60, 80)), np.ones((8, 8))),
    }
    for name, depth in depths.items():
        odd = [replace(frame, depth=depth().astype(np.float32)) for frame in frames]
        yield Row("segment", LIBRARY, f"{name} (generated)", timed(Segmenter().segment, odd).median)
