"""Object memory in the fixed frame. One thread updates it; any thread may read its snapshot."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.affordances import grasp_in_view
from hier_seg.scene.association import associate, bounds_of, widened_bounds
from hier_seg.scene.clouds import depths_towards
from hier_seg.scene.evidence import add_view, verdict, without_halos
from hier_seg.scene.objects import Measurement, Observation, depth_tolerance
from hier_seg.scene.shapes import transform
from hier_seg.scene.snapshot import ROW, Remembered, Snapshot

CAPACITY = 10_000
KEPT_POINTS = 32
GONE_SHARE = 0.6  # Of an object's points that the camera sees through, or sees bare.
MAX_MISSES = 3  # Views as good as the last that show the place but not the object.
MAX_DEPTH = 8.0  # No depth camera tells anything of what is farther.
STILL = 0.005  # If neither camera nor object moved by this much, the grasp is not fitted again.
FLICKER = 2.0  # Seconds for which a label may drop out, however fast frames come.
MISS_RANGE = 1.25  # A view from this many times farther away may simply not resolve the object.


class Memory:
    """Gives each object one id for as long as it is where it was seen."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self.snapshot: Snapshot | None = None
        self._ids = itertools.count(1)
        self._rows = np.empty(0, ROW)

    def reset(self, hierarchy: Hierarchy | None = None) -> None:
        """Forget everything, and go on with another hierarchy if one is given."""
        self.hierarchy = hierarchy or self.hierarchy
        self.snapshot = None
        self._rows = np.empty(0, ROW)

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
        self._rows = np.concatenate([unseen, np.array(list(new.values()), ROW)])[-CAPACITY:]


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
