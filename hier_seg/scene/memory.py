"""Object memory in the fixed frame. One thread updates it; any thread may read its snapshot."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.affordances import grasp_in_view
from hier_seg.scene.association import associate, bounds_of, widened_bounds
from hier_seg.scene.clouds import depths_towards
from hier_seg.scene.evidence import Vote, add_view, verdict, without_halos
from hier_seg.scene.objects import Measurement, Observation, SceneObject, depth_tolerance
from hier_seg.scene.shapes import Box, transform

CAPACITY = 10_000
KEPT_POINTS = 32
GONE_SHARE = 0.6  # Of an object's points that the camera sees through, or sees bare.
MAX_MISSES = 3  # Views as good as the last that show the place but not the object.
MAX_DEPTH = 8.0  # No depth camera tells anything of what is farther.
STILL = 0.005  # If neither camera nor object moved by this much, the grasp is not fitted again.
FLICKER = 2.0  # Seconds for which a label may drop out, however fast frames come.
MISS_RANGE = 1.25  # A view from this many times farther away may simply not resolve the object.

_ROW = np.dtype(
    [
        ("object", object),
        ("label", np.int32),
        ("confidence", float),
        ("stamp", float),
        ("low", float, 3),
        ("high", float, 3),
    ]
)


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
    """Everything known after one frame. It never changes."""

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


class Memory:
    """Gives each object one id for as long as it is where it was seen."""

    def __init__(self, hierarchy: Hierarchy, capacity: int = CAPACITY) -> None:
        self.hierarchy = hierarchy
        self.snapshot: Snapshot | None = None
        self._capacity = capacity
        self._ids = itertools.count(1)
        self._rows = np.empty(0, _ROW)

    def reset(self, hierarchy: Hierarchy | None = None) -> None:
        """Forget everything, and go on with another hierarchy if one is given."""
        self.hierarchy = hierarchy or self.hierarchy
        self.snapshot = None
        self._rows = np.empty(0, _ROW)

    def update(self, observation: Observation) -> Snapshot:
        """Add a frame. One without a pose stands alone, and one from before the last resets memory."""
        frame = observation.frame
        stamp = frame.stamp or 0.0
        if frame.stamp is not None and self.snapshot and stamp < self.snapshot.stamp:
            self.reset()
        observation = replace(observation, objects=tuple(without_halos(observation.objects)))
        rows = self._rows if frame.pose is not None else self._rows[:0]
        places = [_in_fixed_frame(seen.measurement, frame) for seen in observation.objects]
        bounds = bounds_of(observation.objects, places)
        matches, absorbed = associate(self.hierarchy, observation.objects, bounds, rows)
        in_view = self._fuse(observation, places, [None if i < 0 else rows["object"][i] for i in matches])
        unseen = _forget_the_gone(rows[~absorbed], frame)
        if frame.pose is not None:
            self._store(unseen, in_view, widened_bounds(bounds, matches, rows))
        self.snapshot = Snapshot(self.hierarchy, stamp, frame.pose is not None, in_view, unseen)
        return self.snapshot

    def _fuse(
        self,
        observation: Observation,
        places: Sequence[Measurement | None],
        earlier: Sequence[Remembered | None],
    ) -> tuple[Remembered, ...]:
        fused: dict[int, Remembered] = {}
        viewer = np.zeros(3) if observation.frame.pose is None else observation.frame.pose[:3, 3]
        for seen, place, before in zip(observation.objects, places, earlier, strict=True):
            votes = add_view(before.votes if before else {}, seen)
            label, confidences = verdict(votes, self.hierarchy)
            whole = fused.get(seen.region.whole_id)
            fused[seen.region.id] = Remembered(
                id=before.id if before else next(self._ids),
                whole_id=whole.id if whole else 0,
                label=label,
                confidences=confidences,
                measurement=place,
                seen=replace(seen, measurement=None),
                stamp=observation.frame.stamp or 0.0,
                viewer=viewer,
                grasp=before.grasp
                if before and _unchanged(before, place, viewer)
                else grasp_in_view(observation, seen, self.hierarchy),
                votes=votes,
            )
        return tuple(fused.values())

    def _store(self, unseen: np.ndarray, in_view: Sequence[Remembered], bounds: Floats) -> None:
        new = {
            thing.id: (thing, self.hierarchy.ids[thing.label], thing.confidence, thing.stamp, low, high)
            for thing, (low, high) in zip(in_view, bounds, strict=True)
            if thing.measurement
        }
        # Rows are in the order in which they were last seen, so the oldest go first.
        self._rows = np.concatenate([unseen, np.array(list(new.values()), _ROW)])[-self._capacity :]


@functools.lru_cache(maxsize=256)
def _kinds(hierarchy: Hierarchy, kind: str) -> Bools:
    """By label id, whether a label is `kind` or a type of it."""
    kinds = np.zeros(len(hierarchy), bool)
    kinds[hierarchy.ids[kind]] = True
    for subtype in hierarchy.subtypes(kind):
        kinds |= _kinds(hierarchy, subtype)
    return kinds


def _unchanged(before: Remembered, place: Measurement | None, viewer: Floats) -> bool:
    if before.grasp is None or place is None:
        return False
    return max(math.dist(before.viewer, viewer), math.dist(before.box.center, place.box.center)) < STILL


def _in_fixed_frame(measurement: Measurement | None, frame: Frame) -> Measurement | None:
    if measurement is None or frame.pose is None:
        return measurement
    points = measurement.points[np.arange(KEPT_POINTS) * len(measurement.points) // KEPT_POINTS]
    box = measurement.box.moved(frame.pose)
    return Measurement(frame.pose @ measurement.pose, box, transform(frame.pose, points))


def _forget_the_gone(rows: np.ndarray, frame: Frame) -> np.ndarray:
    """Drop what the camera sees through, or keeps missing. What is hidden or out of view stays."""
    if frame.pose is None:
        return rows
    distance, measured = depths_towards(frame, (rows["low"] + rows["high"]) / 2)
    shown = np.flatnonzero(np.isfinite(measured) & (distance < MAX_DEPTH))
    if not len(shown):
        return rows
    points = np.array([thing.measurement.points for thing in rows["object"][shown]])
    expected, measured = depths_towards(frame, points)
    behind = (measured - expected) / depth_tolerance(expected)
    keep = np.ones(len(rows), bool)
    keep[shown] = (behind > 1).mean(axis=1) < GONE_SHARE
    for row in shown[(behind > -1).mean(axis=1) >= GONE_SHARE]:
        thing = rows["object"][row]
        now, then = (math.dist(thing.measurement.position, at) for at in (frame.pose[:3, 3], thing.viewer))
        if now <= MISS_RANGE * then:
            rows["object"][row] = replace(thing, misses=thing.misses + 1)
            keep[row] &= thing.misses + 1 < MAX_MISSES or (frame.stamp or 0.0) < thing.stamp + FLICKER
    return rows[keep]
