"""From a frame to an answer, and memory and `find` alone with few and with many objects."""

import tracemalloc
from dataclasses import replace
from functools import partial

from benchmarks.data import TABLE, WALK
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import PROGRAM, over_folders, race, timed, warm_start
from hier_seg.perception import Perception
from hier_seg.scene.memory import Memory
from hier_seg.scene.shapes import shifted
from hier_seg.tasks.find import Query, attention, find

_COUNTS = (10, 1000, 10_000)
_QUERIES = (Query("chair"), Query("sofa", allow_substitute=True))
_ROOM_PITCH, _ROOMS_IN_A_ROW = 20.0, 30


def find_rows(data):
    perception = Perception()
    walk = [perception.perceive(frame, crop_budget=0) for frame in data.frames(WALK, 25)]
    update = timed(Memory(perception.hierarchy).update, walk)
    yield Row("memory", LIBRARY, f"{data.name(WALK)}, an update", update.median)
    yield from _by_count(perception.hierarchy, max(walk, key=lambda view: len(view.objects)))

    memory, wanted = Memory(perception.hierarchy), attention(perception.hierarchy, "mug")

    def answer(frame):
        memory.update(perception.perceive(frame, attention=wanted, crop_budget=None))
        return find(memory, Query("mug", max_age=0.0))

    name = f"{data.name(TABLE)}, mug"
    yield Row("find", LIBRARY, f"{name}, frame to answer", timed(answer, data.frames(TABLE, 5)).median)
    yield warm_start("find", "warm start, one frame", PROGRAM, "find", "mug", data.copy(TABLE, 1), at_most=6)
    yield from over_folders("find", name, data.tenfold(TABLE, 10), ("find", "mug"), answer)


def _by_count(hierarchy, view):
    """Ten objects stay in view. The others are their copies, in rooms elsewhere."""
    view = replace(view, objects=[thing for thing in view.objects if thing.measurement][: _COUNTS[0]])
    memories, megabytes = zip(*(_filled(hierarchy, view, count) for count in _COUNTS), strict=True)
    updates = race(*((memory.update, [view] * 20) for memory in memories))
    queries = race(*((partial(find, memory), _QUERIES * 100) for memory in memories))
    sizes = [f"{len(memory.snapshot)} objects" for memory in memories]
    for feature, case, unit, (few, usual, many) in (
        ("memory", "an update", "ms", [times.median for times in updates]),
        ("memory", "size", "MB", megabytes),
        ("find", "from memory", "ms", [times.median for times in queries]),
    ):
        yield Row(feature, LIBRARY, f"{sizes[0]}, {case}", few, unit)
        yield Row(feature, LIBRARY, f"{sizes[2]}, {case}", many, unit, sizes[1], usual, 10)


def _filled(hierarchy, view, count):
    """A memory of about `count` objects, and its megabytes."""
    tracemalloc.start()
    memory, frame = Memory(hierarchy), view.frame
    for room in range(count // len(view.objects)):
        place = (*(_ROOM_PITCH * index for index in divmod(room, _ROOMS_IN_A_ROW)), 0)
        memory.update(replace(view, frame=replace(frame, pose=shifted(frame.pose, place))))
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return memory, size / 1e6
