"""The leaves that all of Wu's trees share: small segments that cover every pixel.

Smooth patches cannot tell a picture from its wall, and leave out whatever returns no depth. So the leaves
are SLIC superpixels in colour and depth, which are also pushed to respect the patches.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.labeling.geometry import Geometry
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.tree import SegmentTree

STEP = 12
"""The side of a superpixel at the working size, which gives about 500 of them."""
_ROUNDS = 3
# Distances are in units of 8-bit Lab.
_PER_PIXEL = 1.6
_PER_LOG_DEPTH = 250.0
_MAX_DEPTH_COST = 40.0**2
_PATCH_COST = 12.0**2
_GAP = 0.04  # Of the depth, between neighbouring pixels: one thing is in front of another.
_FULL_CONTRAST = 40.0


@dataclass(frozen=True, eq=False)
class Leaves:
    """A partition of the working image, with the borders between its pieces."""

    image: Ints
    areas: Floats
    patches: Ints
    """The smooth patch that holds most of each leaf, or -1."""
    pairs: Ints
    """(m, 2): the leaves that touch, lower id first."""
    lengths: Floats
    """Of each pair's border, in pixels."""
    boundary: Floats
    """How strong an edge each border is, from 0 to 1. It stands in for the paper's gPb."""
    gaps: Floats
    """The share of each border at which depth jumps."""

    def __len__(self) -> int:
        return len(self.areas)


def cut_leaves(geometry: Geometry, tree: SegmentTree) -> Leaves:
    """Over-segment the frame."""
    depth = geometry.frame.depth
    patches = np.ascontiguousarray(tree.leaf_image(depth.shape[1], depth.shape[0]), np.int32)
    lab = cv2.cvtColor(cv2.GaussianBlur(geometry.frame.color, (3, 3), 0), cv2.COLOR_RGB2Lab)
    # Missing depth gets a value of its own, far from every real one.
    log_depth = np.float32(_PER_LOG_DEPTH) * np.log(np.maximum(depth, np.float32(1e-3)))
    channels = np.ascontiguousarray(np.dstack([lab.astype(np.float32), log_depth]).transpose(2, 0, 1))
    image, count = _connected(_slic(channels, patches), STEP * STEP // 6)
    keys, sums = _borders(image, count, channels, depth, patches)
    unique, border = np.unique(keys, return_inverse=True)
    lengths = np.bincount(border).astype(np.float32)
    contrast, gaps, creases = (np.bincount(border, column) / lengths for column in sums.T)
    boundary = 1 - (1 - contrast) * (1 - 0.9 * gaps) * (1 - 0.5 * creases)
    areas = np.bincount(image.ravel()).astype(np.float32)
    pairs = np.stack(np.divmod(unique, count), axis=1)
    return Leaves(image, areas, _majority(image, count, patches), pairs, lengths, boundary, gaps)


@kernel
def _slic(channels: Floats, patches: Ints) -> Ints:
    """Achanta's k-means in a window around each centre."""
    _, height, width = channels.shape
    rows, columns = max(round(height / STEP), 1), max(round(width / STEP), 1)
    ids = np.empty((height, width), np.int32)
    for v in range(height):
        for u in range(width):
            ids[v, u] = v * rows // height * columns + u * columns // width
    for _ in range(_ROUNDS):
        centres = _centres(ids, rows * columns, channels)
        nearest = np.full((height, width), 1e30, np.float32)
        for n in range(len(centres)):
            _claim(n, centres[n], channels, patches, nearest, ids)
    return ids


@kernel
def _centres(ids: Ints, count: int, channels: Floats) -> Floats:
    """Mean channels, u and v of each cluster, from a checkerboard of its pixels."""
    sums = np.zeros((count, 7), np.float32)
    for v in range(ids.shape[0]):
        for u in range(v % 2, ids.shape[1], 2):
            n = ids[v, u]
            for c in range(4):
                sums[n, c] += channels[c, v, u]
            sums[n, 4] += u
            sums[n, 5] += v
            sums[n, 6] += 1
    return sums[:, :6] / np.maximum(sums[:, 6:], np.float32(1))


@kernel
def _claim(n: int, centre: Floats, channels: Floats, patches: Ints, nearest: Floats, ids: Ints) -> None:
    """Give cluster `n` the pixels around it to which it is the nearest so far."""
    f32 = np.float32
    c0, c1, c2, c3, cu, cv = centre[0], centre[1], centre[2], centre[3], centre[4], centre[5]
    patch = patches[int(cv), int(cu)]
    left, right = max(int(cu) - STEP + 1, 0), min(int(cu) + STEP + 1, ids.shape[1])
    for v in range(max(int(cv) - STEP + 1, 0), min(int(cv) + STEP + 1, ids.shape[0])):
        for column in range(left, right):
            u = np.uint32(column)  # Unsigned, so that indexing needs no check for negatives.
            cost = (channels[0, v, u] - c0) ** 2
            cost += f32(4) * ((channels[1, v, u] - c1) ** 2 + (channels[2, v, u] - c2) ** 2)
            cost += min((channels[3, v, u] - c3) ** 2, f32(_MAX_DEPTH_COST))
            cost += f32(_PER_PIXEL**2) * ((f32(u) - cu) ** 2 + (f32(v) - cv) ** 2)
            cost += f32(_PATCH_COST) * f32(patches[v, u] != patch)
            ids[v, u] = n if cost < nearest[v, u] else ids[v, u]
            nearest[v, u] = min(cost, nearest[v, u])


@kernel
def _connected(ids: Ints, smallest: int) -> tuple[Ints, int]:
    """Number the connected pieces of the clusters. A crumb joins the piece above it or to its left."""
    height, width = ids.shape
    pieces = np.full((height, width), -1, np.int32)
    queue = np.empty((height * width, 2), np.int64)
    count = 0
    for v0 in range(height):
        for u0 in range(width):
            if pieces[v0, u0] >= 0:
                continue
            pieces[v0, u0], queue[0, 0], queue[0, 1] = count, v0, u0
            done, size = 0, 1
            while done < size:
                y, x = queue[done, 0], queue[done, 1]
                done += 1
                for v, u in ((y, x + 1), (y + 1, x), (y, x - 1), (y - 1, x)):
                    if 0 <= v < height and 0 <= u < width and pieces[v, u] < 0 and ids[v, u] == ids[v0, u0]:
                        pieces[v, u], queue[size, 0], queue[size, 1] = count, v, u
                        size += 1
            if size >= smallest or count == 0:
                count += 1
                continue
            neighbour = pieces[v0, u0 - 1] if u0 else pieces[v0 - 1, u0]
            for n in range(size):
                pieces[queue[n, 0], queue[n, 1]] = neighbour
    return pieces, count


@kernel
def _borders(ids: Ints, count: int, channels: Floats, depth: Floats, patches: Ints) -> tuple[Ints, Floats]:
    """For each step across a border: its pair, and its contrast, depth jump and change of patch."""
    height, width = ids.shape
    keys = np.empty(2 * ids.size, np.int32)
    cues = np.empty((2 * ids.size, 3), np.float32)
    n = 0
    for v in range(height):
        for u in range(width):
            for y, x in ((v, min(u + 1, width - 1)), (min(v + 1, height - 1), u)):
                if ids[v, u] == ids[y, x]:
                    continue
                keys[n] = min(ids[v, u], ids[y, x]) * count + max(ids[v, u], ids[y, x])
                contrast = 0.0
                for c in range(3):
                    contrast += abs(channels[c, v, u] - channels[c, y, x])
                near = min(depth[v, u], depth[y, x])
                cues[n, 0] = min(contrast / _FULL_CONTRAST, 1.0)
                cues[n, 1] = near > 0 and abs(depth[v, u] - depth[y, x]) > _GAP * near + 0.02
                cues[n, 2] = patches[v, u] != patches[y, x]
                n += 1
    return keys[:n], cues[:n]


@kernel
def _majority(ids: Ints, count: int, values: Ints) -> Ints:
    """Boyer and Moore's vote: the value that fills over half of each id, where one does."""
    winners = np.zeros(count, np.int32)
    leads = np.zeros(count, np.int32)
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            n = ids[v, u]
            if leads[n] == 0:
                winners[n] = values[v, u]
            leads[n] += 1 if winners[n] == values[v, u] else -1
    return winners
