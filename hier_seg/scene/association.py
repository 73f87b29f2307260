"""Which remembered object each new one is, by how their boxes overlap and their labels agree.

`rows` is memory's table, with each remembered `object` and its `low` and `high` corners.
"""

from collections.abc import Sequence

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.evidence import compatible
from hier_seg.scene.objects import Measurement, SceneObject, depth_tolerance

MIN_CONTAINED = 0.4  # Of the smaller box inside the larger, for two views that agree on the label.
MIN_OVERLAP = 0.5  # Intersection over union, for two views that do not.


def bounds_of(objects: Sequence[SceneObject], places: Sequence[Measurement | None]) -> Floats:
    """Each object's lowest and highest corner (n, 2, 3), widened by the noise; NaN if not measured."""
    bounds = np.full((len(objects), 2, 3), np.nan)
    for index, (seen, place) in enumerate(zip(objects, places, strict=True)):
        if seen.measurement and place:
            margin = depth_tolerance(seen.measurement.position[2]) / 2
            half = np.abs(place.box.pose[:3, :3]) @ place.size / 2 + margin
            bounds[index] = place.box.center - half, place.box.center + half
    return bounds


def associate(
    hierarchy: Hierarchy, objects: Sequence[SceneObject], bounds: Floats, rows: np.ndarray
) -> tuple[Ints, Bools]:
    """Each object's row or -1, and the rows that the objects replace: pieces seen apart become one."""
    matches, absorbed = np.full(len(objects), -1), np.zeros(len(rows), bool)
    for _, index, row, same_label in sorted(_pairs(hierarchy, objects, bounds, rows), reverse=True):
        if matches[index] < 0 and not absorbed[row]:
            matches[index], absorbed[row] = row, True
        elif same_label:
            absorbed[row] = True
    return matches, absorbed


def _pairs(
    hierarchy: Hierarchy, objects: Sequence[SceneObject], bounds: Floats, rows: np.ndarray
) -> list[tuple[float, int, int, bool]]:
    """Score, object, row and whether the labels are equal, for all that may be one thing."""
    low, high = bounds[:, None, 0], bounds[:, None, 1]
    indices, near = np.nonzero((low[..., 0] < rows["high"][:, 0]) & (high[..., 0] > rows["low"][:, 0]))
    low, high, old_low, old_high = low[indices, 0], high[indices, 0], rows["low"][near], rows["high"][near]
    shared = np.maximum(np.minimum(high, old_high) - np.maximum(low, old_low), 0).prod(axis=1)
    new, old = (high - low).prod(axis=1), (old_high - old_low).prod(axis=1)
    overlap = shared / (new + old - shared)
    pairs = []
    for pair in np.flatnonzero(shared > MIN_CONTAINED * np.minimum(new, old)):
        region, before = objects[indices[pair]].region, rows["object"][near[pair]]
        same = region.label == before.label
        hedged = compatible(hierarchy, region.label, before.label)
        needed = MIN_OVERLAP / 4 if hedged else MIN_OVERLAP
        if same or (overlap[pair] > needed and bool(region.whole_id) == bool(before.whole_id)):
            pairs.append((overlap[pair] + same + hedged, indices[pair], near[pair], same))
    return pairs


def widened_bounds(bounds: Floats, matches: Ints, rows: np.ndarray) -> Floats:
    """Let bounds shrink only slowly, so that a glimpse of a corner does not lose the rest."""
    matched = matches >= 0
    old = rows[matches[matched]]
    widened = bounds.copy()
    widened[matched, 0] = np.minimum(bounds[matched, 0], 0.7 * old["low"] + 0.3 * bounds[matched, 0])
    widened[matched, 1] = np.maximum(bounds[matched, 1], 0.7 * old["high"] + 0.3 * bounds[matched, 1])
    return widened
