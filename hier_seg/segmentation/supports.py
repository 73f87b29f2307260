"""Supporting surfaces: tables, floors, walls and other large planes, which are not objects."""

import numpy as np

from hier_seg.arrays import Bools
from hier_seg.segmentation.regions import AREA, POINT, Regions

MIN_AREA = 0.2
"""Square metres: more than the face of a large box, less than what is seen of a small table."""
MIN_WALL = 0.5
"""The same for a plane that is not level: more than the back of a chair."""
MIN_SHARE = 0.25
"""Seen from close by, a level surface needs only this share of the image."""
MIN_PART = 0.05
"""Square metres. A level surface that clutter cuts up must still show this much in one piece."""
WARP = 0.008
"""How far a camera bends a plane, per metre along it and metre of distance, on top of the noise."""
PARALLEL_DOT = 0.95
PIECE_REACH = 5.0
"""Pieces of a surface lie within this many of its RMS radii from its centre."""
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
    flat = planes[:, 4] < 1.5 * regions.noise + 2 * WARP * regions.radii * centres[:, 2]
    level = planes[:, :3] @ view.ground[:3] > PARALLEL_DOT
    seeds = np.flatnonzero(flat & (areas > np.where(level, MIN_PART, MIN_WALL)))
    heights = np.abs(planes[seeds, :3] @ centres.T + planes[seeds, 3:4])
    distances = np.linalg.norm(centres - centres[seeds, None], axis=2)
    pieces = (
        flat
        & (heights < 0.002 + 1.5 * regions.noise + WARP * distances * centres[:, 2])
        & (distances < PIECE_REACH * regions.radii[seeds, None])
        & ((planes[seeds, :3] @ planes[:, :3].T > PARALLEL_DOT) | (regions.sizes < SPECK))
    )
    enough = (pieces @ areas > MIN_AREA) | (pieces @ regions.sizes > MIN_SHARE * view.facets.ids.size)
    large = np.zeros(len(regions), bool)
    large[seeds[enough]] = True
    return large, large | pieces[enough].any(axis=0)
