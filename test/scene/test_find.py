import numpy as np
import pytest

from hier_seg.scene.memory import Memory
from hier_seg.scene.shapes import upright_pose
from hier_seg.tasks.find import FindError, Match, Query, find, ranked

PLACES = [(5 + 38 * index, 40, 35 + 38 * index, 90) for index in range(4)]


@pytest.fixture
def seeing(hierarchy, view):
    def remember(*labels, depth=2.0, fixed=True, **fields):
        memory = Memory(hierarchy)
        cards = [(label, box, depth, fields) for label, box in zip(labels, PLACES, strict=False)]
        memory.update(view(*cards, fixed=fixed))
        return memory

    return remember


@pytest.mark.parametrize(
    ("asked", "present", "match", "label"),
    [
        ("Coca-Cola", ["pepsi", "coke"], Match.EXACT, "coke"),
        ("soda", ["pepsi"], Match.EXACT, "pepsi"),
        ("coke", ["soda", "pepsi"], Match.SUBSTITUTE, "pepsi"),
        ("coke", ["soda"], Match.SUBSTITUTE, "soda"),
        ("sofa", ["chair"], Match.SUBSTITUTE, "chair"),
        ("Refrigerator handle", ["fridge"], Match.WHOLE, "fridge"),
        ("fridge_handle", ["fridge", "fridge_door"], Match.WHOLE, "fridge_door"),
    ],
)
def test_the_best_kind_of_match_is_given(seeing, asked, present, match, label):
    answer = find(seeing(*present), Query(asked, allow_substitute=True, allow_whole=True))
    assert (answer.found, answer.match, answer.object.label) == (True, match, label)
    assert answer.pose[0, 3] == pytest.approx(2.0)


@pytest.mark.parametrize(
    ("asked", "present"),
    [
        ("fridge_handle", "door"),
        ("fridge_handle", "door_handle"),
        ("fridge", "television"),
        ("coke", "milk"),
        ("chair", "chair_leg"),
    ],
)
def test_unlike_things_never_stand_in(seeing, asked, present):
    answer = find(seeing(present), Query(asked, allow_substitute=True, allow_whole=True))
    assert (answer.error, answer.match, answer.found) == (FindError.NOT_FOUND, Match.NONE, False)


@pytest.mark.parametrize(("asked", "present"), [("coke", "pepsi"), ("fridge_handle", "fridge")])
def test_fallbacks_need_permission(seeing, asked, present):
    assert find(seeing(present), Query(asked)).error is FindError.NOT_FOUND


def test_substitutes_are_ranked_and_give_their_reason(seeing):
    known, unknown = ranked(seeing("soda", "pepsi").snapshot, Query("coke", allow_substitute=True))
    assert "pepsi can stand in" in known.message
    assert "unknown kind" in unknown.message


def test_a_doubtful_label_is_not_found_but_its_surer_type_is(seeing):
    memory = seeing("coke", confidence=0.1)
    assert find(memory, Query("coke")).error is FindError.NOT_FOUND
    assert find(memory, Query("soda")).found


def test_before_the_first_frame_it_is_not_ready(hierarchy):
    assert find(Memory(hierarchy), Query("chair")).error is FindError.NOT_READY


def test_an_unknown_label_gets_the_nearest_name(seeing):
    answer = find(seeing(), Query("frige"))
    assert answer.error is FindError.UNKNOWN_LABEL
    assert "fridge" in answer.message


def test_a_frozen_camera_gives_no_old_answer(seeing):
    assert find(seeing("chair"), Query("chair"), silence=10.0).error is FindError.STALE_CAMERA
    assert find(seeing("chair"), Query("chair", max_age=0.5), silence=1.0).error is FindError.STALE_CAMERA


def test_no_substitute_is_offered_while_a_candidate_is_unscored(seeing):
    answer = find(seeing("soda", pending=True), Query("coke", allow_substitute=True))
    assert answer.error is FindError.PENDING


def test_without_depth_the_object_is_named_but_has_no_pose(seeing):
    answer = find(seeing("coke", "pepsi", depth=0.0), Query("coke", allow_substitute=True))
    assert (answer.error, answer.match, answer.found) == (FindError.NO_DEPTH, Match.EXACT, False)


def test_a_pose_is_in_the_requested_frame_or_absent(seeing):
    answer = find(seeing("chair"), Query("chair"))
    assert answer.in_frame("odom", upright_pose((1, 0, 0))).pose[0, 3] == pytest.approx(3.0)
    lost = answer.in_frame("odom", None)
    assert (lost.error, lost.pose) == (FindError.NO_TRANSFORM, None)


def test_without_a_fixed_frame_the_pose_is_the_cameras(seeing):
    answer = find(seeing("chair", fixed=False), Query("chair"))
    assert (answer.fixed, answer.pose[2, 3]) == (False, pytest.approx(2.0))


def test_max_age_limits_what_is_recalled(seeing, view):
    memory = seeing("chair")
    memory.update(view(stamp=10.0, yaw=np.pi))
    assert find(memory, Query("chair", max_age=11.0)).found
    assert not find(memory, Query("chair", max_age=11.0), silence=2.0).found
    assert not find(memory, Query("chair", max_age=0.0)).found
