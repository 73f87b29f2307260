"""A checkup of a live system: what the nodes report, or the camera itself where they do not run."""

import os
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import astuple, replace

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

_DISCOVERY_TIME = 2.5
_WATCH_TIME = 3.0
_FRAMES = 5


def examine_system(node: Node, topics: Topics, fixed_frame: str | None) -> Iterator[Finding]:
    """Watch the namespace of `node`, which must be spinning, for a few seconds."""
    reports = Reports(node)
    trees: deque[SegmentTree] = deque(maxlen=_FRAMES)
    node.create_subscription(SegmentTree, "segments", lambda tree: trees.append(tree), NEWEST)
    time.sleep(_DISCOVERY_TIME)
    names = [node.resolve_topic_name(spec.name) for spec in perception().nodes]
    for name in names:
        yield _of_node(name, reports.latest.get(name))
    if others := sorted(reports.latest.keys() - set(names)):
        yield Finding("note", f"other nodes run as {', '.join(others)}: use --namespace to look at them")
    if trees:
        yield from examine_frames([from_view(tree.view) for tree in trees.copy()])
    elif names[0] not in reports.latest:
        yield from _examine_camera(node, topics, fixed_frame)


def _of_node(name: str, report: DiagnosticStatus | None) -> Finding:
    if report is None:
        domain = os.environ.get("ROS_DOMAIN_ID", "0")
        return Finding("note", f"{name} is not running in ROS domain {domain}: `hier-seg up` starts it")
    values = {entry.key: entry.value for entry in report.values}
    if report.level != DiagnosticStatus.OK:
        return Finding("problem", f"{name}: {report.message}")
    return Finding("ok", f"{name}: {report.message}, {values['processed_hz']} Hz, {values['latency_ms']} ms")


def _examine_camera(node: Node, topics: Topics, fixed_frame: str | None) -> Iterator[Finding]:
    shots: deque[Shot] = deque(maxlen=_FRAMES)
    transforms, camera = Transforms(node), Camera(node, topics, shots.append)
    time.sleep(_WATCH_TIME)
    if len(shots) < 2 or camera.topics is None:
        yield Finding("problem", camera.why_silent())
        return
    yield Finding("ok", f"reading {', '.join(filter(None, astuple(camera.topics)))}")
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
