"""Frames with true parts, from three kinds of ground truth: boxes, part labels, and plain classes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.truth import class_names
from hier_seg.frame import Frame, resample_ids
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.geometry import measure_geometry
from hier_seg.labeling.parts.boxes import DOOR_HANDLES, HANDLE_OF, box_mask, name_handles
from hier_seg.labeling.parts.furniture import divisions, surface_height, within_spans
from hier_seg.labeling.parts.heads import REST
from hier_seg.labeling.training.views import view_of

DOORS = (*HANDLE_OF, *DOOR_HANDLES)
FURNITURE = (
    "chair_back",
    "chair_seat",
    "chair_leg",
    "sofa_back",
    "sofa_seat",
    "sofa",
    "table_top",
    "table_leg",
)
_DIVISIONS = divisions(load_hierarchy(), FURNITURE)
MUGS = ("mug_handle", "mug", "cup")
NAMES = ("", REST, *DOORS, *FURNITURE, *MUGS)
"""The ids of `Example.truth`. At id 0 the ground truth does not tell."""
_MAY_HAVE_DOORS = ("fridge", "cabinet", "door", "dresser", "night_stand", "desk", "counter", "otherfurniture")
_VIEWS = {"fridge_handle": 4, "mug_handle": 6}  # The parts that matter most and are seen least.
_MIN_PIXELS = 60
_TOUCHING = 5  # Pixels. A door's box often stops short of a handle on its edge.
_LOWEST_SURFACE = 0.25  # Metres over the floor. Anything lower is floor that a label has bled onto.


@dataclass(frozen=True, eq=False)
class Example:
    frame: Frame
    truth: Ints
    source: str
    """`boxes` are loose and mark only doors and handles; `parts` are exact; `classes` have no handles."""

    def mask(self, names: tuple[str, ...]) -> Bools:
        return np.isin(NAMES, names)[self.truth]


def examples(folder: FrameFolder, name: str) -> Iterator[Example]:
    """A frame, and other views of it if it shows a rare part. They are the same each time."""
    first = _example(folder, name)
    yield first
    for part, views in _VIEWS.items():
        rng = np.random.default_rng(list(name.encode()))
        for view in range(1, views if np.count_nonzero(first.mask((part,))) >= _MIN_PIXELS else 0):
            other = Example(*view_of(first.frame, first.truth, view, rng), first.source)
            if np.count_nonzero(other.mask((part,))) >= _MIN_PIXELS:
                yield other


def _example(folder: FrameFolder, name: str) -> Example:
    frame = folder[name]
    if folder.boxes:
        boxes = name_handles(folder.boxes.get(name, ()), _TOUCHING)
        truth = np.full(frame.depth.shape, NAMES.index(REST), np.uint8)
        for label in DOORS:
            truth[box_mask([box for box in boxes if box.label == label], truth.shape)] = NAMES.index(label)
        return Example(frame, truth, "boxes")
    classes, labels = class_names(folder.path), folder.label(name)
    has_parts = not set(DOOR_HANDLES).isdisjoint(classes.values())
    ids = np.zeros(max(*classes, labels.max()) + 1, np.uint8)
    for index, label in classes.items():
        if has_parts or label not in (*_MAY_HAVE_DOORS, *_DIVISIONS):
            ids[index] = NAMES.index(label if has_parts and label in NAMES else REST)
    if has_parts:
        return Example(frame, ids[labels], "parts")
    return Example(frame, np.maximum(ids[labels], _parts_by_height(frame, labels, classes)), "classes")


def _parts_by_height(frame: Frame, labels: Ints, classes: dict[int, str]) -> Ints:
    """Cut real furniture into parts where geometry leaves no doubt, so that the head learns their looks."""
    wholes = {
        index: label for index, label in classes.items() if label in _DIVISIONS and (labels == index).any()
    }
    if not wholes:
        return np.zeros(labels.shape, np.uint8)
    geometry = measure_geometry(frame)
    small = resample_ids(labels, *geometry.heights.shape[::-1])
    parts = np.zeros(small.shape, np.uint8)
    for index, whole in wholes.items():
        inside = (small == index) & (geometry.frame.depth > 0)
        heights = geometry.heights[inside]
        raised = (heights > geometry.lowest + _LOWEST_SURFACE).astype(np.float32)
        surface = surface_height(heights, geometry.normals[inside] @ geometry.up, raised)
        if surface is not None:
            fits = within_spans(_DIVISIONS[whole], heights - surface)
            if whole == "sofa":  # Low down is seat, not arm; halfway up could be back or arm.
                fits[-1] &= fits[0]
            ids = np.array([NAMES.index(part.name) for part in _DIVISIONS[whole]])
            parts[inside] = ids[fits.argmax(axis=0)] * (fits.sum(axis=0) == 1)
    return resample_ids(parts, *labels.shape[::-1])
