from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.datasets.folder import FrameFolder
from hier_seg.evaluation.segmentation import SegmentationScores, evaluate_segmentation, score_objects
from hier_seg.frame import resample_ids
from hier_seg.segmentation.affinity import learned_odds
from hier_seg.segmentation.facets import MAX_FACETS
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.clutter import clutter, cylinder, handle, vessel
from hier_seg.sim.mesh import box, placed
from hier_seg.sim.tabletop import Thing

both_judges = pytest.mark.parametrize("judge", [None, learned_odds], ids=["paper", "learned"])


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def best_node(tree, mask):
    """The node that fits a mask best, and its intersection over union."""
    leaves = tree.leaves[tree.leaves >= 0]
    common, sizes = (tree.accumulate(np.bincount(leaves, x)) for x in (mask[tree.leaves >= 0], None))
    fits = common / (sizes + mask.sum() - common)
    return int(fits.argmax()), fits.max()


def object_at(tree, mask):
    objects = tree.object_image(*mask.shape[::-1])
    return objects == np.bincount(objects[mask]).argmax()


def assert_valid(tree, frame):
    count, nodes = tree.leaf_count, np.arange(len(tree.parent))
    assert count <= MAX_FACETS
    assert tree.leaves.dtype == tree.parent.dtype == tree.adjacency.dtype == tree.objects.dtype == np.int32
    assert -1 <= tree.leaves.min() <= tree.leaves.max() < count
    assert ((tree.parent > nodes) | (tree.parent == -1)).all()
    assert (np.bincount(tree.parent + 1, minlength=len(nodes) + 1)[1:] == 2 * (nodes >= count)).all()
    assert np.isfinite(tree.cut_cost).all()
    assert ((tree.cut_cost > 0) == (nodes >= count)).all()
    assert (tree.adjacency[:, 0] < tree.adjacency[:, 1]).all()
    assert set(tree.objects) - {0} == set(range(1, tree.objects.max(initial=0) + 1))
    if tree.leaves.shape == frame.depth.shape:
        assert (tree.leaves[frame.depth == 0] == -1).all()
    # Each object is one node: some node has all of its leaves and no other.
    members = tree.accumulate(np.eye(tree.objects.max(initial=0) + 1)[tree.objects])
    whole = (members == np.bincount(tree.objects, minlength=1)) & (
        members == members.sum(axis=1, keepdims=True)
    )
    assert whole.any(axis=0)[1:].all()


@both_judges
def test_a_mug_splits_into_handle_inside_and_outside(shoot, judge):
    frame, truth = shoot(
        [Thing(vessel([(0.05, 0), (0.05, 0.12)])), Thing(handle(0.05, 0.12, 0.04, 0.008))], (0, -0.5, 0.5)
    )
    tree = Segmenter(judge).segment(frame)
    rim_front = 218  # The image row of the near side of the rim.
    inside, outside, grip = (
        tree.leaves[rim_front - 30, 320],
        tree.leaves[rim_front + 35, 320],
        best_node(tree, truth == 2),
    )
    assert grip[1] > 0.5
    assert len({inside, outside, grip[0]}) == 3
    assert {inside, outside}.isdisjoint(tree.leaves_under(grip[0]))
    mug, fit = best_node(tree, truth > 0)
    assert fit > 0.9
    assert all(mug in tree.chain(part) for part in (inside, outside, grip[0]))


@both_judges
def test_an_occluded_box_is_rejoined(shoot, behind_a_cylinder, judge):
    frame, truth = shoot(behind_a_cylinder((0.2, 0.4, 0.8), (0.2, 0.4, 0.8)))
    tree = Segmenter(judge).segment(frame)
    assert overlap(object_at(tree, truth == 1), (truth == 1) | (truth == 2)) > 0.9
    assert overlap(object_at(tree, truth == 3), truth == 3) > 0.9


@both_judges
def test_aligned_boxes_with_the_table_showing_between_them_stay_apart(shoot, judge):
    frame, truth = shoot([Thing(box((x, 0, 0), (x + 0.1, 0.06, 0.12))) for x in (-0.13, 0.03)])
    assert overlap(object_at(Segmenter(judge).segment(frame), truth == 1), truth == 1) > 0.9


def test_stacked_boxes_of_one_colour_are_two_objects(shoot):
    lower, upper = box((-0.12, -0.09, 0), (0.12, 0.09, 0.05)), box((-0.08, -0.05, 0.05), (0.08, 0.05, 0.1))
    frame, truth = shoot([Thing(lower), Thing(upper.moved(placed(yaw=0.4)))])
    tree = Segmenter().segment(frame)
    assert min(overlap(object_at(tree, truth == n), truth == n) for n in (1, 2)) > 0.9


@pytest.mark.parametrize("step", [0.001, 0.02], ids=["raw", "2 cm steps"])
def test_table_floor_and_wall_support_and_a_can_across_the_room_is_an_object(shoot, step):
    room = [Thing(box((-3, -3, -0.8), (3, 0.6, -0.7))), Thing(box((-3, 0.6, -0.8), (3, 0.7, 2)))]
    frame, truth = shoot([*room, Thing(cylinder(0.033, 0.12), (0.8, 0.1, 0.1))], (0.2, -1.6, 0.8))
    tree = Segmenter().segment(replace(frame, depth=np.round(frame.depth / step) * np.float32(step)))
    assert min((tree.object_image(640, 480)[truth == n] == 0).mean() for n in (0, 1, 2)) > 0.95
    assert overlap(object_at(tree, truth == 3), truth == 3) > 0.7


def test_the_floor_of_a_pot_belongs_to_the_pot(shoot):
    frame, truth = shoot([Thing(vessel([(0.09, 0), (0.1, 0.06)], 0.003), (0.2, 0.6, 0.3))], (0, -0.4, 0.6))
    assert overlap(object_at(Segmenter().segment(frame), truth == 1), truth == 1) > 0.93


def test_learned_weights_beat_the_papers_on_heaps_never_trained_on():
    heaps = [clutter(seed) for seed in range(1000, 1008)]
    paper, learned = (
        SegmentationScores.mean(score_objects(cut(x).object_image(640, 480), ids.clip(0)) for x, ids in heaps)
        for cut in (Segmenter(None).segment, Segmenter().segment)
    )
    assert learned.overlap_f > max(92, paper.overlap_f + 3)


def test_the_accuracy_on_real_table_tops_holds(data):
    folder = FrameFolder(data / "osd/val")
    scores = evaluate_segmentation((frame, folder.label(frame.name)) for frame in folder)
    assert scores.overlap_f >= 94
    assert scores.boundary_f >= 88
    assert scores.good_objects >= 93
    assert scores.true_positive >= 97
    assert scores.false_positive <= 2.5


@pytest.mark.parametrize("size", [(320, 240), (848, 480), (1920, 1080)])
def test_other_image_sizes_give_the_same_objects(shoot, behind_a_cylinder, size):
    frame, truth = shoot(behind_a_cylinder((0.2, 0.4, 0.8), (0.2, 0.4, 0.8))[1:])
    tree = Segmenter().segment(frame.resized(*size))
    assert_valid(tree, frame.resized(*size))
    assert score_objects(tree.object_image(*size), resample_ids(truth.clip(0), *size)).overlap_f > 95


def test_a_frame_without_a_stamp_does_not_depend_on_the_one_before():
    frame, segmenter = clutter(1000)[0], Segmenter()
    first = segmenter.segment(frame)
    segmenter.segment(replace(frame, depth=frame.depth * np.float32(1.001)))
    again = segmenter.segment(frame)
    np.testing.assert_array_equal(again.leaves, first.leaves)
    np.testing.assert_array_equal(again.parent, first.parent)


RNG = np.random.default_rng(0)
AWKWARD = {
    "empty": np.zeros((480, 640)),
    "one pixel": np.pad([[1.0]], ((200, 279), (300, 339))),
    "one speck": np.pad(np.ones((6, 6)), ((200, 274), (300, 334))),
    "one wall": np.ones((480, 640)),
    "pure noise": RNG.uniform(0.5, 5, (480, 640)),
    "fine noise": RNG.normal(1, 0.02, (480, 640)),
    "thousands of patches": np.kron(RNG.uniform(1, 1.2, (60, 80)), np.ones((8, 8))),
    "thousands of aligned patches": np.kron(
        1 + 0.05 * (np.indices((48, 64)).sum(axis=0) % 2), np.ones((10, 10))
    ),
    "not numbers": RNG.choice([np.nan, np.inf, -1, 1e-30, 1e30, 1], (60, 80)).repeat(8, 0).repeat(8, 1),
}


@both_judges
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_depth_gives_a_valid_tree(frame_of, name, judge):
    frame = frame_of(AWKWARD[name])
    assert_valid(Segmenter(judge).segment(frame), frame)


@given(st.integers(16, 200), st.integers(16, 200), st.integers(1, 30), st.floats(0, 1), st.floats(0.06, 45))
def test_any_blocky_depth_gives_a_valid_tree(frame_of, width, height, blocks, holes, far):
    rng = np.random.default_rng(blocks)
    depth = rng.uniform(0.8 * far, far, (blocks, blocks)) * (rng.random((blocks, blocks)) >= holes)
    frame = frame_of(resample_ids(depth, width, height))
    assert_valid(Segmenter().segment(frame), frame)
