"""Steps 2 and 3: surface normals, and object edges from angle and distance."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hier_seg.arrays import Floats
from hier_seg.segmentation.kernel import f32, kernel
from hier_seg.segmentation.smoothing import JUMP, InverseDepth
from hier_seg.segmentation.vectors import Vector

EDGE_DOT = 0.89
"""The paper's Θ: normals on either side of a pixel with a smaller dot product make it an edge point."""
RECORD = np.dtype([(name, np.float32) for name in ("x", "y", "z", "nx", "ny", "nz", "edge", "slack")])
"""A point in metres, or 0 without data; its unit normal towards the camera; its edge strength; and the
standard deviation of its depth. Later stages jump about the image, and find all this in one cache line."""
Points: TypeAlias = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Cloud:
    """The organised cloud on the coarse grid."""

    depth: InverseDepth
    points: Points
    """A `RECORD` for each pixel, row after row."""
    edges: Floats
    """An image that is 0 on a plane, and 1 or more at an edge point."""


def make_cloud(depth: InverseDepth) -> Cloud:
    """Find points, normals and edges."""
    x, y = depth.camera.rays
    normals = surface_normals(depth.smooth, depth.noise, x, y)
    edges = edge_strength(depth.sharp, depth.noise, normals)
    return Cloud(depth, _records(depth.sharp, depth.noise, x, y, normals, edges), edges)


@kernel
def position(point: np.void) -> Vector:
    return point["x"], point["y"], point["z"]


@kernel
def normal(point: np.void) -> Vector:
    return point["nx"], point["ny"], point["nz"]


@kernel
def _slope(before: float, centre: float, after: float, noise: float) -> float:
    """A central difference, or at a jump the gentler one-sided one."""
    left, right = centre - before, after - centre
    gentler = left if abs(left) < abs(right) else right
    return (left + right) * f32(0.5) if abs(right - left) < f32(JUMP) * noise else gentler


@kernel
def surface_normals(w: Floats, noise: Floats, x: Floats, y: Floats) -> Floats:
    """The cross product of the tangents of (x, y, 1) / w, which comes to (w_x, w_y, w - x w_x - y w_y)."""
    height, width = w.shape
    normals = np.zeros((3, height, width), np.float32)
    fx, fy = f32(1 / (x[1] - x[0])), f32(1 / (y[1] - y[0]))
    for v in range(1, height - 1):
        for u in range(1, width - 1):
            wx = fx * _slope(w[v, u - 1], w[v, u], w[v, u + 1], noise[v, u])
            wy = fy * _slope(w[v - 1, u], w[v, u], w[v + 1, u], noise[v, u])
            wz = w[v, u] - x[u] * wx - y[v] * wy
            scale = f32(-1) / math.sqrt(wx * wx + wy * wy + wz * wz + f32(1e-12))
            normals[0, v, u], normals[1, v, u], normals[2, v, u] = wx * scale, wy * scale, wz * scale
    return normals


@kernel
def edge_strength(w: Floats, noise: Floats, normals: Floats) -> Floats:
    """The worse of the turn of the normal and the jump in distance, across and down, over their limits."""
    height, width = w.shape
    edges = np.ones((height, width), np.float32)
    for v in range(1, height - 1):
        for u in range(1, width - 1):
            across = down = f32(0)
            for axis in range(3):
                across += normals[axis, v, u - 1] * normals[axis, v, u + 1]
                down += normals[axis, v - 1, u] * normals[axis, v + 1, u]
            twice = w[v, u] + w[v, u]
            jump = max(abs(w[v, u - 1] + w[v, u + 1] - twice), abs(w[v - 1, u] + w[v + 1, u] - twice))
            turn = (1 - min(across, down)) / (1 - EDGE_DOT)
            edges[v, u] = max(turn, (jump / (JUMP * noise[v, u])) ** 2, 1.0 * (w[v, u] == 0))
    return edges


@kernel
def _records(w: Floats, noise: Floats, x: Floats, y: Floats, normals: Floats, edges: Floats) -> Points:
    points, tiny = np.empty(w.size, RECORD), f32(1e-9)
    for v in range(len(y)):
        for u in range(len(x)):
            point, z = points[np.uint64(v * len(x) + u)], f32(w[v, u] > 0) / max(w[v, u], tiny)
            point["x"], point["y"], point["z"] = x[u] * z, y[v] * z, z
            point["nx"], point["ny"], point["nz"] = normals[0, v, u], normals[1, v, u], normals[2, v, u]
            point["edge"], point["slack"] = edges[v, u], max(noise[v, u] * z * z, tiny)
    return points
