"""Free, level spots to put something down on."""

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.frame import Frame
from hier_seg.scene.clouds import cloud_around, levels, rasterize
from hier_seg.scene.gripper import STRAY_POINTS, Grasp
from hier_seg.scene.shapes import UP, Box, upright_pose

CELL = 0.025
LEVEL_TOLERANCE = 0.025  # Upholstery is not flat.
HEIGHTS = (0.25, 1.25)
SUPPORTED = 0.6  # Of the load's half-width that needs a surface under it; the rest may overhang.
DROP = 0.012  # The load is let go this far up, so that an error in height does not press it down.
LOWERING = 0.12
SPOTS, DIRECTIONS = 5, 16


def placements(frame: Frame, center: Floats, on_target: Bools, load: Box, opening: float) -> list[Grasp]:
    """Gripper poses that set a load down on the pixels `on_target` near `center`, the roomiest first.

    `load` is in the gripper's frame, with its z axis pointing to its top.
    """
    cloud = cloud_around(frame, center, radius=1.3, spacing=CELL / 2.5)
    if not len(cloud.points):
        return []
    to_gripper = np.linalg.inv(load.pose)
    found = []
    for spot in _level_spots(cloud.points, cloud.sample(on_target), SUPPORTED * load.size[:2].max() / 2):
        above = cloud.points[cloud.points[:, 2] > spot[2] + LEVEL_TOLERANCE]
        above = above[np.linalg.norm(above - spot, axis=1) < 0.7]
        for yaw in np.linspace(-np.pi, np.pi, DIRECTIONS, endpoint=False):
            rest = upright_pose(spot + UP * (load.size[2] / 2 + DROP), yaw)
            room = Box(
                upright_pose(rest[:3, 3] + UP * LOWERING / 2, yaw), np.add(load.size, (0.02, 0.02, LOWERING))
            )
            release = Grasp(rest @ to_gripper, opening)
            if np.count_nonzero(room.distance(above) == 0) < STRAY_POINTS and release.is_clear(above):
                found.append(release)
    return found


def _level_spots(points: Floats, on_target: Bools, radius: float) -> list[Floats]:
    """Points of the target, well apart, with a level surface all around for `radius`."""
    cells, shape = rasterize(points[:, :2], CELL)
    corner = points[:, :2].min(axis=0) - CELL / 2
    tops, target = np.full(shape, -np.inf), np.zeros(shape, bool)
    reachable = points[:, 2] < HEIGHTS[1]
    np.maximum.at(tops, (cells[0][reachable], cells[1][reachable]), points[reachable, 2])
    target[cells[0][on_target], cells[1][on_target]] = True
    spots: list[Floats] = []
    for level in levels(tops[target & (tops > HEIGHTS[0])], np.pi * (radius / CELL) ** 2, LEVEL_TOLERANCE):
        flat = (np.abs(tops - level) < LEVEL_TOLERANCE).astype(np.uint8)
        # Single cells without a point are gaps in the sampling; larger holes are not trusted.
        filled = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8), borderValue=(0,))
        free = np.where(tops < level + LEVEL_TOLERANCE, filled, 0).astype(np.uint8)
        room = (CELL * cv2.distanceTransform(free, cv2.DIST_L2, 5) - CELL / 2) * (target & (flat > 0))
        # Among spots with room to spare, those near the edge are the easiest to reach.
        score = np.where(room >= radius, np.minimum(room, 4 * radius - room) + 10, 0)
        while len(spots) < SPOTS and score.any():
            row, column = np.unravel_index(np.argmax(score), shape)
            spots.append(np.array([*(corner + CELL * np.array([row, column])), tops[row, column]]))
            score[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = 0
    return spots
