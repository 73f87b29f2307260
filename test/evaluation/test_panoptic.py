import numpy as np
import pytest

from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.finding import reliability
from hier_seg.evaluation.panoptic import PanopticTally, object_overlaps
from hier_seg.labeling.regions import Draft

CLASSES = {1: "wall", 2: "chair", 3: "sofa"}


def score(hierarchy, *regions):
    """Against a wall with two chairs side by side. A region is a label, its columns and its whole's id."""
    instances = np.repeat([1, 2, 3, 4], 100)[None].repeat(40, axis=0)
    draft = Draft(hierarchy, np.zeros(instances.shape))
    for label, left, right, whole in (("wall", 0, 100, 0), ("wall", 300, 400, 0), *regions):
        draft.add(np.ones((40, right - left), bool), label, 0.9, origin=(left, 0), whole_id=whole)
    tally = PanopticTally(Classes(hierarchy, CLASSES))
    tally.add(draft.finish(), np.array([0, 1, 2, 2, 1])[instances], instances)
    return tally.scores().panoptic_quality, tally.scores().whole


@pytest.mark.parametrize(
    ("regions", "expected"),
    [
        ([("chair", 100, 200, 0), ("chair", 200, 300, 0), ("chair_seat", 100, 160, 3)], (100, 100)),
        ([("chair", 100, 300, 0)], (50, 0)),
        ([("chair", 100, 200, 0), ("sofa", 200, 300, 0)], (100 * (1 + 2 / 3 + 0) / 3, 100)),
        ([("chair", 100, 190, 0), ("sofa", 190, 200, 0), ("chair", 200, 300, 0)], (97.5, 100)),
    ],
    ids=["parts count for their whole", "merged", "misnamed", "a scrap is not counted"],
)
def test_panoptic_quality_and_wholeness_have_their_worked_values(hierarchy, regions, expected):
    assert score(hierarchy, *regions) == pytest.approx(expected)


def test_one_predicted_object_matches_only_one_true_object():
    truth, predicted = np.array([[1, 1, 1, 3, 0, 0]]), np.array([[5, 5, 5, 5, 0, 2]])
    assert object_overlaps(predicted, truth) == pytest.approx([6 / 7, 0])


def test_finds_are_counted_by_band_of_confidence():
    bands = reliability([(0.75, True), (0.85, False), (1.0, True)])
    assert {name: (x["finds"], x["right"]) for name, x in bands.items()} == {
        "0.7 to 0.9": (2, 50),
        "0.9 to 1": (1, 100),
    }
