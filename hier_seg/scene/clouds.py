"""Measured points in the fixed frame, and the clustering that shape fitting needs."""

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.scene.shapes import transform, untransform


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats
    rows: Ints
    columns: Ints
    """The pixel of each point."""
    camera: Floats
    """Where they were seen from."""

    def sample(self, image: Ints | Bools) -> np.ndarray:
        """The value of an image at each point."""
        return np.asarray(image[self.rows, self.columns])


def cloud_around(frame: Frame, center: Floats, radius: float, spacing: float) -> Cloud:
    """The points of a frame with a pose that lie within a ball, about `spacing` apart at its centre."""
    assert frame.pose is not None
    camera = frame.intrinsics
    local = untransform(frame.pose, center)
    step = max(1, round(spacing * camera.fx / max(local[2], radius)))
    left, top, right, bottom = 0, 0, camera.width, camera.height
    if local[2] > 1.1 * radius:
        corners = local + radius * np.array([[-1, -1, -1], [-1, -1, 1], [1, 1, -1], [1, 1, 1]])
        pixels = camera.project(corners).astype(int).clip(0, (right, bottom))
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
    depth = frame.depth[top:bottom:step, left:right:step]
    rows, columns = np.nonzero(depth)
    rows, columns = top + step * rows, left + step * columns
    points = transform(frame.pose, camera.backproject(columns, rows, depth[depth != 0]))
    offsets = points - center
    near = np.einsum("ij,ij->i", offsets, offsets) < radius**2
    return Cloud(points[near], rows[near], columns[near], frame.pose[:3, 3])


def depths_towards(frame: Frame, points: Floats) -> tuple[Floats, Floats]:
    """The depth of fixed points, and the depth measured towards them: NaN outside the image."""
    assert frame.pose is not None
    local = untransform(frame.pose, points)
    depth = local[..., 2].copy()
    local[..., 2] = np.maximum(depth, 1e-6)
    u, v = np.moveaxis(np.rint(frame.intrinsics.project(local)), -1, 0)
    inside = (depth > 0) & (u >= 0) & (u < frame.intrinsics.width) & (v >= 0) & (v < frame.intrinsics.height)
    measured = np.full(depth.shape, np.nan)
    measured[inside] = frame.depth[v[inside].astype(int), u[inside].astype(int)]
    return depth, measured


def rasterize(points: Floats, cell: float) -> tuple[tuple[Ints, Ints], tuple[int, int]]:
    """The cell of each 2D point in a grid with an empty border, and the shape of that grid."""
    first, second = (((axis - axis.min()) / cell).astype(int) + 1 for axis in points.T)
    return (first, second), (first.max() + 2, second.max() + 2)


def clusters(points: Floats, cell: float) -> Ints:
    """A number for each 2D point, shared by those that a chain of occupied cells joins."""
    if not len(points):
        return np.zeros(0, int)
    cells, shape = rasterize(points, cell)
    occupied = np.zeros(shape, np.uint8)
    occupied[cells] = 1
    return np.asarray(cv2.connectedComponents(occupied)[1][cells])


def levels(heights: Floats, min_count: float, band: float = 0.02) -> list[float]:
    """The heights at which many points gather, as on a shelf or a seat; the fullest first."""
    found: list[float] = []
    heights = np.sort(heights)
    while len(heights):
        counts = np.searchsorted(heights, heights + band) - np.arange(len(heights))
        first = int(np.argmax(counts))
        if counts[first] < min_count:
            break
        found.append(float(heights[first + counts[first] // 2]))
        heights = heights[np.abs(heights - found[-1]) > 3 * band]
    return found
