"""Steps 3 to 8 of Algorithm 1: from scores to the CRF's options and their terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.hierarchy import Hierarchy, Role
from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.proposals.objects import border_sums
from hier_seg.labeling.scorers.scores import Name, Part, Scores
from hier_seg.labeling.scorers.space import LabelSpace

# The weights of the terms, against a pixel's share of its object's class. Chosen by cross-validation.
WHOLENESS = 0.6
"""For each pixel, times the object's wholeness."""
EDGES = 1.0
"""The paper's alpha: for each pixel of border inside an object, times its bond's lead over even odds."""
THING = 8.0
"""For each pixel of a thing's side, times its chance of a match, so that small things count too."""
_DOUBTFUL = 0.3  # A proposal that is less likely than this to match an object earns nothing for being one.
NAMED = 0.6
"""For each pixel, times the confidence in a name that a scorer has shown."""
PART = 0.05
"""Likewise for a part."""
TWIN = 0.6
"""The intersection over union from which a proposal shares another's name."""
_CARVED = 0.3  # A named thing is cut out of the proposals of which it is at most this share.


@dataclass(frozen=True, eq=False)
class Options:
    """Parallel arrays, by option: one for each proposal, then those cut to make room for named things."""

    crf: Crf
    proposals: Ints
    labels: Sequence[str]
    names: Sequence[Name | None]
    """What the label rests on, if not on the head."""

    def holding(self, part: Part, hierarchy: Hierarchy, among: Ints) -> Ints:
        """HR-CT: those of some options that have over half of a part, and the label of its whole."""
        whole = hierarchy.wholes(part.label)[-1]
        leaves = np.flatnonzero(part.anchor)
        around = among[self.crf.members[np.ix_(among, leaves)] @ part.anchor[leaves] > 0.5]
        return around[[hierarchy.is_a(self.labels[option], whole) for option in around]]


def object_options(
    scores: Scores,
    bonds: Floats,
    space: LabelSpace,
    specificity: float,
    allowed: Collection[str] | None = None,
) -> Options:
    """Each proposal with its best label. No term ties two objects' labels, so no other label can win.

    An object is worth its share of one class, however its label hedges: else `furniture` would join a chair
    to its table.
    """
    proposals = scores.proposals
    labels = [space.names[column] for column in space.best(scores.shares, specificity, allowed)]
    names, support = _shared_names(scores)
    by_pixel = scores.purity + WHOLENESS * proposals.wholeness + NAMED * support
    leads = ((bonds - 0.5) * proposals.leaves.lengths)[:, None].astype(np.float32)
    values = proposals.areas * by_pixel + EDGES * border_sums(proposals, leads)[0][:, 0]
    thing = 1 - scores.shares @ space.under(space.hierarchy.with_role(Role.SURFACE))
    values += THING * np.sqrt(proposals.areas) * thing * (proposals.match - _DOUBTFUL).clip(0)

    sources, carved = _carve(scores)
    kept = carved @ proposals.leaves.areas / proposals.areas[sources]
    values = np.append(values, kept * values[sources])
    rows = np.append(np.arange(len(proposals)), sources)
    crf = Crf(np.vstack([proposals.members, carved]), values)
    return Options(
        crf,
        rows,
        [name.label if (name := names[row]) else labels[row] for row in rows],
        [names[row] for row in rows],
    )


def with_parts(options: Options, parts: Sequence[Part], hierarchy: Hierarchy, pixel_area: float) -> Crf:
    """The CRF in which each option also earns the parts that it holds. `pixel_area` is in working pixels."""
    values, every = options.crf.values.copy(), np.arange(len(options.labels))
    for part in parts:
        values[options.holding(part, hierarchy, every)] += (
            PART * part.confidence * part.mask.area * pixel_area
        )
    return Crf(options.crf.members, values)


def _shared_names(scores: Scores) -> tuple[list[Name | None], Floats]:
    """The strongest name for each proposal, from itself or from a twin, and how strong that is."""
    proposals = scores.proposals
    names: list[Name | None] = [None] * len(proposals)
    support = np.zeros(len(proposals))
    for name in scores.names:
        overlap = proposals.overlap(name.proposal)
        offered = name.weight * name.confidence * overlap * (overlap >= TWIN)
        for row in np.flatnonzero(offered > support):
            names[row], support[row] = name, offered[row]
    return names, support


def _carve(scores: Scores) -> tuple[Ints, Bools]:
    """Proposals without the small named things in them, so that a table need not break up to free a can."""
    proposals = scores.proposals
    things = np.array([name.proposal for name in scores.names], int)
    members = proposals.members[things]
    inside = proposals.sum((members * proposals.leaves.areas).T) > 0
    inside &= proposals.areas[things] < _CARVED * proposals.areas[:, None]
    sources = np.flatnonzero(inside.any(axis=1))
    carved = proposals.members[sources] & ~(inside[sources] @ members)
    usable = carved.sum(axis=1) > 1
    return sources[usable], carved[usable]
