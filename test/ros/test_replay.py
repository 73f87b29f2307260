"""Frames through the three processes, in lock step."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hier_seg.msg import Attention, HierLabelArray, SegmentTree
from hier_seg.srv import TeachObject
from replay_cases import Reply, assert_replay, real_rooms
from scipy.ndimage import distance_transform_edt
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from tf2_ros import StaticTransformBroadcaster
from visualization_msgs.msg import MarkerArray

from hier_seg.ros.checking import LockStep
from hier_seg.ros.geometry import from_point, to_header, to_transform
from hier_seg.ros.graph import perception
from hier_seg.ros.processes import Processes
from hier_seg.ros.qos import LATCHED, NEWEST
from hier_seg.ros.running import background_node
from hier_seg.scene.shapes import upright_pose
from hier_seg.segmentation.segmenter import Segmenter

from ..waiting import LONG, until


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    return tmp_path_factory.mktemp("taught") / "taught.json"


@pytest.fixture(scope="module")
def node(domain, taught):
    graph = perception(namespace="robot1").with_camera("replay").with_parameters("labeler", taught=taught)
    with Processes(graph), background_node("test", "robot1") as node:
        yield node


@pytest.fixture(scope="module")
def replay(node):
    return LockStep(node)


def show(replay, *frames):
    assert len(list(replay.play(frames))) == len(frames)


def listen(node, kind, topic, qos=NEWEST):
    heard = []
    node.create_subscription(kind, topic, heard.append, qos)
    return heard


def test_a_generated_kitchen_gets_the_right_answers(replay, kitchen, tmp_path):
    assert_replay(replay, kitchen, tmp_path)


def test_real_rooms_get_the_right_answers(replay, data, tmp_path):
    assert_replay(replay, real_rooms(data), tmp_path)


def test_an_object_out_of_view_keeps_its_id_and_place(replay, kitchen):
    show(replay, kitchen.fridge.frame)
    before = replay.client.find("fridge")
    show(replay, kitchen.chairs.frame)
    after = replay.client.find("fridge")
    assert after.object.id == before.object.id
    assert np.allclose(from_point(after.pose.pose.position), from_point(before.pose.pose.position), atol=0.5)


def test_a_pose_is_in_the_requested_frame_or_not_given(node, replay, kitchen):
    show(replay, kitchen.fridge.frame)
    missing = replay.client.find("fridge", frame_id="dock")
    assert (missing.found, missing.error_code, missing.object.has_pose) == (False, Reply.NO_TRANSFORM, False)

    dock = to_transform(to_header("map", 0), "dock", upright_pose((1, 2, 0), np.pi / 2))
    StaticTransformBroadcaster(node).sendTransform(dock)
    until(lambda: replay.client.find("fridge", frame_id="dock").found)
    x, y, z = from_point(replay.client.find("fridge").pose.pose.position)
    docked = replay.client.find("fridge", frame_id="/dock").pose
    assert docked.header.frame_id == "dock"
    assert np.allclose(from_point(docked.pose.position), (y - 2, 1 - x, z))


def test_without_depth_there_are_labels_but_no_pose(replay, kitchen):
    frame = kitchen.fridge.frame
    show(replay, replace(frame, depth=0 * frame.depth, stamp=None, pose=None))
    reply = replay.client.find("fridge")
    assert (reply.found, reply.error_code, reply.object.label) == (False, Reply.NO_DEPTH, "fridge")


def test_asking_tells_the_labeler_what_to_attend_to(node, replay):
    heard = listen(node, Attention, "attention", LATCHED)
    until(lambda: replay.client.find("Coca-Cola") and heard and heard[-1].labels[:2] == ["coke", "soda"])


def test_every_topic_shows_the_fridge(node, replay, kitchen):
    kinds = {
        "segments": SegmentTree,
        "labels": HierLabelArray,
        "overlay": Image,
        "labelled_cloud": PointCloud2,
        "object_markers": MarkerArray,
    }
    heard = {topic: listen(node, kind, topic) for topic, kind in kinds.items()}
    hierarchy = listen(node, String, "hierarchy", LATCHED)
    until(lambda: show(replay, kitchen.fridge.frame) or (hierarchy and all(heard.values())))
    segments, labels, overlay, cloud, markers = (messages[-1] for messages in heard.values())

    assert len(segments.parent) > len(segments.objects) > 3
    assert any(label.label == "fridge" and label.has_pose for label in labels.labels)
    assert (overlay.width, overlay.height, overlay.encoding) == (640, 480, "rgb8")
    names = np.array([entry["name"] for entry in json.loads(hierarchy[-1].data)])
    on_fridge = np.char.startswith(names[np.frombuffer(cloud.data, np.uint32)[4::5]], "fridge")
    assert on_fridge.mean() == pytest.approx(
        kitchen.fridge.mask[kitchen.fridge.frame.depth > 0].mean(), rel=0.3
    )
    assert "fridge" in {marker.text for marker in markers.markers}


def test_a_taught_object_is_found_and_stored(node, replay, kitchen, taught):
    show(replay, kitchen.chairs.frame)
    objects = Segmenter().segment(kitchen.chairs.frame).object_image(640, 480) * kitchen.chairs.mask
    chair = objects == np.bincount(objects[objects > 0]).argmax()
    v, u = map(int, np.unravel_index(distance_transform_edt(chair).argmax(), chair.shape))
    teach = node.create_client(TeachObject, "teach_object")
    assert teach.wait_for_service(LONG)

    refused = teach.call(TeachObject.Request(name="throne", u=u, v=v, type_of="chiar"))
    assert not refused.success
    assert "chair" in refused.message
    learned = teach.call(TeachObject.Request(name="My throne", u=u, v=v, type_of="chair"))
    assert (learned.success, learned.label) == (True, "my_throne"), learned.message

    show(replay, kitchen.chairs.frame)
    kitchen.chairs.assert_holds(replay.client.find("my throne"))
    assert "my_throne" in taught.read_text()
