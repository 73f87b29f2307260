import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import jaccard_score, recall_score

from hier_seg.errors import InputError
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.labeling import HEDGED, confusions, score_labeling

NAMES = ("wall", "chair", "sofa", "table", "fridge", "otherfurniture", "otherprop")


@pytest.fixture(scope="module")
def classes(hierarchy):
    return Classes(hierarchy, dict(enumerate(NAMES, start=1)), {"stove": "otherfurniture"})


def count(classes, pairs):
    truth = np.array([[NAMES.index(true) + 1 if true else 0 for true, _ in pairs]])
    return classes.count(truth, np.array([[classes.hierarchy.ids[label] for _, label in pairs]], np.uint16))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("chair", "chair"),
        ("fridge_handle", "fridge"),
        ("stove", "otherfurniture"),
        ("coke", "otherprop"),
        ("sittable", "otherprop"),
        ("unknown", "otherprop"),
    ],
)
def test_a_label_counts_as_its_named_class_else_by_the_tables_else_as_a_prop(classes, label, expected):
    assert classes.counts_as(label) == expected


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES)), min_size=1))
def test_flat_labels_score_as_in_scikit_learn(classes, pairs):
    scores = score_labeling(count(classes, pairs), classes)
    truth, labels = zip(*pairs, strict=True)
    present = {"labels": sorted(set(truth)), "average": "macro"}
    assert scores.miou == pytest.approx(100 * jaccard_score(truth, labels, **present))
    assert scores.mean_class_recall == pytest.approx(100 * recall_score(truth, labels, **present))
    assert scores.level_recall[0] == pytest.approx(scores.mean_class_recall)


def test_a_hedge_is_accurate_but_not_specific(classes):
    given_labels = ("chair_back", "chair", "sittable", "sofa", "unknown")
    scores = score_labeling(count(classes, [("chair", label) for label in given_labels]), classes)
    assert (scores.consistent, scores.cumulative_accuracy, scores.class_level) == (60, 60, 60)
    assert scores.level_recall[:2] == (40, 60)
    assert scores.merged_recall[:2] == (40, 80)
    gains = classes.hierarchy.information_gain[classes.ids(given_labels)]
    assert scores.information_gain == pytest.approx(gains.mean())


def test_unlabelled_pixels_count_nowhere_and_catch_alls_not_as_named(classes):
    scores = score_labeling(count(classes, [("wall", "wall"), ("", "sofa"), ("otherprop", "sofa")]), classes)
    assert (scores.pixel_accuracy, scores.consistent) == (50, 100)


def test_no_level_holds_a_class_and_its_ancestor(classes):
    assert classes.levels[0] == NAMES
    assert classes.levels[1][1:3] == ("sittable", "sittable")
    for level in classes.levels:
        assert not any(set(classes.hierarchy.ancestors(name)) & set(level) for name in level)


def test_confusion_between_siblings_vanishes_a_level_up(classes):
    base, merged, *_ = confusions(count(classes, [("chair", "sofa"), ("sofa", "sittable")]), classes)
    assert (base.columns, base.percent) == (("chair", "sofa", HEDGED), [[0, 100, 0], [0, 0, 100]])
    assert (merged.rows, merged.percent) == (("sittable",), [[100, 0]])


def test_faulty_ground_truth_is_refused(classes, hierarchy, tmp_path):
    labels = np.zeros((1, 1), np.uint16)
    with pytest.raises(InputError, match="id 99"):
        classes.count(np.array([[99]]), labels)
    with pytest.raises(InputError, match="does not fit"):
        classes.count(np.ones((2, 2), int), labels)
    with pytest.raises(InputError, match="no pixel"):
        score_labeling(classes.count(labels, labels), classes)
    (tmp_path / "labels.json").write_text(json.dumps([{"id": 1, "name": "chiar"}]))
    with pytest.raises(InputError, match="did you mean chair"):
        Classes.of(tmp_path, hierarchy)


def test_nyu_has_37_named_classes_and_its_fine_table_is_read(data, hierarchy):
    nyu = Classes.of(data / "nyu" / "val", hierarchy)
    assert (len(nyu.names), nyu.named.sum()) == (40, 37)
    assert nyu.counts_as("stove") == "otherstructure"
