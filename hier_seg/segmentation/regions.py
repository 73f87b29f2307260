"""Groups of facets, and what is measured of each: sums that add up on merging, and a sample of points."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.segmentation.facets import Facets
from hier_seg.segmentation.kernel import f32, kernel, sum_rows, u32
from hier_seg.segmentation.normals import Cloud, Points, normal, position
from hier_seg.segmentation.planes import fit_planes
from hier_seg.segmentation.vectors import Plane, Vector, dot, height_above, plane_at, plus, vector_at

SAMPLES = 32
"""Points that stand for a region's shape."""
PICKS = (np.arange(SAMPLES) + (np.arange(SAMPLES) * 37 % 61 + 1) / 62) / SAMPLES
"""Where they lie among its pixels: one in each equal stretch, jittered so as not to line up in a column."""
POINT, NORMAL, COLOR = 0, 3, 6
"""The first of three columns each of `Regions.sums`, and of three rows of a region's samples."""
COLOR_SQUARES, SQUARES, FLAT, ROUGHNESS, AREA, REMAINING = range(9, 15)
"""The other columns."""
CUT_DISTANCE = 0.005
"""Metres, beyond the noise, by which a point must stand off a plane to be on one side of it."""
MIN_FACING = 0.2
"""A surface seen at a more grazing angle than this cosine is not credited with more area."""
TILT_OF_LEVEL = -0.35
"""A normal whose y is below this points up, for a camera that looks down by less than 70 degrees."""


@dataclass(frozen=True, eq=False)
class View:
    """What stays the same while regions merge."""

    cloud: Cloud
    colors: Image
    """A row for each of the cloud's points."""
    facets: Facets
    pixels: Ints
    """The flat indices of the facets' pixels, facet after facet."""
    ground: Plane
    """The plane of the largest level surface. Heights are measured from it."""


@dataclass(frozen=True, eq=False)
class Regions:
    """A partition of the facets."""

    view: View
    of_facet: Ints
    moments: Floats
    sums: Floats
    heights: Floats
    """(regions, 2): the least and the greatest height above the ground."""

    @classmethod
    def of(cls, cloud: Cloud, color: Image, facets: Facets) -> Regions:
        """Each facet as a region."""
        count, sizes = len(facets.planes), facets.moments[:, 0].copy()
        z, camera = sizes / facets.moments[:, 3], cloud.depth.camera
        areas = sizes * z**2 / (camera.fx * camera.fy * np.maximum(facets.planes[:, 3] / z, MIN_FACING))
        level = np.where(facets.planes[:, 1] < TILT_OF_LEVEL, 1, 0.01)
        ground = plane_at(facets.planes, int(np.argmax(areas * np.sqrt(sizes) * level)))
        pixels, colors = _pixels(facets.runs, sizes, camera.width), color.reshape(-1, 3)
        sums, heights = _facet_sums(pixels, sizes, cloud.points, colors, ground, float(camera.fx))
        sums[:, AREA], sums[:, REMAINING] = areas, sizes * facets.remaining
        view = View(cloud, colors, facets, pixels, ground)
        return cls(view, np.arange(count), facets.moments, sums, heights)

    def merged(self, group: Ints) -> Regions:
        """The regions after each has joined its group."""
        heights = _ranges(self.heights, group)
        moments, sums = (sum_rows(rows, group, len(heights)) for rows in (self.moments, self.sums))
        return Regions(self.view, group[self.of_facet], moments, sums, heights)

    def __len__(self) -> int:
        return len(self.sums)

    @cached_property
    def sizes(self) -> Floats:
        """In coarse pixels."""
        return self.moments[:, 0].copy()

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.sums / self.sizes[:, None])

    @cached_property
    def planes(self) -> Floats:
        return fit_planes(self.moments)

    @cached_property
    def radii(self) -> Floats:
        """The RMS distance of the points from their centre."""
        return _radii(self.means)

    @cached_property
    def noise(self) -> Floats:
        """The standard deviation of depth, in metres."""
        return np.asarray(self.means[:, ROUGHNESS] * self.means[:, 2] / self.view.cloud.depth.camera.fx)

    @cached_property
    def margins(self) -> Floats:
        """float32: how far a region's points must stand off a plane to be on one side of it."""
        return np.asarray(CUT_DISTANCE + 2 * self.noise, np.float32)

    @property
    def remaining(self) -> Bools:
        """Which regions are mostly remaining points."""
        return self.means[:, REMAINING] > 0.5

    @cached_property
    def samples(self) -> Floats:
        """(regions, 9, SAMPLES): points, normals and colours, spread evenly over each region."""
        view, facets = self.view, self.view.facets
        picks = _spread(view.pixels, facets.moments, self.of_facet, self.sizes)
        return _gather(picks, view.cloud.points, view.colors, facets.ids.ravel(), facets.planes)


@kernel
def color_at(colors: Image, pixel: int) -> Vector:
    return f32(colors[pixel, 0]), f32(colors[pixel, 1]), f32(colors[pixel, 2])


@kernel
def _pixels(runs: Ints, sizes: Floats, width: int) -> Ints:
    pixels, filled = np.empty(int(sizes.sum()), np.uint32), (np.cumsum(sizes) - sizes).astype(np.uint32)
    for run in range(len(runs)):
        facet, first, length = runs[run, 0], runs[run, 1] * width + runs[run, 2], runs[run, 3] - runs[run, 2]
        start = filled[facet]
        for k in range(length):
            pixels[start + k] = first + k
        filled[facet] += length
    return pixels


@kernel
def _facet_sums(
    pixels: Ints, sizes: Floats, points: Points, colors: Image, ground: Plane, focal: float
) -> tuple[Floats, Floats]:
    sums, heights, start = np.zeros((len(sizes), REMAINING + 1)), np.empty((len(sizes), 2)), 0
    for facet in range(len(sizes)):
        positions = normals = shades = (0.0, 0.0, 0.0)
        color_squares, squares, flat, slack, low, high = 0.0, 0.0, 0.0, 0.0, 1e9, -1e9
        for k in range(start, start + int(sizes[facet])):
            pixel = pixels[u32(k)]
            point, color = points[pixel], color_at(colors, pixel)
            at = position(point)
            positions, squares = plus(positions, at), squares + dot(at, at)
            shades, color_squares = plus(shades, color), color_squares + dot(color, color)
            normals = plus(normals, normal(point))
            flat, slack = flat + (point["edge"] < 1), slack + point["slack"] / point["z"]
            low, high = min(low, height_above(ground, at)), max(high, height_above(ground, at))
        terms = (*positions, *normals, *shades, color_squares, squares, flat, slack * focal)
        for column in range(len(terms)):
            sums[facet, column] = terms[column]
        heights[facet, 0], heights[facet, 1], start = low, high, start + int(sizes[facet])
    return sums, heights


@kernel
def _ranges(ranges: Floats, group: Ints) -> Floats:
    """For each group, the least of the first column and the greatest of the second."""
    joint = np.empty((group.max() + 1, 2))
    for i in range(len(joint)):
        joint[i, 0], joint[i, 1] = 1e9, -1e9
    for row, i in enumerate(group):
        joint[i, 0], joint[i, 1] = min(joint[i, 0], ranges[row, 0]), max(joint[i, 1], ranges[row, 1])
    return joint


@kernel
def _radii(means: Floats) -> Floats:
    radii = np.empty(len(means))
    for i in range(len(means)):
        centre = vector_at(means, i, POINT)
        radii[i] = math.sqrt(abs(means[i, SQUARES] - dot(centre, centre)))
    return radii


@kernel
def _spread(pixels: Ints, facet_moments: Floats, region_of: Ints, sizes: Floats) -> Ints:
    """The pixels at `PICKS` among each region's facets."""
    picks = np.empty((len(sizes), SAMPLES), np.uint32)
    taken, passed, start = np.zeros(len(sizes), np.uint32), np.zeros(len(sizes), np.int64), 0
    for facet in range(len(region_of)):
        region, size = u32(region_of[facet]), int(facet_moments[facet, 0])
        total, before, k = sizes[region], passed[region], taken[region]
        while k < SAMPLES and PICKS[k] * total < before + size:
            picks[region, k] = pixels[u32(start - before + int(PICKS[k] * total))]
            k += u32(1)
        taken[region], passed[region], start = k, before + size, start + size
    return picks


@kernel
def _gather(picks: Ints, points: Points, colors: Image, ids: Ints, planes: Floats) -> Floats:
    """An edge point takes its facet's normal, since its own is spoilt."""
    samples = np.empty((len(picks), 9, SAMPLES), np.float32)
    for region in range(len(picks)):
        for k in range(SAMPLES):
            pixel = picks[region, k]
            point, facing = points[pixel], vector_at(planes, u32(ids[pixel]), 0)
            spoilt = f32(point["edge"] >= 1)
            for axis in range(3):
                own = normal(point)[axis]
                samples[region, POINT + axis, k] = position(point)[axis]
                samples[region, NORMAL + axis, k] = own + spoilt * (f32(facing[axis]) - own)
                samples[region, COLOR + axis, k] = colors[pixel, axis]
    return samples
