"""Each kernel against a plain statement of what it does."""

from collections import Counter

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from hier_seg.segmentation import borders as border
from hier_seg.segmentation import shapes
from hier_seg.segmentation.affinity import dense_relu
from hier_seg.segmentation.facets import find_facets
from hier_seg.segmentation.normals import make_cloud
from hier_seg.segmentation.planes import fit_planes, plane_moments
from hier_seg.segmentation.regions import COLOR, POINT, Regions
from hier_seg.segmentation.smoothing import TemporalFilter, blur, depth_step, smooth_depth
from hier_seg.sim.clutter import clutter

NORMAL = np.array([0.36, -0.48, -0.8])


def cloud_of(frame):
    return make_cloud(smooth_depth(frame, TemporalFilter()))


@pytest.fixture
def slope(frame_of):
    """A plane with the normal NORMAL, one metre from the camera."""
    return frame_of(-1 / (frame_of(np.ones((240, 320))).points() @ NORMAL))


@pytest.fixture(scope="module")
def regions():
    frame = clutter(1000)[0].resized(320, 240)
    cloud = cloud_of(frame)
    return Regions.of(cloud, frame.color, find_facets(cloud))


def test_blur_is_a_1_2_1_kernel_that_leaves_jumps_and_holes_alone():
    w = np.random.default_rng(0).normal(1, 0.001, (9, 9)).astype(np.float32)
    noise = np.full_like(w, 0.01)
    expected = ndimage.convolve1d(w, [0.25, 0.5, 0.25], axis=0)
    np.testing.assert_allclose(blur(w, noise, noise, 9, 0.0)[1:-1], expected[1:-1], rtol=1e-6)
    w[4:, :4], w[4, 4:] = 2, 0
    np.testing.assert_array_equal(blur(w, noise, noise, 9, 0.0)[3:5], w[3:5])


def test_the_step_that_depth_was_rounded_to_is_found(slope):
    assert depth_step(1 / (np.round(slope.depth / 0.02) * 0.02)) == pytest.approx(0.02, rel=0.01)


def test_the_edges_of_a_noiseless_scene_are_not_taken_for_rounding():
    assert depth_step(np.kron(1 + np.indices((12, 16)).sum(axis=0) % 2, np.ones((20, 20)))) == 0


def test_temporal_smoothing_calms_a_still_scene_and_leaves_no_ghost():
    rng, smooth, noise = np.random.default_rng(0), TemporalFilter(), np.full((60, 80), 0.002, np.float32)
    for index in range(12):
        mean = smooth(rng.normal(1, 0.001, noise.shape).astype(np.float32), noise, index / 30)
    assert mean.std() < 0.0004
    moved = np.ones_like(noise)
    moved[:5, :5] = 1.5
    assert (smooth(moved, noise, 12 / 30)[:5, :5] == 1.5).all()


@pytest.mark.parametrize(("stamp", "jumped"), [(None, 0), (5.0, 0), (0.9, 0), (1.03, 20)])
def test_unrelated_late_rewound_and_moving_frames_are_not_averaged(stamp, jumped):
    smooth, noise = TemporalFilter(), np.full((60, 80), 0.002, np.float32)
    smooth(np.ones_like(noise), noise, 1.0)
    w = np.full_like(noise, 1.001)
    w[:jumped] = 2
    np.testing.assert_array_equal(smooth(w, noise, stamp), w)


def test_normals_are_the_cross_product_of_the_tangents(slope):
    cloud, points = cloud_of(slope), slope.points()
    cross = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    expected = cross / np.linalg.norm(cross, axis=-1, keepdims=True)
    np.testing.assert_allclose(cloud.normals.transpose(1, 2, 0)[9:-9, 9:-9], expected[9:-9, 9:-9], atol=0.003)
    assert cloud.edges[9:-9, 9:-9].max() < 0.01


def test_a_crease_and_a_jump_are_edges_between_facets_and_edge_points_are_assigned(frame_of):
    columns = np.arange(320) * np.ones((240, 1))
    cloud = cloud_of(frame_of(1 / (1 + 0.002 * np.abs(columns - 100.5)) + 0.1 * (columns > 220)))
    assert set(np.flatnonzero(cloud.edges[120, 5:-5] >= 1) // 10) == {9, 21}
    row = find_facets(cloud).ids[120]
    assert np.flatnonzero(np.diff(row[2:-2])).tolist() == pytest.approx([98, 218], abs=1)
    assert row.min() >= 0


def test_a_wire_before_a_wall_grows_into_a_region_of_remaining_points(frame_of):
    depth = np.ones((240, 320))
    depth[50:150, 100:102] = 0.8
    facets = find_facets(cloud_of(frame_of(depth)))
    assert facets.remaining[facets.ids[100, 100]]
    assert (facets.ids == facets.ids[100, 100]).sum() == pytest.approx(200, abs=6)


def test_a_plane_is_fitted_from_sums(slope):
    ids, points = np.zeros((240, 320), np.int32), slope.points().transpose(2, 0, 1).copy()
    assert fit_planes(plane_moments(ids, 1, points, 1 / slope.depth))[0] == pytest.approx(
        [*NORMAL, 1, 0], abs=1e-3
    )


def test_merged_regions_measure_their_own_pixels(regions):
    merged = regions.merged(np.arange(len(regions)) % 7)
    view = merged.view
    for index in range(7):
        mask = (view.facets.ids >= 0) & (view.facets.ids % 7 == index)
        points = view.cloud.points[:, mask].T
        np.testing.assert_allclose(merged.means[index, POINT], points.mean(axis=0, dtype=float), atol=1e-6)
        np.testing.assert_allclose(merged.means[index, COLOR], view.color[mask].mean(axis=0))
        assert merged.high[index] == pytest.approx(
            (points @ view.ground[:3]).max() + view.ground[3], abs=1e-5
        )
        assert cdist(merged.samples[index, POINT].T, points).min(axis=1).max() < 1e-6


def test_borders_count_the_neighbouring_pixels_of_each_pair(regions):
    ids, found = regions.view.facets.ids, border.Borders.of(regions)
    steps = np.vstack([np.stack([x[:-1].ravel(), x[1:].ravel()], axis=1) for x in (ids, ids.T)])
    expected = Counter(map(frozenset, steps[(steps.min(axis=1) >= 0) & (np.ptp(steps, axis=1) > 0)].tolist()))
    direct = zip(found.pairs.tolist(), found.sums[:, border.DIRECT], strict=True)
    assert {frozenset(pair): count for pair, count in direct if count} == expected
    assert (np.diff(regions.sizes[found.pairs]) <= 0).all()


def test_sides_and_distances_of_samples_agree_with_numpy(regions):
    samples, margin, a, b = regions.samples, shapes.margins(regions), np.arange(20), np.arange(20) + 1
    between = samples[b, POINT, None, :] - samples[a, POINT, ::2, None]
    heights = (samples[a, 3:6, ::2, None] * between).sum(axis=1).reshape(20, -1)
    expected = np.mean([heights > margin[b, None], heights < -margin[b, None], heights.clip(0)], axis=2).T
    np.testing.assert_allclose(shapes.sides(samples, a, b, margin), expected, atol=0.003)
    least = np.array([cdist(samples[i, POINT].T, samples[i + 1, POINT].T).min(axis=0) for i in a])
    expected = np.stack([least.min(axis=1), np.sqrt(np.square(least).mean(axis=1))], axis=1)
    np.testing.assert_allclose(
        shapes.nearest_distances(samples, np.stack([a, b], axis=1), 0), expected, rtol=1e-4
    )


@pytest.mark.parametrize("outwards", [1, -1])
def test_the_axis_of_a_round_wall_is_found_from_inside_and_outside(outwards):
    angle, samples = np.linspace(0, 2.5, 32), np.zeros((1, 9, 32), np.float32)
    samples[0, 3:5] = outwards * np.array([np.cos(angle), np.sin(angle)])
    samples[0, :2] = np.array([[0.2], [0.3]]) + 0.05 * outwards * samples[0, 3:5]
    axis = shapes.fit_axes(shapes.axis_moments(samples, np.eye(3)[:2]))[0]
    assert axis[:3] == pytest.approx([0.2, 0.3, 0], abs=0.001)


def test_sight_lines_tell_an_occlusion_from_a_gap(frame_of):
    depth = np.full((240, 320), 2.0)
    depth[100:140, 60:260] = 1
    for between, column in ((0.8, shapes.HIDDEN), (2, shapes.FREE), (0, shapes.UNSEEN)):
        depth[100:140, 80:240] = between
        frame = frame_of(depth)
        cloud = cloud_of(frame)
        parts = Regions.of(cloud, frame.color, find_facets(cloud))
        ends = parts.view.facets.ids[120, [70, 250]].astype(np.int64)
        assert shapes.sight_lines(parts, ends[None])[0, column] > 0.9


def test_a_dense_layer_agrees_with_numpy():
    inputs, layer = np.split(np.random.default_rng(0).standard_normal((81, 40), np.float32), [40])
    for rows in (0, 1, 7, 40):
        expected = (inputs[:rows] @ layer[:-1] + layer[-1]).clip(0)
        np.testing.assert_allclose(dense_relu(inputs[:rows], layer), expected, atol=1e-4)
