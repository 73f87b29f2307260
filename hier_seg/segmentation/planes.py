"""Least-squares planes from sums that add up when regions merge.

The plane p·X = 1 has the inverse depth p·(x, y, 1) along the ray (x, y, 1), so the fit is a linear
regression, and its errors lie along the rays as the camera's do.
"""

import math

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.kernel import f64, kernel, u32

RIDGE = 1e-7
"""Makes a region that is one pixel thin face the camera."""


@kernel
def find_runs(ids: Ints) -> Ints:
    """The stretches of one id along the rows, as (id, row, first column, end). Negative ids are left out.

    Sums over regions go run by run, since a run's sums stay in registers.
    """
    height, width = ids.shape
    runs, ends, count = np.empty((ids.size, 4), np.uint32), np.empty(width, np.uint32), 0
    for v in range(height):
        changes = 0
        for u in range(1, width):
            ends[u32(changes)] = u
            changes += ids[v, u] != ids[v, u - 1]
        ends[changes], start = width, 0
        for k in range(changes + 1):
            runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = ids[v, start], v, start, ends[k]
            count, start = count + (ids[v, start] >= 0), ends[k]
    return runs[:count]


@kernel
def plane_moments(runs: Ints, count: int, inverse_depth: Floats, rays: tuple[Floats, Floats]) -> Floats:
    """For each id, the sums of 1, x, y, w, xx, xy, yy, xw, yw and ww."""
    sums, (columns, rows) = np.zeros((count, 10)), rays
    for run in range(len(runs)):
        i, v, start, end = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        x = w = xx = xw = ww = 0.0
        for u in range(start, end):
            ray, near = f64(columns[u]), f64(inverse_depth[v, u])
            x, w, xx, xw, ww = x + ray, w + near, xx + ray * ray, xw + ray * near, ww + near * near
        n, y = f64(end - start), f64(rows[v])
        terms = (n, x, n * y, w, xx, x * y, n * y * y, xw, y * w, ww)
        for column in range(10):
            sums[i, column] += terms[column]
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
