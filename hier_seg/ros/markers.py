"""RViz markers for remembered objects and planned motions, made only for a subscriber."""

from collections.abc import Iterable, Iterator

import numpy as np
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from hier_seg.arrays import Floats
from hier_seg.drawing import name_colors
from hier_seg.ros.geometry import to_point, to_pose, to_vector
from hier_seg.ros.qos import NEWEST
from hier_seg.scene.snapshot import Remembered, Snapshot
from hier_seg.tasks.find import MIN_CONFIDENCE
from hier_seg.tasks.outcome import Plan

_MOST_OBJECTS = 100
"""Drawing holds the interpreter, which `/find_object` needs too."""
_GREEN, _ORANGE = ColorRGBA(g=0.8, a=1.0), ColorRGBA(r=1.0, g=0.5, a=1.0)


class Markers:
    def __init__(self, node: Node) -> None:
        self._objects = node.create_publisher(MarkerArray, "object_markers", NEWEST)
        self._plan = node.create_publisher(MarkerArray, "plan_markers", NEWEST)

    def show_objects(self, frame_id: str, snapshot: Snapshot) -> None:
        """A box and a name for each object and part, those in view first."""
        if self._objects.get_subscription_count():
            things = [
                thing for thing in snapshot.everything(_MOST_OBJECTS) if thing.confidence >= MIN_CONFIDENCE
            ]
            self._objects.publish(
                _replacing(frame_id, (m for thing in things for m in _object_markers(thing)))
            )

    def show_plan(self, frame_id: str, plan: Plan) -> None:
        if self._plan.get_subscription_count():
            self._plan.publish(_replacing(frame_id, _plan_markers(plan)))


def _replacing(frame_id: str, markers: Iterable[Marker]) -> MarkerArray:
    array = MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers])
    for number, marker in enumerate(array.markers):
        marker.header, marker.id = Header(frame_id=frame_id), number
    return array


def _object_markers(thing: Remembered) -> Iterator[Marker]:
    if thing.measurement is None:
        return
    box, kind = thing.measurement.box, "parts" if thing.whole_id else "objects"
    r, g, b = (name_colors([thing.label])[0] / 255).tolist()
    scale = to_vector(np.maximum(box.size, 0.01))
    yield Marker(
        ns=kind, type=Marker.CUBE, pose=to_pose(box.pose), scale=scale, color=ColorRGBA(r=r, g=g, b=b, a=0.3)
    )
    name = Marker(
        ns="names", type=Marker.TEXT_VIEW_FACING, text=thing.label, pose=to_pose(thing.measurement.pose)
    )
    name.scale.z, name.color = 0.04 if thing.whole_id else 0.08, ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
    yield name
    if thing.grasp is not None:
        yield _arrow("grasps", thing.grasp)


def _plan_markers(plan: Plan) -> Iterator[Marker]:
    yield from (_arrow("grasps", grasp) for grasp in plan.grasps)
    if len(plan.door_arc):
        points = [to_point(pose[:3, 3]) for pose in plan.door_arc]
        arc = Marker(ns="door_arc", type=Marker.LINE_STRIP, points=points, color=_ORANGE)
        arc.scale.x = 0.01
        yield arc


def _arrow(namespace: str, gripper: Floats) -> Marker:
    """An arrow along the approach, with its tip between the fingers."""
    points = [to_point(gripper[:3, 3] - 0.12 * gripper[:3, 0]), to_point(gripper[:3, 3])]
    scale = to_vector(np.array([0.01, 0.025, 0.03]))
    return Marker(ns=namespace, type=Marker.ARROW, points=points, scale=scale, color=_GREEN)
