"""Wu's feature vector z of a segment: DINOv2 tokens pooled over it, and its place and shape in the room.

Everything is kept as sums over pixels, so a segment's features follow from adding up those of its leaves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.encoders.dinov2 import CHANNELS
from hier_seg.labeling.geometry import Geometry
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import kernel, sum_rows

# The columns of the pixel sums. Points are in room axes: right, forward and up from the camera.
_PIXELS, _ROW, _MEASURED = 0, 1, 2
_POINT, _SQUARES, _NORMAL = 3, 6, 9  # Three columns each.
_RIGHT_FORWARD, _LEVEL, _DEPTH = 12, 13, 14
_COLUMNS = 15
# Heights at which furniture differs, in metres. Each gets a soft bin, as a network learns those faster.
_HEIGHT_BINS = np.array([0, 0.2, 0.45, 0.75, 0.95, 1.3, 1.8, 2.5], np.float32)
_BIN_NUMBERS = np.arange(len(_HEIGHT_BINS))


@dataclass(frozen=True, eq=False)
class LeafSums:
    """Sums over each leaf's pixels."""

    tokens: Floats
    pixels: Floats
    context: Floats
    """Features that come from around the leaf, times its area."""
    lowest: float

    @cached_property
    def measured(self) -> Floats:
        """The share of each leaf that has depth."""
        return np.asarray(self.pixels[:, _MEASURED] / self.pixels[:, _PIXELS], np.float32)

    @cached_property
    def centres(self) -> Floats:
        """The mean point of each leaf, in room axes; zero without depth."""
        return self._means[:, _POINT : _POINT + 3]

    @cached_property
    def normals(self) -> Floats:
        """Likewise, the mean normal. It is short where the leaf is curved."""
        return self._means[:, _NORMAL : _NORMAL + 3]

    @cached_property
    def depths(self) -> Floats:
        return self._means[:, _DEPTH]

    @cached_property
    def _means(self) -> Floats:
        return np.asarray(self.pixels / np.maximum(self.pixels[:, [_MEASURED]], 1), np.float32)


def sum_geometry(leaves: Leaves, geometry: Geometry) -> LeafSums:
    """Pool the geometry over each leaf. The columns for tokens are left to `sum_tokens`."""
    right = np.array([1e-6 - geometry.up[1], geometry.up[0], 0])  # Defined even when looking straight down.
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(geometry.up, right), geometry.up], np.float32)
    pixels = _sum_pixels(leaves.image, len(leaves), geometry.points, geometry.normals, axes)
    context = _context(leaves, pixels, geometry) * leaves.areas[:, None]
    return LeafSums(np.empty((len(leaves), 0), np.float32), pixels, context, geometry.lowest)


def describe(sums: LeafSums, members: Bools | None = None) -> Floats:
    """One row of features for each row of `members`, which marks a segment's leaves, or for each leaf."""
    pixels, tokens, context = (
        rows if members is None else sum_members(members, rows)
        for rows in (sums.pixels, sums.tokens, sums.context)
    )
    features = np.hstack([pixels[:, [_ROW]], tokens, context, _shape(pixels, sums.lowest)], dtype=np.float32)
    features[:, : 1 + tokens.shape[1] + context.shape[1]] /= pixels[:, [_PIXELS]].astype(np.float32)
    return features


def sum_members(members: Bools, rows: Floats) -> Floats:
    """`members @ rows`. BLAS is quicker at this than a loop that skips the zeros."""
    return np.asarray(members.astype(rows.dtype) @ rows)


def without_depth(features: Floats) -> Floats:
    """The features that the same segments would have if the camera had measured no depth."""
    return np.where(np.arange(features.shape[1]) <= CHANNELS, features, 0)


def _shape(pixels: Floats, lowest: float) -> Floats:
    """Height, slant and extent. All zero for a segment without depth."""
    means = pixels / np.maximum(pixels[:, [_MEASURED]], 1)
    centre, normal = means[:, _POINT : _POINT + 3], means[:, _NORMAL : _NORMAL + 3]
    variance = np.maximum(means[:, _SQUARES : _SQUARES + 3] - centre**2, 0)
    covariance = means[:, _RIGHT_FORWARD] - centre[:, 0] * centre[:, 1]
    middle = variance[:, :2].mean(axis=1)
    skew = np.hypot(variance[:, 0] - middle, covariance)
    # An even spread over a length L has a variance of L^2 / 12.
    extents = np.sqrt(12 * np.maximum([middle + skew, middle - skew, variance[:, 2]], 0))
    height = centre[:, 2] - lowest
    columns = [
        np.ones(len(pixels)),
        np.clip(centre[:, 2], -2, 2),
        np.clip(height + extents[2] / 2, 0, 3.5),
        np.clip(height - extents[2] / 2, 0, 3.5),
        *np.maximum(1 - abs(np.interp(height, _HEIGHT_BINS, _BIN_NUMBERS) - _BIN_NUMBERS[:, None]), 0),
        *np.log(extents + 0.02),
        np.log(means[:, _DEPTH] + 0.1),
        normal[:, 2],
        means[:, _LEVEL],
        np.linalg.norm(normal, axis=1),
    ]
    measured = pixels[:, _MEASURED] > 0.1 * pixels[:, _PIXELS]
    return np.asarray((np.array(columns, np.float32) * measured).T)


def _context(leaves: Leaves, pixels: Floats, geometry: Geometry) -> Floats:
    """The shape of each leaf's whole smooth patch, and how far the leaf is from the back of the room."""
    _, patch = np.unique(leaves.patches, return_inverse=True)
    by_patch = sum_rows(pixels, patch, patch.max() + 1)
    around = _shape(by_patch, geometry.lowest)[patch] * (leaves.patches >= 0)[:, None]
    centre = pixels[:, _POINT : _POINT + 3] / np.maximum(pixels[:, [_MEASURED]], 1)
    reach = np.hypot(centre[:, 0], centre[:, 1])
    bearing = np.round(np.arctan2(centre[:, 0], centre[:, 1]) / 0.08).astype(int) + 40
    farthest = np.zeros(81)
    np.maximum.at(farthest, bearing, reach)
    clearance = np.log(farthest[bearing] - reach + 0.05) * (reach > 0)
    return np.column_stack([around, clearance]).astype(np.float32)


@kernel
def _sum_pixels(ids: Ints, count: int, points: Floats, normals: Floats, axes: Floats) -> Floats:
    sums = np.zeros((count, _COLUMNS))
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            n = ids[v, u]
            sums[n, _PIXELS] += 1
            sums[n, _ROW] += v / ids.shape[0]
            if points[v, u, 2] <= 0:
                continue
            point, normal = _turned(axes, points, v, u), _turned(axes, normals, v, u)
            sums[n, _MEASURED] += 1
            for axis in range(3):
                sums[n, _POINT + axis] += point[axis]
                sums[n, _SQUARES + axis] += point[axis] ** 2
                sums[n, _NORMAL + axis] += normal[axis]
            sums[n, _RIGHT_FORWARD] += point[0] * point[1]
            sums[n, _LEVEL] += normal[2] ** 2
            sums[n, _DEPTH] += points[v, u, 2]
    return sums


@kernel
def _turned(axes: Floats, vectors: Floats, v: int, u: int) -> tuple[float, float, float]:
    x, y, z = vectors[v, u, 0], vectors[v, u, 1], vectors[v, u, 2]
    return (
        axes[0, 0] * x + axes[0, 1] * y + axes[0, 2] * z,
        axes[1, 0] * x + axes[1, 1] * y + axes[1, 2] * z,
        axes[2, 0] * x + axes[2, 1] * y + axes[2, 2] * z,
    )


@kernel
def sum_tokens(ids: Ints, count: int, tokens: Floats) -> Floats:
    """Sum the token grid, stretched bilinearly over the image, over each id."""
    rows, columns, channels = tokens.shape
    ys, xs = _places(ids.shape[0], rows), _places(ids.shape[1], columns)
    sums, weights = np.zeros((count, channels), np.float32), np.zeros((columns, count), np.float32)
    for row in range(rows):
        for v in np.flatnonzero(np.abs(ys - row) < 1):
            weight = 1 - abs(ys[v] - row)
            for u in range(len(xs)):
                left, leaf = np.uint32(xs[u]), np.uint32(ids[v, u])
                weights[left, leaf] += weight * (1 - (xs[u] - left))
                weights[left + 1, leaf] += weight * (xs[u] - left)
        for column in range(columns):
            for n in range(count):
                total, weights[column, n] = weights[column, n], 0
                if total > 0:
                    for c in range(channels):
                        sums[n, c] += total * tokens[row, column, c]
    return sums


@kernel
def _places(pixels: int, cells: int) -> Floats:
    """Where each pixel of a side lies among the cells' centres."""
    return np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1.001)
