"""The CRF's variables, and the ones that can be fixed to zero before solving.

A *placement* is an option together with the option directly around it, if any: the paper's y where there is
none, and its auxiliary variable xi where there is one. Every feasible labelling is one set of placements.
"""

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.crf.model import Crf
from hier_seg.segmentation.kernel import kernel

OUTERMOST = -1


def all_placements(crf: Crf) -> Ints:
    """(p, 2): option and outer option, ordered by segment and then by outer option."""
    alone = np.stack([np.arange(len(crf.options)), np.full(len(crf.options), OUTERMOST)], axis=1)
    placements = np.vstack([alone, crf.relations])
    return np.asarray(placements[np.lexsort((placements[:, 1], crf.options.segment[placements[:, 0]]))])


def drop_dead_ends(crf: Crf, placements: Ints) -> Ints:
    """Drop each placement of a leaf that a rival beats whatever the neighbours become.

    A rival is another label for the same leaf inside the same outer option, or that option's own label.
    Swapping one for the other changes no other leaf and breaks no constraint of any tree, so only this
    leaf's unary and edge terms move. Those are bounded over every label that a neighbour could still get
    from any segment. At least one optimum therefore survives.
    """
    options = crf.options
    ends = np.vstack([crf.pairs, crf.pairs[:, ::-1]])
    order = np.argsort(ends[:, 0], kind="stable")
    starts = np.searchsorted(ends[order, 0], np.arange(len(crf.areas) + 1))
    neighbours = (starts, ends[order, 1], np.tile(crf.affinity, 2)[order])
    offers = np.zeros((options.label.max() + 1, len(crf.areas)), np.int32)
    own = options.segment[placements[:, 0]] < len(crf.areas)
    np.add.at(offers, (options.label[placements[own, 0]], options.segment[placements[own, 0]]), 1)
    for option in np.flatnonzero(options.segment >= len(crf.areas)):
        offers[options.label[option]] += crf.members[options.segment[option]]
    alive = _eliminate(
        placements[own], options.segment, options.label, options.value, crf.areas, offers, neighbours
    )
    return np.vstack([placements[own][alive], placements[~own]])


@kernel
def _eliminate(
    placements: Ints,
    segment: Ints,
    label: Ints,
    value: Floats,
    areas: Floats,
    offers: Ints,
    neighbours: tuple[Ints, Ints, Floats],
) -> Bools:
    """Goldstein's test until nothing changes. `offers` counts the ways for a leaf to get each label."""
    alive = np.ones(len(placements), np.bool_)
    totals = offers.sum(axis=0)
    first = np.searchsorted(segment[placements[:, 0]], np.arange(len(areas) + 1))
    changed = True
    while changed:
        changed = False
        for p in np.flatnonzero(alive):
            option, outer = placements[p, 0], placements[p, 1]
            leaf = segment[option]
            for q in range(first[leaf], first[leaf + 1]):
                rival = outer if q == p else placements[q, 0]
                if rival == OUTERMOST or not alive[q] or placements[q, 1] != outer:
                    continue
                swing = _least_edge_gain(leaf, label[option], label[rival], offers, totals, neighbours)
                if areas[leaf] * (value[rival] - value[option]) + swing >= 0:
                    alive[p], changed = False, True
                    offers[label[option], leaf] -= 1
                    totals[leaf] -= 1
                    break
    return alive


@kernel
def _least_edge_gain(
    leaf: int, old: int, new: int, offers: Ints, totals: Ints, neighbours: tuple[Ints, Ints, Floats]
) -> float:
    """A lower bound on what the edge terms gain when a leaf's label goes from `old` to `new`."""
    starts, others, affinity = neighbours
    gain = 0.0
    for e in range(starts[leaf], starts[leaf + 1]):
        if offers[old, others[e]]:
            gain -= affinity[e]
        elif offers[new, others[e]] == totals[others[e]]:
            gain += affinity[e]
    return gain
