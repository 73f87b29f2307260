"""The leaves that all of Wu's trees share: small segments that cover every pixel.

Smooth patches cannot tell a picture from its wall, and leave out whatever returns no depth. So the leaves
are SLIC superpixels in colour and depth, which are also pushed to respect the patches.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.geometry import Geometry
from hier_seg.labeling.masks import Mask, boxes_of
from hier_seg.segmentation.kernel import kernel, sum_rows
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
_CRUMB = 16  # Pixels. A smaller piece of a superpixel joins a neighbour.
CONTRAST, JUMP, CREASE, OUTLINE, HOLE, STEP_IN_DEPTH = range(6)
"""The columns of `Leaves.borders`: the colour's contrast; whether depth jumps, the smooth patch changes, the
flat cut's object changes, or depth is missing; and the size of the step in depth."""


@dataclass(frozen=True, eq=False)
class Leaves:
    """A partition of the working image, with the borders between its pieces."""

    image: Ints
    areas: Floats
    boxes: Ints
    """Left, top, right and bottom of each leaf."""
    colors: Floats
    """The mean of each leaf, in 8-bit Lab."""
    patches: Ints
    """The smooth patch that holds most of each leaf, or -1."""
    objects: Ints
    """That patch's object in the flat cut: 0 for a supporting surface, and -1 without a patch."""
    pairs: Ints
    """(m, 2): the leaves that touch, lower id first."""
    lengths: Floats
    """Of each pair's border, in pixels."""
    borders: Floats
    """(m, 6): means along each border, from 0 to 1."""

    def __len__(self) -> int:
        return len(self.areas)

    def mask(self, members: Bools) -> Mask:
        """The pixels of some leaves, in the working image."""
        boxes = self.boxes[members]
        (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
        return Mask((left, top, right, bottom), members.take(self.image[top:bottom, left:right]))


def cut_leaves(geometry: Geometry, tree: SegmentTree) -> Leaves:
    """Over-segment the frame. No leaf crosses the outline of an object of the flat cut."""
    depth = geometry.frame.depth
    patches = np.ascontiguousarray(tree.leaf_image(depth.shape[1], depth.shape[0]), np.int32)
    object_of = np.append(tree.objects, -1).astype(np.int32)
    objects = object_of.take(patches)
    lab = cv2.cvtColor(cv2.GaussianBlur(geometry.frame.color, (3, 3), 0), cv2.COLOR_RGB2Lab)
    log_depth = np.float32(_PER_LOG_DEPTH) * np.log(np.maximum(depth, np.float32(1e-3)))
    channels = np.ascontiguousarray(np.dstack([lab.astype(np.float32), log_depth]).transpose(2, 0, 1))
    clusters = _slic(channels, patches)
    # A hole in depth stays with the object that fills most of its superpixel.
    filled = np.where(objects < 0, _majority(clusters, clusters.max() + 1, objects).take(clusters), objects)
    image, count = _connected(clusters * (object_of.max() + 2) + filled, _CRUMB)
    keys, cues = _borders(image, count, channels, depth, patches, objects)
    unique, border = np.unique(keys, return_inverse=True)
    lengths = np.bincount(border).astype(np.float32)
    borders = (sum_rows(cues, border, len(unique)) / lengths[:, None]).astype(np.float32)
    areas = np.bincount(image.ravel()).astype(np.float32)
    colors = (sum_rows(channels[:3].reshape(3, -1).T, image.ravel(), count) / areas[:, None]).astype(
        np.float32
    )
    own = _majority(image, count, patches)
    pairs = np.stack(np.divmod(unique, count), axis=1)
    return Leaves(image, areas, boxes_of(image, count), colors, own, object_of[own], pairs, lengths, borders)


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
        centres = _centres(ids, rows * columns, channels, patches)
        nearest = np.full((height, width), 1e30, np.float32)
        for n in range(len(centres)):
            _claim(n, centres[n], channels, patches, nearest, ids)
    return ids


@kernel
def _centres(ids: Ints, count: int, channels: Floats, patches: Ints) -> Floats:
    """Mean L, a, b, log depth, u and v of each cluster, from a checkerboard of its pixels."""
    sums, pixels, measured = np.zeros((count, 6), np.float32), np.zeros(count), np.zeros(count)
    for v in range(ids.shape[0]):
        for u in range(v % 2, ids.shape[1], 2):
            n, has_depth = ids[v, u], patches[v, u] >= 0
            for c in range(3):
                sums[n, c] += channels[c, v, u]
            sums[n, 3] += channels[3, v, u] * has_depth
            sums[n, 4] += u
            sums[n, 5] += v
            pixels[n] += 1
            measured[n] += has_depth
    for n in range(count):
        for c in range(6):
            sums[n, c] /= max(measured[n] if c == 3 else pixels[n], 1)
    return sums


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
            cost += f32(_PER_PIXEL**2) * ((f32(u) - cu) ** 2 + (f32(v) - cv) ** 2)
            by_depth = min((channels[3, v, u] - c3) ** 2, f32(_MAX_DEPTH_COST))
            by_depth += f32(_PATCH_COST) * f32(patches[v, u] != patch)
            cost += by_depth * f32(patches[v, u] >= 0)  # In a hole, colour alone decides.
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
def _borders(
    ids: Ints, count: int, channels: Floats, depth: Floats, patches: Ints, objects: Ints
) -> tuple[Ints, Floats]:
    """For each step across a border: its pair, and a row of `Leaves.borders`."""
    height, width = ids.shape
    keys = np.empty(2 * ids.size, np.int32)
    cues = np.empty((2 * ids.size, 6), np.float32)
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
                near, step = min(depth[v, u], depth[y, x]), abs(depth[v, u] - depth[y, x])
                measured = min(patches[v, u], patches[y, x]) >= 0 and near > 0
                cues[n, CONTRAST] = min(contrast / _FULL_CONTRAST, 1.0)
                cues[n, JUMP] = measured and step > _GAP * near + 0.02
                cues[n, CREASE] = measured and patches[v, u] != patches[y, x]
                cues[n, OUTLINE] = measured and objects[v, u] != objects[y, x]
                cues[n, HOLE] = not measured
                cues[n, STEP_IN_DEPTH] = min(step / (_GAP * near), 1.0) if measured else 0.0
                n += 1
    return keys[:n], cues[:n]


@kernel
def _majority(ids: Ints, count: int, values: Ints) -> Ints:
    """Boyer and Moore's vote among the values from 0: the one that fills most of each id, or else -1."""
    winners = np.full(count, -1, np.int32)
    leads = np.zeros(count, np.int32)
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            n = ids[v, u]
            if values[v, u] >= 0:
                if leads[n] == 0:
                    winners[n] = values[v, u]
                leads[n] += 1 if winners[n] == values[v, u] else -1
    return winners
