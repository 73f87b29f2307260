"""Rates and latencies of the nodes. The replay and the client share the cores with them."""

import struct
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from hier_seg.msg import HierLabelArray, SegmentTree
from hier_seg.srv import TeachObject
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from sensor_msgs.msg import Image

from benchmarks.data import LARGE, SEED, SMALL, TABLE, USUAL, WALK, named
from benchmarks.files import bag_of
from benchmarks.labeling import without_crops
from benchmarks.ros_rig import NODES, running, wait_until
from benchmarks.table import ROS, Row
from benchmarks.teaching import on_an_object
from benchmarks.timing import Times
from hier_seg.ros.client import Client
from hier_seg.ros.graph import perception, replaying, simulating
from hier_seg.ros.player import Player, takes
from hier_seg.ros.qos import NEWEST
from hier_seg.segmentation.segmenter import Segmenter

_WARM_UP = 10
"""Messages that are left out of a rate."""
_LOST_AFTER = 3.0


def nodes(data):
    camera = replaying(perception(), data.folder(WALK).path, loop=True, rate=30.0)
    seconds, name = data.count(8), data.name(WALK)
    yield from _frame_by_frame(data)
    rate = _rate_of(_only(camera, "segmenter", "replay"), SegmentTree, "segments", seconds / 2)
    yield Row("segment", ROS, f"{name} at 30 Hz, segmenter alone", rate, "Hz", at_least=30)
    yield from _all_nodes(camera, f"{name} at 30 Hz", seconds)

    bag = bag_of(data, data.copy(TABLE, data.count(200)))  # Too long for the replay to keep it decoded.
    replay = _only(replaying(perception(), bag, loop=True, rate=120.0), "replay")
    yield Row("reading", ROS, "mcap bag, asked for 120 Hz", _rate_of(replay, Image, "replay/depth", 2), "Hz")
    simulator = _only(simulating(perception(), seed=SEED, rate=30), "sim")
    rate = _rate_of(simulator, Image, simulator.resolve("camera/depth"), 2)
    yield Row("simulator", ROS, "frames, asked for 30 Hz", rate, "Hz")
    yield _episode()


def _only(graph, *names):
    return replace(graph, nodes=tuple(spec for spec in graph.nodes if spec.name in names))


@contextmanager
def _arrivals(node, kind, topic):
    """The time of arrival and the stamp of each message, without the cost of deserialising it."""
    heard = []

    def hear(data):
        sec, nanosec = struct.unpack_from("<iI", data, 4)
        heard.append((time.time(), sec + 1e-9 * nanosec))

    subscription = node.create_subscription(kind, topic, hear, NEWEST, raw=True)
    yield heard
    node.destroy_subscription(subscription)


def _rate(heard):
    return (len(heard) - 1) / (heard[-1][0] - heard[0][0])


def _rate_of(graph, kind, topic, seconds):
    with running(graph) as rig, _arrivals(rig.node, kind, topic) as heard:
        wait_until(lambda: len(heard) > _WARM_UP)
        time.sleep(seconds)
    return _rate(heard[_WARM_UP:])


def _frame_by_frame(data):
    """Without crops and with one frame under way, so that the nodes and the library do the same work."""
    graph = perception().with_camera("replay").with_parameters("labeler", crop_budget=0)
    perceive = without_crops()
    with running(graph) as rig, _arrivals(rig.node, HierLabelArray, "labels") as heard:
        player, first = Player(rig.node), next(takes(data.frames(WALK, 1)))
        wait_until(lambda: player.probe(first))
        for size, count in ((SMALL, 10), (LARGE, 10), (USUAL, 25)):
            frames, library, latencies = data.frames(WALK, count, size), Times(), []
            _show(player, frames[-1])
            perceive(frames[-1])
            for frame in frames:
                _show(player, frame)
                latencies.append(1e3 * np.subtract(*heard[-1]))
                library.call(perceive, frame)
            case = f"{data.name(WALK)}, {named(size)}, image to labels"
            yield Row("label", ROS, case, np.median(latencies), "ms", "the library", library.median)
        extra = np.median(np.subtract(latencies, library.ms))
        yield Row("label", ROS, f"{case}, more than the library", extra, at_most=20)
        yield _teaching(rig, frames[-1])


def _show(player, frame):
    """Send a frame, and again if it is lost, as when it overtakes the calibration for its new size."""
    take = next(takes([frame]))

    def arrives():
        player.send(take, time.time())
        return player.remembered(_LOST_AFTER)

    wait_until(arrives)
    time.sleep(0.05)  # Until the nodes are idle.


def _teaching(rig, newest):
    client, times = rig.node.create_client(TeachObject, "teach_object"), Times()
    u, v = on_an_object(newest, Segmenter().segment(newest))
    wait_until(client.service_is_ready)
    for index in range(5):
        reply = times.call(client.call, TeachObject.Request(name=f"thing_{index}", u=u, v=v), 10.0)
        if not reply.success:
            raise RuntimeError(reply.message)
    return Row("teach", ROS, "/teach_object", times.median)


def _all_nodes(graph, name, seconds):
    with running(graph) as rig:
        yield Row("find", ROS, "warm start to the first answer", rig.wait_for_answers(), "s", at_most=6)
        for feature, case, labels in (
            ("label", "default settings, asked for furniture", ("chair", "fridge", "sofa")),
            ("crops", "default settings, asked for an absent Coke", ("chair", "fridge", "coke", "sofa")),
        ):
            rig.keep_asking(2, labels)
            with _arrivals(rig.node, HierLabelArray, "labels") as heard:
                trips = 1e3 * np.array([trip for _, trip in rig.keep_asking(seconds, labels)])
            yield from _stream(feature, f"{name}, {case}", heard)
        yield Row("find", ROS, "/find_object under that load", np.median(trips), at_most=3)
        yield Row("find", ROS, "the same, 99th percentile", np.quantile(trips, 0.99), at_most=20)
        _set_parameter(rig, "labeler", "crop_budget", 0)
        with _arrivals(rig.node, HierLabelArray, "labels") as heard:
            time.sleep(seconds)
        yield from _stream("label", f"{name}, no crops", heard)
        yield from _recovery(rig)
        yield _pause(rig)
        stopping = time.monotonic()
    yield Row("nodes", ROS, "stopping", time.monotonic() - stopping, "s", at_most=2)


def _stream(feature, case, heard):
    yield Row(feature, ROS, case, _rate(heard), "Hz", at_least=8)
    latency = 1e3 * np.median(np.subtract(*np.transpose(heard)))
    yield Row(feature, ROS, "the same, image stamp to labels", latency, at_most=200)


def _set_parameter(rig, node, name, value):
    client = AsyncParameterClient(rig.node, node)
    client.wait_for_services()
    client.set_parameters([Parameter(name, value=value)])
    time.sleep(1)


def _recovery(rig):
    for name in NODES:
        rig.processes.children[name].kill()
        rig.processes.children[name].wait()
        rig.processes.revive()
        seconds = rig.wait_for_answers(time.time())
        yield Row("nodes", ROS, f"recovery after the {name} is killed", seconds, "s", at_most=10)


def _pause(rig):
    _set_parameter(rig, "segmenter", "paused", True)
    time.sleep(1)  # For the frames under way.
    processes = rig.usage().values()
    for process in processes:
        process.cpu_percent()
    time.sleep(3)
    return Row("nodes", ROS, "CPU while paused", sum(process.cpu_percent() for process in processes), "%")


def _episode():
    graph, times = simulating(perception(), task="bowl", seed=SEED, rate=0.5, speed=100), Times()
    with running(graph) as rig:
        rig.wait_for_answers()
        result = times.call(Client(rig.node).fetch, "bowl")
    outcome = "" if result.success else ", which FAILED"
    return Row("planning", ROS, f"simulated bowl episode by /fetch_object{outcome}", times.mean / 1e3, "s")
