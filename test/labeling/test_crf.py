import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.crf.parsimony import contenders
from hier_seg.labeling.crf.solver import SCALE, completed, solve

seeds = st.integers(0, 2**32)


def random_tree(rng, count):
    nodes, merged = list(np.eye(count, dtype=bool)), []
    while len(nodes) > 1:
        merged.append(nodes.pop(rng.integers(len(nodes))) | nodes.pop(rng.integers(len(nodes))))
        nodes.append(merged[-1])
    return np.array(merged)


def random_crf(seed, count, trees=3):
    rng = np.random.default_rng(seed)
    members = np.vstack([np.eye(count, dtype=bool), *(random_tree(rng, count) for _ in range(trees))])
    return Crf(members, members @ rng.uniform(20, 100, count) * rng.uniform(0.3, 1, len(members)))


def covers_each_leaf_once(crf, chosen):
    return (crf.members[chosen].sum(axis=0) == 1).all()


@settings(max_examples=100)
@given(seeds)
def test_the_optimum_is_that_of_brute_force(seed):
    crf = random_crf(seed, 6)
    larger = range(6, len(crf.values))
    subsets = (
        completed(crf, np.array(s, int)) for size in range(4) for s in itertools.combinations(larger, size)
    )
    best = max(crf.values[chosen].sum() for chosen in subsets if covers_each_leaf_once(crf, chosen))
    solution = solve(crf)
    assert solution.optimal
    assert covers_each_leaf_once(crf, solution.chosen)
    assert crf.values[solution.chosen].sum() == pytest.approx(best, abs=4 / SCALE)


@given(seeds)
def test_in_one_tree_the_greedy_labelling_is_the_best(seed):
    crf = random_crf(seed, 30, trees=1)
    greedy = completed(crf, contenders(crf)[1])
    assert crf.values[greedy].sum() == pytest.approx(crf.values[solve(crf).chosen].sum())


@pytest.mark.parametrize("limit", [0.0, 1e-5, 1e-3])
def test_running_out_of_time_leaves_a_valid_and_repeatable_labelling(limit):
    crf = random_crf(1, 60, trees=6)
    solution = solve(crf, limit)
    assert covers_each_leaf_once(crf, solution.chosen)
    assert np.array_equal(solution.chosen, solve(crf, limit).chosen)
    assert limit or not solution.optimal


def test_two_good_objects_from_different_trees_beat_the_best_single_one():
    members = np.vstack([np.eye(4), [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]]]).astype(bool)
    crf = Crf(members, np.array([0, 0, 0, 0, 2, 3, 2.0]))
    assert contenders(crf)[1].tolist() == [5]
    assert solve(crf).chosen.tolist() == [4, 6]
