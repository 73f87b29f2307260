from dataclasses import replace

import cv2
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from hier_seg.frame import Frame, Intrinsics
from hier_seg.labeling.encoders.dinov2 import CHANNELS
from hier_seg.labeling.evidence import gather_evidence
from hier_seg.labeling.features import describe, sum_tokens, without_depth
from hier_seg.labeling.geometry import measure_geometry
from hier_seg.labeling.proposals.affinity import Affinity, border_cues
from hier_seg.labeling.proposals.objects import border_sums, with_leaves
from hier_seg.labeling.proposals.trees import TREES, grow_trees, merge_below
from hier_seg.labeling.scorers.smoothing import smooth
from hier_seg.segmentation.segmenter import Segmenter

CAMERA = Intrinsics(320, 240, 260.0, 260.0, 159.5, 119.5)
PICTURE = np.s_[33:87, 101:175]


def room(pitch=15.0, roll=0.0):
    """A floor 1.3 m below the camera, and a wall 2.5 m ahead with a red picture on it."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("XZ", [-90 - pitch, roll], degrees=True).as_matrix()
    rays = CAMERA.backproject(np.arange(320), np.arange(240)[:, None], np.ones((240, 320))) @ pose[:3, :3].T
    depth = 1 / np.maximum(rays[..., 2] / -1.3, rays[..., 1] / 2.5)
    color = np.full((240, 320, 3), 170, np.uint8)
    color[PICTURE] = 200, 30, 30
    return Frame(color, depth.astype(np.float32), CAMERA, pose=pose)


def colours_as_tokens(color):
    return np.tile(cv2.resize(color, (32, 24)).astype(np.float32) / 255, CHANNELS // 3)


def evidence_of(frame):
    return gather_evidence(frame, Segmenter().segment(frame), colours_as_tokens)


@pytest.fixture(scope="module")
def evidence():
    return evidence_of(room())


@given(st.floats(10, 45), st.floats(-30, 30))
def test_gravity_is_found_without_a_pose(pitch, roll):
    frame = room(pitch, roll)
    assert measure_geometry(replace(frame, pose=None)).up @ frame.pose[2, :3] > np.cos(np.radians(2))


def test_heights_and_normals_are_those_of_the_room(evidence):
    geometry = evidence.geometry
    assert geometry.lowest == pytest.approx(-1.3, abs=0.01)
    assert geometry.normals[[230, 20], 160] @ geometry.up == pytest.approx([1, 0], abs=0.01)


@settings(max_examples=6)
@given(st.integers(0, 99), st.floats(0, 1))
def test_leaves_are_connected_and_cover_even_noise(seed, holes):
    rng = np.random.default_rng(seed)
    depth = rng.uniform(0.5, 4, (240, 320)) * (rng.random((240, 320)) > holes)
    frame = Frame(rng.integers(0, 256, (240, 320, 3), np.uint8), depth.astype(np.float32), CAMERA)
    leaves = evidence_of(frame).leaves
    assert np.array_equal(np.unique(leaves.image), np.arange(len(leaves)))
    windows = enumerate(ndimage.find_objects(leaves.image + 1))
    assert all(ndimage.label(leaves.image[window] == leaf)[1] == 1 for leaf, window in windows)


def test_a_picture_is_cut_from_its_wall(evidence):
    leaves = evidence.leaves
    share = np.bincount(leaves.image[PICTURE].ravel(), minlength=len(leaves)) / leaves.areas
    assert np.maximum(share, 1 - share) @ leaves.areas > 0.995 * leaves.image.size


def test_borders_are_those_of_the_image(evidence):
    image = evidence.leaves.image
    steps = np.hstack(
        [[image[1:].ravel(), image[:-1].ravel()], [image[:, 1:].ravel(), image[:, :-1].ravel()]]
    )
    pairs, lengths = np.unique(np.sort(steps.T[steps[0] != steps[1]]), axis=0, return_counts=True)
    assert np.array_equal(evidence.leaves.pairs, pairs)
    assert np.array_equal(evidence.leaves.lengths, lengths)


def test_tokens_are_pooled_bilinearly(evidence):
    leaves, tokens = evidence.leaves, np.random.default_rng(0).random((24, 32, 3), np.float32)
    expected = np.zeros((len(leaves), 3))
    np.add.at(expected, leaves.image, cv2.resize(tokens, (320, 240)))
    assert sum_tokens(leaves.image, len(leaves), tokens) == pytest.approx(expected, rel=0.01)


def test_hiding_depth_from_features_is_like_having_none():
    frame = room()
    blind = evidence_of(replace(frame, depth=np.zeros_like(frame.depth)))
    features = describe(blind.sums, np.eye(len(blind.leaves), dtype=bool))
    assert np.array_equal(without_depth(features), features)


def test_a_camera_on_its_side_shows_the_backbone_an_upright_picture():
    def backbone(color):
        seen.append(color)
        return colours_as_tokens(color)

    seen, frame = [], room(roll=90)
    frame.color[:] = 255 * (measure_geometry(frame).heights > 0)[..., None]
    gather_evidence(frame, Segmenter().segment(frame), backbone)
    assert (seen[0][0].min(), seen[0][-1].max()) == (255, 0)


@pytest.fixture(scope="module")
def red(evidence):
    leaves = evidence.leaves
    return np.bincount(leaves.image[PICTURE].ravel(), minlength=len(leaves)) > leaves.areas / 2


@pytest.fixture(scope="module")
def affinity(evidence, red):
    bonds = np.where(np.equal(*red[evidence.leaves.pairs.T]), np.float32(0.9), np.float32(0.1))
    return Affinity(np.zeros((len(red), 1), np.float32), bonds, bonds)


def test_each_tree_is_nested_and_the_learned_ones_hold_the_picture(evidence, red, affinity):
    shares, graph = np.eye(2, dtype=np.float32)[red * 1], nx.Graph(evidence.leaves.pairs.tolist())
    for kind in ("boundary", "category"):
        members = grow_trees([kind], evidence, affinity, shares)
        shared, sizes = members.astype(int) @ members.T, members.sum(axis=1)
        assert ((shared == 0) | (shared == np.minimum.outer(sizes, sizes))).all()
        assert (members == red).all(axis=1).any()
        assert all(nx.is_connected(graph.subgraph(np.flatnonzero(row))) for row in members)
    segments = grow_trees(TREES, evidence, affinity, shares)
    assert len(np.unique(segments, axis=0)) == len(segments)
    groups = merge_below(evidence.leaves, 1 - affinity.bonds, 0.5)
    assert np.array_equal(groups != groups[0], red)


def test_a_borders_cues_do_not_depend_on_which_leaf_comes_first(evidence):
    swapped = replace(evidence, leaves=replace(evidence.leaves, pairs=evidence.leaves.pairs[:, ::-1]))
    assert border_cues(swapped) == pytest.approx(border_cues(evidence), abs=1e-4)


def test_a_proposals_box_and_border_sums_are_those_of_its_leaves(evidence, red):
    proposals, (a, b) = with_leaves(evidence, red[None]), red[evidence.leaves.pairs.T]
    lengths = evidence.leaves.lengths
    inner, outer = border_sums(proposals, lengths[:, None])
    assert (inner[-1, 0], outer[-1, 0]) == (lengths[a & b].sum(), lengths[a != b].sum())
    rows, columns = np.nonzero(red[evidence.leaves.image])
    assert proposals.boxes[-1].tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_smoothing_removes_a_speckle_and_keeps_the_picture(evidence, red, affinity):
    noisy = red.copy()
    noisy[evidence.leaves.image[60, 260]] = True
    shares = smooth(np.eye(2, dtype=np.float32)[noisy * 1], evidence.leaves, affinity.bonds)
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert np.array_equal(shares.argmax(axis=1), red)
