"""How the sampled points of two regions lie to each other."""

import math

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.regions import SAMPLES, Regions

FRONT, BEHIND, DEPTH = range(3)
"""The columns of `sides`."""
FREE, HIDDEN, OWN, UNSEEN = range(4)
"""The columns of `sight_lines`."""
CUT_DISTANCE = 0.005
"""Metres, beyond the noise, by which a point must stand off a plane to be on one side of it."""


def margins(regions: Regions) -> Floats:
    return np.asarray(CUT_DISTANCE + 2 * regions.noise, np.float32)


@kernel
def sides(samples: Floats, first: Ints, second: Ints, margin: Floats) -> Floats:
    """Where the second region lies from the first one's tangent planes.

    The shares of it in front and behind, and how far in front on average. Of a convex body, none is in front.
    """
    out = np.empty((len(first), 3), np.float32)
    for pair in range(len(first)):
        a, b, limit = samples[first[pair]], samples[second[pair]], margin[second[pair]]
        front = behind = depth = np.float32(0)
        for i in range(0, SAMPLES, 2):
            nx, ny, nz = a[3, i], a[4, i], a[5, i]
            offset = nx * a[0, i] + ny * a[1, i] + nz * a[2, i]
            for j in range(SAMPLES):
                height = nx * b[0, j] + ny * b[1, j] + nz * b[2, j] - offset
                front += np.float32(height > limit)
                behind += np.float32(height < -limit)
                depth += max(height, np.float32(0))
        count = SAMPLES * SAMPLES / 2
        out[pair, FRONT], out[pair, BEHIND], out[pair, DEPTH] = front / count, behind / count, depth / count
    return out


@kernel
def nearest_distances(samples: Floats, pairs: Ints, row: int) -> Floats:
    """The least and the RMS distance from the second region's samples to the nearest of the first's.

    They are compared in the three rows from `row` on.
    """
    out = np.empty((len(pairs), 2), np.float32)
    a, b = np.empty((3, SAMPLES), np.float32), np.empty((3, SAMPLES), np.float32)
    least = np.empty(SAMPLES, np.float32)
    for pair in range(len(pairs)):
        for j in range(SAMPLES):
            least[j] = 1e9
            for axis in range(3):
                a[axis, j] = samples[pairs[pair, 0], row + axis, j]
                b[axis, j] = samples[pairs[pair, 1], row + axis, j]
        for i in range(SAMPLES):
            for j in range(SAMPLES):
                x, y, z = a[0, i] - b[0, j], a[1, i] - b[1, j], a[2, i] - b[2, j]
                least[j] = min(least[j], x * x + y * y + z * z)
        closest, total = least[0], np.float32(0)
        for j in range(SAMPLES):
            closest, total = min(closest, least[j]), total + least[j]
        out[pair, 0], out[pair, 1] = math.sqrt(closest), math.sqrt(total / SAMPLES)
    return out


def sight_lines(regions: Regions, pairs: Ints) -> Floats:
    """What the camera sees where the two regions would join: the shares of points between them that are in
    free space, behind something else, on or behind one of the two, and without data."""
    view, camera = regions.view, regions.view.cloud.depth.camera
    pinhole = np.array([camera.fx, camera.fy, camera.cx, camera.cy], np.float32)
    z = view.cloud.points[2]
    return _sight_lines(
        regions.samples, pairs, margins(regions), z, view.facets.ids, regions.of_facet, pinhole
    )


@kernel
def _sight_lines(
    samples: Floats, pairs: Ints, margin: Floats, z: Floats, ids: Ints, region_of: Ints, pinhole: Floats
) -> Floats:
    out = np.zeros((len(pairs), 4), np.float32)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for i in range(SAMPLES):
            j, t = i * 13 % SAMPLES, 0.2 + 0.2 * (i % 4)
            x = samples[a, 0, i] * t + samples[b, 0, j] * (1 - t)
            y = samples[a, 1, i] * t + samples[b, 1, j] * (1 - t)
            depth = samples[a, 2, i] * t + samples[b, 2, j] * (1 - t)
            v, u = (
                int(pinhole[1] * y / depth + pinhole[3] + 0.5),
                int(pinhole[0] * x / depth + pinhole[2] + 0.5),
            )
            v, u = min(max(v, 0), z.shape[0] - 1), min(max(u, 0), z.shape[1] - 1)
            if ids[v, u] < 0:
                out[pair, UNSEEN] += 1 / SAMPLES
            elif region_of[ids[v, u]] == a or region_of[ids[v, u]] == b:
                out[pair, OWN] += 1 / SAMPLES
            elif z[v, u] > depth + margin[a]:
                out[pair, FREE] += 1 / SAMPLES
            elif z[v, u] < depth - margin[a]:
                out[pair, HIDDEN] += 1 / SAMPLES
    return out


@kernel
def axis_moments(samples: Floats, across: Floats) -> Floats:
    """Sums for `fit_axes`, in the two level directions that are the rows of `across`."""
    sums = np.zeros((len(samples), 9))
    for region in range(len(samples)):
        for k in range(SAMPLES):
            x = y = nx = ny = 0.0
            for axis in range(3):
                x += across[0, axis] * samples[region, axis, k]
                y += across[1, axis] * samples[region, axis, k]
                nx += across[0, axis] * samples[region, 3 + axis, k]
                ny += across[1, axis] * samples[region, 3 + axis, k]
            moment = x * ny - y * nx
            terms = (ny * ny, -nx * ny, nx * nx, ny * moment, -nx * moment, moment * moment, x, y, 1.0)
            for column in range(9):
                sums[region, column] += terms[column]
    return sums


@kernel
def fit_axes(sums: Floats) -> Floats:
    """The upright axis that the normals meet, as those of a mug or a bowl do, inside and out.

    Rows of its two coordinates, the RMS by which the normals miss it, and its distance from the points' mean.
    """
    axes = np.empty((len(sums), 4))
    for i in range(len(sums)):
        s = sums[i]
        ridge, x0, y0 = 0.002 * s[8], s[6] / s[8], s[7] / s[8]  # Keeps a plane's axis near the plane.
        xx, yy, bx, by = s[0] + ridge, s[2] + ridge, s[3] + ridge * x0, s[4] + ridge * y0
        x, y = (bx * yy - by * s[1]) / (xx * yy - s[1] ** 2), (by * xx - bx * s[1]) / (xx * yy - s[1] ** 2)
        miss = s[0] * x * x + 2 * s[1] * x * y + s[2] * y * y - 2 * (s[3] * x + s[4] * y) + s[5]
        axes[i, 0], axes[i, 1] = x, y
        axes[i, 2], axes[i, 3] = math.sqrt(abs(miss) / s[8]), math.sqrt((x - x0) ** 2 + (y - y0) ** 2)
    return axes
