"""What the dense head makes of each candidate, scored as a segment of its own."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from hier_seg.frame import resample_ids
from hier_seg.labeling.blobs import count_under
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import describe
from hier_seg.labeling.head import Head
from hier_seg.labeling.vocabulary.candidates import Candidate
from hier_seg.labeling.vocabulary.scope import SMALL_THING, Scope

Hint: TypeAlias = dict[str, float]
"""The share of each likely class."""
Hinter: TypeAlias = Callable[[Sequence[Candidate]], list[Hint]]
_MIN_SHARE = 0.003
MIN_SMALLNESS = 0.02
"""The share of small things below which a piece of furniture gets no crop."""
MIN_UNSUGGESTED = 700
"""Pixels. A smaller piece gets a crop only if the head suggests a name for it."""
_SUGGESTED = 0.1


def ask_head(head: Head, evidence: Evidence, candidates: Sequence[Candidate]) -> list[Hint]:
    """Unlike the CRF's labels, these are neither hedged nor smoothed into the table beneath."""
    leaves = evidence.leaves
    image = resample_ids(leaves.image, evidence.frame.intrinsics.width, evidence.frame.intrinsics.height)
    inside = np.array([count_under(image, c.box, c.mask, len(leaves)) for c in candidates])
    covered = inside / leaves.areas
    shares = head.predict(describe(evidence.sums, 2 * covered >= covered.max(axis=1, keepdims=True)))
    return [{head.classes[n]: float(row[n]) for n in np.flatnonzero(row > _MIN_SHARE)} for row in shares]


def named_share(scope: Scope, hint: Hint) -> float:
    """How sure the head is that this is one of the small things that it knows."""
    return sum(share for label, share in hint.items() if label in scope.small)


def shortlist(
    scope: Scope, candidates: Sequence[Candidate], hints: Sequence[Hint], attention: Sequence[str]
) -> dict[Candidate, Hint]:
    """The candidates that are worth a crop, most urgent first."""
    ranked = []
    for candidate, given in zip(candidates, hints, strict=True):
        hint = {label: share for label, share in given.items() if label in scope.hierarchy}
        named = named_share(scope, hint)
        smallness = named + hint.get(SMALL_THING, 0)
        plausible = smallness >= MIN_SMALLNESS or scope.added or not scope.has_small_classes
        if (
            candidate.is_host
            or candidate.is_photo
            or (plausible and (candidate.area >= MIN_UNSUGGESTED or named >= _SUGGESTED))
        ):
            urgency = _kinship(scope, hint, attention) + (named + smallness) / 4
            ranked.append((urgency * min(candidate.area, 4 * MIN_UNSUGGESTED), candidate, hint))
    return {candidate: hint for _, candidate, hint in sorted(ranked, key=lambda row: -row[0])}


def _kinship(scope: Scope, hint: Hint, attention: Sequence[str]) -> float:
    """How many levels of the hierarchy the hint shares with a wanted label; fewer where it then departs."""

    def shared(label: str, wanted: str) -> float:
        own, others = set(scope.kinds[label]), set(scope.kinds[wanted])
        return len(own & others) * (1 if own <= others or others <= own else 0.5)

    return max(
        (sum(p * shared(label, wanted) for label, p in hint.items()) for wanted in attention), default=0
    )
