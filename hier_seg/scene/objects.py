"""From labelled regions to objects with a measured place and size."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.labeling.result import Labeling, Region
from hier_seg.scene.shapes import Box, upright_box

GRID_SAMPLES = 600  # Per region: the size is then right to a twenty-fifth, whatever the image size.
MIN_SAMPLES = 6
MIN_MEASURED_SHARE = 0.2  # With less, as on glass, what was measured is probably the background.
SPARSE_SHARE = 0.6  # With less, what was measured must agree with the surroundings.
GAP_SHARE = 0.2  # A jump in depth of this share of a region's extent parts it from what its mask bled onto.
_RING = 3  # Samples around a region that make up its surroundings.
_LEVEL_CAMERA = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Measurement:
    """Where an object is."""

    pose: Floats
    """A measured point on the object's surface. z points up, and x along the object's longer side."""
    box: Box
    """Around the visible surface, with the axes of `pose`."""
    points: Floats
    """A sample (n, 3) of that surface."""

    @property
    def position(self) -> Floats:
        return self.pose[:3, 3]

    @property
    def size(self) -> Floats:
        return self.box.size


@dataclass(frozen=True, eq=False)
class SceneObject:
    """A region and its measurement in the camera's frame, which is None without enough depth."""

    region: Region
    measurement: Measurement | None
    pixel: tuple[int, int]
    """A pixel (u, v) on the object: the measured one, if there is a measurement."""
    coverage: float
    """The share of the image that the object covers."""


@dataclass(frozen=True, eq=False)
class Observation:
    """All that perception makes of one frame."""

    frame: Frame
    labeling: Labeling
    objects: tuple[SceneObject, ...]
    """One for each region, in the same order."""


def depth_tolerance(depth: Floats | float) -> Floats:
    """How far two readings of one surface may differ: Kinect noise grows with the square of depth."""
    return np.asarray(0.03 + 0.008 * np.square(depth))


def locate(frame: Frame, labeling: Labeling) -> Observation:
    """Measure every region. Without `frame.pose`, up is the top of the image."""
    to_level = _LEVEL_CAMERA if frame.pose is None else frame.pose[:3, :3]
    members = _members(labeling.regions)
    objects = (_locate(frame, labeling.instances, r, members[r.id], to_level) for r in labeling.regions)
    return Observation(frame, labeling, tuple(objects))


def _members(regions: tuple[Region, ...]) -> Bools:
    """`members[a, b]` says that region b is region a or one of its parts."""
    members = np.eye(max((region.id for region in regions), default=0) + 1, dtype=bool)
    for region in reversed(regions):
        if region.whole_id:
            members[region.whole_id] |= members[region.id]
    return members


def _locate(frame: Frame, instances: Ints, region: Region, members: Bools, to_level: Floats) -> SceneObject:
    left, top, right, bottom = region.box
    step = max(1, math.isqrt((right - left) * (bottom - top) // GRID_SAMPLES))
    while True:
        # The grid passes through the region's own pixel, and is refined for thin or scattered regions.
        left_most, top_most = left + (region.pixel[0] - left) % step, top + (region.pixel[1] - top) % step
        grid = np.s_[top_most:bottom:step, left_most:right:step]
        mask = members.take(instances[grid])
        count = np.count_nonzero(mask)
        if step == 1 or count >= GRID_SAMPLES // 8:
            break
        step //= 2
    coverage = count * step**2 / instances.size
    depth = frame.depth[grid]
    surface = _own_surface(depth, mask, max(right - left, bottom - top) / frame.intrinsics.fx)
    sparse = surface is not None and np.count_nonzero(surface) < SPARSE_SHARE * count
    if surface is None or (sparse and _contradicted(frame, instances, region, members, step, depth[surface])):
        return SceneObject(region, None, region.pixel, coverage)
    rows, columns = np.nonzero(surface)
    u, v = left_most + step * columns, top_most + step * rows
    points = frame.intrinsics.backproject(u, v, depth[surface])
    anchor = np.argmin((u - region.pixel[0]) ** 2 + (v - region.pixel[1]) ** 2)
    box = upright_box(points, to_level)
    pose = box.pose.copy()
    pose[:3, 3] = points[anchor]
    return SceneObject(region, Measurement(pose, box, points), (int(u[anchor]), int(v[anchor])), coverage)


def _contradicted(
    frame: Frame, instances: Ints, region: Region, members: Bools, step: int, depths: Floats
) -> bool:
    """Whether depths lie behind all that surrounds a region, or in front of it with nothing to hold them up.

    Glass returns what is behind it, and polished metal the depth of what it mirrors.
    """
    left, top, right, bottom = region.box
    margin = _RING * step
    grid = np.s_[max(top - margin, 0) : bottom + margin : step, max(left - margin, 0) : right + margin : step]
    mask = members.take(instances[grid])
    ring = cv2.dilate(mask.view(np.uint8), _CROSS, iterations=_RING).view(bool) & ~mask
    around = frame.depth[grid][ring & (frame.depth[grid] > 0)]
    if len(around) < MIN_SAMPLES:
        return False
    (nearest, farthest), median = np.percentile(around, (3, 80)), float(np.median(depths))
    extent = max(right - left, bottom - top) * median / frame.intrinsics.fx
    tolerance = float(depth_tolerance(median))
    return bool(median > farthest + 2 * tolerance or median < nearest - extent - 2 * tolerance)


def _own_surface(depth: Floats, mask: Bools, angular_extent: float) -> Bools | None:
    """The part of a mask that is one run of depths with its interior, where masks are seldom wrong."""
    if np.count_nonzero(mask) < MIN_SAMPLES:
        return None
    interior = cv2.erode(mask.view(np.uint8), _CROSS, borderValue=(0,)).view(bool)
    inner = depth[interior if np.count_nonzero(interior) >= 2 * MIN_SAMPLES else mask]
    measured = np.sort(inner[inner > 0])
    if len(measured) < max(MIN_SAMPLES, MIN_MEASURED_SHARE * len(inner)):
        return None
    median = float(measured[len(measured) // 2])
    gap = max(float(depth_tolerance(median)), GAP_SHARE * angular_extent * median)
    depths = np.sort(depth[mask & (depth > 0)])
    jumps = np.flatnonzero(depths[1:] - depths[:-1] > gap)
    run = np.searchsorted(depths[jumps], median)
    nearest = depths[jumps[run - 1] + 1 if run else 0]
    farthest = depths[jumps[run] if run < len(jumps) else -1]
    return mask & (depth >= nearest) & (depth <= farthest)
