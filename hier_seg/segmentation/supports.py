"""Supporting surfaces: tables, floors, walls and other large planes, which are not objects."""

import numpy as np

from hier_seg.arrays import Bools
from hier_seg.segmentation.regions import AREA, POINT, Regions

MIN_AREA = 0.2
"""Square metres: more than the face of a large box, less than what is seen of a small table."""
MIN_SHARE = 0.2
"""Seen from close by, the ground needs only this share of the image."""
WARP = 0.006
"""How far a camera bends a plane, per metre of its radius and metre of its distance, on top of the noise."""
PIECE_DOT = 0.95
PIECE_REACH = 3.0
"""Pieces of a surface lie within this many of its RMS radii from its centre."""
SPECK = 40
"""Pixels. The normal of a smaller piece says nothing."""


def find_supports(patches: Regions) -> Bools:
    """Which patches are a large plane, or a piece of one that is seen between objects."""
    planes, centres, view = patches.planes, patches.means[:, POINT], patches.view
    flat = planes[:, 4] < 1.5 * patches.noise + 2 * WARP * patches.radii * centres[:, 2]
    ground = (planes[:, :3] @ view.ground[:3] > PIECE_DOT) & (
        patches.sizes > MIN_SHARE * view.facets.ids.size
    )
    supports = flat & (ground | (patches.sums[:, AREA] > MIN_AREA))
    large = np.flatnonzero(supports)
    heights = np.abs(planes[large, :3] @ centres.T + planes[large, 3:4])
    distances = np.linalg.norm(centres - centres[large, None], axis=2)
    pieces = (
        (heights < 0.002 + 1.5 * patches.noise + WARP * distances * centres[:, 2])
        & (distances < PIECE_REACH * patches.radii[large, None])
        & ((planes[large, :3] @ planes[:, :3].T > PIECE_DOT) | (patches.sizes < SPECK))
    )
    return np.asarray(supports | (flat & pieces.any(axis=0)))
