import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from hier_seg.cli.main import main
from hier_seg.datasets.folder import FrameFolder
from hier_seg.scene.shapes import transform, untransform
from hier_seg.sim import shading
from hier_seg.sim.contact import floor
from hier_seg.sim.kinect import KINECT, measure_depth
from hier_seg.sim.mesh import normalized
from hier_seg.sim.rooms import kitchen, living_room
from hier_seg.sim.state import PR2, State
from hier_seg.sim.views import close_ups, kitchen_views

SHAPE = (KINECT.height, KINECT.width)


def measured(depth):
    return measure_depth(depth.astype(np.float32), np.ones(SHAPE, np.float32), np.random.default_rng(0))


@settings(max_examples=8)
@given(st.integers(0, 999))
def test_every_room_has_what_its_tasks_need_and_space_for_the_robot(hierarchy, seed):
    needs = {
        kitchen(seed): ("fridge", "coke", "bowl", "mug", "baseball", "chair"),
        living_room(seed): ("sofa", "chair"),
    }
    for scene, labels in needs.items():
        assert all(scene.find(label) for label in labels)
        assert all((piece.part or body.label) in hierarchy for body in scene.bodies for piece in body.pieces)
        assert floor(State.at_start(scene)).fits(scene.start[None], PR2.base_width)


def test_fridges_differ_in_hinge_and_handle():
    doors = [scene.bodies[scene.find("fridge_door")[0]] for scene in map(kitchen, range(16))]
    assert len({(door.swing, bool(np.ptp(door.bar[:, 2]) > 0)) for door in doors}) == 4


def test_a_seed_always_gives_the_same_frames():
    for (first, _), (again, _) in zip(kitchen_views(3), kitchen_views(3), strict=True):
        assert np.array_equal(first.color, again.color)
        assert np.array_equal(first.depth, again.depth)


def test_the_depth_of_a_labelled_pixel_lies_on_its_body(hierarchy):
    scene, (frame, truth) = kitchen(3), kitchen_views(3)[0]
    index = scene.find("fridge_door")[0]
    door, pixels = scene.bodies[index], (truth.instances() == index + 1) & (frame.depth > 0)
    points = untransform(door.pose, transform(frame.pose, frame.points()[pixels]))
    assert pixels.sum() > 10_000
    assert ((door.bounds[0] - 0.03 < points) & (points < door.bounds[1] + 0.03)).all(axis=1).mean() > 0.98
    assert 0 < truth.mask(hierarchy, "fridge_handle").sum() < truth.mask(hierarchy, "fridge").sum()


def test_depth_noise_grows_with_the_square_of_distance():
    near, far = (np.sqrt(np.mean((measured(np.full(SHAPE, z)) - z) ** 2)) for z in (1.0, 3.0))
    assert near == pytest.approx(0.0016, rel=0.2)
    assert far / near == pytest.approx(9, rel=0.2)
    assert not measured(np.full(SHAPE, 0.45)).any()


def test_a_near_thing_casts_a_shadow_without_depth_on_one_side():
    depth = np.full(SHAPE, 2.0)
    depth[:, 300:400] = 1.0
    missing = np.flatnonzero((measured(depth) == 0).mean(axis=0) > 0.5)
    assert missing.tolist() == pytest.approx(list(range(281, 300)), abs=1)


def test_interpolation_matches_numpy():
    rng = np.random.default_rng(0)
    attributes, rays = rng.normal(size=(9, 5)).astype(np.float32), rng.normal(size=(50, 6)).astype(np.float32)
    faces, triangle = np.arange(9, dtype=np.int32).reshape(3, 3), rng.integers(3, size=50, dtype=np.uint32)
    weights = rng.dirichlet(np.ones(3), 50).astype(np.float32)
    expected = np.einsum("nc,nck->nk", weights, attributes[faces[triangle]])
    expected[:, :3] = normalized(expected[:, :3]) * -np.sign(
        (expected[:, :3] * rays[:, 3:]).sum(1, keepdims=True)
    )
    assert shading.interpolate(triangle, weights[:, 1:].copy(), faces, attributes, rays) == pytest.approx(
        expected, abs=1e-4
    )


def test_light_is_not_averaged_across_a_step_in_depth():
    values, points = np.zeros((8, 8), np.float32), np.zeros((8, 8, 3), np.float32)
    values[:, 4:], points[:, 4:, 2] = 1, 0.5
    normals = np.tile(np.float32([0, 0, 1]), (8, 8, 1))
    assert np.array_equal(shading.average_on_surfaces(values, points, normals), values)
    assert shading.average_on_surfaces(values, 0 * points, normals)[4, 4] == 0.5


def test_render_writes_a_labelled_frame_folder(tmp_path):
    assert (
        CliRunner().invoke(main, ["sim", "render", "--seeds", "5:6", "--out", str(tmp_path)]).exit_code == 0
    )
    folder = FrameFolder(tmp_path)
    names = {entry["id"]: entry["name"] for entry in json.loads((tmp_path / "labels.json").read_text())}
    assert len(folder) == 10
    assert folder[0].pose is None
    assert "fridge_handle" in {names[id] for id in np.unique(folder.label("0005_fridge_handle"))}


def test_close_ups_show_what_they_are_named_for(hierarchy):
    for frame, truth in close_ups(0):
        assert truth.mask(hierarchy, frame.name.rpartition("_")[2]).mean() > 0.2


@pytest.mark.parametrize("seeds", ["5", "5:5", "-1:3", "a:b"])
def test_a_bad_range_of_seeds_is_explained(seeds):
    result = CliRunner().invoke(main, ["sim", "bench", "--task", "soda", "--seeds", seeds])
    assert result.exit_code == 2
    assert "1000:1050" in result.output
