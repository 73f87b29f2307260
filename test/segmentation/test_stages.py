"""Each kernel against a plain statement of what it does."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.lib.recfunctions import structured_to_unstructured
from scipy import ndimage
from scipy.spatial.distance import cdist

from hier_seg.segmentation import borders as border
from hier_seg.segmentation import shapes
from hier_seg.segmentation.affinity import SUREST, load_affinity
from hier_seg.segmentation.facets import find_facets
from hier_seg.segmentation.normals import make_cloud
from hier_seg.segmentation.planes import find_runs, fit_planes, plane_moments
from hier_seg.segmentation.regions import COLOR, POINT, Regions
from hier_seg.segmentation.smoothing import TemporalFilter, blur, depth_step, smooth_depth
from hier_seg.segmentation.vectors import perpendiculars
from hier_seg.sim.clutter import clutter

NORMAL = np.array([0.36, -0.48, -0.8])


def cloud_of(frame):
    return make_cloud(smooth_depth(frame, TemporalFilter()))


def fields(cloud, *names):
    return structured_to_unstructured(cloud.points[list(names)]).reshape(*cloud.edges.shape, -1)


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
    np.testing.assert_allclose(fields(cloud, "nx", "ny", "nz")[9:-9, 9:-9], expected[9:-9, 9:-9], atol=0.003)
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


@given(arrays(np.int32, st.tuples(st.integers(1, 6), st.integers(1, 9)), elements=st.integers(-1, 2)))
def test_runs_cover_each_pixel_with_an_id_once(ids):
    drawn = np.full_like(ids, -1)
    for i, row, start, end in find_runs(ids).tolist():
        drawn[row, start:end] += i + 1
    np.testing.assert_array_equal(drawn, ids)


def test_a_plane_is_fitted_from_sums(slope):
    runs = find_runs(np.zeros((240, 320), np.int32))
    moments = plane_moments(runs, 1, 1 / slope.depth, slope.intrinsics.rays)
    assert fit_planes(moments)[0] == pytest.approx([*NORMAL, 1, 0], abs=1e-3)


def test_merged_regions_measure_their_own_pixels(regions):
    merged = regions.merged(np.arange(len(regions)) % 7)
    view, (up, distance) = merged.view, merged.view.ground
    for index in range(7):
        mask = (view.facets.ids >= 0) & (view.facets.ids % 7 == index)
        points = fields(view.cloud, "x", "y", "z")[mask].astype(float)
        heights, means = points @ up + distance, merged.means[index]
        np.testing.assert_allclose(means[POINT:][:3], points.mean(axis=0), atol=1e-6)
        np.testing.assert_allclose(means[COLOR:][:3], view.colors[mask.ravel()].mean(axis=0))
        assert merged.radii[index] == pytest.approx(np.sqrt(points.var(axis=0).sum()), abs=1e-4)
        assert merged.heights[index] == pytest.approx([heights.min(), heights.max()], abs=1e-5)
        assert cdist(merged.samples[index, :3].T, points).min(axis=1).max() < 1e-6


def test_merged_borders_add_up_and_keep_track_of_which_side_is_nearer(regions):
    found, group = border.Borders.of(regions), np.arange(len(regions)) % 7
    merged = found.merged(group, regions.merged(group).sizes)

    def nearer(pairs, sums):
        table = np.zeros((7, 7))
        np.add.at(table, tuple(pairs.T), sums[:, border.FIRST_NEARER])
        np.add.at(table, tuple(pairs.T[::-1]), sums[:, border.SECOND_NEARER])
        return table

    expected = nearer(group[found.pairs], found.sums) * (1 - np.eye(7))
    assert (expected != expected.T).any()
    np.testing.assert_array_equal(nearer(merged.pairs, merged.sums), expected)
    assert len(set(map(frozenset, merged.pairs.tolist()))) == len(merged.pairs)


def test_borders_count_the_neighbouring_pixels_of_each_pair(regions):
    ids, found = regions.view.facets.ids, border.Borders.of(regions)
    steps = np.vstack([np.stack([x[:-1].ravel(), x[1:].ravel()], axis=1) for x in (ids, ids.T)])
    expected = Counter(map(frozenset, steps[(steps.min(axis=1) >= 0) & (np.ptp(steps, axis=1) > 0)].tolist()))
    direct = zip(found.pairs.tolist(), found.sums[:, border.DIRECT], strict=True)
    assert {frozenset(pair): count for pair, count in direct if count} == expected
    assert (np.diff(regions.sizes[found.pairs]) <= 0).all()


def test_sides_and_distances_of_samples_agree_with_numpy(regions):
    samples, margin, a, b = regions.samples, regions.margins, np.arange(20), np.arange(20) + 1
    between = samples[b, :3, None, :] - samples[a, :3, ::2, None]
    heights = (samples[a, 3:6, ::2, None] * between).sum(axis=1).reshape(20, -1)
    expected = np.mean([heights > margin[b, None], heights < -margin[b, None], heights.clip(0)], axis=2)
    np.testing.assert_allclose(shapes.sides(samples, a, b, margin), expected, atol=0.003)
    least = np.array([cdist(samples[i, :3].T, samples[i + 1, :3].T).min(axis=0) for i in a])
    found = shapes.nearest_distances(samples, np.stack([a, b], axis=1), POINT)
    np.testing.assert_allclose(found, [least.min(axis=1), np.sqrt(np.square(least).mean(axis=1))], rtol=1e-4)


@pytest.mark.parametrize("up", [(0, 0, 1), (0, 0, -1), (0, -1, 0), NORMAL])
def test_perpendiculars_complete_an_orthonormal_basis(up):
    basis = np.array([*perpendiculars(tuple(map(float, up))), up])
    np.testing.assert_allclose(basis @ basis.T, np.eye(3), atol=1e-9)


@pytest.mark.parametrize("outwards", [1, -1])
def test_the_axis_of_a_round_wall_is_found_from_inside_and_outside(outwards):
    angle, samples = np.linspace(0, 2.5, 32), np.zeros((1, 9, 32), np.float32)
    samples[0, 3:5] = outwards * np.array([np.cos(angle), np.sin(angle)])
    samples[0, :2] = np.array([[0.2], [0.3]]) + 0.05 * outwards * samples[0, 3:5]
    axis = shapes.fit_axes(shapes.axis_moments(samples, (0.0, 0.0, 1.0)))[0]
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
        assert shapes.sight_lines(parts, ends[None])[column, 0] > 0.9


@pytest.mark.parametrize("rows", [0, 1, 40])
def test_the_judge_is_a_dense_network_with_bounded_odds(rows):
    layers = load_affinity().layers
    hidden = cues = np.random.default_rng(0).standard_normal((rows, len(layers[0]) - 1), np.float32) / 4
    for layer in layers:
        odds = hidden @ layer[:-1] + layer[-1]
        hidden = odds.clip(0)
    np.testing.assert_allclose(load_affinity().predict(cues), odds[:, 0].clip(-SUREST, SUREST), atol=1e-3)
