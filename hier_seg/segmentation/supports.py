"""Supporting surfaces: tables, floors, walls and other large planes, which are not objects."""

import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.segmentation.borders import Borders
from hier_seg.segmentation.grouping import Judge
from hier_seg.segmentation.regions import AREA, POINT, Regions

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
    planes, centres, areas, view = (
        regions.planes,
        regions.means[:, POINT],
        regions.sums[:, AREA],
        regions.view,
    )
    unevenness = planes[:, 4] / (regions.noise + 1.5 * WARP * regions.radii * centres[:, 2])
    level = planes[:, :3] @ view.ground[:3] > PARALLEL_DOT
    areas = areas * np.where(_cut_off(regions), np.where(level, *UNSEEN), 1)
    seeds = np.flatnonzero((unevenness < 1) & (areas > np.where(level, MIN_PART, MIN_WALL)))
    heights = np.abs(planes[seeds, :3] @ centres.T + planes[seeds, 3:4])
    distances = np.linalg.norm(centres - centres[seeds, None], axis=2)
    pieces = (
        (unevenness < 1.5)
        & (heights < 0.002 + 1.5 * regions.noise + WARP * distances * centres[:, 2])
        & (distances < PIECE_REACH * regions.radii[seeds, None])
        & ((planes[seeds, :3] @ planes[:, :3].T > PARALLEL_DOT) | (regions.sizes < SPECK))
    )
    enough = (pieces @ areas > MIN_AREA) | (pieces @ regions.sizes > MIN_SHARE * view.facets.ids.size)
    large = np.zeros(len(regions), bool)
    large[seeds[enough]] = True
    return large, large | pieces[enough].any(axis=0)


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
    a, b = borders.pairs.T
    normals = groups.planes[:, :3]
    along = ((normals[a] * normals[b]).sum(axis=1) > RIPPLE_DOT) | (groups.sizes[b] < SPECK)
    asked = borders.only(supports[a] & ~supports[b] & along)
    return asked.pairs[judge(groups, asked, borders) > 0, 1]


def _cut_off(regions: Regions) -> Bools:
    """Which regions have an eighth of their points on the image's rim."""
    camera = regions.view.cloud.depth.camera
    pixels = camera.project(regions.samples[:, POINT].swapaxes(1, 2)) / (camera.width, camera.height)
    on_rim = np.abs(pixels - 0.5) > 0.5 - RIM
    return np.asarray((on_rim[..., 0] | on_rim[..., 1]).mean(axis=1) >= 1 / 8)
