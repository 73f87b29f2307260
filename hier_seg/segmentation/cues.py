"""The numbers from which the learned model judges whether two regions belong to one object.

Each function gives a row for each of its cues, and a column for each region or pair.
"""

import math

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.segmentation import borders as border
from hier_seg.segmentation import regions as region
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.kernel import f32, kernel
from hier_seg.segmentation.planes import fit_planes
from hier_seg.segmentation.regions import COLOR, NORMAL, POINT, Regions
from hier_seg.segmentation.shapes import DEPTH, axis_moments, fit_axes, nearest_distances, sides, sight_lines
from hier_seg.segmentation.vectors import Plane, dot, height_above, minus, norm, plane_at, vector_at

UNIT = 0.004
"""Metres. Lengths enter linearly below about this, and by their logarithm above it."""


def pair_cues(regions: Regions, borders: Borders, everywhere: Borders) -> Floats:
    """float32 (pairs, cues): the cues of the larger region, of the smaller, and of both together."""
    first, second = borders.ends
    samples, margins, heights, ground = regions.samples, regions.margins, regions.heights, regions.view.ground
    outlines = _outlines(len(regions), everywhere.pairs, everywhere.sums)
    moments = axis_moments(samples, ground[0])
    axes, joint_axes = fit_axes(moments), fit_axes(moments.take(first, 0) + moments.take(second, 0))
    joint_planes = fit_planes(regions.moments.take(first, 0) + regions.moments.take(second, 0))
    own = _own_cues(regions, outlines, axes)
    from_first, from_second = sides(samples, first, second, margins), sides(samples, second, first, margins)
    plain = [
        own.take(first, 1),
        own.take(second, 1),
        from_first[:DEPTH],
        from_second[:DEPTH],
        sight_lines(regions, borders.pairs),
        _likeness(borders.pairs, regions.planes, np.log(regions.means[:, COLOR : COLOR + 3] + 10)),
        np.log(3 + nearest_distances(samples, borders.pairs, COLOR)),
        _border_shares(borders.pairs, borders.sums, regions.sizes, outlines),
    ]
    lengths = [
        from_first[DEPTH:],
        from_second[DEPTH:],
        nearest_distances(samples, borders.pairs, POINT),
        _offsets(borders.pairs, regions.means, regions.planes, heights, ground),
        _misfits(borders.pairs, regions.planes, joint_planes, axes, joint_axes),
        _border_lengths(borders.pairs, borders.sums, heights),
    ]
    return np.concatenate([*plain, _squash(lengths)]).T


def _own_cues(regions: Regions, outlines: Floats, axes: Floats) -> Floats:
    means, planes, ground, every = regions.means, regions.planes, regions.view.ground, np.arange(len(regions))
    convexity = sides(regions.samples, every, every, regions.margins)
    plain = [
        np.log(_magnitudes(regions.sizes, means, outlines)),
        _bearing(means, planes, outlines, ground),
        convexity[:DEPTH],
    ]
    lengths = [convexity[DEPTH:], _extents(means, planes, regions.radii, regions.heights, axes, ground)]
    return np.concatenate([*plain, _squash(lengths)])


def _squash(lengths: list[Floats]) -> Floats:
    scaled = np.concatenate(lengths) * f32(1 / UNIT)
    return np.asarray(np.copysign(np.log(1 + np.abs(scaled)), scaled))


@kernel
def _put(cues: Floats, column: int, values: tuple[float, ...]) -> None:
    for row in range(len(values)):
        cues[row, column] = values[row]


@kernel
def _outlines(count: int, pairs: Ints, sums: Floats) -> Floats:
    """The length of each region's borders, and of the parts where it is the nearer and the farther."""
    outlines = np.ones((count, 3))
    for pair in range(len(pairs)):
        for side in range(2):
            outlines[pairs[pair, side], 0] += sums[pair, border.LENGTH]
            outlines[pairs[pair, side], 1 + side] += sums[pair, border.FIRST_NEARER]
            outlines[pairs[pair, side], 2 - side] += sums[pair, border.SECOND_NEARER]
    return outlines


@kernel
def _magnitudes(sizes: Floats, means: Floats, outlines: Floats) -> Floats:
    """A region's pixels, area, distance, roughness, outline and variance of colour."""
    cues = np.empty((6, len(means)), np.float32)
    for i in range(len(means)):
        color, area, z = vector_at(means, i, COLOR), sizes[i] * means[i, region.AREA], means[i, POINT + 2]
        variance = 25 + abs(means[i, region.COLOR_SQUARES] - dot(color, color))
        _put(cues, i, (sizes[i], area, z, means[i, region.ROUGHNESS], outlines[i, 0], variance))
    return cues


@kernel
def _bearing(means: Floats, planes: Floats, outlines: Floats, ground: Plane) -> Floats:
    """How smooth a region is, how much it hides and is hidden, and which way it faces."""
    cues = np.empty((8, len(means)), np.float32)
    for i in range(len(means)):
        normal, (facing, distance) = vector_at(means, i, NORMAL), plane_at(planes, i)
        smooth = means[i, region.FLAT], means[i, region.REMAINING], dot(normal, normal)
        hiding = outlines[i, 1] / outlines[i, 0], outlines[i, 2] / outlines[i, 0]
        tilts = dot(facing, ground[0]), dot(normal, ground[0]), distance / means[i, POINT + 2]
        _put(cues, i, smooth + hiding + tilts)
    return cues


@kernel
def _extents(
    means: Floats, planes: Floats, radii: Floats, heights: Floats, axes: Floats, ground: Plane
) -> Floats:
    """A region's thickness, radius and heights, and how it lies to its upright axis."""
    cues = np.empty((8, len(means)), np.float32)
    for i in range(len(means)):
        low, middle, high = heights[i, 0], height_above(ground, vector_at(means, i, POINT)), heights[i, 1]
        _put(cues, i, (planes[i, 4], radii[i], low, high, high - low, high - middle, axes[i, 2], axes[i, 3]))
    return cues


@kernel
def _likeness(pairs: Ints, planes: Floats, log_colors: Floats) -> Floats:
    """Differences in direction, in brightness, which shading causes too, and in tint, which it does not."""
    cues = np.empty((3, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        turn = 1 - dot(vector_at(planes, a, 0), vector_at(planes, b, 0))
        change = minus(vector_at(log_colors, a, 0), vector_at(log_colors, b, 0))
        brightness = (change[0] + change[1] + change[2]) / 3
        tint = norm(minus(change, (brightness, brightness, brightness)))
        _put(cues, pair, (math.sqrt(abs(turn)), math.sqrt(abs(brightness)), math.sqrt(tint)))
    return cues


@kernel
def _offsets(pairs: Ints, means: Floats, planes: Floats, heights: Floats, ground: Plane) -> Floats:
    """How far apart two regions are: their centres in four directions, then their tops and bottoms."""
    cues = np.empty((8, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        apart = minus(vector_at(means, b, POINT), vector_at(means, a, POINT))
        off_planes = dot(vector_at(planes, a, 0), apart), -dot(vector_at(planes, b, 0), apart)
        low_a, high_a, low_b, high_b = heights[a, 0], heights[a, 1], heights[b, 0], heights[b, 1]
        rises = dot(apart, ground[0]), high_b - high_a, low_b - low_a, low_b - high_a, low_a - high_b
        _put(cues, pair, (*off_planes, norm(apart), *rises))
    return cues


@kernel
def _misfits(pairs: Ints, planes: Floats, joint_planes: Floats, axes: Floats, joint_axes: Floats) -> Floats:
    """How badly one plane, and one upright axis, fit both regions."""
    cues = np.empty((5, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        a, b, error = pairs[pair, 0], pairs[pair, 1], joint_planes[pair, 4]
        added = 4 * (error - max(planes[a, 4], planes[b, 4]))
        shift = math.sqrt((axes[a, 0] - axes[b, 0]) ** 2 + (axes[a, 1] - axes[b, 1]) ** 2)
        _put(cues, pair, (error, added, joint_axes[pair, 2], joint_axes[pair, 3], shift))
    return cues


@kernel
def _border_shares(pairs: Ints, sums: Floats, sizes: Floats, outlines: Floats) -> Floats:
    """How long a border is, what it is like on average, and how much is linked across occlusions."""
    cues = np.empty((13, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        a, b, length = pairs[pair, 0], pairs[pair, 1], sums[pair, border.LENGTH]
        logs = math.log(1 + length), math.log(1 + sums[pair, border.TOUCHING])
        _put(cues, pair, (*logs, math.sqrt(length / outlines[a, 0]), math.sqrt(length / outlines[b, 0])))
        for k in range(6):  # From DIRECT to TOUCHING.
            cues[4 + k, pair] = sums[pair, border.DIRECT + k] / max(length, 1)
        for k in range(3):  # From COPLANAR to ALIGNED.
            cues[10 + k, pair] = math.sqrt(min(sums[pair, border.COPLANAR + k] / sizes[b], 2))
    return cues


@kernel
def _border_lengths(pairs: Ints, sums: Floats, heights: Floats) -> Floats:
    """How far a border lies below each region's top, and its mean shape where the two touch."""
    cues = np.empty((10, len(pairs)), np.float32)
    for pair in range(len(pairs)):
        length, touching = sums[pair, border.LENGTH], sums[pair, border.TOUCHING]
        height = sums[pair, border.HEIGHT] / max(length, 1)
        for side in range(2):
            cues[side, pair] = (heights[pairs[pair, side], 1] - height) * (length > 0)
        for k in range(8):  # From TURN to SECOND_RISE.
            cues[2 + k, pair] = 2 * UNIT * sums[pair, border.TURN + k] / max(touching, 1)
    return cues
