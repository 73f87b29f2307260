"""What several views together say that an object is."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hier_seg.hierarchy import UNKNOWN, Hierarchy
from hier_seg.scene.objects import SceneObject

DECAY = 0.8  # Of older views' weight at each new one, so that an early mistake is outvoted.
HALO_SHARE, HALO_MARGIN = 0.4, 0.25  # A halo's greatest area and reach, against the thing that casts it.
MIN_SHARE = 0.02  # A label with less of the total weight is dropped, which bounds the evidence.


@dataclass(frozen=True)
class Vote:
    """The views that gave one label: their weight, and their mean confidence in it and its ancestors."""

    weight: float
    confidences: Mapping[str, float]


def without_halos(objects: Sequence[SceneObject]) -> list[SceneObject]:
    """Leave out background that took the label of a larger thing before it, as between a chair's rails."""
    alike = defaultdict(list)
    for seen in objects:
        alike[seen.region.label].append(seen)
    halos: set[int] = set()
    for seen in objects:
        if seen.region.whole_id in halos or any(_is_halo(seen, other) for other in alike[seen.region.label]):
            halos.add(seen.region.id)
    return [seen for seen in objects if seen.region.id not in halos]


def _is_halo(seen: SceneObject, other: SceneObject) -> bool:
    if seen.coverage > HALO_SHARE * other.coverage or not seen.measurement or not other.measurement:
        return False
    left, top, right, bottom = other.region.box
    u, v = seen.pixel
    margin = HALO_MARGIN * min(right - left, bottom - top)
    beside = left - margin < u < right + margin and top - margin < v < bottom + margin
    return beside and bool(seen.measurement.position[2] > other.measurement.points[:, 2].max())


def add_view(votes: Mapping[str, Vote], seen: SceneObject) -> dict[str, Vote]:
    """The votes after one more view, which counts by how large the object was in it."""
    region = seen.region
    if region.pending and votes:
        return dict(votes)
    weight = math.sqrt(seen.coverage) * region.confidence + 1e-9
    confidences = {region.label: region.confidence, **region.ancestors}
    if earlier := votes.get(region.label):
        share = DECAY * earlier.weight / (DECAY * earlier.weight + weight)
        confidences = {k: c + share * (earlier.confidences.get(k, c) - c) for k, c in confidences.items()}
        weight += DECAY * earlier.weight
    floor = MIN_SHARE * sum(vote.weight for vote in votes.values())
    kept = {label: Vote(DECAY * v.weight, v.confidences) for label, v in votes.items() if v.weight > floor}
    return kept | {region.label: Vote(weight, confidences)}


def verdict(votes: Mapping[str, Vote], hierarchy: Hierarchy) -> tuple[str, dict[str, float]]:
    """The best label, with a confidence for it and each ancestor.

    A hedge is no evidence against what it covers: `soda` from afar agrees with `coke` from close by.
    """
    if len(votes) == 1:
        ((label, vote),) = votes.items()
        return label, dict(vote.confidences)
    total = sum(vote.weight for vote in votes.values())
    label = max(votes, key=lambda name: sum(v.weight for k, v in votes.items() if covers(hierarchy, k, name)))

    def agreement(name: str) -> float:
        agreeing = (v for k, v in votes.items() if name in v.confidences or covers(hierarchy, k, name))
        return sum(vote.weight for vote in agreeing) / total

    return label, {name: c * agreement(name) for name, c in votes[label].confidences.items()}


def covers(hierarchy: Hierarchy, general: str, specific: str) -> bool:
    """Whether a thing labelled `general` may turn out to be `specific`."""
    return general == UNKNOWN or hierarchy.is_a(specific, general)


def compatible(hierarchy: Hierarchy, first: str, second: str) -> bool:
    """Whether two labels can both be true of one thing."""
    return covers(hierarchy, first, second) or covers(hierarchy, second, first)
