"""Where a square base fits in a room, and how it gets from one pose to another."""

import itertools
from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array, csgraph

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.scene.shapes import transform
from hier_seg.sim.world import Body
from hier_seg.tasks.space import turn_between

CELL = 0.02
HALF_EXTENT = 4.4
"""Covers the largest room at any angle."""
_CELLS = round(2 * HALF_EXTENT / CELL)
_LOWEST, _HIGHEST = 0.02, 1.6
"""The robot drives over what is lower, and under what is higher."""
_COARSE = 4
"""Routes are planned on every fourth cell."""
_MAX_MANOEUVRE = 1.0


def cells(points: Floats) -> Ints:
    """The column and row under each point (x, y)."""
    return ((points + HALF_EXTENT) / CELL).astype(np.int32).clip(0, _CELLS - 1)


class Floor:
    """The footprints of some bodies. A base pose is an array of x, y and yaw."""

    def __init__(self, bodies: Iterable[Body]) -> None:
        blocked = np.zeros((_CELLS, _CELLS), np.uint8)
        for vertices in (transform(body.pose, x.mesh.vertices) for body in bodies for x in body.pieces):
            if vertices[:, 2].max() > _LOWEST and vertices[:, 2].min() < _HIGHEST:
                cv2.fillConvexPoly(blocked, cv2.convexHull(cells(vertices[:, :2])), (1,))
        areas = ndimage.label(blocked == 0)[0]
        self.blocked: Bools = (blocked > 0) | (areas == areas[0, 0])
        """By row (y) and column (x). What lies outside the walls is blocked too."""
        self._clearance = CELL * cv2.distanceTransform((~self.blocked).astype(np.uint8), cv2.DIST_L2, 0)

    def clearance(self, points: Floats) -> Floats:
        """The distance from each point (x, y) to the nearest thing."""
        column, row = np.moveaxis(cells(points), -1, 0)
        return np.asarray(self._clearance[row, column])

    def fits(self, poses: Floats, width: float) -> bool:
        """Whether a square of this width is free at each of the poses (n, 3)."""
        side = np.linspace(-width / 2, width / 2, round(width / CELL) + 2)
        tight = poses[self.clearance(poses[:, :2]) < width / np.sqrt(2) + CELL]
        square = (side + 1j * side[:, None]).ravel() * np.exp(1j * tight[:, 2:])
        return bool(self.clearance(np.stack([square.real, square.imag], -1) + tight[:, None, :2]).all())

    def route(self, start: Floats, goal: Floats, width: float) -> Floats | None:
        """Poses a cell apart along which the square is free, or None.

        A long route slides out to where the base can turn, crosses the room and slides in again.
        """
        if not self.fits(goal[None], width):
            return None
        if self.fits(direct := sweep([start, goal]), width):
            return direct
        roomy = self.clearance(self._nodes) > width / np.sqrt(2) + 2 * CELL
        first, last = (self._way_out(pose, roomy, width) for pose in (start, goal))
        if first is None or last is None or (chain := _shortest_chain(roomy, first, last)) is None:
            return None
        points = self._nodes.reshape(-1, 2)[chain]
        yaws = start[2] + turn_between(start[2], goal[2]) * np.linspace(0, 1, len(points))
        return sweep([start, *np.column_stack([points, yaws]), np.r_[points[-1], goal[2]], goal])

    @cached_property
    def _nodes(self) -> Floats:
        along = (np.arange(0, _CELLS, _COARSE) + 0.5) * CELL - HALF_EXTENT
        return np.stack(np.meshgrid(along, along), -1)

    def _way_out(self, pose: Floats, roomy: Bools, width: float) -> int | None:
        """The nearest roomy node that the base can slide to without turning."""
        nodes = self._nodes.reshape(-1, 2)
        distances = np.where(roomy.ravel(), np.linalg.norm(nodes - pose[:2], axis=1), np.inf)
        near = np.argsort(distances)[: (distances < _MAX_MANOEUVRE).sum()]
        return next((int(i) for i in near if self.fits(sweep([pose, np.r_[nodes[i], pose[2]]]), width)), None)


def sweep(poses: list[Floats]) -> Floats:
    """Poses along straight legs, so close that no corner of the base skips a cell."""
    legs = [poses[0][None]]
    for a, b in itertools.pairwise(poses):
        step = np.r_[b[:2] - a[:2], turn_between(a[2], b[2])]
        count = int((np.hypot(*step[:2]) + abs(step[2]) / 2) / CELL) + 1
        legs.append(b + np.linspace(-1, 0, count + 1)[1:, None] * step)
    return np.concatenate(legs)


def _shortest_chain(free: Bools, first: int, last: int) -> list[int] | None:
    """The flat indices of the free cells on a shortest path. The grid's border is never free."""
    nodes, side = np.flatnonzero(free), len(free)
    neighbours = nodes[:, None] + np.array([1, side, side - 1, side + 1])
    node, way = np.nonzero(free.ravel()[neighbours])
    graph = coo_array(
        (np.where(way < 2, 1, np.sqrt(2)), (nodes[node], neighbours[node, way])), (free.size,) * 2
    )
    distances, towards_last = csgraph.dijkstra(graph, directed=False, indices=last, return_predecessors=True)
    if np.isinf(distances[first]):
        return None
    chain = [first]
    while chain[-1] != last:
        chain.append(int(towards_last[chain[-1]]))
    return chain
