"""Depth from the depth camera's point of view to the colour camera's."""

import math

import numba
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.frame import MIN_SIDE, Intrinsics

_FOOTPRINT = 0.6
"""Half the width, in pixels, that a measurement covers. Just over a half, so that slopes show no cracks."""


def register(depth: Floats, source: Intrinsics, target: Intrinsics, target_from_source: Floats) -> Floats:
    """The depth that `target` would have measured: 0 where `source` saw nothing, the nearer where it saw two.

    The result has the target's field of view, but no finer a grid than the source's.
    """
    scale = min(1.0, source.fx / target.fx)
    grid = target.resized(*(max(MIN_SIDE, round(side * scale)) for side in (target.width, target.height)))
    registered = np.zeros((grid.height, grid.width), np.float32)
    ray_from_pixel = np.linalg.inv(camera_matrix(source))
    projection = camera_matrix(grid) @ target_from_source[:3]
    projection[:, :3] = projection[:, :3] @ ray_from_pixel
    _splat(np.ascontiguousarray(depth), projection, registered)
    return registered


@numba.njit(cache=True, nogil=True)
def _splat(depth: Floats, p: Floats, out: Floats) -> None:
    """Project each (u z, v z, z, 1) by the 3x4 matrix `p` into the z-buffer `out`."""
    height, width = out.shape
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            measured = depth[v, u]
            z = (p[2, 0] * u + p[2, 1] * v + p[2, 2]) * measured + p[2, 3]
            if measured <= 0 or z <= 0:
                continue
            x = ((p[0, 0] * u + p[0, 1] * v + p[0, 2]) * measured + p[0, 3]) / z
            y = ((p[1, 0] * u + p[1, 1] * v + p[1, 2]) * measured + p[1, 3]) / z
            if not (-1 < x < width and -1 < y < height):
                continue
            for row in range(max(math.ceil(y - _FOOTPRINT), 0), min(int(y + _FOOTPRINT + 1), height)):
                for column in range(max(math.ceil(x - _FOOTPRINT), 0), min(int(x + _FOOTPRINT + 1), width)):
                    if out[row, column] == 0 or z < out[row, column]:
                        out[row, column] = z
