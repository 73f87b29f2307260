"""The connectivity graph: the paper's four kinds of edge, and their weights."""

from enum import IntEnum

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.segmentation.borders import ALIGNED, COLUMNS, COPLANAR, CURVATURE, TOUCHING, Borders
from hier_seg.segmentation.regions import NORMAL, POINT, SAMPLES, Regions
from hier_seg.segmentation.shapes import BEHIND, FREE, FRONT, HIDDEN, margins, sides, sight_lines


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
COPLANAR_DOT = 0.87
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
    centres, radii = patches.means[ids, POINT], patches.radii[ids]
    gaps = distance_matrix(centres) - 1.5 * (radii + radii[:, None])
    near = (gaps < MAX_SPAN * centres[:, 2]) & (supports[ids] == supports[ids, None])
    pairs = ids[np.argwhere(np.triu(near, 1))]
    turn, offset = _misalignment(patches, pairs)
    matches = np.stack(
        [(turn < 1) & (offset < 1), _similarly_curved(patches, pairs), np.exp(-8 * turn - 3 * offset)], 1
    )
    linked = matches[:, :2].any(axis=1)
    sums = np.zeros((np.count_nonzero(linked), COLUMNS))
    sums[:, [COPLANAR, CURVATURE, ALIGNED]] = matches[linked] * patches.sizes[pairs[linked, 1:]]
    links = Borders(pairs[linked], sums)
    between = sight_lines(patches, links.pairs)
    links = links.only(between[:, FREE] <= np.minimum(between[:, HIDDEN], 0.15))
    joined = Borders(np.vstack([borders.pairs, links.pairs]), np.vstack([borders.sums, links.sums]))
    return joined.merged(np.arange(len(patches)), patches.sizes)


def distance_matrix(points: Floats) -> Floats:
    return np.asarray(np.sqrt(sum(np.square(axis - axis[:, None]) for axis in points.T)))


def _misalignment(patches: Regions, pairs: Ints) -> tuple[Floats, Floats]:
    """How far the smaller patch is turned from the larger one's plane, and off it. Below 1 is co-planar."""
    a, b = pairs.T
    normals, centres = patches.planes[:, :3], patches.means[:, POINT]
    apart = centres[b] - centres[a]
    off = np.abs(np.einsum("ij,ij->i", normals[a], apart))
    slack = margins(patches)[b] + 0.07 * np.sqrt(np.einsum("ij,ij->i", apart, apart))
    return (1 - np.einsum("ij,ij->i", normals[a], normals[b])) / (1 - COPLANAR_DOT), off / slack


def _similarly_curved(patches: Regions, pairs: Ints) -> Bools:
    """Both are curved, and the histograms of their normals overlap. A mug's inside matches its outside."""
    normals = patches.samples[:, NORMAL]
    curved = np.linalg.norm(normals.mean(axis=2), axis=1) < CURVED
    x, y = np.clip((normals[:, :2].swapaxes(0, 1) + 1) * NORMAL_BINS / 2, 0, NORMAL_BINS - 1).astype(int)
    cells = (np.arange(len(patches))[:, None] * NORMAL_BINS + y) * NORMAL_BINS + x
    histograms = np.bincount(cells.ravel(), minlength=len(patches) * NORMAL_BINS**2).reshape(len(patches), -1)
    similar = curved[pairs[:, 0]] & curved[pairs[:, 1]]
    a, b = pairs[similar].T
    similar[similar] = np.minimum(histograms[a], histograms[b]).sum(axis=1) >= MIN_SIMILARITY * SAMPLES
    return np.asarray(similar)


def edge_kinds(patches: Regions, borders: Borders) -> Ints:
    """The strongest kind of edge that each pair has."""
    a, b = np.ascontiguousarray(borders.pairs.T)
    cuts = [sides(patches.samples, *ends, margins(patches))[:, [FRONT, BEHIND]] for ends in ((a, b), (b, a))]
    cut_free = (cuts[0].min(axis=1) < CUT_SHARE) & (cuts[1].min(axis=1) < CUT_SHARE)
    touching, remaining = borders.sums[:, TOUCHING] > 0, patches.remaining[a] | patches.remaining[b]
    reasons = [
        touching & cut_free & ~remaining,
        borders.sums[:, COPLANAR] > 0,
        borders.sums[:, CURVATURE] > 0,
        touching & remaining,
    ]
    return np.select(reasons, list(EdgeKind)[:-1], EdgeKind.NEIGHBOUR)


def edge_weights(pairs: Ints, kinds: Ints) -> Floats:
    """w_ij = ω (1 / n_i + 1 / n_j) / 2, where n counts a patch's edges."""
    degree = np.bincount(pairs.ravel())
    return np.asarray(PRIORS[kinds] * (1 / degree[pairs]).mean(axis=1))
