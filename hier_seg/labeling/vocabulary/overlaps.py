"""Choosing among named candidates that share pixels."""

from hier_seg.labeling.vocabulary.candidates import Candidate
from hier_seg.labeling.vocabulary.naming import Verdict

Named = tuple[Candidate, Verdict]
_INSIDE = 0.5  # Of the smaller candidate's pixels.
_MAIN_PIECE = 0.6  # Of the larger candidate's pixels.


def choose(named: list[Named]) -> list[Named]:
    """One candidate for each object, largest first.

    A candidate around others is a group, unless what is inside it is one fragment of the same thing.
    """
    kept: list[Named] = []
    for new in sorted(named, key=lambda pair: pair[0].area):
        inside = [old for old in kept if old[0].shared(new[0]) > _INSIDE * old[0].area]
        if not inside or _completes(new, inside):
            kept = [*(old for old in kept if old not in inside), new]
    return kept[::-1]


def _completes(outer: Named, inside: list[Named]) -> bool:
    """Whether the outer candidate is the object of which the others are fragments."""
    candidate, verdict = outer
    main, main_verdict = max(inside, key=lambda pair: pair[0].area)
    if len(inside) > 1 and all(
        other.label in verdict.confidences or verdict.label in other.confidences for _, other in inside
    ):
        return False
    if main.area > _MAIN_PIECE * candidate.area and main.is_host != candidate.is_host:
        # Two outlines of one thing. Depth draws the better one, unless the other shows more.
        more_specific = len(verdict.confidences) - len(main_verdict.confidences)
        return more_specific > 0 or (more_specific == 0 and main.is_host)
    return verdict.confidence > main_verdict.confidence - 0.1 and len(verdict.confidences) >= len(
        main_verdict.confidences
    )
