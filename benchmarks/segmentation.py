"""Segmentation and teaching, against Open3D in the same run: `python benchmarks/segmentation.py DATA`."""

import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import open3d as o3d

from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.evaluation.segmentation import SegmentationScores, score_objects, true_objects
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.segmentation.taught import TaughtObjects

SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080))
WARM_START = """
import sys
from pathlib import Path
from hier_seg.datasets.folder import FrameFolder
from hier_seg.segmentation.segmenter import Segmenter
Segmenter().segment(FrameFolder(Path(sys.argv[1]))[0])
"""


def timed(work, inputs):
    """The results, and the median time in milliseconds."""
    results, times = [], []
    for item in inputs:
        start = time.perf_counter()
        results.append(work(item))
        times.append(1e3 * (time.perf_counter() - start))
    return results, float(np.median(times))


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


def compare(folder):
    """Print the accuracy and time of each method, and return the peer's time."""
    frames, times = list(folder), []
    o3d.utility.random.seed(0)
    for name, method in {
        "Open3D": open3d_objects,
        "paper's weights": Segmenter(None).segment,
        "hier_seg": Segmenter().segment,
    }.items():
        method(frames[0])
        results, ms = timed(method, frames)
        images = (x if isinstance(x, np.ndarray) else x.object_image(640, 480) for x in results)
        s = SegmentationScores.mean(
            map(score_objects, images, (true_objects(folder.label(x)) for x in folder.names))
        )
        times.append(ms)
        print(
            f"osd/val, {name}: {ms:.1f} ms, {times[0] / ms:.1f}x Open3D's speed; "
            f"overlap F {s.overlap_f:.1f}, boundary F {s.boundary_f:.1f}, F > 0.75 {s.good_objects:.1f}, "
            f"tp {s.true_positive:.1f}, fp {s.false_positive:.1f}"
        )
    return times[0]


def time_cases(data, peer_ms):
    cases = {}
    for name in ("nyu/val", "walk", "table"):
        folder = FrameFolder(data / name)
        cases[name] = [folder[x] for x in folder.names[:: 1 + len(folder) // 50]]
    for width, height in SIZES:
        cases[f"table, {width}x{height}"] = [frame.resized(width, height) for frame in cases["table"][::4]]
    frame, rng = cases["table"][0], np.random.default_rng(0)
    cases["a still camera at 30 Hz"] = [replace(frame, stamp=n / 30) for n in range(10)]
    for name, depth in {
        "no depth": np.zeros((480, 640)),
        "pure noise": rng.uniform(0.5, 5, (480, 640)),
        "4,800 patches": np.kron(rng.uniform(1, 1.2, (60, 80)), np.ones((8, 8))),
    }.items():
        cases[name] = [replace(frame, depth=depth.astype(np.float32))] * 5
    for name, frames in cases.items():
        trees, ms = timed(Segmenter().segment, frames)
        leaves = np.median([tree.leaf_count for tree in trees])
        print(f"{name}: {ms:.1f} ms, {peer_ms / ms:.1f}x Open3D's speed on osd/val; {leaves:.0f} leaves")


def centre(box):
    return (int(box[0] + box[2]) // 2, int(box[1] + box[3]) // 2)


def teach_and_find(folder, path):
    """Teach each boxed object from the first frame that allows it, and look for it in the other frames."""
    store, hierarchy, lessons, teach_ms = TaughtObjects(path), load_hierarchy(), {}, []
    views = [(frame, Segmenter().segment(frame)) for frame in folder]
    for frame, tree in views:
        for thing in folder.boxes.get(frame.name, ()):
            left, top, right, bottom = thing.box
            if thing.label not in lessons and min(left, top, 640 - right, 480 - bottom) > 5:
                with contextlib.suppress(InputError):
                    start = time.perf_counter()
                    store.teach(f"my_{thing.label}", frame, tree, [centre(thing.box)], hierarchy)
                    teach_ms.append(1e3 * (time.perf_counter() - start))
                    lessons[thing.label] = frame.name
    found, ms = timed(lambda view: store.recognise(*view), views)
    for label, lesson in lessons.items():
        right = wrong = boxed = 0
        for (frame, tree), peaks in zip(views, found, strict=True):
            boxes = [x.box for x in folder.boxes.get(frame.name, ()) if x.label == label]
            masks = (
                np.isin(tree.leaves, tree.leaves_under(x.node)) for x in peaks if x.name == f"my_{label}"
            )
            spots = [np.median(np.argwhere(mask), axis=0) for mask in masks]
            hits = [any(x[0] <= u <= x[2] and x[1] <= v <= x[3] for x in boxes) for v, u in spots]
            if frame.name != lesson:
                right, wrong, boxed = right + any(hits), wrong + (not all(hits)), boxed + bool(boxes)
        print(
            f"taught {label} from one view: in its box in {right} of {boxed} frames, "
            f"elsewhere in {wrong} of {len(views) - 1}"
        )
    print(f"teach: {np.median(teach_ms):.1f} ms; recognise: {ms:.1f} ms a frame")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data):
    time_cases(data, compare(FrameFolder(data / "osd/val")))
    _, ms = timed(subprocess.check_call, [[sys.executable, "-c", WARM_START, data / "table"]] * 3)
    print(f"warm start to the first tree: {ms / 1e3:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        teach_and_find(FrameFolder(data / "table"), Path(scratch) / "taught.json")


if __name__ == "__main__":
    main()
