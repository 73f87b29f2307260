"""The numbers from which the learned model judges whether two regions belong to one object."""

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.segmentation import borders as border
from hier_seg.segmentation import regions as region
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.kernel import sum_rows
from hier_seg.segmentation.planes import fit_planes
from hier_seg.segmentation.regions import Regions
from hier_seg.segmentation.shapes import (
    axis_moments,
    fit_axes,
    margins,
    nearest_distances,
    sides,
    sight_lines,
)

UNIT = 0.004
"""Metres. Lengths enter linearly below about this, and by their logarithm above it."""


def pair_cues(regions: Regions, borders: Borders, everywhere: Borders) -> Floats:
    """float32 (pairs, cues): the cues of the larger region, of the smaller, and of both together."""
    first, second = np.ascontiguousarray(borders.pairs.T)
    up = regions.view.ground[:3]
    # Any two directions at right angles to `up` will do.
    across = np.linalg.svd(up[None])[2][1:].copy()
    moments = axis_moments(regions.samples, across)
    axes, joint_axes = fit_axes(moments), fit_axes(moments[first] + moments[second])
    outlines = _outlines(len(regions), everywhere)
    own = _region_cues(regions, outlines, axes)
    length = borders.sums[:, border.LENGTH]
    together = [
        *_shape_cues(regions, borders),
        *_color_cues(regions, borders),
        *_border_cues(regions, borders),
        *(np.sqrt(length / outlines[side, 0]) for side in (first, second)),
        *_squash([*joint_axes[:, 2:].T, np.hypot(*(axes[first, :2] - axes[second, :2]).T)]),
    ]
    return np.concatenate([own[first], own[second], np.array(together, np.float32).T], axis=1)


def _squash(lengths: list[Floats]) -> Floats:
    scaled = np.array(lengths, np.float32) / np.float32(UNIT)
    return np.asarray(np.copysign(np.log(1 + np.abs(scaled)), scaled))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _outlines(count: int, borders: Borders) -> Floats:
    """The length of each region's borders, and of the parts where it is the nearer and the farther."""
    columns = [border.LENGTH, border.FIRST_NEARER, border.SECOND_NEARER]
    sums = borders.sums[:, columns]
    first, second = np.ascontiguousarray(borders.pairs.T)
    return np.asarray(
        1 + sum_rows(sums.copy(), first, count) + sum_rows(sums[:, [0, 2, 1]].copy(), second, count)
    )


def _region_cues(regions: Regions, outlines: Floats, axes: Floats) -> Floats:
    means, planes, ground, every = regions.means, regions.planes, regions.view.ground, np.arange(len(regions))
    color, centre = means[:, region.COLOR], means[:, region.POINT]
    front, behind, depth = sides(regions.samples, every, every, margins(regions)).T
    height = centre @ ground[:3] + ground[3]
    cues = [
        *np.log(
            [
                regions.sizes,
                regions.sums[:, region.AREA],
                centre[:, 2],
                means[:, region.ROUGHNESS],
                outlines[:, 0],
            ]
        ),
        *_squash([planes[:, 4], regions.radii, regions.low, regions.high, regions.high - regions.low]),
        *_squash([regions.high - height, depth, *axes[:, 2:].T]),
        *(front, behind, means[:, region.FLAT], means[:, region.REMAINING]),
        *(outlines[:, 1:] / outlines[:, :1]).T,
        planes[:, :3] @ ground[:3],
        means[:, region.NORMAL] @ ground[:3],
        _dot(means[:, region.NORMAL], means[:, region.NORMAL]),
        planes[:, 3] / centre[:, 2],
        np.log(25 + np.abs(means[:, region.COLOR_SQUARES] - _dot(color, color))),
    ]
    return np.array(cues, np.float32).T


def _shape_cues(regions: Regions, borders: Borders) -> list[Floats]:
    a, b = np.ascontiguousarray(borders.pairs.T)
    planes, centres, low, high = regions.planes, regions.means[:, region.POINT], regions.low, regions.high
    apart, margin = centres[b] - centres[a], margins(regions)
    from_a, from_b = sides(regions.samples, a, b, margin).T, sides(regions.samples, b, a, margin).T
    joint_error = fit_planes(regions.moments[a] + regions.moments[b])[:, 4]
    lengths = [
        *(_dot(planes[a, :3], apart), -_dot(planes[b, :3], apart), np.sqrt(_dot(apart, apart))),
        *(
            apart @ regions.view.ground[:3],
            high[b] - high[a],
            low[b] - low[a],
            low[b] - high[a],
            low[a] - high[b],
        ),
        *(from_a[2], from_b[2], *nearest_distances(regions.samples, borders.pairs, region.POINT.start).T),
        *(joint_error, 4 * (joint_error - np.maximum(planes[a, 4], planes[b, 4]))),
    ]
    turn = np.sqrt(np.abs(1 - _dot(planes[a, :3], planes[b, :3])))
    return [*_squash(lengths), turn, *from_a[:2], *from_b[:2], *sight_lines(regions, borders.pairs).T]


def _color_cues(regions: Regions, borders: Borders) -> list[Floats]:
    """Differences in brightness, which shading causes too, and in tint, which it does not."""
    logs = np.log(regions.means[:, region.COLOR] + 10)
    change = logs[borders.pairs[:, 0]] - logs[borders.pairs[:, 1]]
    brightness = change.mean(axis=1)
    tint = change - brightness[:, None]
    unmatched = nearest_distances(regions.samples, borders.pairs, region.COLOR.start)
    return [np.sqrt(np.abs(brightness)), _dot(tint, tint) ** 0.25, *np.log(3 + unmatched.T)]


def _border_cues(regions: Regions, borders: Borders) -> list[Floats]:
    sums = borders.sums.T
    length, touching = sums[border.LENGTH], sums[border.TOUCHING]
    along = sums[: border.TOUCHING + 1] / np.maximum(length, 1)
    contact = sums[border.TURN : border.COPLANAR] / np.maximum(touching, 1)
    below_tops = [(regions.high[side] - along[border.HEIGHT]) * (length > 0) for side in borders.pairs.T]
    return [
        *np.log(1 + np.array([length, touching])),
        *along[[border.DIRECT, border.DISTANCE, border.CONTRAST, border.FIRST_NEARER, border.SECOND_NEARER]],
        along[border.TOUCHING],
        *_squash([*below_tops, *(2 * UNIT * contact)]),
        *np.sqrt(np.minimum(sums[border.COPLANAR :] / regions.sizes[borders.pairs[:, 1]], 2)),
    ]
