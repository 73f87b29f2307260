"""Grasps for upright round things: from the side if they fit the gripper, else by the rim."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.scene.clouds import cloud_around, clusters, levels
from hier_seg.scene.gripper import MAX_OPENING, Grasp
from hier_seg.scene.shapes import UP, Box, heading, pose_from_axes, unit, upright_pose

MAX_SIZE = 0.35
SURROUNDINGS = 0.4  # As far as the hand reaches back from a grasp.
TOP_BAND = 0.012  # Thick enough to hold a rim's points.
OUTLINE_TOLERANCE = 0.003
MIN_POINTS = 30
ROUNDNESS = 0.008  # How far the wall's points may typically be from a circle.
SIDE_PLAY = 0.012  # Of the opening left over, so that a few millimetres of error knock nothing over.
MIN_SIDE_HEIGHT = 0.05  # Lower, and the hand would touch the shelf.
RIM_DEPTH = 0.018
RIM_OPENING = 0.045
DIRECTIONS = 24


@dataclass(frozen=True, eq=False)
class Vessel:
    """A can, bottle, mug or bowl."""

    foot: Floats
    """The middle of its underside."""
    height: float
    radius: float
    """Half-way up."""
    rim: tuple[float, float] | None
    """If it is open: the wall's radius where fingers pinch it, and how much that grows per metre up."""
    surroundings: Floats
    """The points around it, with its own."""

    @property
    def box(self) -> Box:
        width = 2 * max(self.radius, self.rim[0] + RIM_DEPTH * self.rim[1] if self.rim else 0.0)
        return Box(upright_pose(self.foot + UP * self.height / 2), np.array([width, width, self.height]))


def fit_vessel(frame: Frame, seed: Floats) -> Vessel | None:
    """Measure the round thing that the fixed points `seed` lie on.

    The seed only says which thing is meant. Its outline comes from depth, since masks are ragged.
    """
    middle = np.median(seed, axis=0)
    spread = np.linalg.norm(seed - middle, axis=1)
    seed = seed[spread <= 2.5 * np.median(spread)]
    cloud = cloud_around(frame, middle, 0.7 * MAX_SIZE, spacing=0.003)
    points = cloud.points
    support = _support(points, seed, middle)
    own = _standing_on(points, support, seed)
    if len(own) < MIN_POINTS:
        return None
    top = float(np.quantile(own[:, 2], 0.99))
    circle = _outline(own[own[:, 2] > top - TOP_BAND, :2])
    if circle is None:
        return None
    center, top_radius = circle
    radii, below = np.linalg.norm(own[:, :2] - center, axis=1), top - own[:, 2]
    height = top - support
    # Of an open thing, some of the floor shows at mid-height; the wall is what lies farther out.
    waist = radii[(np.abs(below - height / 2) < height / 8) & (radii > top_radius / 2)]
    if len(waist) < MIN_POINTS / 3 or np.median(np.abs(waist - np.median(waist))) > ROUNDNESS:
        return None
    # A lid may return no depth, so only a view of the far wall's inside proves that the thing is open.
    beyond = (own[:, :2] - center) @ unit(center - cloud.camera[:2]) > top_radius / 2
    rim = _rim(radii, below, top_radius) if np.count_nonzero(beyond & (below > TOP_BAND)) >= 10 else None
    foot = np.array([*center, support])
    surroundings = cloud_around(frame, middle, SURROUNDINGS, spacing=0.007).points
    return Vessel(foot, height, float(np.median(waist)), rim, surroundings)


def vessel_grasps(vessel: Vessel, viewer: Floats, opening: float = MAX_OPENING) -> Iterator[Grasp]:
    """The grasps that fit the opening and touch nothing else; those from the viewer's side first."""
    towards = np.arctan2(*(vessel.foot - viewer)[1::-1])
    turns = sorted(np.linspace(-np.pi, np.pi, DIRECTIONS, endpoint=False), key=abs)
    grasps, near = [], vessel.surroundings[vessel.surroundings[:, 2] > vessel.foot[2] + 0.005]
    if 2 * vessel.radius + SIDE_PLAY <= opening and vessel.height > MIN_SIDE_HEIGHT + 0.01:
        point = vessel.foot + UP * max(vessel.height / 2, MIN_SIDE_HEIGHT)
        # A neighbour's flank is seen edge-on or not at all, so its top stands for it.
        tops = near[(near[:, 2] > point[2]) & (near[:, 2] < point[2] + 0.1)]
        near = np.concatenate([near, tops * (1, 1, 0) + point[2] * UP])
        # The far side has not been seen, so the hand stays out of it.
        ways = [heading(towards + turn) for turn in turns if abs(turn) < np.pi / 2]
        grasps += [Grasp(pose_from_axes(point, way, np.cross(UP, way)), opening) for way in ways]
    if vessel.rim:
        radius = vessel.rim[0]
        for out in (-heading(towards + turn) for turn in turns[::2]):
            point = vessel.foot + radius * out + (vessel.height - RIM_DEPTH) * UP
            grasps.append(Grasp(pose_from_axes(point, -UP, out), min(RIM_OPENING, opening)))
    return (grasp for grasp in grasps if grasp.is_clear(near))


def _support(points: Floats, seed: Floats, middle: Floats) -> float:
    """The height of the surface under the thing, or of its own lowest points if that is hidden."""
    lowest = float(np.quantile(seed[:, 2], 0.05))
    apart = np.linalg.norm(points[:, :2] - middle[:2], axis=1)
    size = np.quantile(np.linalg.norm(seed[:, :2] - middle[:2], axis=1), 0.9)
    beside = points[(apart > size) & (apart < size + 0.1), 2]
    beside = beside[(beside > lowest - 0.08) & (beside < max(middle[2], lowest + 0.01))]
    return next(iter(levels(beside, MIN_POINTS, band=0.008)), lowest)


def _standing_on(points: Floats, support: float, seed: Floats) -> Floats:
    """The points over the support that hang together with the seed."""
    seed = seed[seed[:, 2] > support + 0.01]
    if not len(seed):
        return seed
    # A mask may miss the top, but what is far above it is the next shelf.
    points = points[(points[:, 2] > support + 0.012) & (points[:, 2] < np.quantile(seed[:, 2], 0.95) + 0.06)]
    numbers = clusters(np.concatenate([points, seed])[:, :2], cell=0.008)
    shares = np.bincount(numbers[len(points) :], minlength=numbers.max() + 1) / len(seed)
    # Seen from above, the near and far walls of a mug are two clusters.
    own = points[shares[numbers[: len(points)]] > 0.12]
    if len(own) and np.ptp(own[:, :2], axis=0).max() > MAX_SIZE * 0.7:  # It touches a wall or a neighbour.
        low, high = np.quantile(seed, (0.05, 0.95), axis=0)
        own = own[((own > low - 0.015) & (own < high + 0.015)).all(axis=1)]
    return np.asarray(own)


def _outline(points: Floats) -> tuple[Floats, float] | None:
    """The circle that most of the 2D points' convex outline follows, by RANSAC: a handle may join it."""
    origin = points.mean(axis=0)
    hull = cv2.convexHull((points - origin).astype(np.float32))[:, 0] @ np.array([1, 1j])
    hull = np.append(hull, hull[0])
    along = np.append(0.0, np.cumsum(np.abs(np.diff(hull))))
    outline = np.interp(np.linspace(0, along[-1], 60, endpoint=False), along, hull)
    rows = np.column_stack([2 * outline.real, 2 * outline.imag, np.ones(len(outline))])
    inliers = np.zeros(len(outline), bool)
    for first, step in itertools.product(range(0, 60, 5), (10, 16)):
        x, y, k = np.linalg.lstsq(
            rows[(picks := (first + step * np.arange(3)) % 60)], np.abs(outline[picks]) ** 2, rcond=None
        )[0]
        near = np.abs(np.abs(outline - complex(x, y)) - np.sqrt(abs(k + x * x + y * y))) < OUTLINE_TOLERANCE
        inliers = max(inliers, near, key=np.count_nonzero)
    if inliers.mean() < 0.45:
        return None
    x, y, k = np.linalg.lstsq(rows[inliers], np.abs(outline[inliers]) ** 2, rcond=None)[0]
    radius = float(np.sqrt(abs(k + x * x + y * y)))
    return (origin + np.array([x, y]), radius + OUTLINE_TOLERANCE / 2) if 2 * radius < MAX_SIZE else None


def _rim(radii: Floats, below: Floats, top_radius: float) -> tuple[float, float] | None:
    lid = (below < RIM_DEPTH) & (radii < top_radius / 2)
    wall = (below > 0.005) & (below < 2 * RIM_DEPTH) & (radii > 0.6 * top_radius) & (radii < top_radius)
    if top_radius < 0.03 or np.count_nonzero(lid) > 5 or np.count_nonzero(wall) < MIN_POINTS / 2:
        return None
    slope, at_top = np.polyfit(below[wall], radii[wall], 1)
    return float(at_top + slope * RIM_DEPTH), float(np.clip(-slope, 0.0, 1.0))
