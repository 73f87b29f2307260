"""Candidate segments from several trees over the same leaves (Wu, section III and footnote 1).

A segment is a row of booleans, one for each leaf. Each tree offers only its most distinct segments, since
most nodes of a binary tree differ from their parent by a single leaf.
"""

from collections.abc import Iterable

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints, distinct_rows
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.proposals.affinity import Affinity
from hier_seg.segmentation.kernel import components, kernel
from hier_seg.segmentation.tree import SegmentTree

TREES = ("min_cut", "boundary", "category")
MIN_CUT_SEGMENTS, MERGED_SEGMENTS = 30, 110
"""How many segments Ückermann's tree offers besides its flat cut, and how many each other tree does."""
_PER_EMBEDDING = 0.1  # What a unit of distance between two segments' mean embeddings adds to a merge's cost.
_PER_BOUNDARY = 0.5  # In the category tree, what a sure boundary costs against one unit of class distance.
_MERGED = np.float32(1e30)


def grow_trees(kinds: Iterable[str], evidence: Evidence, affinity: Affinity, shares: Floats) -> Bools:
    """The distinct segments of more than one leaf in these kinds of tree. `shares` is by leaf and class."""
    leaves, boundary = evidence.leaves, 1 - affinity.bonds
    growers = {
        "min_cut": lambda: _from_min_cut(leaves, evidence.tree, affinity.bonds),
        "boundary": lambda: _from_merging(leaves, boundary, _PER_EMBEDDING * affinity.embedding),
        "category": lambda: _from_merging(leaves, _PER_BOUNDARY * boundary, np.sqrt(shares)),
    }
    members = np.vstack([np.zeros((0, len(leaves)), bool), *(growers[kind]() for kind in kinds)])
    members = members[np.sort(distinct_rows(np.packbits(members, axis=1))[0])]
    return np.asarray(members[members.sum(axis=1) > 1])


def _from_min_cut(leaves: Leaves, tree: SegmentTree, bonds: Floats) -> Bools:
    """The flat cut's objects and surfaces, and the nodes with most area between them and their parents."""
    patches = _without_holes(leaves, bonds)
    members = _members(tree.parent, patches)
    sizes = np.append(members.sum(axis=1), 2 * len(leaves))
    nodes = _best(members, np.minimum(sizes[:-1], sizes[tree.parent] - sizes[:-1]), MIN_CUT_SEGMENTS)
    objects = np.append(tree.objects, -1)[patches]
    flat = np.where(objects == 0, -2 - patches, objects)  # Each supporting surface is a segment of its own.
    joined = flat[leaves.pairs[:, 0]] == flat[leaves.pairs[:, 1]]
    pieces = components(len(leaves), leaves.pairs[joined])
    return np.vstack([nodes, np.flatnonzero(np.bincount(pieces) > 1)[:, None] == pieces])


def _without_holes(leaves: Leaves, bonds: Floats) -> Ints:
    """Each leaf's patch. One that lacks depth takes the patch of the neighbour that it is most bound to."""
    patches = leaves.patches.copy()
    order = np.argsort(bonds, kind="stable")
    ends = leaves.pairs[order[bonds[order] > 0.5]]
    hole, neighbour = np.stack([ends, ends[:, ::-1]], axis=1).reshape(-1, 2).T
    taken = (patches[hole] < 0) & (patches[neighbour] >= 0)
    patches[hole[taken]] = patches[neighbour[taken]]  # Of repeated indices, the last is kept.
    return patches


def _from_merging(leaves: Leaves, border_costs: Floats, vectors: Floats) -> Bools:
    """Nodes of an agglomeration, ranked by their size and by how long they last before the next merge."""
    parent, cost = _merge(leaves, border_costs, vectors)
    members = _members(parent, np.arange(len(leaves), dtype=np.int32))
    lifetime = np.where(parent < 0, 1, cost[parent] - cost + 1e-6)
    return _best(members, lifetime * members.sum(axis=1) ** 0.25, MERGED_SEGMENTS)


def merge_below(leaves: Leaves, border_costs: Floats, limit: float) -> Ints:
    """Each leaf's group, after merging neighbours while the mean cost along their border is below `limit`."""
    parent, cost = _merge(leaves, border_costs, np.zeros((len(leaves), 0), np.float32))
    nodes = np.flatnonzero((parent >= 0) & (cost[parent] < limit))
    return components(len(parent), np.column_stack([nodes, parent[nodes]]).astype(np.int32))[: len(leaves)]


def _merge(leaves: Leaves, border_costs: Floats, vectors: Floats) -> tuple[Ints, Floats]:
    costs, vectors = border_costs.astype(np.float32), np.ascontiguousarray(vectors, np.float32)
    return _agglomerate(leaves.pairs.copy(), leaves.lengths.copy(), costs, vectors, leaves.areas)


def _best(members: Bools, merit: Floats, count: int) -> Bools:
    usable = np.flatnonzero((members.sum(axis=1) > 1) & (merit > 0))
    return np.asarray(members[usable[np.argsort(-merit[usable], kind="stable")[:count]]])


@kernel
def _members(parent: Ints, starts: Ints) -> Bools:
    """Mark each leaf in the node at which it starts, and in all nodes above."""
    members = np.zeros((len(parent), len(starts)), np.bool_)
    for leaf, node in enumerate(starts):
        while node >= 0:
            members[node, leaf] = True
            node = parent[node]
    return members


@kernel
def _agglomerate(
    pairs: Ints, lengths: Floats, border_costs: Floats, vectors: Floats, areas: Floats
) -> tuple[Ints, Floats]:
    """Merge the most similar neighbours until one node is left. Gives each node's parent and cost.

    Two nodes differ by the mean cost along their border, plus the distance between their mean vectors.
    `pairs`, `lengths` and `border_costs` are overwritten.
    """
    count = len(areas)
    parent = np.full(2 * count - 1, -1, np.int32)
    merged_at = np.zeros(2 * count - 1, np.float32)
    means, weights = np.concatenate((vectors, vectors)), np.concatenate((areas, areas))
    costs = border_costs.copy()
    for e in range(len(pairs)):
        costs[e] += _distance(means, pairs[e, 0], pairs[e, 1])
    edge_to = np.full(2 * count, -1)
    for node in range(count, 2 * count - 1):
        if node % 32 == 0:  # Drop the edges that have gone, so that the scans get shorter.
            left = np.flatnonzero(costs < _MERGED)
            pairs, lengths, border_costs, costs = pairs[left], lengths[left], border_costs[left], costs[left]
            edge_to[:] = -1
        best = np.argmin(costs)
        a, b = pairs[best, 0], pairs[best, 1]
        parent[a] = parent[b] = node
        merged_at[node] = max(costs[best], merged_at[a], merged_at[b])
        weights[node] = weights[a] + weights[b]
        means[node] = (means[a] * weights[a] + means[b] * weights[b]) / weights[node]
        costs[best], pairs[best] = _MERGED, -1
        for e in range(len(pairs)):
            p, q = pairs[e, 0], pairs[e, 1]
            if not ((p == a) | (p == b) | (q == a) | (q == b)):
                continue
            other = q if p in (a, b) else p
            twin = edge_to[other]
            if twin >= 0 and pairs[twin, 1] == node:
                total = lengths[e] + lengths[twin]
                border_costs[e] = (border_costs[e] * lengths[e] + border_costs[twin] * lengths[twin]) / total
                lengths[e], costs[twin], pairs[twin] = total, _MERGED, -1
            edge_to[other], pairs[e, 0], pairs[e, 1] = e, other, node
            costs[e] = border_costs[e] + _distance(means, other, node)
    return parent, merged_at


@kernel
def _distance(vectors: Floats, a: int, b: int) -> float:
    total = np.float32(0)
    for c in range(vectors.shape[1]):
        total += (vectors[a, c] - vectors[b, c]) ** 2
    return float(np.sqrt(total))
