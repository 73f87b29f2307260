"""The connectivity graph: the paper's four kinds of edge, and their weights."""

import math
from enum import IntEnum

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.segmentation.borders import ALIGNED, COLUMNS, COPLANAR, CURVATURE, TOUCHING, Borders
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.regions import NORMAL, POINT, SAMPLES, Regions
from hier_seg.segmentation.shapes import BEHIND, FREE, FRONT, HIDDEN, sample_at, sides, sight_lines
from hier_seg.segmentation.vectors import dot, minus, norm, plus, vector_at


class EdgeKind(IntEnum):
    """Why two patches may belong together, the strongest reason first."""

    ADJACENCY = 0
    COPLANARITY = 1
    CURVATURE = 2
    REMAINING = 3
    NEIGHBOUR = 4
    """They only meet in the image. The paper has no such edge; it is there for the learned model to judge."""


PRIORS = np.array([1.0, 0.9, 0.8, 0.7, 0.6])
"""The paper's ω, by kind."""
MIN_LINKED = 20
"""Pixels. A smaller patch has no shape to match across an occlusion."""
MAX_LINKED = 128
"""Only the largest patches are matched, since every pair of them is tried."""
MAX_SPAN = 0.25
"""The gap that an occlusion may hide, as a share of its distance from the camera."""
MAX_FREE = 0.15
"""The share of that gap in which something farther may show."""
COPLANAR_DOT = 0.87
COPLANAR_SLOPE = 0.07
"""How far a patch may lie off another's plane, beyond its margin, as a share of the distance between them."""
MIN_SIMILARITY = 0.5
NORMAL_BINS = 5
CURVED = 0.96
"""A patch whose mean normal is shorter than this is curved."""
CUT_SHARE = 0.1
"""A plane cuts a patch that has this share of its points on each side."""


def link_occluded(patches: Regions, borders: Borders, supports: Bools) -> Borders:
    """Add the co-planar and the similarly curved pairs to the borders, if nothing farther shows between."""
    largest = np.argsort(-patches.sizes, kind="stable")[:MAX_LINKED]
    ids = largest[patches.sizes[largest] >= MIN_LINKED]
    pairs = _near_pairs(ids, patches.means, patches.radii, supports)
    histograms = _normal_histograms(patches.samples, ids)
    links = Borders(*_match(pairs, patches.means, patches.planes, patches.margins, patches.sizes, histograms))
    between = sight_lines(patches, links.pairs)
    links = links.only(between[FREE] <= np.minimum(between[HIDDEN], MAX_FREE))
    joined = Borders(np.concatenate([borders.pairs, links.pairs]), np.concatenate([borders.sums, links.sums]))
    return joined.merged(np.arange(len(patches)), patches.sizes)


@kernel
def _near_pairs(ids: Ints, means: Floats, radii: Floats, supports: Bools) -> Ints:
    """The pairs of `ids`, in their order, whose gap an occlusion may hide."""
    pairs, count = np.empty((len(ids) ** 2, 2), np.int64), 0
    for j in range(len(ids)):
        for i in range(j):
            a, b = ids[i], ids[j]
            apart = minus(vector_at(means, a, POINT), vector_at(means, b, POINT))
            gap = norm(apart) - 1.5 * (radii[a] + radii[b])
            pairs[count, 0], pairs[count, 1] = a, b
            count += (gap < MAX_SPAN * means[b, POINT + 2]) & (supports[a] == supports[b])
    return pairs[:count]


@kernel
def _normal_histograms(samples: Floats, ids: Ints) -> Ints:
    """Over x and y, for the curved patches among `ids`; empty for all others."""
    histograms = np.zeros((len(samples), NORMAL_BINS**2), np.uint8)
    for i in ids:
        total = (0.0, 0.0, 0.0)
        for k in range(SAMPLES):
            total = plus(total, sample_at(samples, i, NORMAL, k))
        if norm(total) < CURVED * SAMPLES:
            for k in range(SAMPLES):
                x, y, _ = sample_at(samples, i, NORMAL, k)
                histograms[i, _bin(y) * NORMAL_BINS + _bin(x)] += 1
    return histograms


@kernel
def _bin(value: float) -> int:
    return min(int((value + 1) * NORMAL_BINS / 2), NORMAL_BINS - 1)


@kernel
def _match(
    pairs: Ints, means: Floats, planes: Floats, margins: Floats, sizes: Floats, histograms: Ints
) -> tuple[Ints, Floats]:
    """The pairs that are co-planar or similarly curved, as borders. A mug's inside matches its outside."""
    links, sums, count = np.empty_like(pairs), np.zeros((len(pairs), COLUMNS)), 0
    for pair in range(len(pairs)):
        a, b, common = pairs[pair, 0], pairs[pair, 1], 0
        facing, apart = vector_at(planes, a, 0), minus(vector_at(means, b, POINT), vector_at(means, a, POINT))
        turn = (1 - dot(facing, vector_at(planes, b, 0))) / (1 - COPLANAR_DOT)
        offset = abs(dot(facing, apart)) / (margins[b] + COPLANAR_SLOPE * norm(apart))
        for cell in range(NORMAL_BINS**2):
            common += min(histograms[a, cell], histograms[b, cell])
        coplanar, similar = max(turn, offset) < 1, common >= MIN_SIMILARITY * SAMPLES
        if coplanar | similar:
            links[count, 0], links[count, 1] = a, b
            sums[count, COPLANAR], sums[count, CURVATURE] = sizes[b] * coplanar, sizes[b] * similar
            sums[count, ALIGNED] = sizes[b] * math.exp(-8 * turn - 3 * offset)
            count += 1
    return links[:count], sums[:count]


def edge_kinds(patches: Regions, borders: Borders) -> Ints:
    """The strongest kind of edge that each pair has."""
    a, b = borders.ends
    cuts = [sides(patches.samples, *ends, patches.margins) for ends in ((a, b), (b, a))]
    cut_free = np.maximum(*(np.minimum(cut[FRONT], cut[BEHIND]) for cut in cuts)) < CUT_SHARE
    touching, remaining = borders.sums[:, TOUCHING] > 0, patches.remaining[a] | patches.remaining[b]
    reasons = [
        touching & cut_free & ~remaining,
        borders.sums[:, COPLANAR] > 0,
        borders.sums[:, CURVATURE] > 0,
        touching & remaining,
        np.ones_like(touching),
    ]
    return np.asarray(np.argmax(reasons, axis=0))


def edge_weights(pairs: Ints, kinds: Ints) -> Floats:
    """w_ij = ω (1 / n_i + 1 / n_j) / 2, where n counts a patch's edges."""
    degree = np.bincount(pairs.ravel())
    return np.asarray(PRIORS[kinds] * (1 / degree[pairs[:, 0]] + 1 / degree[pairs[:, 1]]) / 2)
