"""Where the robot may look from: the operator's viewpoints and map, or the `map` topic."""

from dataclasses import replace

import numpy as np
from nav_msgs.msg import OccupancyGrid as GridMessage
from rclpy.node import Node

from hier_seg.datasets.messages import frame_id_of
from hier_seg.errors import InputError
from hier_seg.ros import parameters
from hier_seg.ros.geometry import from_pose
from hier_seg.ros.qos import LATCHED
from hier_seg.ros.robot.whereabouts import level
from hier_seg.tasks.site import OccupancyGrid, Site
from hier_seg.tasks.site_file import load_site

_FREE_PERCENT = 25
"""map_server's default threshold. Unknown cells are -1."""


class Sites:
    """Files are read at start. The topic is read when a task begins, so a growing map is followed."""

    def __init__(self, node: Node) -> None:
        viewpoints = parameters.path(
            node, "viewpoints", "YAML file of viewpoints. Empty: sampled from the map."
        )
        map_file = parameters.path(node, "map", "map_server's YAML file. Empty: the `map` topic, if any.")
        self._site = load_site(viewpoints, map_file)
        self._map: GridMessage | None = None
        if map_file is None:
            node.create_subscription(GridMessage, "map", self._receive, LATCHED)

    def current(self, fixed_frame: str) -> Site:
        """The site for a task that starts now."""
        message = self._map
        if message is None or not fixed_frame:
            return self._site
        if frame_id_of(message) != fixed_frame:
            raise InputError(
                f"the map is in {frame_id_of(message)!r} but objects are in {fixed_frame!r}: "
                "set the segmenter's fixed_frame to the map's"
            )
        info = message.info
        cells = np.asarray(message.data, np.int8).reshape(info.height, info.width)
        grid = OccupancyGrid(
            (cells >= 0) & (cells < _FREE_PERCENT), info.resolution, level(from_pose(info.origin))
        )
        return replace(self._site, grid=grid) if self._site.viewpoints else Site.from_grid(grid)

    def _receive(self, message: GridMessage) -> None:
        self._map = message
