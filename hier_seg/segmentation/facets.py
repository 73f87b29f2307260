"""Steps 4 and 5: connected components, assignment of edge points, and the remaining points.

One gap in an edge would let a component leak from an object into its table. So a component also ends where
it leaves its own plane, which makes it a facet; `grouping` joins the facets of a curved surface again.
"""

import math
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.normals import Cloud
from hier_seg.segmentation.planes import fit_planes, height_above, plane_moments

MIN_FACET = 8
"""Coarse pixels. The points of a smaller component count as edge points."""
MIN_REMAINING = 4
MAX_FACETS = 1024
"""Only the largest are kept, which bounds the time of every later stage."""
SEED_EDGES = (0.08, 0.3, 1.0)
"""Components start from the flattest pixels first."""
FACET_DOT = 0.9
"""A facet's normals stay within 26 degrees of their mean."""
FACET_THICKNESS = 2.5
"""And its points within this many standard deviations of depth from its plane."""
ASSIGN_DISTANCE = 2.8
"""How far an edge point may lie off the plane that it joins, in standard deviations of depth."""
ASSIGN_STEPS, STEP_COST = 5, 0.25
"""And how many pixels from the component, each of which counts as this many deviations."""
MAX_SLOPE = 3.0
"""Neighbours further apart in depth than this many pixel widths, beyond noise, do not touch."""
REMAINING_DOT = 0.3
"""Remaining points do not grow round a sharper bend than about 70 degrees."""
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@dataclass(frozen=True, eq=False)
class Facets:
    """The finest regions of a frame."""

    ids: Ints
    """int32, on the coarse grid; -1 for none."""
    moments: Floats
    planes: Floats
    remaining: Bools
    """Which of them were grown from remaining points."""


def find_facets(cloud: Cloud) -> Facets:
    """Cover the cloud with facets."""
    w, noise, points = cloud.depth.sharp, cloud.depth.noise, cloud.points
    slack = noise * points[2] * points[2]
    reach = 3 * slack + MAX_SLOPE / float(cloud.depth.camera.fx) * points[2]
    ids, count = connected_components(points, cloud.normals, cloud.edges, slack)
    assign_edge_points(ids, fit_planes(plane_moments(ids, count, points, w)), points, slack, reach)
    total = grow_remaining(ids, count, points[2], cloud.normals, reach)
    moments = plane_moments(ids, total, points, w)
    kept = np.sort(np.argsort(-moments[:, 0], kind="stable")[:MAX_FACETS])
    if total > MAX_FACETS:
        renumbered = np.full(total + 1, -1, np.int32)
        renumbered[kept] = np.arange(MAX_FACETS)
        ids = renumbered[ids]
    return Facets(ids, moments[kept], fit_planes(moments[kept]), kept >= count)


@kernel
def _flood_facet(seed: int, free: Bools, points: Floats, normals: Floats, slack: Floats, queue: Ints) -> int:
    """Take the free pixels that keep to the seed's facet into `queue`, and return their number."""
    width = free.shape[1]
    queue[0], head, size = seed, 0, 1
    free[seed // width, seed % width] = False
    nx = ny = nz = x = y = z = a = b = c = d = 0.0
    while head < size:
        v, u = divmod(queue[head], width)
        head += 1
        nx, ny, nz = nx + normals[0, v, u], ny + normals[1, v, u], nz + normals[2, v, u]
        x, y, z = x + points[0, v, u], y + points[1, v, u], z + points[2, v, u]
        if head < 16 or head % 16 == 0:
            scale = 1 / math.sqrt(nx * nx + ny * ny + nz * nz)
            a, b, c, d = nx * scale, ny * scale, nz * scale, (nx * x + ny * y + nz * z) * scale / head
        for dv, du in STEPS:  # The image's rim is all edge points, so these are inside.
            r, s = v + dv, u + du
            if free[r, s]:
                dot = a * normals[0, r, s] + b * normals[1, r, s] + c * normals[2, r, s]
                off = a * points[0, r, s] + b * points[1, r, s] + c * points[2, r, s] - d
                if dot > FACET_DOT and abs(off) < FACET_THICKNESS * slack[r, s]:
                    free[r, s], queue[size] = False, r * width + s
                    size += 1
    return size


@kernel
def connected_components(points: Floats, normals: Floats, edges: Floats, slack: Floats) -> tuple[Ints, int]:
    """Step 4: an id for each flat, connected area between the edges, and their number."""
    ids = np.full(edges.shape, -1, np.int32)
    free = edges < 1
    flat_ids, flat_free, flat_edges = ids.ravel(), free.ravel(), edges.ravel()
    queue, count = np.empty(edges.size, np.int32), 0
    for limit in SEED_EDGES:
        for seed in range(edges.size):
            if flat_free[seed] and flat_edges[seed] < limit:
                size = _flood_facet(seed, free, points, normals, slack, queue)
                if size >= MIN_FACET:
                    for i in range(size):
                        flat_ids[queue[i]] = count
                    count += 1
    return ids, count


@kernel
def neighbours(v: int, u: int, height: int, width: int) -> tuple[tuple[int, int], ...]:
    """The four pixels next to one. On the image's rim, it stands in for those that are missing."""
    return (v, min(u + 1, width - 1)), (min(v + 1, height - 1), u), (v, max(u - 1, 0)), (max(v - 1, 0), u)


@kernel
def assign_edge_points(ids: Ints, planes: Floats, points: Floats, slack: Floats, reach: Floats) -> None:
    """Step 5: give each edge point to the nearby facet whose plane is closest, a ring at a time."""
    height, width = ids.shape
    best = np.full(ids.shape, ASSIGN_DISTANCE, np.float32)
    rows, columns = np.nonzero((ids < 0) & (points[2] > 0))
    offers = ids.copy()
    for step in range(ASSIGN_STEPS):
        taken = np.full(ids.shape, -1, np.int32)  # Only these have anything new to offer to the next ring.
        for i in range(len(rows)):
            v, u = rows[i], columns[i]
            for r, s in neighbours(v, u, height, width):
                facet = offers[r, s]
                if facet >= 0 and facet != ids[v, u] and abs(points[2, r, s] - points[2, v, u]) < reach[v, u]:
                    cost = abs(height_above(planes, facet, points, v, u)) / slack[v, u] + STEP_COST * step
                    if cost < best[v, u]:
                        best[v, u], ids[v, u], taken[v, u] = cost, facet, facet
        offers = taken


@kernel
def grow_remaining(ids: Ints, count: int, z: Floats, normals: Floats, reach: Floats) -> int:
    """Grow the points that no facet took into regions, by distance and curvature. Return the new count."""
    height, width = ids.shape
    free = (ids < 0) & (z > 0)
    queue, flat_ids, flat_free = np.empty(ids.size, np.int32), ids.ravel(), free.ravel()
    for seed in range(ids.size):
        if not flat_free[seed]:
            continue
        flat_free[seed], queue[0], head, size = False, seed, 0, 1
        while head < size:
            v, u = divmod(queue[head], width)
            head += 1
            for r in range(max(v - 1, 0), min(v + 2, height)):
                for s in range(max(u - 1, 0), min(u + 2, width)):
                    if free[r, s] and abs(z[r, s] - z[v, u]) < reach[v, u]:
                        dot = 0.0
                        for axis in range(3):
                            dot += normals[axis, r, s] * normals[axis, v, u]
                        if dot >= REMAINING_DOT:
                            free[r, s], queue[size] = False, r * width + s
                            size += 1
        if size >= MIN_REMAINING:
            for i in range(size):
                flat_ids[queue[i]] = count
            count += 1
    return count
