"""Rates and latencies of the nodes: `python benchmarks/ros_speed.py INPUT`, for a moving camera's frames."""

import struct
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
from hier_seg.msg import HierLabelArray, SegmentTree
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from ros_rig import NODES, report, running

from hier_seg.datasets.source import open_frames
from hier_seg.perception import Perception
from hier_seg.ros.graph import perception, replaying
from hier_seg.ros.player import Player, takes
from hier_seg.ros.qos import NEWEST


@contextmanager
def arrivals(node, kind, topic):
    """The time of arrival and the stamp of each message, without the cost of deserialising it."""
    heard = []

    def hear(data):
        sec, nanosec = struct.unpack_from("<iI", data, 4)
        heard.append((time.time(), sec + 1e-9 * nanosec))

    subscription = node.create_subscription(kind, topic, hear, NEWEST, raw=True)
    yield heard
    node.destroy_subscription(subscription)


def rate(heard):
    return (len(heard) - 1) / (heard[-1][0] - heard[0][0])


def segmenter_alone(graph, seconds):
    graph = replace(graph, nodes=tuple(spec for spec in graph.nodes if spec.name in ("segmenter", "replay")))
    with running(graph) as rig, arrivals(rig.node, SegmentTree, "segments") as heard:
        while len(heard) < 30:
            time.sleep(0.1)
        time.sleep(seconds)
    report("segments, segmenter alone", rate(heard[30:]), "Hz", "30")


def all_nodes(graph, seconds):
    with running(graph) as rig:
        report("start to the first answer", rig.wait_for_answers(), "s", "6")
        rig.keep_asking(3)
        with arrivals(rig.node, HierLabelArray, "labels") as heard:
            trips = [trip for _, trip in rig.keep_asking(seconds)]
        report("labels, all nodes, crops for an absent Coke", rate(heard), "Hz", "8")
        report(
            "image stamp to labels, median", 1e3 * np.median(np.subtract(*np.transpose(heard))), "ms", "200"
        )
        report("/find_object under that load, median", 1e3 * np.median(trips), "ms", "3")
        report("/find_object under that load, 99th percentile", 1e3 * np.quantile(trips, 0.99), "ms", "20")
        set_parameter(rig, "labeler", "crop_budget", 0)
        with arrivals(rig.node, HierLabelArray, "labels") as heard:
            time.sleep(seconds)
        report("labels, all nodes, without crops", rate(heard), "Hz", "8")
        report(
            "image stamp to labels, median", 1e3 * np.median(np.subtract(*np.transpose(heard))), "ms", "200"
        )
        recovery(rig)
        pause(rig)
        stopping = time.monotonic()
    report("stopping all nodes", time.monotonic() - stopping, "s", "2")


def set_parameter(rig, node, name, value):
    client = AsyncParameterClient(rig.node, node)
    client.wait_for_services()
    client.set_parameters([Parameter(name, value=value)])
    time.sleep(1)


def recovery(rig):
    for name in NODES:
        rig.processes.children[name].kill()
        rig.processes.children[name].wait()
        rig.processes.revive()
        report(f"recovery after the {name} is killed", rig.wait_for_answers(time.time()), "s", "10")


def pause(rig):
    set_parameter(rig, "segmenter", "paused", True)
    time.sleep(2)  # For the frames under way.
    processes = rig.usage().values()
    for process in processes:
        process.cpu_percent()
    time.sleep(3)
    report("CPU of the three nodes while paused", sum(process.cpu_percent() for process in processes), "%")


def over_the_library(frames):
    """One frame at a time, without crops, so that both paths do the same work."""
    library, calls = Perception(), []
    graph = perception().with_camera("replay").with_parameters("labeler", crop_budget=0)
    with running(graph) as rig, arrivals(rig.node, HierLabelArray, "labels") as heard:
        player = Player(rig.node)
        while not player.probe(next(takes(frames))):
            pass
        for frame, take in zip(frames, takes(frames), strict=True):
            player.send(take, time.time())
            player.remembered(900)
            time.sleep(0.05)
            start = time.perf_counter()
            library.perceive(frame, crop_budget=0)
            calls.append((time.perf_counter() - start, np.subtract(*heard[-1])))
    library_time, ros_time = 1e3 * np.transpose(calls[3:])
    report("library call, median", np.median(library_time), "ms")
    report("camera to labels over ROS, more than that", np.median(ros_time - library_time), "ms", "20")


@click.command(help=__doc__)
@click.argument("path", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=20.0, show_default=True, help="Length of each measurement.")
def main(path, seconds):
    graph = replaying(perception(), path, loop=True, rate=30.0)
    over_the_library(list(islice(open_frames(path), 25)))
    segmenter_alone(graph, seconds)
    all_nodes(graph, seconds)


if __name__ == "__main__":
    main()
