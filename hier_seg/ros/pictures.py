"""The labeler's topics for people: an overlay and a labelled cloud, each made only for a subscriber."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2, PointField
from sensor_msgs_py import point_cloud2
from std_msgs.msg import Header

from hier_seg.drawing import name_colors
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.picture import draw_labeling
from hier_seg.ros.qos import NEWEST
from hier_seg.ros.views import to_image
from hier_seg.scene.objects import Observation

_CLOUD_WIDTH = 320
"""Points across: enough for RViz, at a quarter of a Kinect's bytes."""
_FIELDS = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
    for index, name in enumerate(("x", "y", "z", "rgb"))
] + [PointField(name="label", offset=16, datatype=PointField.UINT32, count=1)]


class Pictures:
    def __init__(self, node: Node) -> None:
        self._overlay = node.create_publisher(Image, "overlay", NEWEST)
        self._cloud = node.create_publisher(PointCloud2, "labelled_cloud", NEWEST)

    def publish(self, header: Header, observation: Observation, hierarchy: Hierarchy) -> None:
        if self._overlay.get_subscription_count():
            self._overlay.publish(
                to_image(header, draw_labeling(observation.frame.color, observation.labeling))
            )
        if self._cloud.get_subscription_count():
            self._cloud.publish(to_cloud(header, observation, hierarchy))


def to_cloud(header: Header, observation: Observation, hierarchy: Hierarchy) -> PointCloud2:
    """The measured points as PCL's PointXYZRGBL: each has its label's id and colour."""
    frame = observation.frame
    step = max(1, frame.intrinsics.width // _CLOUD_WIDTH)
    v, u = step * np.array(np.nonzero(frame.depth[::step, ::step]))
    points = np.empty(len(u), point_cloud2.dtype_from_fields(_FIELDS))
    points["x"], points["y"], points["z"] = frame.intrinsics.backproject(u, v, frame.depth[v, u]).T
    points["label"] = observation.labeling.labels[v, u]
    packed = (name_colors(hierarchy.names) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)
    points["rgb"] = packed.view(np.float32)[points["label"]]
    return point_cloud2.create_cloud(header, _FIELDS, points)
