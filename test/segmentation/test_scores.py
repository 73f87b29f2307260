from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.evaluation.segmentation import is_object_folder, score_objects, true_objects


@pytest.fixture
def truth():
    ids = np.zeros((60, 100), int)
    ids[10:30, 10:40], ids[10:30, 50:60] = 1, 2
    return ids


@given(st.integers(0, 1000))
def test_a_renumbered_truth_is_perfect(seed):
    rng = np.random.default_rng(seed)
    ids = rng.integers(5, size=(4, 4)).repeat(9, 0).repeat(9, 1)
    assert astuple(score_objects(np.r_[0, 1 + rng.permutation(9)][ids], ids)) == (*[100] * 8, 0)


def test_two_objects_taken_for_one_match_only_the_larger(truth):
    scores = score_objects(np.sign(truth), truth)
    assert (scores.overlap_precision, scores.overlap_recall, scores.good_objects) == (75, 75, 50)
    assert (scores.true_positive, scores.false_positive) == (100, (25 + 75) / 2)


def test_a_missed_object_costs_recall_only(truth):
    scores = score_objects(truth % 2, truth)
    assert (scores.overlap_precision, scores.overlap_recall, scores.true_positive) == (100, 75, 50)
    assert (scores.boundary_precision, scores.boundary_recall) == (100, pytest.approx(100 * 96 / (96 + 56)))


def test_boundaries_may_be_three_pixels_off(truth):
    assert score_objects(np.roll(truth, 3, axis=0), truth).boundary_f == 100
    assert score_objects(np.roll(truth, 4, axis=0), truth).boundary_f < 60


def test_finding_nothing_scores_nothing(truth):
    assert score_objects(0 * truth, truth).overlap_f == 0


def test_the_faces_of_an_osd_object_are_one_object():
    assert true_objects(np.array([0, 1, 9, 20, 21, 30, 124])).tolist() == [0, 0, 0, 2, 2, 3, 12]


def test_object_labels_are_told_from_class_labels(data):
    folders = ("osd/train", "osd/val", "nyu/train", "nyu/val", "table")
    assert [is_object_folder(data / name) for name in folders] == [True, True, False, False, False]
