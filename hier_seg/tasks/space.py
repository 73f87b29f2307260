"""Where the base fits, by the map and by what the camera has just seen."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.scene.clouds import cloud_around
from hier_seg.tasks.robot import Body
from hier_seg.tasks.site import OccupancyGrid

CELL = 0.02
EXTENT = 3.0  # Around the point of interest; no stance is farther from it.
OBSTACLE_HEIGHTS = (0.12, 1.6)  # Above the noise of the floor, and below what the robot passes under.
KEPT_VIEWS = 12
MARGIN = 0.05


class Clutter:
    """The floor plan of what the last few views showed, which a map may lack."""

    def __init__(self, body: Body) -> None:
        self._own_radius = body.base_width / 2 + 0.15
        self._views: deque[Floats] = deque(maxlen=KEPT_VIEWS)

    def add(self, frame: Frame) -> None:
        assert frame.pose is not None
        points = cloud_around(frame, frame.pose[:3, 3], radius=EXTENT, spacing=0.03).points
        solid = (points[:, 2] > OBSTACLE_HEIGHTS[0]) & (points[:, 2] < OBSTACLE_HEIGHTS[1])
        foreign = np.linalg.norm(points[:, :2] - frame.pose[:2, 3], axis=1) > self._own_radius
        self._views.append(points[solid & foreign, :2])

    def points(self) -> Floats:
        return np.concatenate([np.empty((0, 2)), *self._views])


@dataclass(frozen=True, eq=False)
class Space:
    """Distances to obstacles around one place. A stance is a row of x, y and yaw."""

    body: Body
    corner: Floats
    distances: Floats

    @classmethod
    def around(cls, center: Floats, body: Body, grid: OccupancyGrid | None, obstacles: Floats) -> Space:
        side = round(2 * EXTENT / CELL)
        corner = center[:2] - EXTENT
        free = np.ones((side, side), np.uint8)
        cells = np.floor((obstacles - corner) / CELL).astype(int)
        cells = cells[((cells >= 0) & (cells < side)).all(axis=1)]
        free[cells[:, 0], cells[:, 1]] = 0
        distances = CELL * (cv2.distanceTransform(free, cv2.DIST_L2, 5) - 0.5)
        if grid:
            mapped = grid.clearance(
                corner + CELL * (np.moveaxis(np.indices((side, side), float), 0, -1) + 0.5)
            )
            distances = np.minimum(distances, mapped)
        return cls(body, corner, distances)

    def clearance(self, stances: Floats) -> Floats:
        """The room between the footprint at each stance and the nearest obstacle; negative inside one."""
        half = self.body.base_width / 2
        edge = np.linspace(-1, 1, 8, endpoint=False) + 1j
        probes = half * np.concatenate(
            [*(edge * 1j**turn for turn in range(4)), 0.55 * (1 + 1j) * 1j ** np.arange(4), [0]]
        )
        insets = half - np.maximum(np.abs(probes.real), np.abs(probes.imag))
        at = (
            stances[:, :1]
            + 1j * stances[:, 1:2]
            + probes * np.exp(1j * stances[:, 2:])
            - complex(*self.corner)
        )
        rows, columns = (
            (axis / CELL).astype(int).clip(0, len(self.distances) - 1) for axis in (at.real, at.imag)
        )
        return np.asarray((self.distances[rows, columns] - insets).min(axis=1))

    def passable(self, start: Floats, goal: Floats) -> bool:
        """Whether the base can slide straight from one stance to another without getting too close."""
        room = self.clearance(slide(start, goal))
        return bool(room.min() >= min(MARGIN / 2, room[0]))


def slide(start: Floats, goal: Floats) -> Floats:
    """Stances along a straight, evenly turning move."""
    step = np.append(goal[:2] - start[:2], turn_between(start[2], goal[2]))
    return np.asarray(start + np.linspace(0.0, 1.0, 25)[:, None] * step)


def turn_between(start: Floats | float, end: Floats | float) -> Floats:
    """The shorter turn from one heading to another."""
    return np.asarray((np.subtract(end, start) + np.pi) % (2 * np.pi) - np.pi)
