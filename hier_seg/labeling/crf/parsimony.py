"""Wu's parsimonious model (section VI): which options and relations enter the CRF at all."""

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.crf.model import Options
from hier_seg.segmentation.kernel import kernel

TAU = 3
MAX_INNER_OPTIONS = 16


def choose_options(members: Bools, areas: Floats, values: Floats, wholes: Bools) -> Options:
    """The top tau labels of each leaf, and of the larger segments that promise most over their leaves.

    `values` is (segments, labels), and `wholes[k, z]` says that label k is a part of z. A whole may count on
    its parts to beat the leaves, but a general label may not count on its types: it would shed its best
    pixels to them and keep its high mean score for the rest, so that `furniture` would win on a wall.
    """
    count, tau = len(areas), min(TAU, values.shape[1])
    label = _top(values, tau).ravel()
    segment = np.repeat(np.arange(len(values)), tau)
    options = Options(segment, label, values[segment, label].astype(np.float64))
    promise = _promise(members, areas, options.segment, options.label, options.value, wholes, tau)
    best = np.argsort(-promise, kind="stable")[:MAX_INNER_OPTIONS]
    return options[np.concatenate([np.arange(count * tau), np.sort(best[promise[best] > 0])])]


def choose_relations(members: Bools, areas: Floats, options: Options, above: Bools) -> Ints:
    """Accept hierarchical relations in order of their unary terms, skipping those in conflict.

    `above[k, z]` says that label z is a strict ancestor of k.
    Only an inner option that is worth more than its outer one can start a relation.
    """
    outer = np.flatnonzero(options.segment >= len(areas))
    used, row = np.unique(options.segment, return_inverse=True)
    weighted = members[used].astype(np.float32)
    sizes = weighted.sum(axis=1)[row]
    shared = (weighted @ weighted[row[outer]].T)[row]
    related = (shared == sizes[:, None]) & (sizes[:, None] < sizes[outer])
    related &= above[options.label][:, options.label[outer]]
    inner, column = np.nonzero(related & (options.value[:, None] > options.value[outer]))
    unary = options.value * (weighted @ areas)[row]
    order = np.argsort(-(unary[inner] + unary[outer[column]]), kind="stable")

    clash = (shared > 0) & ~related
    clash[outer] &= ~related[outer].T & ~np.eye(len(outer), dtype=bool)
    candidates = np.stack([inner, outer[column]], axis=1)[order]
    accepted = _accept(candidates, clash, outer, options.segment)
    inner, column = np.nonzero(related & accepted[:, None] & accepted[outer])
    return np.stack([inner, outer[column]], axis=1)


@kernel
def _top(values: Floats, tau: int) -> Ints:
    """The columns of each row's largest values, best first."""
    left, top = values.copy(), np.empty((len(values), tau), np.int64)
    for row in range(len(values)):
        for rank in range(tau):
            top[row, rank] = np.argmax(left[row])
            left[row, top[row, rank]] = -1e30
    return top


@kernel
def _promise(
    members: Bools, areas: Floats, segment: Ints, label: Ints, value: Floats, wholes: Bools, tau: int
) -> Floats:
    """What each option gains over the best labels of its leaves, when leaves may still be its parts."""
    promise = np.zeros(len(segment))
    for option in range(len(areas) * tau, len(segment)):
        for leaf in range(len(areas)):
            if members[segment[option], leaf]:
                alone, inside = -1e30, value[option]
                for own in range(leaf * tau, (leaf + 1) * tau):
                    alone = max(alone, value[own])
                    if wholes[label[own], label[option]]:
                        inside = max(inside, value[own])
                promise[option] += areas[leaf] * (inside - alone)
    return promise


@kernel
def _accept(candidates: Ints, clash: Bools, outer: Ints, segment: Ints) -> Bools:
    """The options of the relations that hold together. `clash` is options by `outer` options."""
    accepted = np.zeros(len(segment), np.bool_)
    blocked = np.zeros(len(segment), np.bool_)
    for pair in candidates:
        if blocked[pair[0]] or blocked[pair[1]]:
            continue
        for option in pair:
            if accepted[option]:
                continue
            accepted[option] = True
            for column, other in enumerate(outer):
                blocked[other] |= clash[option, column]
                if other == option:
                    blocked |= clash[:, column]
            for other in range(len(segment)):
                blocked[other] |= segment[other] == segment[option] and other != option
    return accepted
