"""Steps 4 and 5: connected components, assignment of edge points, and the remaining points.

One gap in an edge would let a component leak from an object into its table. So a component also ends where
it leaves its own plane, which makes it a facet; `grouping` joins the facets of a curved surface again.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.segmentation.kernel import f32, kernel, u32
from hier_seg.segmentation.normals import Cloud, Points, normal, position
from hier_seg.segmentation.planes import find_runs, fit_planes, plane_moments
from hier_seg.segmentation.vectors import Plane, Vector, dot, height_above, norm, plane_at, plus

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
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Facets:
    """The finest regions of a frame."""

    ids: Ints
    """int32, on the coarse grid; -1 for none."""
    runs: Ints
    """The same as `find_runs` gives it."""
    moments: Floats
    planes: Floats
    remaining: Bools
    """Which of them were grown from remaining points."""


def find_facets(cloud: Cloud) -> Facets:
    """Cover the cloud with facets."""
    w, camera, rays = cloud.depth.sharp, cloud.depth.camera, cloud.depth.camera.rays
    slope = f32(MAX_SLOPE / camera.fx)
    ids, count = connected_components(cloud.points, cloud.edges)
    planes = fit_planes(plane_moments(find_runs(ids), count, w, rays)).astype(np.float32)
    loose = (ids < 0) & (w > 0)
    shore = np.flatnonzero(cv2.dilate(loose.view(np.uint8), CROSS).view(bool) & (ids >= 0))
    assign_edge_points(ids, loose, shore, planes, cloud.points, slope)
    total = grow_remaining(ids, count, loose & (ids < 0), cloud.points, slope)
    kept = np.arange(total)
    if total > MAX_FACETS:
        kept = np.sort(np.argsort(-np.bincount(ids[ids >= 0]), kind="stable")[:MAX_FACETS])
        renumbered = np.full(total + 1, -1, np.int32)
        renumbered[kept] = np.arange(MAX_FACETS)
        ids = renumbered.take(ids)
    runs = find_runs(ids)
    moments = plane_moments(runs, len(kept), w, rays)
    return Facets(ids, runs, moments, fit_planes(moments), kept >= count)


@kernel
def _mean_plane(normals: Vector, positions: Vector, count: int) -> Plane:
    """In float32, from the sums over some points."""
    scale = 1 / norm(normals)
    unit = f32(normals[0] * scale), f32(normals[1] * scale), f32(normals[2] * scale)
    return unit, f32(-dot(normals, positions) * scale / count)


@kernel
def _flood_facet(seed: int, free: Bools, points: Points, width: int, queue: Ints) -> int:
    """Take the free pixels that keep to the seed's facet into `queue`, and return their number."""
    queue[0], free[seed], head, size = seed, False, 0, 1
    normals = positions = (0.0, 0.0, 0.0)
    while head < size:
        at = queue[u32(head)]
        head += 1
        normals, positions = plus(normals, normal(points[at])), plus(positions, position(points[at]))
        if head < 16 or head % 16 == 0:
            plane = _mean_plane(normals, positions, head)
        steps = 1, width, -1, -width  # The image's rim is all edge points, so these stay inside.
        for k in range(4):
            to = u32(at + steps[k])
            if free[to]:
                point = points[to]
                off, facing = abs(height_above(plane, position(point))), dot(plane[0], normal(point))
                if (off < f32(FACET_THICKNESS) * point["slack"]) & (facing > f32(FACET_DOT)):
                    free[to], queue[u32(size)] = False, to
                    size += 1
    return size


@kernel
def connected_components(points: Points, edges: Floats) -> tuple[Ints, int]:
    """Step 4: an id for each flat, connected area between the edges, and their number."""
    ids, queue, count = np.full(edges.size, -1, np.int32), np.empty(edges.size, np.uint32), 0
    strength = edges.ravel()
    free = strength < f32(1)
    for limit in SEED_EDGES:
        for seed in range(edges.size):
            if free[seed] & (strength[seed] < f32(limit)):
                size = _flood_facet(seed, free, points, edges.shape[1], queue)
                if size >= MIN_FACET:
                    for i in range(size):
                        ids[queue[i]] = count
                    count += 1
    return ids.reshape(edges.shape), count


@kernel
def _reaches(point: np.void, other: np.void, slope: float) -> bool:
    """Whether a neighbour is near enough in depth to touch a point."""
    return abs(other["z"] - point["z"]) < f32(3) * point["slack"] + slope * point["z"]


@kernel
def neighbours(at: int, width: int, size: int) -> tuple[int, ...]:
    """The four pixels next to one. On the image's rim, it stands in for those that are missing."""
    u = u32(at) % u32(width)
    return at + (u < width - 1), at + width * (at + width < size), at - (u > 0), at - width * (at >= width)


@kernel
def assign_edge_points(
    image: Ints, loose: Bools, shore: Ints, planes: Floats, points: Points, slope: float
) -> None:
    """Step 5: give each loose point to the nearby facet whose plane is closest.

    Facets spread a ring at a time, starting from their pixels that are next to loose ones, the `shore`.
    """
    ids, best = image.ravel(), loose.ravel() * f32(ASSIGN_DISTANCE)
    ring = shore.astype(np.int32)
    for step in range(ASSIGN_STEPS):
        offers, taken, count = ids[ring], np.empty(4 * len(ring), np.int32), 0
        toll = f32(STEP_COST * step)
        for i in range(len(ring)):
            at, facet = u32(ring[i]), offers[i]
            plane, around = plane_at(planes, u32(facet)), neighbours(at, image.shape[1], len(ids))
            for k in range(4):
                to = u32(around[k])
                point = points[to]
                cost = toll + abs(height_above(plane, position(point))) / point["slack"]
                if (cost < best[to]) & _reaches(point, points[at], slope):
                    best[to], ids[to], taken[u32(count)] = cost, facet, to
                    count += 1
        ring = taken[:count]


@kernel
def grow_remaining(ids: Ints, count: int, free: Bools, points: Points, slope: float) -> int:
    """Grow the points that no facet took into regions, by distance and curvature. Return the new count."""
    height, width = ids.shape
    queue, flat_ids, flat_free = np.empty(ids.size, np.uint32), ids.ravel(), free.ravel()
    for seed in range(ids.size):
        if not flat_free[seed]:
            continue
        flat_free[seed], queue[0], head, size = False, seed, 0, 1
        while head < size:
            point, (v, u) = points[queue[head]], divmod(queue[head], u32(width))
            head += 1
            for r in range(max(v - 1, 0), min(v + 2, height)):
                for s in range(max(u - 1, 0), min(u + 2, width)):
                    to = u32(r * width + s)
                    if flat_free[to]:
                        gentle = dot(normal(point), normal(points[to])) >= REMAINING_DOT
                        if gentle & _reaches(point, points[to], slope):
                            flat_free[to], queue[size] = False, to
                            size += 1
        if size >= MIN_REMAINING:
            for i in range(size):
                flat_ids[queue[i]] = count
            count += 1
    return count
