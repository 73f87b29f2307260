"""The pairs of regions that meet in the image, and what their common border looks like."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.segmentation.kernel import kernel, sum_rows
from hier_seg.segmentation.planes import height_above
from hier_seg.segmentation.regions import Regions

MAX_HOLE = 12
"""Pixels. Regions still meet across a gap in the data, such as the projector's shadow, up to this wide."""
LENGTH, DIRECT, DISTANCE, CONTRAST, HEIGHT, FIRST_NEARER, SECOND_NEARER = range(7)
"""Sums over a border: its steps, those that cross no hole, and so on."""
TOUCHING, TURN, BEND, CONCAVE, EDGE, STEP, GROOVE, FIRST_RISE, SECOND_RISE = range(7, 16)
"""Sums over the part of a border that has no jump in depth."""
COPLANAR, CURVATURE, ALIGNED = range(16, 19)
"""Pixels that are linked across occlusions, by the paper's two rules and by an exact fit."""
COLUMNS = 19
_SWAPPED = np.arange(COLUMNS)
_SWAPPED[[FIRST_NEARER, SECOND_NEARER, FIRST_RISE, SECOND_RISE]] = (
    SECOND_NEARER,
    FIRST_NEARER,
    SECOND_RISE,
    FIRST_RISE,
)
MAX_PAIRS = 8192
"""Three times what a cluttered room has. It bounds the time that noise can take."""
MAX_JUMP = 2.5
"""Pixel widths, beyond the noise, by which the depths of regions that touch may differ."""
CONCAVE_BEND = -0.2
SMOOTH_TURN = 0.11
"""The mean of 1 - n·n across a border within one smooth surface; the paper's Θ again."""


@dataclass(frozen=True, eq=False)
class Borders:
    """A row for each pair of regions."""

    pairs: Ints
    """(m, 2), the larger region first."""
    sums: Floats

    @classmethod
    def of(cls, regions: Regions) -> Borders:
        """The borders between facets."""
        view = regions.view
        cloud, facets = view.cloud, view.facets
        steps = crossings(facets.ids)
        pairs, rows = _pair_rows(steps, facets.ids, len(regions))
        sums = np.zeros((len(pairs), COLUMNS))
        images = cloud.points, cloud.normals, cloud.edges, cloud.depth.roughness, view.color
        _trace(
            sums,
            steps,
            rows,
            facets.ids,
            facets.planes,
            view.ground[None],
            *images,
            float(cloud.depth.camera.fx),
        )
        return cls(pairs, sums).merged(np.arange(len(regions)), regions.sizes)

    def merged(self, group: Ints, sizes: Floats) -> Borders:
        """The borders after each region has joined its group, given the groups' sizes."""
        first, second = group[self.pairs].T
        apart = first != second
        first, second, sums = first[apart], second[apart], self.sums[apart]
        swap = (sizes[first] < sizes[second]) | ((sizes[first] == sizes[second]) & (first > second))
        sums[swap] = sums[swap][:, _SWAPPED]
        count = len(sizes)
        keys, rows = np.unique(
            np.where(swap, second * count + first, first * count + second), return_inverse=True
        )
        return Borders(np.stack(np.divmod(keys, count), axis=1), sum_rows(sums, rows, len(keys)))

    def only(self, rows: Bools) -> Borders:
        return Borders(self.pairs[rows], self.sums[rows])

    @property
    def smooth(self) -> Bools:
        """Which borders are no object edge: mostly without a jump, and without a sharp turn."""
        touching = self.sums[:, TOUCHING]
        return (2 * touching > self.sums[:, LENGTH]) & (self.sums[:, TURN] < SMOOTH_TURN * touching)


@kernel
def crossings(ids: Ints) -> Ints:
    """Rows of (v, u, r, s): pixels of different facets that follow each other along a row or a column."""
    height, width = ids.shape
    found, count = np.empty((2 * ids.size, 4), np.int64), 0
    above = np.full(width, -MAX_HOLE - 1)
    for r in range(height):
        left = -MAX_HOLE - 1
        for s in range(width):
            if ids[r, s] >= 0:
                for v, u in ((r, left), (above[s], s)):
                    if r - v + s - u <= MAX_HOLE and ids[v, u] != ids[r, s]:
                        found[count, 0], found[count, 1], found[count, 2], found[count, 3] = v, u, r, s
                        count += 1
                left, above[s] = s, r
    return found[:count]


@kernel
def _inward(ids: Ints, v: int, u: int, dv: int, du: int) -> tuple[int, int]:
    """Step away from a border, where normals and colours are mixed, but stay within the facet."""
    for _ in range(2):
        r, s = min(max(v + dv, 0), ids.shape[0] - 1), min(max(u + du, 0), ids.shape[1] - 1)
        if ids[r, s] == ids[v, u]:
            v, u = r, s
    return v, u


@kernel
def _pair_rows(steps: Ints, ids: Ints, count: int) -> tuple[Ints, Ints]:
    """The ordered pairs of facets that the steps cross, and each step's row among them: -1 past the limit."""
    row_of, found = np.full((count, count), -1, np.int16), 0
    pairs, rows = np.empty((MAX_PAIRS, 2), np.int64), np.empty(len(steps), np.int64)
    for k in range(len(steps)):
        a, b = ids[steps[k, 0], steps[k, 1]], ids[steps[k, 2], steps[k, 3]]
        if row_of[a, b] < 0 and found < MAX_PAIRS:
            pairs[found, 0], pairs[found, 1], row_of[a, b] = a, b, found
            found += 1
        rows[k] = row_of[a, b]
    return pairs[:found], rows


@kernel
def _across(
    ids: Ints, points: Floats, normals: Floats, color: Image, v: int, u: int, r: int, s: int
) -> tuple[float, float, float]:
    """Across a step: 1 - n·n, the same turn but positive where convex, and the change of colour."""
    dv, du = min(r - v, 1), min(s - u, 1)
    (v, u), (r, s) = _inward(ids, v, u, -dv, -du), _inward(ids, r, s, dv, du)
    dot = bend = chord = contrast = 0.0
    for axis in range(3):
        along = points[axis, r, s] - points[axis, v, u]
        dot += normals[axis, v, u] * normals[axis, r, s]
        bend += (normals[axis, r, s] - normals[axis, v, u]) * along
        chord += along * along
        contrast += abs(1.0 * color[v, u, axis] - color[r, s, axis])
    return 1 - dot, bend / math.sqrt(chord), contrast


@kernel
def _trace(
    sums: Floats, steps: Ints, rows: Ints, ids: Ints, planes: Floats, ground: Floats,
    points: Floats, normals: Floats, edges: Floats, roughness: Floats, color: Image, focal: float,
) -> None:  # fmt: skip
    """Add each step to its row of `sums`. Distances are in pixel widths."""
    for k in range(len(steps)):
        v, u, r, s, row = steps[k, 0], steps[k, 1], steps[k, 2], steps[k, 3], rows[k]
        if row < 0:
            continue
        turn, bend, contrast = _across(ids, points, normals, color, v, u, r, s)
        span, pixel = r - v + s - u, points[2, v, u] / focal
        jump = (points[2, r, s] - points[2, v, u]) / pixel
        sums[row, LENGTH] += 1
        sums[row, DIRECT] += span == 1
        sums[row, DISTANCE] += math.sqrt(math.sqrt(span * span + jump * jump))
        sums[row, CONTRAST] += math.sqrt(contrast)
        sums[row, HEIGHT] += (
            height_above(ground, 0, points, v, u) + height_above(ground, 0, points, r, s)
        ) / 2
        if abs(jump) > MAX_JUMP + span / 2 + 3 * roughness[v, u]:
            sums[row, FIRST_NEARER if jump > 0 else SECOND_NEARER] += 1
            continue
        a, b = ids[v, u], ids[r, s]
        own_a, own_b = height_above(planes, a, points, v, u), height_above(planes, b, points, r, s)
        off_a, off_b = height_above(planes, b, points, v, u), height_above(planes, a, points, r, s)
        sums[row, TOUCHING] += 1
        sums[row, TURN] += turn
        sums[row, BEND] += bend
        sums[row, CONCAVE] += bend < CONCAVE_BEND
        sums[row, EDGE] += min(math.sqrt(max(edges[v, u], edges[r, s])), 3.0)
        sums[row, STEP] += abs(off_a - own_a + own_b - off_b) / pixel
        sums[row, GROOVE] += (own_a + own_b) / pixel
        sums[row, FIRST_RISE] += off_a / pixel
        sums[row, SECOND_RISE] += off_b / pixel
