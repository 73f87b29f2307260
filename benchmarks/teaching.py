"""Teaching an object and recognising it again."""

import numpy as np

from benchmarks.data import LARGE, SMALL, TABLE, USUAL, named
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import PROGRAM, Times, race, warm_start
from hier_seg.evaluation.new_objects import by_teaching
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.segmentation.taught import TaughtObjects


def teach(data):
    for size in (USUAL, SMALL, LARGE):
        yield from _in_the_library(data, size)
    one = data.copy(TABLE, 1)
    pixel = on_an_object(*_views(data.frames(TABLE, 1))[0])
    command = (PROGRAM, "teach", "add", "thing", one, "--pixel", *pixel, "--taught", _new_file(data))
    yield warm_start("teach", "warm start, one frame", *command, at_most=6)
    if data.root:
        yield from _accuracy(data)


def on_an_object(frame, tree):
    """A pixel (u, v) of the largest object."""
    objects = tree.object_image(*frame.depth.shape[::-1])
    pixels = np.argwhere((objects == 1 + np.bincount(objects.ravel())[1:].argmax()) & (frame.depth > 0))
    return tuple(map(int, pixels[len(pixels) // 2, ::-1]))


def _new_file(data):
    return data.new_folder() / "taught.json"


def _views(frames):
    return [(frame, Segmenter().segment(frame)) for frame in frames]


def _in_the_library(data, size):
    store, hierarchy, frames = TaughtObjects(_new_file(data)), load_hierarchy(), data.frames(TABLE, 10, size)
    views, lessons = _views(frames), Times()
    for index, view in enumerate(views):
        lessons.call(store.teach, f"thing_{index}", *view, [on_an_object(*view)], hierarchy)
    recognising, segmenting = race(
        (lambda view: store.recognise(*view), views), (Segmenter().segment, frames)
    )
    for name, times in (("learn a view", lessons), (f"recognise {len(views)} objects", recognising)):
        case = f"{data.name(TABLE)}, {named(size)}, {name}"
        yield Row("teach", LIBRARY, case, times.median, "ms", "segmenting", segmenting.median)


def _accuracy(data):
    for label, tally in by_teaching(data.folder(TABLE), None).items():
        case = f"{TABLE}, {label} from one view: found"
        yield Row("teach", LIBRARY, f"{case} in its box", tally["found"], f"of {tally['frames_with_it']}")
        yield Row("teach", LIBRARY, f"{case} elsewhere", tally["found_wrongly"], f"of {tally['frames']}")
