"""Candidate segments from several trees over the same leaves (Wu, section III and footnote 1).

A segment is a row of booleans, one for each leaf. Each tree offers only its most distinct segments, since
most nodes of a binary tree differ from their parent by a single leaf.
"""

from collections.abc import Iterable

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints, distinct_rows
from hier_seg.labeling.features import LeafSums
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.tree import SegmentTree

TREES = ("min_cut", "boundary", "normal", "category")
SEGMENTS_PER_TREE = 40
_MERGED = np.float32(1e30)


def grow_trees(
    kinds: Iterable[str], leaves: Leaves, tree: SegmentTree, sums: LeafSums, shares: Floats
) -> dict[str, Bools]:
    """The segments of each kind of tree. `shares` holds the head's class scores for each leaf."""
    nothing = np.zeros((len(leaves), 0), np.float32)
    cues = {
        "boundary": (leaves.boundary, nothing),
        "normal": (leaves.gaps, sums.normals),
        "category": (0.2 * leaves.gaps, np.sqrt(shares)),
    }
    return {
        kind: _from_min_cut(leaves, tree) if kind == "min_cut" else _from_merging(leaves, *cues[kind])
        for kind in kinds
    }


def with_leaves(count: int, trees: Iterable[Bools]) -> Bools:
    """The `count` leaves, followed by every distinct segment of the trees."""
    larger = np.vstack([np.zeros((0, count), bool), *trees])
    larger = larger[np.sort(distinct_rows(larger)[0])]
    return np.vstack([np.eye(count, dtype=bool), larger[larger.sum(axis=1) > 1]])


def _from_min_cut(leaves: Leaves, tree: SegmentTree) -> Bools:
    """Ückermann's nodes, ranked by the area that sets each apart from its parent."""
    members = _members(tree.parent, leaves.patches)
    sizes = np.append(members.sum(axis=1), 2 * len(leaves))
    return _best(members, np.minimum(sizes[:-1], sizes[tree.parent] - sizes[:-1]))


def _from_merging(leaves: Leaves, border_costs: Floats, vectors: Floats) -> Bools:
    """Nodes of an agglomeration, ranked by their size and by how long they last before the next merge."""
    parent, cost = _agglomerate(
        leaves.pairs.copy(),
        leaves.lengths.astype(np.float32),
        border_costs.astype(np.float32),
        np.ascontiguousarray(vectors, np.float32),
        leaves.areas,
    )
    members = _members(parent, np.arange(len(leaves), dtype=np.int32))
    return _best(members, (cost[parent] - cost + 1e-6) * np.sqrt(members.sum(axis=1)))


def _best(members: Bools, merit: Floats) -> Bools:
    usable = np.flatnonzero((members.sum(axis=1) > 1) & (merit > 0))
    return np.asarray(members[usable[np.argsort(-merit[usable], kind="stable")[:SEGMENTS_PER_TREE]]])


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
