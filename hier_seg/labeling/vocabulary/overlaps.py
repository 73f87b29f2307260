"""Choosing among named candidates that share pixels."""

import numpy as np

from hier_seg.labeling.vocabulary.candidates import Candidate
from hier_seg.labeling.vocabulary.naming import Verdict

Named = tuple[Candidate, Verdict]
_INSIDE = 0.5  # Of the smaller candidate's pixels.
_SIDE_BY_SIDE = 0.3  # Of the narrower one's columns: pieces that share fewer are separate objects.
_CRUMB = 0.35  # Of the larger candidate's pixels.
_MUCH_LARGER = 1.3
_WORSE_FIT = 0.01  # An outer candidate that fits its name so much worse has taken in something else.


def choose(named: list[Named]) -> list[Named]:
    """One candidate for each object, largest first."""
    kept: list[Named] = []
    for new in sorted(named, key=lambda pair: pair[0].area):
        inside = [old for old in kept if old[0].shared(new[0]) > _INSIDE * old[0].area]
        if not inside or _completes(new, inside):
            kept = [*(old for old in kept if old not in inside), new]
    return [pair for pair in kept[::-1] if not any(_borrows(pair, other) for other in kept)]


def _completes(outer: Named, inside: list[Named]) -> bool:
    """Whether the outer candidate is the object of which the others are fragments, and not a group."""
    candidate, verdict = outer
    main, main_verdict = max(inside, key=lambda pair: pair[0].area)
    if any(_shared_columns(main, x) < _SIDE_BY_SIDE and x.area > _CRUMB * main.area for x, _ in inside):
        return False
    if candidate.area > _MUCH_LARGER * main.area and main.is_compact and not candidate.is_compact:
        return False
    vaguer = verdict.label != main_verdict.label and verdict.label in main_verdict.confidences
    return not vaguer and verdict.fit > main_verdict.fit - _WORSE_FIT


def _borrows(named: Named, other: Named) -> bool:
    """Whether a scrap, such as a can's lid or the table around it, has its name from the thing itself."""
    (scrap, verdict), (thing, own) = named, other
    if scrap is thing or verdict.label not in own.confidences:
        return False
    if min(*np.subtract(thing.box[:2], scrap.box[:2]), *np.subtract(scrap.box[2:], thing.box[2:])) > 0:
        return thing.is_compact  # The scrap surrounds it.
    if verdict.fit >= own.fit:
        return False
    touching = max(scrap.box[1], thing.box[1]) <= min(scrap.box[3], thing.box[3])
    aligned = _shared_columns(scrap, thing) > 1 - _SIDE_BY_SIDE
    return touching and aligned and (scrap.area < _CRUMB * thing.area or not scrap.is_compact)


def _shared_columns(a: Candidate, b: Candidate) -> float:
    """As a share of the narrower one's."""
    return (min(a.box[2], b.box[2]) - max(a.box[0], b.box[0])) / min(a.mask.shape[1], b.mask.shape[1])
