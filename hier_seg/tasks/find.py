"""Answer "where is it?" from memory: the logic behind `hier-seg find` and `/find_object`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from hier_seg.arrays import Floats
from hier_seg.errors import UnknownLabelError
from hier_seg.hierarchy import Hierarchy
from hier_seg.scene.memory import Memory
from hier_seg.scene.snapshot import Remembered, Snapshot
from hier_seg.tasks import substitutes

MIN_CONFIDENCE = 0.5
MIN_VAGUE_CONFIDENCE = 0.7  # For "some soda" as a substitute: with less, it is too often a jar.
STALE_AFTER = 3.0
"""Seconds without a labelled frame after which the camera counts as stale."""


class Match(IntEnum):
    NONE = 0
    EXACT = 1
    WHOLE = 2
    SUBSTITUTE = 3


class FindError(IntEnum):
    OK = 0
    NOT_READY = 1
    STALE_CAMERA = 2
    UNKNOWN_LABEL = 3
    PENDING = 4
    NOT_FOUND = 5
    NO_DEPTH = 6
    NO_TRANSFORM = 7


@dataclass(frozen=True)
class Query:
    label: str
    """In any spelling, or an alias."""
    allow_substitute: bool = False
    allow_whole: bool = False
    max_age: float = math.inf
    """Seconds since the object was last seen. 0 asks for the newest frame alone."""


@dataclass(frozen=True, eq=False)
class Answer:
    error: FindError
    message: str
    match: Match = Match.NONE
    object: Remembered | None = None
    """Also given with NO_DEPTH and NO_TRANSFORM, when the object was seen but cannot be placed."""
    confidence: float = 0.0
    pose: Floats | None = None
    grasp: Floats | None = None
    fixed: bool = False
    """Whether the poses are in the fixed frame rather than the camera's."""

    @property
    def found(self) -> bool:
        return self.pose is not None

    def in_frame(self, name: str, transform: Floats | None) -> Answer:
        """The answer in another frame, given the transform into it, or None if there is none."""
        if self.pose is None:
            return self
        if transform is None:
            message = f"no transform to the frame {name!r}: check that tf connects it to the camera"
            return replace(self, error=FindError.NO_TRANSFORM, message=message, pose=None, grasp=None)
        grasp = None if self.grasp is None else transform @ self.grasp
        return replace(self, pose=transform @ self.pose, grasp=grasp)


def find(memory: Memory, query: Query, silence: float = 0.0, stale_after: float = STALE_AFTER) -> Answer:
    """The best answer that memory holds. `silence` is the age of the newest frame, in seconds."""
    snapshot = memory.snapshot
    try:
        target = (snapshot or memory).hierarchy.resolve(query.label)
    except UnknownLabelError as error:
        return Answer(FindError.UNKNOWN_LABEL, str(error))
    if snapshot is None:
        return Answer(FindError.NOT_READY, "no frame has been labelled yet: see /diagnostics")
    if silence > min(stale_after, query.max_age or stale_after):
        message = f"the newest labelled frame is {silence:.1f} s old: check the camera and the labeler"
        return Answer(FindError.STALE_CAMERA, message)
    query = replace(query, label=target, max_age=max(query.max_age - silence, 0.0))
    answer = next(ranked(snapshot, query), None)
    if answer is None or answer.match is Match.SUBSTITUTE:
        # A candidate that is still being scored may be the very thing.
        hedges = snapshot.hierarchy.types(target)
        if any(thing.seen.region.pending and thing.label in hedges for thing in snapshot.in_view):
            return Answer(FindError.PENDING, f"candidates for {target} are still being scored: ask again")
    return answer or Answer(FindError.NOT_FOUND, f"found no {target}")


def ranked(snapshot: Snapshot, query: Query) -> Iterator[Answer]:
    """Every answer to a query whose label is resolved, best first: exact, then whole, then substitute."""
    target, hierarchy = query.label, snapshot.hierarchy
    for thing in _accepted(snapshot, target, query.max_age):
        yield _answer(snapshot, Match.EXACT, thing, target, f"found {thing.label}")
    for whole in hierarchy.wholes(target) if query.allow_whole else ():
        for thing in _accepted(snapshot, whole, query.max_age):
            yield _answer(snapshot, Match.WHOLE, thing, whole, f"found no {target} yet, but its {whole}")
    for family in substitutes.families(hierarchy, target) if query.allow_substitute else ():
        members = _accepted(snapshot, family, query.max_age)
        # A known kind comes before "some soda", and a doubtful exact match is no substitute for itself.
        for thing in sorted(members, key=lambda member: member.label == family):
            vague = thing.label == family and thing.confidence < MIN_VAGUE_CONFIDENCE
            if not vague and not hierarchy.is_a(thing.label, target):
                reason = substitutes.reason(target, thing.label, family)
                yield _answer(snapshot, Match.SUBSTITUTE, thing, family, reason)


def attention(hierarchy: Hierarchy, target: str) -> tuple[str, ...]:
    """The labels that the labeler should score first while `target` is wanted."""
    return (target, *hierarchy.wholes(target)[-1:], *substitutes.families(hierarchy, target))


def _accepted(snapshot: Snapshot, kind: str, max_age: float) -> list[Remembered]:
    """The objects that are surely enough of a kind: measured ones first, then by how sure and how large."""

    def rank(thing: Remembered) -> tuple[bool, float]:
        return thing.measurement is not None, _confidence(thing, kind) * thing.seen.coverage**0.1

    things = snapshot.recall(kind, max_age)
    return sorted((t for t in things if _confidence(t, kind) >= MIN_CONFIDENCE), key=rank, reverse=True)


def _confidence(thing: Remembered, kind: str) -> float:
    return thing.confidences.get(kind, thing.confidence)


def _answer(snapshot: Snapshot, match: Match, thing: Remembered, kind: str, message: str) -> Answer:
    confidence = _confidence(thing, kind)
    if thing.measurement is None:
        message += ", but the camera measured no depth on it: look from elsewhere"
        return Answer(FindError.NO_DEPTH, message, match, thing, confidence)
    pose = thing.measurement.pose
    return Answer(FindError.OK, message, match, thing, confidence, pose, thing.grasp, snapshot.fixed)
