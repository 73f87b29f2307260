"""Fit a door's plane, its handle's axis and its hinge side to depth. Labels only say where to look."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.frame import Frame
from hier_seg.scene.clouds import Cloud, cloud_around, clusters, depths_towards
from hier_seg.scene.doors import Bar, Door
from hier_seg.scene.shapes import UP, pose_from_axes, transform, unit, untransform

PLANE_TOLERANCE = 0.012
MIN_PLANE_POINTS = 300
STAND_OFF = (0.022, 0.11)  # Of a bar from its door: any nearer, and no finger fits behind it.
BAR_LENGTH = (0.17, 1.4)  # A room door's lever is shorter.
MAX_BAR_WIDTH = 0.055
DOOR_WIDTH = (0.3, 1.0)
MIN_OFF_CENTRE = 0.03  # A handle nearer than this to the door's middle does not tell the hinge side.
TWIN_DISTANCE = 0.25  # Two upright bars this close belong to a pair of doors that meet between them.
_BIN = 0.01


@dataclass(frozen=True, eq=False)
class Front:
    """An upright plane with a handle on it."""

    pose: Floats
    """On the floor under the handle: x along the plane, y out of it, z up."""
    handle: Bar
    door: Door | None
    """None if the door's edges, and so its hinge, could not be told from this view."""

    @property
    def normal(self) -> Floats:
        return self.pose[:3, 1]


def fit_front(frame: Frame, center: Floats, on_whole: Bools, on_handle: Bools) -> Front | None:
    """Measure the door near `center`, given the pixels that are labelled as its whole and as a handle."""
    cloud = cloud_around(frame, center, radius=1.1, spacing=0.005)
    whole, labelled = cloud.sample(on_whole), cloud.sample(on_handle)
    for plane in _upright_planes(cloud.points[whole], cloud.camera):
        local = untransform(plane, cloud.points)
        bars = _bars(local, untransform(plane, cloud.camera), whole, labelled)
        if bars:
            handle = Bar(transform(plane, bars[0].ends), bars[0].radius)
            pose = plane.copy()
            pose[:3, 3] += bars[0].middle[0] * plane[:3, 0]
            return Front(pose, handle, _door(frame, cloud, plane, local, whole, bars, handle))
    return None


def _upright_planes(points: Floats, camera: Floats) -> Iterator[Floats]:
    """The two largest, by RANSAC on the floor plan: the front and a side may both be in view."""
    rng = np.random.default_rng(0)
    plan = points[points[:, 2] > 0.3, :2]
    for _ in range(2):
        if len(plan) < MIN_PLANE_POINTS:
            return
        first, second, sample = (plan[rng.integers(len(plan), size=n)] for n in (64, 64, 800))
        normals = (second - first)[:, ::-1] * (1, -1)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        errors = np.abs(normals @ sample.T - (normals * first).sum(axis=1, keepdims=True))
        best = np.argmax((errors < PLANE_TOLERANCE).sum(axis=1) * normals.any(axis=1))
        origin, normal = first[best], normals[best]
        for _ in range(2):
            inliers = np.abs((plan - origin) @ normal) < PLANE_TOLERANCE
            origin, normal = plan[inliers].mean(axis=0), np.linalg.eigh(np.cov(plan[inliers].T))[1][:, 0]
        out = np.append(normal * np.sign((camera[:2] - origin) @ normal), 0.0)
        yield pose_from_axes(np.append(origin, 0.0), np.cross(out, UP), out)
        plan = plan[~inliers]


def _bars(local: Floats, camera: Floats, whole: Bools, labelled: Bools) -> list[Bar]:
    """The bars that stand off the plane, in its frame: labelled ones first, then by length."""
    face = local[whole & (np.abs(local[:, 1]) < PLANE_TOLERANCE)]
    left, right = np.quantile(face[:, 0], (0.01, 0.99)) if len(face) else (np.inf, -np.inf)
    x, out, z = local.T
    raised = (
        (out > STAND_OFF[0]) & (out < 2 * STAND_OFF[1]) & (x > left - 0.1) & (x < right + 0.1) & (z > 0.4)
    )
    points, labelled, whole = local[raised], labelled[raised], whole[raised]
    numbers = clusters(points[:, ::2], cell=0.015)
    found = []
    for number in np.flatnonzero(np.bincount(numbers) >= 25):
        own = numbers == number
        bar = _bar(points[own], camera)
        if bar and (labelled[own].any() or whole[own].any() or left < bar.middle[0] < right):
            found.append((labelled[own].mean() > 0.1, bar.length, bar))
    return [bar for *_, bar in sorted(found, key=lambda entry: entry[:2], reverse=True)]


def _bar(points: Floats, camera: Floats) -> Bar | None:
    """The cylinder whose near side the points are, if they are long, thin, and upright or level."""
    low, high = np.quantile(points, (0.01, 0.99), axis=0)
    axis = 2 if high[2] - low[2] > high[0] - low[0] else 0
    length = high[axis] - low[axis]
    if not BAR_LENGTH[0] < length < BAR_LENGTH[1] or high[1] > STAND_OFF[1]:
        return None
    between_posts = points[np.abs(points[:, axis] - (low + high)[axis] / 2) < 0.3 * length]
    if len(between_posts) < 10:
        return None
    along = np.eye(3)[axis]
    middle = between_posts.mean(axis=0)
    view = unit((middle - camera) * (1 - along))
    # Points are spread evenly over the width that the camera sees, and lie pi/4 radii before the axis.
    radius = float(np.sqrt(3) * np.std(between_posts @ np.cross(view, along)))
    if 2 * radius > min(MAX_BAR_WIDTH, length / 2.5) or np.std(between_posts @ view) > MAX_BAR_WIDTH / 3:
        return None
    ends = np.tile(middle + np.pi / 4 * radius * view, (2, 1))
    ends[:, axis] = low[axis], high[axis]
    return Bar(ends, radius) if ends[0, 1] > STAND_OFF[0] + radius / 2 else None


def _door(
    frame: Frame, cloud: Cloud, plane: Floats, local: Floats, whole: Bools, bars: list[Bar], handle: Bar
) -> Door | None:
    bar = bars[0]
    face = (np.abs(local[:, 1]) < 1.5 * PLANE_TOLERANCE) & (np.abs(local[:, 2] - bar.middle[2]) < 0.4)
    left, right = _run(local[face, 0], bar)
    if right - left > DOOR_WIDTH[1]:  # Built in flush with its neighbours, so only labels show its edges.
        left, right = _run(local[face & whole, 0], bar)
    for twin in bars[1:]:
        if bar.vertical and twin.vertical and 0.03 < abs(twin.middle[0] - bar.middle[0]) < TWIN_DISTANCE:
            seam = (twin.middle[0] + bar.middle[0]) / 2
            left, right = (seam, right) if seam < bar.middle[0] else (left, seam)
    off_centre = bar.middle[0] - (left + right) / 2
    if not DOOR_WIDTH[0] < right - left < DOOR_WIDTH[1] or abs(off_centre) < MIN_OFF_CENTRE:
        return None
    beyond = transform(plane, np.array([[x, 0.0, bar.middle[2]] for x in (left - 0.03, right + 0.03)]))
    if not _in_plain_view(frame, beyond):
        return None
    edge = transform(plane, np.array([left if off_centre > 0 else right, 0.0, 0.0]))
    height = float(cloud.points[whole | face, 2].max())
    return Door(edge, np.sign(off_centre) * plane[:3, 0], plane[:3, 1], right - left, height, handle)


def _run(positions: Floats, bar: Bar) -> tuple[float, float]:
    """The ends of the unbroken stretch of surface behind a bar, which hides and shades some of it."""
    if not len(positions):
        return 0.0, 0.0
    bins = ((positions - positions.min()) / _BIN).astype(int)
    counts = np.bincount(bins)
    positions = np.sort(positions[counts[bins] > 0.15 * np.median(counts[counts > 0])])
    allowed = np.where(np.abs(positions[1:] - bar.middle[0]) < 0.12, 0.08, 0.025)
    breaks = np.flatnonzero(np.diff(positions) > allowed)
    stretch = np.split(positions, breaks + 1)[np.searchsorted(positions[breaks], bar.middle[0])]
    return float(stretch[0]), float(stretch[-1])


def _in_plain_view(frame: Frame, points: Floats) -> bool:
    """Whether the points are in the image with nothing before them. If not, an edge may be no edge."""
    expected, measured = depths_towards(frame, points)
    return bool(((measured == 0) | (measured > expected - 0.12)).all())
