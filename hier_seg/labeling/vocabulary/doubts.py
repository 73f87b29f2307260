"""Where the head is unsure of a trained class that is asked for, so that a crop gives a second opinion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import resample_ids
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.vocabulary.candidates import Candidate, candidates_in
from hier_seg.segmentation.kernel import components

BEYOND_DOUBT = 0.9
"""A region that is this sure answers the question, and no crop could overturn it."""
_FAINTEST = 0.08  # Of a leaf's share. Hardly any crop is convincing enough to make up for less.
_FOOT = 0.4  # Of a peak's share: how far down its slopes a hunch reaches.
_KNOWN = 1 / 3  # Of a hunch. With more of it in the label's own regions, it only repeats them.
_MOST = 2  # Of a label's regions, and of its hunches.


@dataclass(frozen=True, eq=False)
class Doubt:
    """Pixels that may or may not be a `label`. If they are a region of that label, `candidate.is_host`."""

    label: str
    share: float
    candidate: Candidate


Doubter: TypeAlias = Callable[[Labeling, Sequence[str]], list[Doubt]]
"""Gives the doubts about some labels."""


def find_doubts(label: str, shares: Floats, leaves: Leaves, labeling: Labeling) -> list[Doubt]:
    """A label's unsure regions, and where else it has a share of the leaves; likeliest first."""
    regions = [r for r in labeling.regions if label in (r.label, *r.ancestors) and not r.whole_id]
    if any(region.confidence >= BEYOND_DOUBT for region in regions):
        return []
    known = [Candidate(region.box, labeling.mask(region), region, is_host=True) for region in regions]
    claims = [Doubt(label, found.host.confidence, found) for found in known if found.host.label == label]
    claims.sort(key=lambda doubt: -doubt.share * doubt.candidate.area)
    hunches = (
        doubt for doubt in _hunches(label, shares, leaves, labeling) if _is_new(doubt.candidate, known)
    )
    return sorted([*claims[:_MOST], *islice(hunches, _MOST)], key=lambda doubt: -doubt.share)


def _hunches(label: str, shares: Floats, leaves: Leaves, labeling: Labeling) -> Iterator[Doubt]:
    """The leaves around each peak of the shares, highest first."""
    free = np.ones(len(leaves), bool)
    while (left := shares * free).max() >= _FAINTEST:
        high = shares > _FOOT * left.max()
        hills = components(len(leaves), leaves.pairs[high[leaves.pairs].all(axis=1)])
        hill = hills == hills[left.argmax()]
        if free[hill].all():  # Else it is the slope of a higher peak.
            mask = resample_ids(hill.view(np.uint8).take(leaves.image), *labeling.instances.shape[::-1])
            share = float(np.average(shares[hill], weights=leaves.areas[hill]))
            yield from (Doubt(label, share, found) for found in islice(candidates_in(mask, labeling), 1))
        free &= ~hill


def _is_new(hunch: Candidate, known: Sequence[Candidate]) -> bool:
    return sum(map(hunch.shared, known)) < _KNOWN * hunch.area
