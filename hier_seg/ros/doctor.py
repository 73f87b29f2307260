"""A checkup of a live system: what the nodes report, or the camera itself where they do not run."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from hier_seg.datasets.messages import stamp_of
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.evaluation.checkup import Finding, examine_frames
from hier_seg.msg import SegmentTree
from hier_seg.ros.camera import TF_WAIT, Camera, Shot
from hier_seg.ros.graph import perception
from hier_seg.ros.qos import NEWEST
from hier_seg.ros.status import Reports
from hier_seg.ros.transforms import Transforms
from hier_seg.ros.views import from_view

_WATCH_TIME = 5.0
"""Seconds: enough for discovery and a few reports."""
_FRAMES = 5


def examine_system(node: Node, topics: Topics, fixed_frame: str | None) -> Iterator[Finding]:
    """Watch the namespace of `node`, which must be spinning, for a few seconds."""
    reports = Reports(node)
    trees: deque[SegmentTree] = deque(maxlen=_FRAMES)
    node.create_subscription(SegmentTree, "segments", lambda tree: trees.append(tree), NEWEST)
    names = [node.resolve_topic_name(spec.name) for spec in perception().nodes]
    _watch(lambda: bool(trees) and reports.latest.keys() >= set(names))
    if reports.latest.keys() & names:
        yield from (_of_node(name, reports.latest.get(name)) for name in names)
    else:
        domain = os.environ.get("ROS_DOMAIN_ID", "0")
        yield Finding("note", f"no node is running here, in ROS domain {domain}: `hier-seg up` starts them")
    if others := sorted(reports.latest.keys() - set(names)):
        yield Finding("note", f"other nodes run as {', '.join(others)}: use --namespace to look at them")
    if trees:
        yield from examine_frames([from_view(tree.view) for tree in trees.copy()])
    elif names[0] not in reports.latest:
        yield from _examine_camera(node, topics, fixed_frame)


def _watch(seen_enough: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _WATCH_TIME
    while not seen_enough() and time.monotonic() < deadline:
        time.sleep(0.1)


def _of_node(name: str, report: DiagnosticStatus | None) -> Finding:
    if report is None:
        return Finding("problem", f"{name}: not running, or not reachable from here")
    values = {entry.key: entry.value for entry in report.values}
    if report.level != DiagnosticStatus.OK:
        return Finding("problem", f"{name}: {report.message}")
    return Finding("ok", f"{name}: {report.message}, {values['processed_hz']} Hz, {values['latency_ms']} ms")


def _examine_camera(node: Node, topics: Topics, fixed_frame: str | None) -> Iterator[Finding]:
    shots: deque[Shot] = deque(maxlen=_FRAMES)
    transforms, camera = Transforms(node), Camera(node, topics, shots.append)
    _watch(lambda: len(shots) == _FRAMES)
    if len(shots) < 2 or camera.topics is None:
        yield Finding("problem", camera.why_silent())
        return
    yield Finding("ok", f"reading {camera.topics}")
    frames = []
    for shot in shots.copy():
        try:
            frame = shot.decode(transforms)
        except InputError as error:
            yield Finding("problem", str(error))
            return
        fixed = fixed_frame or transforms.upright_frame(shot.frame_id)
        pose = transforms.lookup(fixed, shot.frame_id, stamp_of(shot.main), TF_WAIT) if fixed else None
        frames.append(replace(frame, pose=pose))
    yield from examine_frames(frames)
