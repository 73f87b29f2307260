import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder
from hier_seg.perception import Perception
from hier_seg.scene.memory import Memory

LEFT, RIGHT = (20, 40, 50, 90), (110, 40, 140, 90)
CHAIR = ("chair", LEFT, 2.0)


@pytest.fixture
def memory(hierarchy):
    return Memory(hierarchy)


def ids(memory, kind="chair"):
    return sorted(thing.id for thing in memory.snapshot.recall(kind, limit=100))


def test_ids_stay_with_their_objects_when_the_camera_moves(memory, view):
    left, right = memory.update(view(CHAIR, ("chair", RIGHT, 2.0))).in_view
    shifted = ("chair", (123, 40, 153, 90), 2.0), ("chair", (33, 40, 63, 90), 2.0)
    assert [thing.id for thing in memory.update(view(*shifted, stamp=1, y=0.2)).in_view] == [
        right.id,
        left.id,
    ]
    assert len(memory.snapshot) == 2


def test_an_object_that_is_seen_to_be_gone_is_forgotten(memory, view):
    memory.update(view(CHAIR))
    memory.update(view(stamp=0.1))
    assert ids(memory) == []


@pytest.mark.parametrize(
    ("cards", "yaw"), [((), np.pi), ((("person", (0, 0, 80, 120), 1.0),), 0), ((("window", LEFT, 0.0),), 0)]
)
def test_an_object_out_of_view_hidden_or_without_depth_is_kept(memory, view, cards, yaw):
    memory.update(view(CHAIR))
    for stamp in range(1, 9):
        memory.update(view(*cards, stamp=stamp, yaw=yaw))
    assert ids(memory) == [1]


def test_a_label_that_drops_out_is_kept_for_a_moment_but_not_for_good(memory, view):
    memory.update(view(("picture", LEFT, 4.0)))
    for stamp in np.arange(0.1, 1, 0.1):
        memory.update(view(stamp=stamp))
    assert ids(memory, "picture") == [1]
    memory.update(view(stamp=3))
    assert ids(memory, "picture") == []


def test_one_wrong_view_is_outvoted_and_lowers_the_confidence(memory, view):
    for stamp, label in enumerate(["chair", "chair", "chair", "sofa"]):
        (thing,) = memory.update(view((label, LEFT, 2.0), stamp=stamp)).in_view
    assert (thing.id, thing.label) == (1, "chair")
    assert thing.confidence < 0.7
    assert thing.confidences["sittable"] == pytest.approx(0.95)


def test_a_hedge_does_not_undo_a_name(memory, view):
    for stamp, label in enumerate(["soda", "coke", "soda", "soda"]):
        (thing,) = memory.update(view((label, LEFT, 2.0), stamp=stamp)).in_view
    assert (thing.label, thing.confidence) == ("coke", pytest.approx(0.9))


def test_a_part_belongs_to_its_whole(memory, view):
    memory.update(view(CHAIR))
    cards = ("chair", RIGHT, 2.0), CHAIR, ("chair_back", (20, 40, 50, 60), 2.0, {"whole_id": 2})
    assert memory.update(view(*cards, stamp=1)).in_view[2].whole_id == 1


def test_pieces_become_one_object_when_it_is_seen_whole(memory, view):
    memory.update(view(("chair", (20, 40, 50, 55), 2.0), ("chair", (20, 75, 50, 90), 2.0)))
    memory.update(view(CHAIR, stamp=1))
    assert len(ids(memory)) == 1


def test_the_wall_between_a_chairs_rails_is_no_second_chair(memory, view):
    memory.update(view(CHAIR, ("chair", (25, 45, 45, 52), 4.0)))
    assert ids(memory) == [1]


def test_the_longest_unseen_goes_first_when_memory_is_full(memory, view, monkeypatch):
    monkeypatch.setattr("hier_seg.scene.memory.CAPACITY", 3)
    for stamp in range(6):
        memory.update(view(CHAIR, stamp=stamp, y=10.0 * stamp))
    assert [thing.id for thing in memory.snapshot.everything(10)][:3] == [6, 5, 4]
    assert len(memory.snapshot) <= 4


def test_frames_without_a_pose_carry_nothing_over(memory, view):
    memory.update(view(CHAIR, stamp=None, fixed=False))
    assert len(memory.update(view(stamp=None, fixed=False))) == 0


def test_a_gap_in_tf_hides_memory_without_losing_it(memory, view):
    memory.update(view(CHAIR))
    assert len(memory.update(view(stamp=1, fixed=False))) == 0
    memory.update(view(stamp=2, yaw=np.pi))
    assert ids(memory) == [1]


def test_time_going_back_resets_memory(memory, view):
    memory.update(view(CHAIR, stamp=5))
    assert len(memory.update(view(stamp=1, yaw=np.pi))) == 0


def test_on_a_real_walk_one_chair_stays_one_chair(memory, data):
    """Two chairs that come into view, leave it and come back; their places are in the walk's world frame."""
    chairs = {(-1.15, 1.75): [], (-0.45, 2.2): []}
    perception = Perception()
    for frame in FrameFolder(data / "walk"):
        memory.update(perception.perceive(frame, crop_budget=0))
        for thing in memory.snapshot.in_view:
            if thing.label == "chair" and thing.measurement and thing.seen.coverage > 0.01:
                for place, seen in chairs.items():
                    if np.linalg.norm(thing.measurement.box.center[:2] - place) < 0.3:
                        seen.append(thing.id)
    assert [len(set(seen)) for seen in chairs.values()] == [1, 1]
    assert min(map(len, chairs.values())) >= 8
