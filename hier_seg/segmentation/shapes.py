"""How the sampled points of two regions lie to each other."""

import math

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation.kernel import f32, f64, kernel, u32
from hier_seg.segmentation.regions import NORMAL, POINT, SAMPLES, Regions
from hier_seg.segmentation.vectors import Vector, dot, minus, perpendiculars

FRONT, BEHIND, DEPTH = range(3)
"""The rows of `sides`."""
FREE, HIDDEN, OWN, UNSEEN = range(4)
"""The rows of `sight_lines`."""
BLOCK = 8
"""Samples of one region that are held in registers while the other region's pass by as vectors."""
PARTNERS = (np.arange(SAMPLES) * 13 % SAMPLES).astype(np.uint8)
SHARES = (0.2 + 0.2 * (np.arange(SAMPLES) % 4)).astype(np.float32)
"""A sight line passes between a sample of one region and its partner in the other, this near the first."""


@kernel
def sample_at(samples: Floats, region: int, row: int, k: int) -> Vector:
    """A region's k-th point, normal or colour."""
    i, first, j = u32(region), np.uint8(row), np.uint64(k)
    return samples[i, first, j], samples[i, first + 1, j], samples[i, first + 2, j]


@kernel
def sides(samples: Floats, first: Ints, second: Ints, margins: Floats) -> Floats:
    """Where the second region lies from every other tangent plane of the first.

    The shares of it in front and behind, and how far in front on average. Of a convex body, none is in front.
    """
    out, count = np.empty((3, len(first)), np.float32), SAMPLES * SAMPLES / 2
    for pair in range(len(first)):
        a, b, margin = first[pair], second[pair], margins[second[pair]]
        front = behind = depth = f32(0)
        for start in range(0, SAMPLES, 2 * BLOCK):
            for j in range(SAMPLES):
                for k in range(BLOCK):
                    facing = sample_at(samples, a, NORMAL, start + 2 * k)
                    offset = dot(facing, sample_at(samples, a, POINT, start + 2 * k))
                    height = dot(facing, sample_at(samples, b, POINT, j)) - offset
                    front += f32(height > margin)
                    behind += f32(height < -margin)
                    depth += max(height, f32(0))
        out[FRONT, pair], out[BEHIND, pair], out[DEPTH, pair] = front / count, behind / count, depth / count
    return out


@kernel
def nearest_distances(samples: Floats, pairs: Ints, row: int) -> Floats:
    """The least and the RMS distance from the second region's samples to the nearest of the first's.

    They are compared in the three rows from `row` on.
    """
    out, least = np.empty((2, len(pairs)), np.float32), np.empty(SAMPLES, np.float32)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for j in range(SAMPLES):
            least[j] = 1e9
        for start in range(0, SAMPLES, BLOCK):
            for j in range(SAMPLES):
                square = least[j]
                for k in range(BLOCK):
                    apart = minus(sample_at(samples, a, row, start + k), sample_at(samples, b, row, j))
                    square = min(square, dot(apart, apart))
                least[j] = square
        closest, total = least[0], f32(0)
        for j in range(SAMPLES):
            closest, total = min(closest, least[j]), total + least[j]
        out[0, pair], out[1, pair] = math.sqrt(closest), math.sqrt(total / SAMPLES)
    return out


def sight_lines(regions: Regions, pairs: Ints) -> Floats:
    """What the camera sees where the two regions would join: the shares of points between them that are in
    free space, behind something else, on or behind one of the two, and without data."""
    depth, camera = regions.view.cloud.depth, regions.view.cloud.depth.camera
    pinhole = np.array([camera.fx, camera.fy, camera.cx + 0.5, camera.cy + 0.5], np.float32)
    pixels, z = _between(regions.samples, pairs, pinhole, camera.width, camera.height)
    ids, w = regions.view.facets.ids.ravel(), depth.sharp.ravel()
    return _look(pixels, z, pairs, regions.margins, w, ids, regions.of_facet)


@kernel
def _between(samples: Floats, pairs: Ints, pinhole: Floats, width: int, height: int) -> tuple[Ints, Floats]:
    """The pixels and the depths of points between each pair of regions."""
    pixels, depths = np.empty((len(pairs), SAMPLES), np.uint32), np.empty((len(pairs), SAMPLES), np.float32)
    fx, fy, cx, cy, far = pinhole[0], pinhole[1], pinhole[2], pinhole[3], np.empty((3, SAMPLES), np.float32)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for k in range(SAMPLES):
            far[0, k], far[1, k], far[2, k] = sample_at(samples, b, POINT, PARTNERS[k])
        for k in range(samples.shape[2]):
            (x, y, z), t, rest = sample_at(samples, a, POINT, k), SHARES[k], f32(1) - SHARES[k]
            x, y, z = x * t + far[0, k] * rest, y * t + far[1, k] * rest, z * t + far[2, k] * rest
            u = min(max(fx * x / z + cx, f32(0)), f32(width - 1))
            v = min(max(fy * y / z + cy, f32(0)), f32(height - 1))
            pixels[pair, k], depths[pair, k] = np.int32(v) * np.int32(width) + np.int32(u), z
    return pixels, depths


@kernel
def _look(
    pixels: Ints, depths: Floats, pairs: Ints, margins: Floats, w: Floats, ids: Ints, region_of: Ints
) -> Floats:
    """Compare those depths with the inverse depths `w` that were seen at the pixels."""
    out, one = np.empty((4, len(pairs)), np.float32), f32(1)
    for pair in range(len(pairs)):
        a, b, margin = pairs[pair, 0], pairs[pair, 1], margins[pairs[pair, 0]]
        free = hidden = own = unseen = 0
        for k in range(SAMPLES):
            pixel, z = pixels[pair, k], depths[pair, k]
            seen, region = ids[pixel] >= 0, region_of[max(ids[pixel], 0)]
            other = seen & (region != a) & (region != b)
            free += other & (w[pixel] * (z + margin) < one)
            hidden += other & (w[pixel] * (z - margin) > one)
            own, unseen = own + (seen ^ other), unseen + (not seen)
        out[FREE, pair], out[HIDDEN, pair] = free / SAMPLES, hidden / SAMPLES
        out[OWN, pair], out[UNSEEN, pair] = own / SAMPLES, unseen / SAMPLES
    return out


@kernel
def axis_moments(samples: Floats, up: Vector) -> Floats:
    """Sums for `fit_axes`, in two directions at right angles to `up`."""
    sums, (right, ahead) = np.empty((len(samples), 9)), perpendiculars(up)
    for region in range(len(samples)):
        yy = xy = xx = ym = xm = mm = xs = ys = 0.0
        for k in range(samples.shape[2]):
            point, facing = sample_at(samples, region, POINT, k), sample_at(samples, region, NORMAL, k)
            x, y = f64(dot(right, point)), f64(dot(ahead, point))
            nx, ny = f64(dot(right, facing)), f64(dot(ahead, facing))
            moment = x * ny - y * nx
            yy, xy, xx, xs, ys = yy + ny * ny, xy - nx * ny, xx + nx * nx, xs + x, ys + y
            ym, xm, mm = ym + ny * moment, xm - nx * moment, mm + moment * moment
        terms = (yy, xy, xx, ym, xm, mm, xs, ys, float(SAMPLES))
        for column in range(9):
            sums[region, column] = terms[column]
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
