"""Groups of facets, and what is measured of each: sums that add up on merging, and a sample of points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.segmentation.facets import Facets
from hier_seg.segmentation.kernel import kernel, sum_rows
from hier_seg.segmentation.normals import Cloud
from hier_seg.segmentation.planes import fit_planes

SAMPLES = 32
"""Points that stand for a region's shape."""
POINT, NORMAL, COLOR = slice(0, 3), slice(3, 6), slice(6, 9)
COLOR_SQUARES, SQUARES, AREA, FLAT, ROUGHNESS, REMAINING = range(9, 15)
"""The columns of `Regions.sums`."""
MIN_FACING = 0.2
"""A surface seen at a more grazing angle than this cosine is not credited with more area."""
TILT_OF_LEVEL = -0.35
"""A normal whose y is below this points up, for a camera that looks down by less than 70 degrees."""


@dataclass(frozen=True, eq=False)
class View:
    """What stays the same while regions merge."""

    cloud: Cloud
    color: Image
    facets: Facets
    pixels: Ints
    """The flat indices of the facets' pixels, facet after facet."""
    ground: Floats
    """The plane of the largest level surface, as a normal and a distance. Heights are measured from it."""


@dataclass(frozen=True, eq=False)
class Regions:
    """A partition of the facets."""

    view: View
    of_facet: Ints
    moments: Floats
    sums: Floats
    low: Floats
    high: Floats
    """The least and the greatest height of each region."""

    @classmethod
    def of(cls, cloud: Cloud, color: Image, facets: Facets) -> Regions:
        """Each facet as a region."""
        count, sizes = len(facets.planes), facets.moments[:, 0]
        pixels = np.argsort(facets.ids.ravel().astype(np.uint16), kind="stable")[: int(sizes.sum())]
        z, camera = sizes / facets.moments[:, 3], cloud.depth.camera
        areas = sizes * z**2 / (camera.fx * camera.fy * np.maximum(facets.planes[:, 3] / z, MIN_FACING))
        level = np.where(facets.planes[:, 1] < TILT_OF_LEVEL, 1, 0.01)
        ground = facets.planes[np.argmax(areas * np.sqrt(sizes) * level), :4]
        sums, low, high = _facet_sums(
            facets.ids, count, cloud.points, cloud.normals, cloud.edges, cloud.depth.roughness, color, ground
        )
        sums[:, AREA], sums[:, REMAINING] = areas, sizes * facets.remaining
        return cls(
            View(cloud, color, facets, pixels, ground), np.arange(count), facets.moments, sums, low, high
        )

    def merged(self, group: Ints) -> Regions:
        """The regions after each has joined its group."""
        count = int(group.max()) + 1
        low, high = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(low, group, self.low)
        np.maximum.at(high, group, self.high)
        moments, sums = sum_rows(self.moments, group, count), sum_rows(self.sums, group, count)
        return Regions(self.view, group[self.of_facet], moments, sums, low, high)

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def sizes(self) -> Floats:
        """In coarse pixels."""
        return self.moments[:, 0]

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.sums / self.sizes[:, None])

    @cached_property
    def planes(self) -> Floats:
        return fit_planes(self.moments)

    @cached_property
    def radii(self) -> Floats:
        """The RMS distance of the points from their centre."""
        return np.asarray(
            np.sqrt(np.abs(self.means[:, SQUARES] - np.square(self.means[:, POINT]).sum(axis=1)))
        )

    @cached_property
    def noise(self) -> Floats:
        """The standard deviation of depth, in metres."""
        return np.asarray(self.means[:, ROUGHNESS] * self.means[:, 2] / self.view.cloud.depth.camera.fx)

    @property
    def remaining(self) -> Bools:
        """Which regions are mostly remaining points."""
        return self.means[:, REMAINING] > 0.5

    @cached_property
    def samples(self) -> Floats:
        """(regions, 9, SAMPLES): points, normals and colours, spread evenly over each region."""
        cloud, facets = self.view.cloud, self.view.facets
        pixels = _spread(self.view.pixels, facets.moments, self.of_facet, self.moments)
        return _gather(
            pixels, self.view.color, cloud.points, cloud.normals, cloud.edges, facets.ids, facets.planes
        )


@kernel
def _facet_sums(
    ids: Ints,
    count: int,
    points: Floats,
    normals: Floats,
    edges: Floats,
    rough: Floats,
    color: Image,
    ground: Floats,
) -> tuple[Floats, Floats, Floats]:
    sums, low, high = np.zeros((count, REMAINING + 1)), np.full(count, 1e9), np.full(count, -1e9)
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            i = ids[v, u]
            if i >= 0:
                height, squares, color_squares = ground[3], 0.0, 0.0
                for axis in range(3):
                    position, shade = 1.0 * points[axis, v, u], 1.0 * color[v, u, axis]
                    sums[i, axis] += position
                    sums[i, 3 + axis] += normals[axis, v, u]
                    sums[i, 6 + axis] += shade
                    height += ground[axis] * position
                    squares += position * position
                    color_squares += shade * shade
                sums[i, COLOR_SQUARES] += color_squares
                sums[i, SQUARES] += squares
                sums[i, FLAT] += edges[v, u] < 1
                sums[i, ROUGHNESS] += rough[v, u]
                low[i], high[i] = min(low[i], height), max(high[i], height)
    return sums, low, high


@kernel
def _spread(pixels: Ints, facet_moments: Floats, region_of: Ints, moments: Floats) -> Ints:
    """Pick SAMPLES pixels of each region, one from each equal stretch of its facets' pixels."""
    picks = np.empty((len(moments), SAMPLES), np.int64)
    taken, passed, start = np.zeros(len(moments), np.int64), np.zeros(len(moments), np.int64), 0
    for facet in range(len(region_of)):
        region, size = region_of[facet], int(facet_moments[facet, 0])
        while taken[region] < SAMPLES:
            k = taken[region]
            jitter = (k * 37 % 61 + 1) / 62  # Keeps the picks from lining up in one column.
            at = int((k + jitter) * moments[region, 0] / SAMPLES) - passed[region]
            if at >= size:
                break
            picks[region, k] = pixels[start + at]
            taken[region] += 1
        passed[region] += size
        start += size
    return picks


@kernel
def _gather(
    pixels: Ints, color: Image, points: Floats, normals: Floats, edges: Floats, ids: Ints, planes: Floats
) -> Floats:
    """An edge point takes its facet's normal, since its own is spoilt."""
    samples = np.empty((len(pixels), 9, SAMPLES), np.float32)
    width = np.uint32(ids.shape[1])
    for region in range(len(pixels)):
        for k in range(SAMPLES):
            v, u = divmod(np.uint32(pixels[region, k]), width)
            for axis in range(3):
                samples[region, axis, k] = points[axis, v, u]
                samples[region, 6 + axis, k] = color[v, u, axis]
                samples[region, 3 + axis, k] = (
                    normals[axis, v, u] if edges[v, u] < 1 else planes[ids[v, u], axis]
                )
    return samples
