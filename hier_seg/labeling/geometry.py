"""The frame at the labeller's working size, with points, normals and the direction of gravity."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import MIN_SIDE, Frame
from hier_seg.labeling.gravity import estimate_up
from hier_seg.segmentation.kernel import kernel

WORKING_PIXELS = 320 * 240
_REACH = 3  # Pixels to each side for a normal: wide enough to span a Kinect's depth steps.
_JUMP = 0.08  # Of the depth. Across a larger step lies another surface.


@dataclass(frozen=True, eq=False)
class Geometry:
    """Images of about 320x240, whatever the camera's size. Vectors are in the optical frame."""

    frame: Frame
    points: Floats
    normals: Floats
    """Unit vectors that face the camera; zero where there is none."""
    up: Floats
    heights: Floats
    """Metres above the camera, so mostly negative; zero where there is no depth."""
    lowest: float
    """The height of the lowest surface in view, which is the floor only if the floor is in view."""


def measure_geometry(frame: Frame) -> Geometry:
    """Gravity comes from the frame's pose, or from its normals if it has none."""
    height, width = frame.depth.shape
    scale = math.sqrt(WORKING_PIXELS / (width * height))
    small = frame.resized(max(round(width * scale), MIN_SIDE), max(round(height * scale), MIN_SIDE))
    points = small.points()
    normals = _unit(np.asarray(cv2.blur(_cross_products(points), (5, 5))), small.depth)
    if frame.pose is None:
        sample = normals[::4, ::4].reshape(-1, 3)
        up = estimate_up(sample[sample.any(axis=1)])
    else:
        up = frame.pose[2, :3].astype(np.float32)
    heights = (points.reshape(-1, 3) @ up).reshape(small.depth.shape)
    measured = heights[::4, ::4][small.depth[::4, ::4] > 0]
    lowest = float(np.percentile(measured, 1)) if len(measured) else 0.0
    return Geometry(small, points, normals, up, heights, lowest)


@kernel
def _cross_products(points: Floats) -> Floats:
    """A raw unit normal at each pixel whose four neighbours lie on its surface."""
    height, width, _ = points.shape
    normals = np.zeros_like(points)
    for v in range(height):
        top, bottom = max(v - _REACH, 0), min(v + _REACH, height - 1)
        for u in range(width):
            left, right = max(u - _REACH, 0), min(u + _REACH, width - 1)
            z = points[v, u, 2]
            step_u = max(abs(points[v, left, 2] - z), abs(points[v, right, 2] - z))
            step_v = max(abs(points[top, u, 2] - z), abs(points[bottom, u, 2] - z))
            if max(step_u, step_v) < _JUMP * z:
                ax, ay = points[bottom, u, 0] - points[top, u, 0], points[bottom, u, 1] - points[top, u, 1]
                bx, by = points[v, right, 0] - points[v, left, 0], points[v, right, 1] - points[v, left, 1]
                az, bz = points[bottom, u, 2] - points[top, u, 2], points[v, right, 2] - points[v, left, 2]
                nx, ny, nz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
                k = 1 / (math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-12)
                normals[v, u, 0], normals[v, u, 1], normals[v, u, 2] = k * nx, k * ny, k * nz
    return normals


@kernel
def _unit(vectors: Floats, depth: Floats) -> Floats:
    """Scale vectors to length one in place, and clear those with no depth under them."""
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            length = math.sqrt(vectors[v, u, 0] ** 2 + vectors[v, u, 1] ** 2 + vectors[v, u, 2] ** 2)
            k = 1 / length if length > 0.02 and depth[v, u] > 0 else 0.0
            for axis in range(3):
                vectors[v, u, axis] *= k
    return vectors
