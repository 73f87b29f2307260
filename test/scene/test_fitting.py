"""Handles, grasps and placements, against rendered scenes with Kinect noise."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hier_seg.scene.grasps import fit_vessel, vessel_grasps
from hier_seg.scene.handles import fit_front
from hier_seg.scene.placements import placements
from hier_seg.scene.shapes import UP, Box, pose_from_axes, transform, untransform, upright_pose
from hier_seg.sim import furniture, items
from hier_seg.sim.fridge import fridge
from hier_seg.sim.render import Renderer
from hier_seg.sim.rooms import living_room
from hier_seg.sim.world import Scene

LIGHTING = living_room(0).lighting


def photograph(bodies, eye, point):
    """Furniture faces -y, with its back at y = 0."""
    forward = np.subtract(point, eye)
    pose = pose_from_axes(eye, forward, np.cross(forward, UP))[:, [1, 2, 0, 3]]
    frame, truth = Renderer(Scene(tuple(bodies), LIGHTING, np.zeros(3))).render(
        pose, np.random.default_rng(0)
    )
    return replace(frame, depth=np.where(frame.depth < 4, frame.depth, 0)), truth


def front_of(hierarchy, bodies, eye=(0.2, -1.95, 1.55), point=(0, -0.68, 1.05), labelled=True):
    frame, truth = photograph(bodies, eye, point)
    ragged = cv2.dilate(truth.mask(hierarchy, "fridge_handle").view(np.uint8), np.ones((15, 15))) > 0
    return fit_front(frame, np.array([0, -0.5, 1.05]), truth.mask(hierarchy, "fridge"), ragged & labelled)


def test_handles_and_hinges_of_every_kind_are_measured_within_a_centimetre(hierarchy):
    kinds = set()
    for seed in range(10):
        bodies = fridge(np.random.default_rng(seed), ())[:2]
        true, door = bodies[1], front_of(hierarchy, bodies, labelled=seed % 2 == 0).door
        kinds.add((door.swing, door.handle.vertical))
        assert door.swing == true.swing
        grasp = door.grasp().pose
        start, end = transform(true.pose, true.bar)
        share = np.clip((grasp[:3, 3] - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        assert np.linalg.norm(start + share * (end - start) - grasp[:3, 3]) < 0.006
        assert grasp[:3, 0] == pytest.approx([0, 1, 0], abs=0.02)
        opened = true.turned(1.4).pose @ np.linalg.inv(true.pose) @ grasp
        assert np.linalg.norm(door.arc(grasp, 0.0, 1.4)[-1][:3, 3] - opened[:3, 3]) < 0.012
    assert len(kinds) == 4


def test_a_door_without_a_handle_gives_no_grasp(hierarchy):
    cabinet, door = fridge(np.random.default_rng(0), ())[:2]
    bare = replace(door, pieces=[piece for piece in door.pieces if piece.part != "fridge_handle"])
    assert front_of(hierarchy, [cabinet, bare]) is None


def test_a_hinge_that_is_out_of_view_is_not_guessed(hierarchy):
    bodies = fridge(np.random.default_rng(0), ())[:2]
    side = -bodies[1].swing * 0.55
    front = front_of(hierarchy, bodies, eye=(side, -1.7, 1.55), point=(side, -0.68, 1.05))
    assert front.door is None


def on_table(*things):
    table = furniture.table(np.random.default_rng(0), 1.0, 0.7, 0.75)
    return [table, *(thing.moved(upright_pose((x, -0.5, 0.75), 0.3)) for thing, x in things)]


def vessel_of(bodies):
    frame, truth = photograph(bodies, (0, -1.3, 1.55), (0, -0.5, 0.8))
    mask = (truth.instances() == 2) & (frame.depth > 0)
    mask[:, :320] = False  # Half of it is enough to say which thing is meant.
    return fit_vessel(frame, transform(frame.pose, frame.points()[mask]))


EYE = np.array([0, -1.3, 1.55])


def test_a_can_is_grasped_from_the_side_on_its_axis():
    vessel = vessel_of(on_table((items.can(np.random.default_rng(0), "coke"), 0)))
    grasp = next(vessel_grasps(vessel, EYE))
    assert grasp.pose[:3, 3] == pytest.approx([0, -0.5, 0.81], abs=0.006)
    assert grasp.pose[:3, 0] == pytest.approx([0, 1, 0], abs=0.05)
    assert list(vessel_grasps(vessel, EYE, opening=0.06)) == []


@pytest.mark.parametrize("make", [items.bowl, items.mug])
def test_what_is_too_wide_is_pinched_by_the_rim(make):
    thing = make(np.random.default_rng(1))
    grasps = list(vessel_grasps(vessel_of(on_table((thing, 0))), EYE, opening=0.07))
    assert grasps
    for grasp in grasps:
        assert grasp.pose[:3, 0] == pytest.approx(-UP)
        assert np.linalg.norm(grasp.pose[:2, 3] - (0, -0.5)) == pytest.approx(thing.bounds[1, 1], abs=0.012)


def test_no_grasp_puts_a_finger_through_a_neighbour():
    can = items.can(np.random.default_rng(0), "coke")
    grasps = list(vessel_grasps(vessel_of(on_table((can, 0), (can, 0.085))), EYE))
    assert grasps
    assert all(abs(grasp.pose[0, 0]) > 0.3 for grasp in grasps)


def spots_on(hierarchy, bodies, size):
    frame, truth = photograph(bodies, (0, -1.6, 1.55), (0, -0.35, 0.6))
    load = Box(upright_pose((size / 2, 0, 0)), np.array([size, size, 0.1]))
    found = placements(frame, np.array([0, -0.35, 0.6]), truth.mask(hierarchy, bodies[0].label), load, 0.09)
    return [Box(release.pose @ load.pose, load.size) for release in found]


def test_a_placement_rests_on_the_table_and_touches_nothing_on_it(hierarchy):
    bodies = on_table((items.bowl(np.random.default_rng(0)), 0))
    spots = spots_on(hierarchy, bodies, 0.15)
    assert spots
    for spot in spots:
        assert spot.center[2] - 0.05 == pytest.approx(0.765, abs=0.01)
        assert (np.abs(untransform(upright_pose((0, -0.35, 0)), spot.center)[:2]) < (0.47, 0.32)).all()
        assert spot.distance(transform(bodies[1].pose, bodies[1].mesh.vertices)).min() > 0


def test_a_load_that_is_too_large_for_a_seat_gets_no_spot(hierarchy):
    chair = [furniture.chair(np.random.default_rng(0))]
    assert spots_on(hierarchy, chair, 0.3)
    assert spots_on(hierarchy, chair, 0.9) == []
