import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.segmentation.graph import EdgeKind, edge_weights
from hier_seg.segmentation.kernel import components, sum_rows
from hier_seg.segmentation.mincut import cut_recursively, flat_cut, minimum_cut
from hier_seg.segmentation.tree import SegmentTree


@st.composite
def graphs(draw, connected):
    """From trees to dense graphs, with equal, similar and wildly different weights."""
    count, seed = draw(st.integers(2, 24)), draw(st.integers(0, 10**6))
    graph = nx.gnp_random_graph(count, draw(st.sampled_from([0.05, 0.15, 0.4, 0.9])), seed)
    rng, spread = np.random.default_rng(seed), draw(st.sampled_from([0, 0.3, 4]))
    if connected:
        graph.add_edges_from((node, int(rng.integers(node))) for node in range(1, count))
    weights = np.exp(spread * rng.standard_normal(len(graph.edges)))
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    return graph, np.array(graph.edges, np.int64).reshape(-1, 2), weights


def forest(count, pairs, weights):
    parent, cost = cut_recursively(count, pairs, weights)
    return SegmentTree(np.zeros((1, 1), np.int32), parent, cost, pairs, flat_cut(parent, cost, count))


def groups(tree):
    return {frozenset(tree.leaves_under(node).tolist()) for node in range(len(tree.parent))}


@settings(max_examples=200)
@given(graphs(connected=True))
def test_minimum_cut_agrees_with_networkx(case):
    graph, pairs, weights = case
    cost, side = minimum_cut(len(graph), pairs, weights)
    assert cost == pytest.approx(nx.stoer_wagner(graph)[0])
    assert cost == pytest.approx(nx.cut_size(graph, np.flatnonzero(side).tolist(), weight="weight"))


@given(graphs(connected=False))
def test_roots_are_the_components_and_every_split_is_a_minimum_cut(case):
    graph, pairs, weights = case
    tree = forest(len(graph), pairs, weights)
    roots = {frozenset(tree.leaves_under(root).tolist()) for root in np.flatnonzero(tree.parent < 0)}
    assert roots == set(map(frozenset, nx.connected_components(graph)))
    for node in range(len(graph), len(tree.parent)):
        left, right = (tree.leaves_under(child).tolist() for child in np.flatnonzero(tree.parent == node))
        least = nx.stoer_wagner(graph.subgraph(left + right))[0]
        assert nx.cut_size(graph, left, right, weight="weight") == pytest.approx(least)
        assert tree.cut_cost[node] == pytest.approx(least, rel=1e-5)


@given(graphs(connected=False))
def test_components_and_row_sums_agree_with_the_plain_ones(case):
    graph, pairs, _ = case
    part, rows = components(len(graph), pairs), np.random.default_rng(0).random((len(graph), 3))
    expected = [sorted(nodes) for nodes in nx.connected_components(graph)]
    assert [np.flatnonzero(part == n).tolist() for n in range(part.max() + 1)] == expected
    np.testing.assert_allclose(sum_rows(rows, part, len(expected)), [rows[x].sum(axis=0) for x in expected])


def test_the_flat_cut_parts_two_boxes_at_their_bridge():
    pairs = np.array([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)])
    weights = edge_weights(pairs, np.full(7, EdgeKind.ADJACENCY))
    assert weights[[0, 1, 6]] == pytest.approx([1 / 2, 5 / 12, 1 / 3])
    assert len(set(forest(6, pairs, weights).objects[:3])) == 1
    assert len(set(forest(6, pairs, weights).objects)) == 2


def test_one_over_n_weights_cut_a_pair_from_a_clique_before_a_single_patch():
    """The paper's patches 13 to 17."""
    pairs = np.array([(0, 1), (1, 3), (2, 3), (3, 4), (2, 4)])
    tree = forest(5, pairs, edge_weights(pairs, np.full(5, EdgeKind.ADJACENCY)))
    assert {frozenset({0, 1}), frozenset({2, 3, 4})} <= groups(tree)


@pytest.mark.parametrize("order", [1, -1])
def test_priors_cut_a_handle_off_before_inside_from_outside(order):
    """The paper's patches 7, 9 and 11."""
    kinds = np.array([EdgeKind.REMAINING, EdgeKind.CURVATURE])[::order]
    pairs = np.array([(0, 1), (1, 2)])
    assert frozenset(pairs[::order][1].tolist()) in groups(forest(3, pairs, edge_weights(pairs, kinds)))
