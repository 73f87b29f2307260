"""The labelled views that the shipped heads learn from, with their backbone tokens cached on disk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.datasets.folder import FrameFolder, write_frame
from hier_seg.evaluation.segmentation import true_objects
from hier_seg.frame import Frame
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.encoders.dinov2 import SIZE, TRAINING_SIZE, Backbone
from hier_seg.labeling.parts.boxes import box_mask
from hier_seg.labeling.training.classes import Truth
from hier_seg.labeling.training.views import view_of
from hier_seg.report.results import write_labels
from hier_seg.sim.clutter import clutter
from hier_seg.sim.views import close_ups, training_views

FOLDS = 4
BLOCK = 20
"""Neighbouring NYU frames often show one room, so frames are held out in blocks of this many."""
ROOM_SEEDS, HEAP_SEEDS = range(30), range(160)
MERGED = ("soda", "fridge", "cabinet", "door", "chair", "sofa", "table", "mug")
"""Parts are scored by heads of their own, and brands are read from text."""
_VIEWS = {"nyu": 4, "osd": 4, "doors": 1, "rooms": 1, "heaps": 1}
_ID = 2**16
_FRIDGE = load_hierarchy().ids["fridge"]

backbone = cache(lambda size: Backbone(size=size))


@dataclass(frozen=True, eq=False)
class View:
    """One view of a labelled frame. Id 0 is unlabelled in both images."""

    frame: Frame
    labels: Ints
    instances: Ints
    tokens: Floats


@dataclass(frozen=True, eq=False)
class Entry:
    """A view that has not been read yet."""

    source: str
    index: int
    view: int
    read: Callable[[], View]

    @property
    def fold(self) -> int:
        return self.index // BLOCK % FOLDS


def corpus(data: Path, work: Path) -> Iterator[Entry]:
    """Every view of the real training frames and of rendered scenes. `work` holds the caches."""
    hierarchy = load_hierarchy()
    paths = {source: data / source / "train" for source in ("nyu", "osd", "doors")} | _rendered(work)
    (work / "tokens").mkdir(exist_ok=True)
    for source, path in paths.items():
        folder = FrameFolder(path)
        truth = Truth(folder, hierarchy, MERGED) if source in ("nyu", "rooms") else None
        for index in range(len(folder)):
            for view in range(_VIEWS[source]):
                file = work / "tokens" / f"{source}_{index}_{view}.npy"
                yield Entry(source, index, view, partial(_read, folder, truth, index, view, file))


def _read(folder: FrameFolder, truth: Truth | None, index: int, view: int, file: Path) -> View:
    name = folder.names[index]
    if (folder.path / "instance").is_dir():
        instances = folder.label(name, "instance")
    elif folder.boxes:
        instances = _door_ids(folder, name)
    else:
        instances = np.maximum(true_objects(folder.label(name)), folder.label(name) > 0)
    labels = truth[name] if truth else 0
    if folder.path.name == "rooms":  # The simulator makes a fridge's door a body of its own.
        instances = np.where(labels == _FRIDGE, instances.max() + 1, instances)
    both = instances.astype(np.int32) * _ID + labels
    frame, both = view_of(folder[name], both, view, np.random.default_rng([index, view]))
    if not file.exists():
        # View 0 also serves for cross-validation, so it is seen as the product sees it.
        np.save(file, backbone(TRAINING_SIZE if view else SIZE)(frame.color).astype(np.float16))
    return View(frame, both % _ID, both // _ID, np.load(file).astype(np.float32))


def _door_ids(folder: FrameFolder, name: str) -> Ints:
    """An id for each boxed door, where no other door's box overlaps it."""
    shape = folder.intrinsics.height, folder.intrinsics.width
    masks = [box_mask([box], shape) for box in folder.boxes.get(name, ()) if box.label != "handle"]
    stack = np.array([np.zeros(shape, bool), *masks])
    return stack.argmax(axis=0) * (stack.sum(axis=0) == 1)


def _rendered(work: Path) -> dict[str, Path]:
    rooms, heaps, hierarchy = work / "rooms", work / "heaps", load_hierarchy()
    if not (rooms / "labels.json").exists():
        for seed in HEAP_SEEDS:
            frame, ids = clutter(seed)
            write_frame(heaps, replace(frame, name=f"{seed:04d}"), {"instance": (ids + 1).astype(np.uint16)})
        for seed in ROOM_SEEDS:
            for frame, truth in (*training_views(seed), *close_ups(seed)):
                write_frame(rooms, frame, {"label": truth.labels(hierarchy), "instance": truth.instances()})
        write_labels(rooms, hierarchy)
    return {"rooms": rooms, "heaps": heaps}
