"""Each kind of camera, live over DDS, into a segmenter that has to find the topics by itself."""

import re
import time
from contextlib import ExitStack
from importlib import import_module

import pytest

pytest.importorskip("rclpy")

import rclpy
from hier_seg.msg import SegmentTree
from rclpy.node import Node
from rclpy.qos import QoSProfile, qos_profile_sensor_data

from hier_seg.datasets.bag_writer import TYPESTORE
from hier_seg.ros import status
from hier_seg.ros.environment import private_domain
from hier_seg.ros.qos import LATCHED, NEWEST
from hier_seg.ros.running import every, spin_in_background
from hier_seg.ros.segmenter_node import SegmenterNode
from hier_seg.ros.status import Reports
from hier_seg.ros.views import from_view

from ..waiting import until
from .cameras import BAD, COLOR, DEPTH, GOOD, INFO, assert_is_the_scene, clean, without

RELIABLE = QoSProfile(depth=5)


class Rig:
    """A segmenter, and a driver that sends what `camera(stamp)` gives."""

    def __init__(self):
        self.camera, self.qos, self.clock = (lambda stamp: {}), {"tf_static": LATCHED}, time.time
        self.node, self.frames, self._publishers = Node("driver"), [], {}
        self._reports = Reports(self.node)
        self.node.create_subscription(SegmentTree, "segments", self._receive, NEWEST)
        self.node.create_timer(0.15, self._send)

    def complaint(self, pattern):
        return any(re.search(pattern, report.message) for report in self._reports.latest.values())

    def _send(self):
        messages = self.camera(self.clock())
        for topic, message in messages.items():  # All are advertised before any speaks, as by a driver.
            if topic not in self._publishers:
                package, _, name = message.__msgtype__.split("/")
                kind = getattr(import_module(f"{package}.msg"), name)
                self._publishers[topic] = self.node.create_publisher(
                    kind, topic, self.qos.get(topic, RELIABLE)
                )
        for topic, message in messages.items():
            self._publishers[topic].publish(bytes(TYPESTORE.serialize_cdr(message, message.__msgtype__)))

    def _receive(self, segments):
        self.frames.append(from_view(segments.view))


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr(status, "every", lambda node, seconds, report: every(node, seconds / 10, report))
    with private_domain(), ExitStack() as stack:
        rclpy.init(args=[])
        stack.callback(rclpy.shutdown)
        rig = Rig()
        for node in (SegmenterNode(), rig.node):
            stack.callback(node.destroy_node)
            stack.callback(spin_in_background(node).shutdown)
        yield rig


@pytest.mark.parametrize("kind", GOOD)
def test_gives_the_frames_of_a_clean_stream(rig, kind):
    rig.camera = GOOD[kind]
    assert_is_the_scene(until(lambda: rig.frames)[-1])


@pytest.mark.parametrize("kind", BAD)
def test_diagnostics_name_the_cause(rig, kind):
    rig.camera, pattern = BAD[kind]
    until(lambda: rig.complaint(pattern))
    assert not rig.frames


def test_the_node_carries_on_once_the_camera_is_mended(rig):
    rig.camera, pattern = BAD["NaN intrinsics"]
    until(lambda: rig.complaint(pattern))
    rig.camera = clean
    assert_is_the_scene(until(lambda: rig.frames)[-1])


def test_a_best_effort_camera_with_camera_info_latched_once(rig):
    rig.qos = {COLOR: qos_profile_sensor_data, DEPTH: qos_profile_sensor_data, INFO: LATCHED}
    first = iter([clean])
    rig.camera = lambda stamp: next(first, without(INFO, clean))(stamp)
    assert_is_the_scene(until(lambda: rig.frames)[-1])


def test_frames_keep_coming_after_time_jumps_back(rig):
    rig.camera = clean
    until(lambda: rig.frames)
    rig.clock = lambda: time.time() - 1000
    until(lambda: rig.frames[-1].stamp < rig.frames[0].stamp)
    assert_is_the_scene(rig.frames[-1])
