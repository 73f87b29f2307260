"""What tells a handle's own pixels from the door behind it: the backbone's grid is far too coarse for that.

Each pixel is compared with pairs of opposite pixels on rings around it. A handle is a ridge: nearer than
both pixels of some pair, or unlike both in colour, and like both along its own length.
"""

import math

import numpy as np

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.segmentation.kernel import kernel

RADII = (2, 6, 12, 22)
"""In pixels at 640x480: from the edge of a far handle to the width of a near one."""
_AXES = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(4) * math.pi / 4])
_OFFSETS = np.rint(np.multiply.outer(RADII, _AXES)).astype(np.int64)
_PER_RING, _OVERALL = 7, 7
CUES = _PER_RING * len(RADII) + _OVERALL
_STANDOFF = np.float32(0.1)  # Metres. No handle stands further from its door.
_ALIKE_COLOR, _ALIKE_DEPTH = np.float32(0.06), np.float32(0.15)  # Shares of full contrast and of _STANDOFF.


@kernel
def pixel_cues(color: Image, depth: Floats, coarse: Floats, rows: Ints, columns: Ints) -> Floats:
    """A row of `CUES` for each pixel. `coarse` is the token head's share of handle, at the image's size."""
    cues = np.empty((len(rows), CUES), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for n in range(len(rows)):
        v, u = rows[n], columns[n]
        peak = own = by_color = by_depth = total = coarse[v, u]
        color_votes = depth_votes = one
        for ring in range(len(_OFFSETS)):
            ridge = bulge = contrast = -one
            dent = sameness = one
            lighter = holes = zero
            for axis in range(4):
                du, dv = _OFFSETS[ring, axis, 0], _OFFSETS[ring, axis, 1]
                far_a, unlike_a, light_a, hole_a, a = _compare(color, depth, coarse, v, u, dv, du)
                far_b, unlike_b, light_b, hole_b, b = _compare(color, depth, coarse, v, u, -dv, -du)
                ridge, contrast = max(ridge, min(far_a, far_b)), max(contrast, min(unlike_a, unlike_b))
                bulge, dent = max(bulge, far_a + far_b), min(dent, far_a + far_b)  # Both zero on any plane.
                sameness = min(sameness, max(unlike_a, unlike_b))
                lighter, holes = lighter + light_a + light_b, holes + hole_a + hole_b
                peak, total = max(peak, a, b), total + a + b
                # Neighbours that look alike, or lie at the same depth, vote with their coarse share.
                vote_a, vote_b = _alike(unlike_a / _ALIKE_COLOR), _alike(unlike_b / _ALIKE_COLOR)
                by_color, color_votes = by_color + vote_a * a + vote_b * b, color_votes + vote_a + vote_b
                vote_a, vote_b = _alike(far_a / _ALIKE_DEPTH), _alike(far_b / _ALIKE_DEPTH)
                by_depth, depth_votes = by_depth + vote_a * a + vote_b * b, depth_votes + vote_a + vote_b
            ring_cues = (ridge, bulge, dent, np.sqrt(contrast), np.sqrt(sameness), lighter, holes)
            for k in range(_PER_RING):
                cues[n, _OVERALL + _PER_RING * ring + k] = ring_cues[k]
        peak += np.float32(1e-6)
        cues[n, 0], cues[n, 1], cues[n, 2] = peak, own / peak, total / peak
        cues[n, 3], cues[n, 4] = by_color / color_votes / peak, by_depth / depth_votes / peak
        cues[n, 5], cues[n, 6] = depth[v, u] > 0, min(depth[v, u], 4)
    return cues


@kernel
def _compare(
    color: Image, depth: Floats, coarse: Floats, v: int, u: int, dv: int, du: int
) -> tuple[np.float32, np.float32, np.float32, np.float32, np.float32]:
    """How much farther, how unlike and how much lighter a neighbour is, if it lacks depth, and its share."""
    f32 = np.float32
    y, x = np.uint32(min(max(v + dv, 0), len(depth) - 1)), np.uint32(min(max(u + du, 0), depth.shape[1] - 1))
    v0, u0 = np.uint32(v), np.uint32(u)  # Unsigned, so that indexing needs no check for negatives.
    farther = min(max((depth[y, x] - depth[v0, u0]) / _STANDOFF, f32(-1)), f32(1))
    farther *= f32(min(depth[y, x], depth[v0, u0]) > 0)
    unlike = lighter = f32(0)
    for channel in range(3):
        step = (f32(color[y, x, channel]) - f32(color[v0, u0, channel])) * f32(1 / (3 * 255))
        unlike, lighter = unlike + abs(step), lighter + step
    return farther, unlike, lighter, f32(depth[y, x] <= 0), coarse[y, x]


@kernel
def _alike(distance: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + distance * distance)
