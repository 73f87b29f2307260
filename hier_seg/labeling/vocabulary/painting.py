"""Writing verdicts into a labelling."""

from dataclasses import replace

import numpy as np

from hier_seg.hierarchy import UNKNOWN
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Region
from hier_seg.labeling.vocabulary.candidates import Candidate
from hier_seg.labeling.vocabulary.doubts import Doubt
from hier_seg.labeling.vocabulary.naming import SURE, Verdict
from hier_seg.labeling.vocabulary.scope import SMALL_THING, Scope


def withhold_name(draft: Draft, scope: Scope, region: Region, *, pending: bool, fits_nothing: bool) -> None:
    """Take back a small thing's name, which only a crop can confirm, and flag what may still change."""
    if region.label in scope.small or region.label == SMALL_THING:
        confidence = region.ancestors.get(SMALL_THING, region.confidence)
        draft.name(region.id, UNKNOWN if fits_nothing else SMALL_THING, confidence, pending=pending)
    elif pending and (scope.is_loose(region.label) or scope.may_be_added(region.label)):
        draft.regions[region.id] = replace(region, pending=True)


def settle(draft: Draft, doubt: Doubt, confidence: float) -> None:
    """Give a region its new confidence, or make a region of a hunch that is now likelier than not."""
    candidate = doubt.candidate
    if candidate.is_host:
        draft.name(candidate.host.id, doubt.label, confidence)
    elif confidence >= SURE:
        draft.add(candidate.mask, doubt.label, confidence, origin=candidate.box[:2])


def paint(
    draft: Draft, candidate: Candidate, verdict: Verdict, *, whole_id: int = 0, pending: bool = False
) -> None:
    """Rename the candidate's region, or cut a new one out of it."""
    region_id = candidate.host.id if candidate.is_host else max(draft.regions) + 1
    if candidate.is_host:
        _give_up_rim(draft, candidate)
    draft.paint(region_id, candidate.mask, origin=candidate.box[:2])
    draft.name(
        region_id,
        verdict.label,
        verdict.confidence,
        whole_id=whole_id,
        ancestors=verdict.confidences,
        pending=pending,
    )


def _give_up_rim(draft: Draft, candidate: Candidate) -> None:
    """Hand a region's pixels to what surrounds it, so that only the candidate's will be its own."""
    left, top, right, bottom = candidate.host.box
    ids = draft.instances[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    own = ids == candidate.host.id
    if not own.all():
        ids[own] = np.bincount(ids[~own]).argmax()
