"""Step 10 of Algorithm 1: each pixel takes the most specific label that was chosen over it.

This is the only code that writes a label.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.hierarchy import UNKNOWN, Hierarchy
from hier_seg.labeling.crf.options import TWIN, Options
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.outlines import absorb_scraps, redraw
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.scorers.dense import dense_cues
from hier_seg.labeling.scorers.scores import Part, Scores, calibrated
from hier_seg.labeling.scorers.space import LabelSpace

SCRAP = 0.25
"""A leaf that is chosen by itself with less wholeness than this is a sliver of some neighbour."""
_TOUCH = 12  # Pixels from a part to a whole that it is attached to.


def paint(
    evidence: Evidence,
    scores: Scores,
    bonds: Floats,
    space: LabelSpace,
    hierarchy: Hierarchy,
    options: Options,
    chosen: Ints,
    parts: Sequence[Part],
    *,
    hedge: bool,
    awaited: Collection[str],
) -> Labeling:
    """Draw the chosen options, and the parts that they hold.

    With `hedge`, a small thing whose crop shows no label is `unknown`. An object that waits for a crop is
    pending if a scorer has named it, or if its label is in `awaited`.
    """
    leaves, proposals = evidence.leaves, scores.proposals
    rows = options.proposals[chosen]
    scraps = (chosen < len(leaves)) & (proposals.wholeness[rows] < SCRAP)
    scraps &= np.array([options.names[option] is None for option in chosen])
    owners = options.crf.members[chosen].argmax(axis=0)
    owners = absorb_scraps(owners, scraps[owners], leaves, bonds)
    kept, owners = np.unique(owners, return_inverse=True)
    chosen, rows = chosen[kept], rows[kept]
    ids = (owners + 1).astype(np.uint16).take(leaves.image)
    draft = Draft(hierarchy, redraw(ids, evidence.geometry.frame, evidence.frame))

    confidences = calibrated("dense", dense_cues(proposals, rows, space.scores(scores.shares[rows])))
    pending, nameless = (_twins(scores, some)[rows] for some in (scores.pending, scores.nameless))
    for n, option in enumerate(chosen):
        label, name = options.labels[option], options.names[option]
        known = dict(zip(space.names, confidences[n].tolist(), strict=True)) | dict(
            name.confidences if name else {}
        )
        confidence, waits = known[label], bool(pending[n] and (name or label in awaited))
        if hedge and nameless[n] and not (name or waits) and space.small_kind(label):
            label = UNKNOWN
        draft.name(n + 1, label, confidence, ancestors=known, pending=waits)

    pixels = {}
    for part in sorted(parts, key=lambda part: (len(hierarchy.wholes(part.label)), part.confidence)):
        for option in options.holding(part, hierarchy, chosen):
            pixels[_add_part(draft, part, int(np.argmax(chosen == option)) + 1)] = part.pixel
    labeling = draft.finish()
    # A handle is pointed at where it is surest, which need not be where it is widest.
    surest = {n: pixel for n, pixel in pixels.items() if pixel and labeling.instances[pixel[::-1]] == n}
    return replace(
        labeling, regions=tuple(replace(x, pixel=surest.get(x.id, x.pixel)) for x in labeling.regions)
    )


def _twins(scores: Scores, some: Sequence[int]) -> Bools:
    """Which proposals are nearly one of `some`."""
    return np.any(
        [np.zeros(len(scores.proposals)), *(scores.proposals.overlap(x) >= TWIN for x in some)], axis=0
    )


def _add_part(draft: Draft, part: Part, object_id: int) -> int:
    """Paint a part on its object, and link it to the nearest of its wholes that it touches."""
    family = [object_id]
    for region in draft.regions.values():
        family += [region.id] * (region.whole_id in family)
    touching = np.bincount(
        draft.instances[part.mask.around(_TOUCH)].ravel(), minlength=len(draft.regions) + 1
    )
    wholes = draft.hierarchy.wholes(part.label)
    between = [
        n
        for n in family[1:]
        if touching[n] and any(draft.hierarchy.is_a(draft.regions[n].label, x) for x in wholes)
    ]
    whole = draft.regions[max(between, key=lambda n: touching[n], default=object_id)]
    mask = part.mask.pixels & (part.protrudes | np.isin(draft.instances[part.mask.window], family))
    confidence = min(part.confidence, draft.regions[object_id].confidence)
    return draft.add(mask, part.label, confidence, origin=part.mask.box[:2], whole_id=whole.id)
