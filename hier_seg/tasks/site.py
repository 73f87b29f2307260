"""What the operator knows of a place: where to look from, and where the floor is free."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import networkx as nx
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.scene.shapes import transform, untransform
from hier_seg.tasks.robot import BasePose

VIEWPOINT_SPACING = 1.4  # Then nothing is farther from a viewpoint than small things can be told at.
VIEWPOINT_CLEARANCE = 0.55  # A PR2 can turn on the spot in 0.48.
MAX_VIEWPOINTS = 1000


@dataclass(frozen=True, eq=False)
class OccupancyGrid:
    free: Bools
    """By row (y) and column (x). Unknown cells are not free."""
    resolution: float
    origin: BasePose
    """The outer corner of cell (0, 0) in the fixed frame."""

    @cached_property
    def _clearance(self) -> Floats:
        padded = np.pad(self.free, 1).astype(np.uint8)
        return np.asarray(self.resolution * (cv2.distanceTransform(padded, cv2.DIST_L2, 5) - 0.5).clip(0))

    def clearance(self, points: Floats) -> Floats:
        """The distance from each point (x, y) to the nearest cell that is not free."""
        flat = np.concatenate([points, np.zeros((*points.shape[:-1], 1))], axis=-1)
        cells = np.floor(untransform(self.origin.matrix(), flat) / self.resolution).astype(int) + 1
        rows, columns = self._clearance.shape
        return np.asarray(
            self._clearance[cells[..., 1].clip(0, rows - 1), cells[..., 0].clip(0, columns - 1)]
        )

    def sample(self, spacing: float, clearance: float = 0.0) -> Floats:
        """Points (n, 2) about `spacing` apart that have more than `clearance` around them."""
        step = max(1, round(spacing / self.resolution))
        rows, columns = np.nonzero(self._clearance[1::step, 1::step] > clearance)
        cells = np.column_stack([step * columns + 0.5, step * rows + 0.5, np.zeros(len(rows))])
        return transform(self.origin.matrix(), self.resolution * cells)[:, :2]

    def sees(self, eye: Floats, points: Floats) -> Bools:
        """Whether only free cells lie between the eye and each point (n, 2)."""
        length = np.linalg.norm(points - eye, axis=1).max(initial=0.0)
        shares = np.linspace(0.0, 1.0, int(length / self.resolution) + 2)[:, None, None]
        return np.asarray((self.clearance(eye + shares * (points - eye)) > 0).all(axis=0))


@dataclass(frozen=True)
class Viewpoint:
    name: str
    x: float
    y: float
    yaw: float | None = None
    """The base's heading there, where it matters."""


@dataclass(frozen=True, eq=False)
class Site:
    """Without viewpoints, a search looks around from where the robot stands."""

    viewpoints: nx.Graph[Viewpoint] = field(default_factory=nx.Graph)
    grid: OccupancyGrid | None = None

    @classmethod
    def from_grid(cls, grid: OccupancyGrid) -> Site:
        """Spread viewpoints over the free floor, the roomiest first, and join those that see each other."""
        spots = grid.sample(0.2, VIEWPOINT_CLEARANCE)
        spots = spots[np.argsort(-grid.clearance(spots).clip(max=0.8), kind="stable")]
        chosen: list[Viewpoint] = []
        while len(spots) and len(chosen) < MAX_VIEWPOINTS:
            chosen.append(Viewpoint(f"v{len(chosen) + 1}", *map(float, spots[0])))
            spots = spots[np.linalg.norm(spots - spots[0], axis=1) > VIEWPOINT_SPACING]
        graph: nx.Graph[Viewpoint] = nx.Graph()
        graph.add_nodes_from(chosen)
        for a, b in itertools.combinations(chosen, 2):
            near = (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (2 * VIEWPOINT_SPACING) ** 2
            if near and grid.sees(np.array([a.x, a.y]), np.array([[b.x, b.y]]))[0]:
                graph.add_edge(a, b)
        return cls(graph, grid)
