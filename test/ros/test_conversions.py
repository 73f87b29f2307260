"""What goes into a message comes out of it."""

import math
import time
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest
from hier_seg.srv import FindObject
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker

from hier_seg.labeling.result import Labeling, Region
from hier_seg.ros import markers
from hier_seg.ros.geometry import from_point, to_header
from hier_seg.ros.labels import from_hierarchy, from_labels, to_hierarchy, to_labels
from hier_seg.ros.running import background_node
from hier_seg.ros.views import from_segments, from_view, to_segments, to_view
from hier_seg.ros.world import World
from hier_seg.scene.objects import locate
from hier_seg.scene.shapes import upright_pose
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.tasks.find import FindError, Match, Query
from hier_seg.tasks.outcome import Plan

HEADER = to_header("camera", 12.5)


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("compress", [False, True])
def test_a_frame_and_its_tree_arrive_as_they_left(kitchen, compress):
    frame = replace(kitchen.fridge.frame, stamp=12.5)
    tree = Segmenter().segment(frame)
    message = sent(to_segments(tree, to_view(HEADER, frame, "map", compress)))
    arrived = from_view(message.view)
    assert (arrived.intrinsics, arrived.stamp) == (frame.intrinsics, 12.5)
    assert np.abs(arrived.color.astype(int) - frame.color).mean() <= 3 * compress
    np.testing.assert_allclose(arrived.depth, frame.depth, atol=5.1e-4)
    np.testing.assert_allclose(arrived.pose, frame.pose, atol=1e-6)
    for field in ("leaves", "parent", "cut_cost", "adjacency", "objects"):
        np.testing.assert_array_equal(getattr(from_segments(message), field), getattr(tree, field))


@pytest.mark.parametrize("compress", [False, True])
def test_labels_arrive_as_they_left(kitchen, compress):
    frame, instances = kitchen.fridge.frame, np.ones((480, 640), np.uint16)
    instances[200:240, 300:320] = 300
    regions = (
        Region(1, 0, "fridge", 0.75, {"appliance": 0.875}, (0, 0, 640, 480), (100, 100)),
        Region(
            300, 1, "fridge_handle", 0.5, {"fridge": 0.75}, (300, 200, 320, 240), (310, 220), pending=True
        ),
    )
    observation = locate(frame, Labeling(instances + 7, instances, regions))
    arrived = from_labels(sent(to_labels(observation, to_view(HEADER, frame, "map", compress))))
    np.testing.assert_array_equal(arrived.labeling.instances, instances)
    np.testing.assert_array_equal(arrived.labeling.labels, instances + 7)
    for left, got in zip(observation.objects, arrived.objects, strict=True):
        assert got.region == replace(left.region, pixel=left.pixel)
        assert got.coverage == pytest.approx(left.coverage)
        for field in map(attrgetter, ("pose", "box.pose", "size", "points")):
            np.testing.assert_allclose(field(got.measurement), field(left.measurement), atol=5.1e-4)


def test_the_hierarchy_arrives_as_it_left(hierarchy):
    assert from_hierarchy(sent(to_hierarchy(hierarchy))).labels == hierarchy.labels


@pytest.mark.parametrize("code", [*FindError, *Match], ids=lambda code: code.name)
def test_the_services_constants_are_the_librarys(code):
    assert getattr(FindObject.Response, code.name) == code


def test_a_plan_shows_its_grasp_and_the_doors_arc():
    poses = [upright_pose((1, y, 1), 0) for y in (0.0, 0.1, 0.2)]
    arrow, arc = map(sent, markers._plan_markers(Plan(grasps=poses[:1], door_arc=poses)))
    assert (arrow.type, arc.type) == (Marker.ARROW, Marker.LINE_STRIP)
    assert from_point(arrow.points[1]) == pytest.approx((1, 0, 1))
    assert [point.y for point in arc.points] == [0.0, 0.1, 0.2]


def test_a_change_of_fixed_frame_empties_memory_and_alarms_the_tasks(domain, kitchen, hierarchy):
    frame, whole = kitchen.fridge.frame, np.ones((480, 640), np.uint16)

    def see(label, stamp, fixed_frame):
        regions = (Region(1, 0, label, 0.9, {}, (0, 0, 640, 480), (320, 240)),)
        view = to_view(to_header("camera", stamp), frame, fixed_frame, False)
        world.absorb(to_labels(locate(frame, Labeling(whole, whole, regions)), view), time.monotonic())

    with background_node("task") as node:
        world = World(node)
        world.set_hierarchy(hierarchy)
        see("fridge", 1, "odom")
        assert world.silence() < math.inf
        see("wall", 2, "map")
        assert world.silence() == math.inf
        assert not world.find(Query("fridge"))[0].found
        assert world.find(Query("wall"))[1].frame_id == "map"
