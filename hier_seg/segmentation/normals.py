"""Steps 2 and 3: surface normals, and object edges from angle and distance."""

import math
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.smoothing import JUMP, InverseDepth

EDGE_DOT = 0.89
"""The paper's Θ: normals on either side of a pixel with a smaller dot product make it an edge point."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """The organised cloud on the coarse grid."""

    depth: InverseDepth
    points: Floats
    """(3, height, width), in metres; 0 without data."""
    normals: Floats
    """(3, height, width), of unit length and towards the camera."""
    edges: Floats
    """How much of an edge each pixel is: 0 on a plane, and 1 or more for an edge point."""


def make_cloud(depth: InverseDepth) -> Cloud:
    """Find points, normals and edges."""
    camera = depth.camera
    x = (np.arange(camera.width, dtype=np.float32) - float(camera.cx)) / float(camera.fx)
    y = (np.arange(camera.height, dtype=np.float32) - float(camera.cy)) / float(camera.fy)
    z = (depth.sharp > 0) / np.maximum(depth.sharp, 1e-6)
    normals = surface_normals(depth.smooth, depth.noise, x, y)
    edges = edge_strength(depth.sharp, depth.noise, normals)
    return Cloud(depth, np.stack([x * z, y[:, None] * z, z]), normals, edges)


@kernel
def _slope(before: float, centre: float, after: float, noise: float) -> float:
    """A central difference, or at a jump the gentler one-sided one."""
    left, right = centre - before, after - centre
    gentler = left if abs(left) < abs(right) else right
    return (left + right) / 2 if abs(right - left) < JUMP * noise else gentler


@kernel
def surface_normals(w: Floats, noise: Floats, x: Floats, y: Floats) -> Floats:
    """The cross product of the tangents of (x, y, 1) / w, which comes to (w_x, w_y, w - x w_x - y w_y)."""
    height, width = w.shape
    normals = np.zeros((3, height, width), np.float32)
    fx, fy = 1 / (x[1] - x[0]), 1 / (y[1] - y[0])
    for v in range(1, height - 1):
        for u in range(1, width - 1):
            wx = fx * _slope(w[v, u - 1], w[v, u], w[v, u + 1], noise[v, u])
            wy = fy * _slope(w[v - 1, u], w[v, u], w[v + 1, u], noise[v, u])
            wz = w[v, u] - x[u] * wx - y[v] * wy
            scale = -1 / math.sqrt(wx * wx + wy * wy + wz * wz + 1e-12)
            normals[0, v, u], normals[1, v, u], normals[2, v, u] = wx * scale, wy * scale, wz * scale
    return normals


@kernel
def edge_strength(w: Floats, noise: Floats, normals: Floats) -> Floats:
    """The worse of the turn of the normal and the jump in distance, across and down, over their limits."""
    height, width = w.shape
    edges = np.ones((height, width), np.float32)
    for v in range(1, height - 1):
        for u in range(1, width - 1):
            across = down = np.float32(0)
            for axis in range(3):
                across += normals[axis, v, u - 1] * normals[axis, v, u + 1]
                down += normals[axis, v - 1, u] * normals[axis, v + 1, u]
            twice = w[v, u] + w[v, u]
            jump = max(abs(w[v, u - 1] + w[v, u + 1] - twice), abs(w[v - 1, u] + w[v + 1, u] - twice))
            turn = (1 - min(across, down)) / (1 - EDGE_DOT)
            edges[v, u] = max(turn, (jump / (JUMP * noise[v, u])) ** 2, 1.0 * (w[v, u] == 0))
    return edges
