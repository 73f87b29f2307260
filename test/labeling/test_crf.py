import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat.python import cp_model

from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.labeling.crf.model import Crf, Options
from hier_seg.labeling.crf.parsimony import choose_options, choose_relations
from hier_seg.labeling.crf.placements import all_placements, drop_dead_ends
from hier_seg.labeling.crf.program import SCALE, Program
from hier_seg.labeling.crf.solver import solve
from hier_seg.labeling.trees import with_leaves

LABELS = Hierarchy(
    [
        Label("furniture"),
        Label("chair", type_of=("furniture",)),
        Label("chair_back", part_of=("chair",)),
        Label("chair_seat", part_of=("chair",)),
        Label("television"),
    ]
)
ABOVE = LABELS.closure & ~np.eye(len(LABELS), dtype=bool)
NO_EDGES = (np.zeros((0, 2), int), np.zeros(0))
seeds = st.integers(0, 2**32)


def random_tree(rng, count):
    nodes, merged = list(np.eye(count, dtype=bool)), []
    while len(nodes) > 1:
        merged.append(nodes.pop(rng.integers(len(nodes))) | nodes.pop(rng.integers(len(nodes))))
        nodes.append(merged[-1])
    return np.array(merged)


def is_related(members, options, inner, outer):
    a, b = members[options.segment[inner]], members[options.segment[outer]]
    return (a <= b).all() and a.sum() < b.sum() and ABOVE[options.label[inner], options.label[outer]]


def random_crf(seed, count=4, extra=8):
    """Two trees over a few leaves, with every hierarchical relation."""
    rng = np.random.default_rng(seed)
    members = with_leaves(count, [random_tree(rng, count), random_tree(rng, count)])
    cells = {(leaf, rng.integers(1, len(LABELS))) for leaf in range(count)}
    while len(cells) < count + extra:
        segment = rng.integers(len(members))
        cells.add((segment, rng.integers(1, len(LABELS) if segment < count else 4)))
    options = Options(*np.array(sorted(cells)).T, rng.random(len(cells)))
    every = itertools.permutations(range(len(options)), 2)
    relations = np.array([pair for pair in every if is_related(members, options, *pair)], int).reshape(-1, 2)
    pairs = np.array([pair for pair in itertools.combinations(range(count), 2) if rng.random() < 0.7], int)
    affinity = rng.random(len(pairs)) * rng.choice([0, 10, 60])
    return Crf(members, rng.uniform(20, 100, count), options, relations, pairs.reshape(-1, 2), affinity)


def papers_constraints(crf):
    """Section V-B: the maximal independent sets of each leaf's relation graph, and the options over it."""
    relations = nx.Graph(crf.relations.tolist())
    relations.add_nodes_from(range(len(crf.options)))
    over = [set(np.flatnonzero(column).tolist()) for column in crf.members[crf.options.segment].T]
    graphs = (nx.complement(relations.subgraph(options)) for options in over)
    return [set(clique) for graph in graphs for clique in nx.find_cliques(graph)], over


def is_feasible(constraints, chosen):
    exclusive, covering = constraints
    return all(len(chosen & s) <= 1 for s in exclusive) and all(chosen & s for s in covering)


def feasible_sets(crf):
    constraints, options = papers_constraints(crf), range(len(crf.options))
    subsets = (frozenset(s) for size in range(1, 8) for s in itertools.combinations(options, size))
    return {subset for subset in subsets if is_feasible(constraints, subset)}


def pixel_by_pixel(crf, chosen):
    total, labels = 0, []
    for leaf, area in enumerate(crf.areas):
        over = [o for o in chosen if crf.members[crf.options.segment[o], leaf]]
        owner = max(over, key=lambda o: LABELS.information_gain[crf.options.label[o]])
        total += area * crf.options.value[owner]
        labels.append(crf.options.label[owner])
    return total + sum(
        phi for (a, b), phi in zip(crf.pairs, crf.affinity, strict=True) if labels[a] == labels[b]
    )


@settings(max_examples=100)
@given(seeds)
def test_the_optimum_is_that_of_brute_force(seed):
    crf = random_crf(seed)
    feasible, solution = feasible_sets(crf), solve(crf)
    assert solution.optimal
    assert frozenset(solution.chosen.tolist()) in feasible
    best = max(pixel_by_pixel(crf, chosen) for chosen in feasible)
    assert pixel_by_pixel(crf, solution.chosen) == pytest.approx(best, abs=4 / SCALE)


@given(seeds)
def test_the_feasible_set_is_that_of_the_maximal_independent_sets(seed):
    crf = replace(random_crf(seed), pairs=NO_EDGES[0], affinity=NO_EDGES[1])
    program, found = Program(crf, all_placements(crf)), []

    class Collect(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            values = np.array(list(self.response_proto.solution), bool)
            found.append(frozenset(program.chosen(values).tolist()))

    program.model.clear_objective()
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    solver.solve(program.model, Collect())
    assert len(found) == len(set(found))
    assert set(found) == feasible_sets(crf)


def parsimonious_crf(seed, count=30):
    rng = np.random.default_rng(seed)
    members, areas = (
        with_leaves(count, [random_tree(rng, count) for _ in range(3)]),
        rng.uniform(20, 99, count),
    )
    values = rng.random((len(members), len(LABELS)), np.float32)
    options = choose_options(members, areas, values, ABOVE)
    pairs = np.array([(n, n + step) for step in (1, 5) for n in range(count - step)])
    relations = choose_relations(members, areas, options, ABOVE)
    return Crf(members, areas, options, relations, pairs, 8 * rng.random(len(pairs)))


@settings(max_examples=8)
@given(seeds)
def test_fixing_variables_keeps_the_optimum(seed):
    crf = parsimonious_crf(seed)
    everything = all_placements(crf)
    assert len(drop_dead_ends(crf, everything)) < len(everything)
    program, solver = Program(crf, everything), cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    assert solver.solve(program.model) == cp_model.OPTIMAL
    unfixed = program.chosen(np.array(list(solver.response_proto.solution), bool)[: len(program.placements)])
    assert pixel_by_pixel(crf, solve(crf).chosen) == pytest.approx(pixel_by_pixel(crf, unfixed), abs=0.5)


@given(seeds)
def test_the_greedy_relations_all_hold_together(seed):
    crf = parsimonious_crf(seed)
    assert all(is_related(crf.members, crf.options, *pair) for pair in crf.relations)
    related = set(map(frozenset, crf.relations.tolist()))
    for a, b in itertools.combinations(np.unique(crf.relations).tolist(), 2):
        overlap = (crf.members[crf.options.segment[a]] & crf.members[crf.options.segment[b]]).any()
        assert overlap == ({a, b} in related)


@pytest.mark.parametrize("limit", [0.0, 1e-5, 1e-3])
def test_running_out_of_time_leaves_a_valid_and_repeatable_labelling(limit):
    crf = parsimonious_crf(1)
    solution = solve(crf, limit)
    assert is_feasible(papers_constraints(crf), set(solution.chosen.tolist()))
    assert np.array_equal(solution.chosen, solve(crf, limit).chosen)
    assert limit or not solution.optimal


def test_the_chair_and_its_back_overrule_a_poor_local_score():
    """Figure 4: the seat alone looks like a television."""
    members, areas = np.array([[1, 0], [0, 1], [1, 1]], bool), np.array([100.0, 100.0])
    values = np.zeros((3, len(LABELS)), np.float32)
    values[[0, 1, 2], [LABELS.ids[name] for name in ("chair_back", "television", "chair")]] = 0.9, 0.5, 0.6
    options = choose_options(members, areas, values, ABOVE)
    relations = choose_relations(members, areas, options, ABOVE)

    def labels(relations):
        crf = Crf(members, areas, options, relations, *NO_EDGES)
        return [LABELS.names[k] for k in options.label[crf.owners(solve(crf).chosen)]]

    assert labels(relations[:0]) == ["chair_back", "television"]
    assert labels(relations) == ["chair_back", "chair"]
