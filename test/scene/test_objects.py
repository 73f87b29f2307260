import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hier_seg.scene.objects import locate

BOX = (54, 34, 106, 86)


def test_a_card_has_its_true_place_and_size(view):
    (seen,) = view(("picture", BOX, 2.0)).objects
    assert seen.measurement.position == pytest.approx([0, 0, 2], abs=0.02)
    assert seen.measurement.size == pytest.approx([0.8, 0, 0.8], abs=0.05)
    assert seen.measurement.pose[:3, 2] == pytest.approx([0, -1, 0])


def test_a_mask_that_bleeds_onto_the_wall_changes_neither_pose_nor_size(view):
    observation = view(("picture", BOX, 2.0))
    observation.labeling.instances[34:86, 54:106] = 1
    observation.frame.depth[34:86, 54:66] = 4.0
    (seen,) = locate(observation.frame, observation.labeling).objects
    assert seen.measurement.position[2] == pytest.approx(2.0)
    assert seen.measurement.size[:2] == pytest.approx([0.61, 0], abs=0.05)


def test_glass_gets_no_pose_from_the_background_at_its_edge(view):
    observation = view(("window", BOX, 4.0))
    observation.frame.depth[36:84, 56:104] = 0
    (seen,) = locate(observation.frame, observation.labeling).objects
    assert seen.measurement is None
    assert seen.pixel == (80, 60)


def test_a_whole_is_measured_with_its_parts(view):
    whole, _ = view(("fridge", BOX, 2.0), ("fridge_door", BOX, 2.0, {"whole_id": 1})).objects
    assert whole.measurement.size[0] == pytest.approx(0.8, abs=0.05)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**31), st.floats(0, 1), st.integers(1, 60), st.integers(1, 60))
def test_a_pose_is_always_a_measured_pixel_of_the_region(view, seed, holes, width, height):
    observation = view(("box", (50, 30, 50 + width, 30 + height), 1.5))
    depth, rng = observation.frame.depth, np.random.default_rng(seed)
    depth += rng.uniform(0, 0.2, depth.shape).astype(np.float32)
    depth[rng.random(depth.shape) < holes] = 0
    (seen,) = locate(observation.frame, observation.labeling).objects
    u, v = seen.pixel
    assert observation.labeling.instances[v, u] == 1
    if seen.measurement:
        assert depth[v, u] > 0
        assert seen.measurement.position == pytest.approx(observation.frame.points()[v, u], abs=1e-5)


@pytest.mark.parametrize(("measured", "posed"), [(3.7, True), (6.0, False), (1.0, False)])
def test_sparse_depth_gives_a_pose_only_if_its_surroundings_agree(view, measured, posed):
    observation = view(("oven", BOX, measured))
    observation.frame.depth[34:86, 54:106] *= np.random.default_rng(0).random((52, 52)) < 0.35
    (seen,) = locate(observation.frame, observation.labeling).objects
    assert (seen.measurement is not None) == posed
