"""Supporting surfaces: tables, floors, walls and other large planes, which are not objects."""

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.grouping import Judge
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.regions import AREA, POINT, SAMPLES, Regions
from hier_seg.segmentation.shapes import sample_at
from hier_seg.segmentation.vectors import dot, height_above, minus, norm, plane_at, vector_at

MIN_AREA = 0.2
"""Square metres: more than the face of a large box, less than what is seen of a small table."""
MIN_WALL = 0.5
"""The same for a plane that is not level: more than the back of a chair."""
MIN_SHARE = 0.25
"""Seen from close by, a level surface needs only this share of the image."""
MIN_PART = 0.05
"""Square metres. A level surface that clutter cuts up must still show this much in one piece."""
UNSEEN = (1.3, 2.5)
"""A level and an upright plane that run out of the image are taken to be this many times what shows."""
RIM = 0.1
"""The share of the image's sides that counts as its rim. A Kinect leaves up to 7% blank."""
WARP = 0.008
"""How far a camera bends a plane, per metre along it and metre of distance, on top of the noise."""
PARALLEL_DOT = 0.95
PIECE_REACH = 4.0
"""Pieces of a surface lie within this many of its RMS radii from its centre."""
RIPPLE_DOT = 0.7
"""A flaw in the depth of a surface is roughly parallel to it."""
SPECK = 40
"""Pixels. The normal of a smaller piece says nothing."""


def find_supports(regions: Regions) -> tuple[Bools, Bools]:
    """Which regions are large planes, and which are either that or a piece of one seen between objects."""
    planes, means, sizes, view = regions.planes, regions.means, regions.sizes, regions.view
    unevenness = planes[:, 4] / (regions.noise + 1.5 * WARP * regions.radii * means[:, POINT + 2])
    level = planes[:, :3] @ view.ground[0] > PARALLEL_DOT
    areas = regions.sums[:, AREA] * np.where(_cut_off(regions), np.where(level, *UNSEEN), 1)
    seeds = np.flatnonzero((unevenness < 1) & (areas > np.where(level, MIN_PART, MIN_WALL)))
    pieces = (unevenness < 1.5) & _in_plane(seeds, planes, means, regions.radii, regions.noise, sizes)
    enough = (pieces @ areas > MIN_AREA) | (pieces @ sizes > MIN_SHARE * view.facets.ids.size)
    large = np.zeros(len(regions), bool)
    large[seeds[enough]] = True
    return large, large | pieces[enough].any(axis=0)


@kernel
def _in_plane(
    seeds: Ints, planes: Floats, means: Floats, radii: Floats, noise: Floats, sizes: Floats
) -> Bools:
    """(seeds, regions): which regions lie near a seed, and in its plane."""
    found = np.empty((len(seeds), len(planes)), np.bool_)
    for row, seed in enumerate(seeds):
        plane, middle = plane_at(planes, seed), vector_at(means, seed, POINT)
        for i in range(len(planes)):
            centre = vector_at(means, i, POINT)
            distance = norm(minus(centre, middle))
            flush = abs(height_above(plane, centre)) < 0.002 + 1.5 * noise[i] + WARP * distance * centre[2]
            parallel = dot(plane[0], vector_at(planes, i, 0)) > PARALLEL_DOT
            found[row, i] = flush & (distance < PIECE_REACH * radii[seed]) & (parallel | (sizes[i] < SPECK))
    return found


def number_objects(
    patches: Regions, borders: Borders, group: Ints, large: Bools, judge: Judge | None
) -> Ints:
    """Number the groups of the flat cut from 1, with 0 for those that are supporting surfaces.

    Small pieces of a surface are settled only now, since the floor of a pot is level with the table too.
    """
    groups = patches.merged(group)
    _, supports = find_supports(groups)
    supports[group[large]] = True
    if judge:
        supports[_ripples(groups, borders.merged(group, groups.sizes), supports, judge)] = True
    return np.asarray(np.cumsum(~supports) * ~supports, np.int32)[group]


def _ripples(groups: Regions, borders: Borders, supports: Bools, judge: Judge) -> Ints:
    """The groups that lie along a larger supporting surface and are judged to be it: flaws in its depth."""
    a, b = borders.ends
    normals = groups.planes[:, :3]
    along = ((normals[a] * normals[b]).sum(axis=1) > RIPPLE_DOT) | (groups.sizes[b] < SPECK)
    asked = borders.only(supports[a] & ~supports[b] & along)
    return asked.pairs[judge(groups, asked, borders) > 0, 1]


def _cut_off(regions: Regions) -> Bools:
    """Which regions have an eighth of their points on the image's rim."""
    camera = regions.view.cloud.depth.camera
    left, right = ((share * camera.width - camera.cx) / camera.fx for share in (RIM, 1 - RIM))
    top, bottom = ((share * camera.height - camera.cy) / camera.fy for share in (RIM, 1 - RIM))
    return _count_outside(regions.samples, left, right, top, bottom) >= SAMPLES / 8


@kernel
def _count_outside(samples: Floats, left: float, right: float, top: float, bottom: float) -> Ints:
    """How many samples of each region lie outside these bounds on x / z and y / z."""
    counts = np.zeros(len(samples), np.int64)
    for region in range(len(samples)):
        for k in range(SAMPLES):
            x, y, z = sample_at(samples, region, POINT, k)
            counts[region] += (x < left * z) | (x > right * z) | (y < top * z) | (y > bottom * z)
    return counts
