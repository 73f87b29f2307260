"""Teaching an object and recognising it again."""

import contextlib

import numpy as np

from benchmarks.data import LARGE, SMALL, TABLE, USUAL, named
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import PROGRAM, Times, race, timed, warm_start
from hier_seg.errors import InputError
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
    """Teach each boxed object from the first frame that allows it, and look for it in the other frames."""
    store, boxes = TaughtObjects(_new_file(data)), data.folder(TABLE).boxes
    views = _views(data.frames(TABLE, 42))
    lessons = _teach_boxed(store, views, boxes)
    found = timed(lambda view: store.recognise(*view), views).results
    for label, lesson in lessons.items():
        right = wrong = boxed = 0
        for (frame, tree), peaks in zip(views, found, strict=True):
            true = [x.box for x in boxes.get(frame.name, ()) if x.label == label]
            hits = [_lies_in(true, tree, peak.node) for peak in peaks if peak.name == f"my_{label}"]
            if frame.name != lesson:
                right, wrong, boxed = right + any(hits), wrong + (not all(hits)), boxed + bool(true)
        case = f"{TABLE}, {label} from one view: found"
        yield Row("teach", LIBRARY, f"{case} in its box", right, f"of {boxed}")
        yield Row("teach", LIBRARY, f"{case} elsewhere", wrong, f"of {len(views) - 1}")


def _teach_boxed(store, views, boxes):
    """The frame that each label was learned from."""
    hierarchy, lessons = load_hierarchy(), {}
    for frame, tree in views:
        for thing in boxes.get(frame.name, ()):
            left, top, right, bottom = thing.box
            if thing.label not in lessons and min(left, top, USUAL[0] - right, USUAL[1] - bottom) > 5:
                with contextlib.suppress(InputError):
                    centre = (left + right) // 2, (top + bottom) // 2
                    store.teach(f"my_{thing.label}", frame, tree, [centre], hierarchy)
                    lessons[thing.label] = frame.name
    return lessons


def _lies_in(boxes, tree, node):
    v, u = np.median(np.argwhere(np.isin(tree.leaf_image(*USUAL), tree.leaves_under(node))), axis=0)
    return any(left <= u <= right and top <= v <= bottom for left, top, right, bottom in boxes)
