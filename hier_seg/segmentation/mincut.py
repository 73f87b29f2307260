"""The recursive minimum cut of the graph into a forest, and the flat cut through that forest."""

import heapq

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.kernel import components, find_root, kernel, number_sets

FLAT_CUT = 0.5
"""A cheaper cut than this separates objects."""


@kernel
def _contract_by_adjacency(count: int, pairs: Ints, weights: Floats, bound: float, sets: Ints) -> None:
    """Visit nodes in maximum-adjacency order, and contract each edge that no cut below `bound` crosses.

    Nagamochi and Ibaraki: an edge's ends are connected at least as strongly as the later one is attached to
    the visited nodes once that edge is counted.
    """
    first, following = np.full(count, -1), np.empty(2 * len(pairs), np.int64)
    for end in range(2 * len(pairs)):
        node = pairs[end // 2, end % 2]
        following[end], first[node] = first[node], end
    attached, visited, queue = np.zeros(count), np.zeros(count, np.bool_), [(0.0, 0)]
    previous = last = 0
    while queue:
        node = heapq.heappop(queue)[1]
        if visited[node]:
            continue
        visited[node], previous, last, end = True, last, node, first[node]
        while end >= 0:
            other = pairs[end // 2, 1 - end % 2]
            if not visited[other]:
                attached[other] += weights[end // 2]
                heapq.heappush(queue, (-attached[other], other))
                if attached[other] >= bound:
                    sets[find_root(sets, other)] = find_root(sets, node)
            end = following[end]
    sets[find_root(sets, last)] = find_root(sets, previous)  # Stoer and Wagner's step: ensures progress.


@kernel
def _renumbered(pairs: Ints, weights: Floats, number: Ints) -> tuple[Ints, Floats]:
    """The edges between the nodes' new numbers, without loops and without the nodes numbered -1."""
    new_pairs, new_weights, kept = np.empty_like(pairs), np.empty_like(weights), 0
    for edge in range(len(pairs)):
        a, b = number[pairs[edge, 0]], number[pairs[edge, 1]]
        if a != b and min(a, b) >= 0:
            new_pairs[kept, 0], new_pairs[kept, 1], new_weights[kept] = a, b, weights[edge]
            kept += 1
    return new_pairs[:kept], new_weights[:kept]


@kernel
def minimum_cut(count: int, pairs: Ints, weights: Floats) -> tuple[float, Ints]:
    """The exact minimum cut of a connected graph: its cost, and the side of each node, 0 or 1."""
    best, side, merged_into = 1e300, np.zeros(count, np.int64), np.arange(count)
    while len(pairs):
        degree, sets = np.zeros(count), np.arange(count)
        for edge in range(len(pairs)):
            degree[pairs[edge, 0]] += weights[edge]
            degree[pairs[edge, 1]] += weights[edge]
        weakest = 0
        for node in range(count):
            weakest = node if degree[node] < degree[weakest] else weakest
        if degree[weakest] < best:
            best = degree[weakest]
            for node in range(len(side)):
                side[node] = merged_into[node] == weakest
        heavy = False
        for edge in range(len(pairs)):
            if weights[edge] >= best:
                sets[find_root(sets, pairs[edge, 0])] = find_root(sets, pairs[edge, 1])
                heavy = True
        if not heavy:
            _contract_by_adjacency(count, pairs, weights, best, sets)
        number, count = number_sets(sets), 0
        pairs, weights = _renumbered(pairs, weights, number)
        for node in range(len(side)):
            merged_into[node] = number[merged_into[node]]
            count = max(count, merged_into[node] + 1)
    return best, side


@kernel
def _subgraph(
    nodes: Ints, pairs: Ints, weights: Floats, part: Ints, chosen: int
) -> tuple[Ints, Ints, Floats]:
    number, kept, count = np.full(len(nodes), -1), np.empty_like(nodes), 0
    for node in range(len(nodes)):
        if part[node] == chosen:
            number[node], kept[count] = count, nodes[node]
            count += 1
    new_pairs, new_weights = _renumbered(pairs, weights, number)
    return kept[:count], new_pairs, new_weights


@kernel
def _split(count: int, pairs: Ints, weights: Floats, part: Ints, parent: Ints, cost: Floats) -> None:
    """Fill in the forest. Inner nodes are numbered downwards from the last, so parents follow children."""
    node = len(parent)
    for chosen in range(2 * count - len(parent)):
        pending = [(-1, _subgraph(np.arange(count), pairs, weights, part, chosen))]
        while pending:
            above, (nodes, inner_pairs, inner_weights) = pending.pop()
            if len(nodes) == 1:
                parent[nodes[0]] = above
                continue
            node -= 1
            parent[node] = above
            cost[node], side = minimum_cut(len(nodes), inner_pairs, inner_weights)
            for half in range(2):
                pending.append((node, _subgraph(nodes, inner_pairs, inner_weights, side, half)))


def cut_recursively(count: int, pairs: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """The parent and the cut cost of each node of the forest. Weights must be positive."""
    part = components(count, pairs)
    total = 2 * count - (part.max() + 1)
    parent, cost = np.full(total, -1, np.int32), np.zeros(total, np.float32)
    _split(count, pairs, weights, part, parent, cost)
    return parent, cost


@kernel
def flat_cut(parent: Ints, cost: Floats, leaf_count: int) -> Ints:
    """The group of each leaf, from 0: going down, the first node whose cut costs too much."""
    top = np.arange(len(parent))
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] >= 0 and cost[top[parent[node]]] >= FLAT_CUT:
            top[node] = top[parent[node]]
    return number_sets(top)[:leaf_count]
