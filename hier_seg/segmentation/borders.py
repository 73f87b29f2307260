"""The pairs of regions that meet in the image, and what their common border looks like."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.segmentation.kernel import f32, kernel, u32
from hier_seg.segmentation.normals import Points, normal, position
from hier_seg.segmentation.regions import Regions, color_at
from hier_seg.segmentation.vectors import Plane, dot, height_above, minus, norm, plane_at

MAX_HOLE = 12
"""Pixels. Regions still meet across a gap in the data, such as the projector's shadow, up to this wide."""
LENGTH, HEIGHT, DIRECT, DISTANCE, CONTRAST, FIRST_NEARER, SECOND_NEARER = range(7)
"""Sums over a border: its steps, those that cross no hole, and so on."""
TOUCHING, TURN, BEND, CONCAVE, EDGE, STEP, GROOVE, FIRST_RISE, SECOND_RISE = range(7, 16)
"""Sums over the part of a border that has no jump in depth."""
COPLANAR, CURVATURE, ALIGNED = range(16, 19)
"""Pixels that are linked across occlusions, by the paper's two rules and by an exact fit."""
COLUMNS = 19
_SWAPPED = np.arange(COLUMNS)
"""The order of the columns when the two regions change places."""
_SWAPPED[[FIRST_NEARER, SECOND_NEARER]] = SECOND_NEARER, FIRST_NEARER
_SWAPPED[[FIRST_RISE, SECOND_RISE]] = SECOND_RISE, FIRST_RISE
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
        view, ids, planes = regions.view, regions.view.facets.ids, regions.view.facets.planes
        steps, focal = crossings(ids), float(view.cloud.depth.camera.fx)
        pairs, rows = _pair_rows(steps, ids, len(regions))
        sums = np.zeros((len(pairs), COLUMNS))
        _trace(sums, steps, rows, ids, planes, view.cloud.points, view.colors, view.ground, focal)
        return cls(pairs, sums).merged(np.arange(len(regions)), regions.sizes)

    def merged(self, group: Ints, sizes: Floats) -> Borders:
        """The borders after each region has joined its group, given the groups' sizes."""
        keys = _sort_keys(self.pairs, group, sizes)
        keys.sort()
        return Borders(*_add_up(keys, self.pairs, self.sums, group, len(sizes)))

    def only(self, rows: Bools) -> Borders:
        return Borders(self.pairs.compress(rows, 0), self.sums.compress(rows, 0))

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """The larger and the smaller region of each pair."""
        return self.pairs[:, 0].copy(), self.pairs[:, 1].copy()

    @property
    def smooth(self) -> Bools:
        """Which borders are no object edge: mostly without a jump, and without a sharp turn."""
        touching = self.sums[:, TOUCHING]
        return (2 * touching > self.sums[:, LENGTH]) & (self.sums[:, TURN] < SMOOTH_TURN * touching)


@kernel
def _sort_keys(pairs: Ints, group: Ints, sizes: Floats) -> Ints:
    """A number for each pair that stays apart. Its digits are the larger group, the smaller, and the row."""
    keys, count = np.empty(len(pairs), np.int64), 0
    for row in range(len(pairs)):
        a, b = group[pairs[row, 0]], group[pairs[row, 1]]
        swap = (sizes[a] < sizes[b]) | ((sizes[a] == sizes[b]) & (a > b))
        keys[count] = (b * len(sizes) + a if swap else a * len(sizes) + b) * len(pairs) + row
        count += a != b
    return keys[:count]


@kernel
def _add_up(keys: Ints, pairs: Ints, sums: Floats, group: Ints, groups: int) -> tuple[Ints, Floats]:
    """The pairs of groups among sorted keys, and the sums of their rows."""
    joint_pairs, joint_sums = np.empty((len(keys), 2), np.int64), np.zeros((len(keys), COLUMNS))
    last, at = -1, -1
    for key in keys:
        pair, row = divmod(key, len(pairs))
        at, last = at + (pair != last), pair
        joint_pairs[at, 0], joint_pairs[at, 1] = divmod(pair, groups)
        swapped = group[pairs[row, 0]] != joint_pairs[at, 0]
        for column in range(COLUMNS):
            joint_sums[at, column] += sums[row, _SWAPPED[column] if swapped else column]
    return joint_pairs[: at + 1], joint_sums[: at + 1]


@kernel
def crossings(ids: Ints) -> Ints:
    """Rows of (v, u, r, s): pixels of different facets that follow each other along a row or a column."""
    height, width = ids.shape
    found, count = np.empty((2 * ids.size, 4), np.int32), 0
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
def _inward(ids: Ints, v: int, u: int, dv: int, du: int) -> int:
    """The pixel up to two steps further into the facet. At a border, normals and colours are mixed."""
    (height, width), facet = ids.shape, ids[u32(v), u32(u)]
    r, s = min(max(v + dv, 0), height - 1), min(max(u + du, 0), width - 1)
    far_r, far_s = min(max(r + dv, 0), height - 1), min(max(s + du, 0), width - 1)
    one, two = ids[u32(r), u32(s)] == facet, ids[u32(far_r), u32(far_s)] == facet
    own, near, far = v * width + u, r * width + s, far_r * width + far_s
    return u32(own + one * (near - own + two * (far - near)))


@kernel
def _trace(
    sums: Floats, steps: Ints, rows: Ints, ids: Ints, planes: Floats,
    points: Points, colors: Image, ground: Plane, focal: float,
) -> None:  # fmt: skip
    """Add each step to its row of `sums`. Distances are in pixel widths."""
    width = ids.shape[1]
    for k in range(len(steps)):
        v, u, r, s, row = steps[k, 0], steps[k, 1], steps[k, 2], steps[k, 3], rows[k]
        if row < 0:
            continue
        first, second = points[u32(v * width + u)], points[u32(r * width + s)]
        a, b, dv, du = position(first), position(second), min(r - v, 1), min(s - u, 1)
        inside_a, inside_b = _inward(ids, v, u, -dv, -du), _inward(ids, r, s, dv, du)
        change = minus(color_at(colors, inside_a), color_at(colors, inside_b))
        span, scale = r - v + s - u, focal / a[2]
        jump = (b[2] - a[2]) * scale
        sums[row, LENGTH] += 1
        sums[row, HEIGHT] += (height_above(ground, a) + height_above(ground, b)) / 2
        sums[row, DIRECT] += span == 1
        sums[row, DISTANCE] += math.sqrt(math.sqrt(f32(span * span + jump * jump)))
        sums[row, CONTRAST] += math.sqrt(abs(change[0]) + abs(change[1]) + abs(change[2]))
        if abs(jump) > MAX_JUMP + span / 2 + 3 * first["slack"] * scale:
            sums[row, FIRST_NEARER if jump > 0 else SECOND_NEARER] += 1
            continue
        turn, bend = _turn(points[inside_a], points[inside_b])
        plane_a, plane_b = plane_at(planes, u32(ids[v, u])), plane_at(planes, u32(ids[r, s]))
        own_a, own_b = height_above(plane_a, a), height_above(plane_b, b)
        off_a, off_b = height_above(plane_b, a), height_above(plane_a, b)
        sums[row, TOUCHING] += 1
        sums[row, TURN] += turn
        sums[row, BEND] += bend
        sums[row, CONCAVE] += bend < CONCAVE_BEND
        sums[row, EDGE] += min(math.sqrt(max(first["edge"], second["edge"])), 3.0)
        sums[row, STEP] += abs(off_a - own_a + own_b - off_b) * scale
        sums[row, GROOVE] += (own_a + own_b) * scale
        sums[row, FIRST_RISE] += off_a * scale
        sums[row, SECOND_RISE] += off_b * scale


@kernel
def _turn(first: np.void, second: np.void) -> tuple[float, float]:
    """From one point to another: 1 - n·n, and the same turn but positive where the surface is convex."""
    along, change = minus(position(second), position(first)), minus(normal(second), normal(first))
    return 1 - dot(normal(first), normal(second)), dot(change, along) / norm(along)
