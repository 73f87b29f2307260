"""Least-squares planes from sums that add up when regions merge.

The plane p·X = 1 has the inverse depth p·(x, y, 1) along the ray (x, y, 1), so the fit is a linear
regression, and its errors lie along the rays as the camera's do.
"""

import math

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.kernel import kernel

RIDGE = 1e-7
"""Makes a region that is one pixel thin face the camera."""


@kernel
def plane_moments(ids: Ints, count: int, points: Floats, w: Floats) -> Floats:
    """For each id, the sums of 1, x, y, w, xx, xy, yy, xw, yw and ww. Negative ids are left out."""
    sums = np.zeros((count, 10))
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            if ids[v, u] >= 0:
                d = np.float64(w[v, u])
                x, y = points[0, v, u] * d, points[1, v, u] * d
                terms = (1.0, x, y, d, x * x, x * y, y * y, x * d, y * d, d * d)
                for column in range(10):
                    sums[ids[v, u], column] += terms[column]
    return sums


@kernel
def fit_planes(moments: Floats) -> Floats:
    """Rows of the unit normal towards the camera, the camera's distance, and the RMS error in metres."""
    planes = np.empty((len(moments), 5))
    for i in range(len(moments)):
        m = moments[i]
        x, y, w = m[1] / m[0], m[2] / m[0], m[3] / m[0]
        xx, xy, yy = m[4] / m[0] - x * x + RIDGE, m[5] / m[0] - x * y, m[6] / m[0] - y * y + RIDGE
        xw, yw, ww = m[7] / m[0] - x * w, m[8] / m[0] - y * w, m[9] / m[0] - w * w
        a, b = (xw * yy - yw * xy) / (xx * yy - xy * xy), (yw * xx - xw * xy) / (xx * yy - xy * xy)
        c = w - a * x - b * y
        distance = 1 / math.sqrt(a * a + b * b + c * c)
        planes[i, 0], planes[i, 1], planes[i, 2] = -a * distance, -b * distance, -c * distance
        planes[i, 3] = distance
        planes[i, 4] = math.sqrt(max(ww - a * xw - b * yw, 0.0)) * distance / w
    return planes


@kernel
def height_above(planes: Floats, plane: int, points: Floats, v: int, u: int) -> float:
    """How far a pixel's point lies in front of a plane, in metres."""
    along = planes[plane, 0] * points[0, v, u] + planes[plane, 1] * points[1, v, u]
    return along + planes[plane, 2] * points[2, v, u] + planes[plane, 3]
