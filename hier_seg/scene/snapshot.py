"""What memory knows after one frame. It never changes, so any thread may read it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.evidence import Vote
from hier_seg.scene.objects import Measurement, SceneObject
from hier_seg.scene.shapes import Box

ROW = np.dtype(
    [
        ("object", object),
        ("label", np.int32),
        ("confidence", float),
        ("stamp", float),
        ("low", float, 3),
        ("high", float, 3),
    ]
)
"""One object in the table that memory searches as a whole, with the corners of the space that it takes."""


@dataclass(frozen=True, eq=False)
class Remembered:
    """An object or part, as all its views together show it."""

    id: int
    whole_id: int
    """The remembered object that this one is a part of, or 0."""
    label: str
    confidences: Mapping[str, float]
    """For the label, and then for each of its ancestors."""
    measurement: Measurement | None
    """From the newest view; in the fixed frame if there is one, else in the camera's."""
    seen: SceneObject
    """That view, without its measurement."""
    stamp: float
    viewer: Floats
    """Where the camera was for that view."""
    grasp: Floats | None = None
    """A gripper pose in the frame of `measurement`, if that view showed one."""
    misses: int = 0
    votes: Mapping[str, Vote] = field(default_factory=dict)

    @property
    def confidence(self) -> float:
        return self.confidences[self.label]

    @property
    def box(self) -> Box:
        """Only for an object that has been measured."""
        assert self.measurement
        return self.measurement.box

    @property
    def points(self) -> Floats:
        """Likewise."""
        assert self.measurement
        return self.measurement.points


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The objects in view, and those that are remembered."""

    hierarchy: Hierarchy
    stamp: float
    fixed: bool
    """Whether measurements are in the fixed frame. If not, only the newest frame is known."""
    in_view: tuple[Remembered, ...]
    """The objects of the newest frame, in the order of its regions."""
    _rows: np.ndarray
    """Those that are out of view."""

    def __len__(self) -> int:
        return len(self.in_view) + len(self._rows)

    def everything(self, limit: int) -> list[Remembered]:
        """The measured objects: those in view, then the most recently seen."""
        measured = [thing for thing in self.in_view if thing.measurement]
        return (measured + list(self._rows["object"][::-1][:limit]))[:limit]

    def recall(self, kind: str, max_age: float = np.inf, limit: int = 16) -> list[Remembered]:
        """The objects of a kind or its subtypes: all in view, then the `limit` surest of the rest."""
        kinds = _kinds(self.hierarchy, kind)
        found = [thing for thing in self.in_view if kinds[self.hierarchy.ids[thing.label]]]
        rows = self._rows
        indices = np.flatnonzero(kinds.take(rows["label"]) & (rows["stamp"] > self.stamp - max_age))
        if len(indices) > limit:
            indices = indices[np.argpartition(-rows["confidence"][indices], limit)[:limit]]
        return found + list(rows["object"][indices])


@functools.lru_cache(maxsize=256)
def _kinds(hierarchy: Hierarchy, kind: str) -> Bools:
    """By label id, whether a label is `kind` or a type of it."""
    kinds = np.zeros(len(hierarchy), bool)
    kinds[hierarchy.ids[kind]] = True
    for subtype in hierarchy.subtypes(kind):
        kinds |= _kinds(hierarchy, subtype)
    return kinds
