"""Poses and boxes. A pose is a 4x4 matrix; lengths are in metres."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hier_seg.arrays import Floats

UP = np.array([0.0, 0.0, 1.0])
TRIM_SHARE = 0.02  # Of the points at each end of each axis, left out of a fitted box.
_LEVEL = np.eye(3)


def unit(vector: ArrayLike) -> Floats:
    array = np.asarray(vector, float)
    return np.asarray(array / np.linalg.norm(array))


def heading(yaw: float) -> Floats:
    """The level direction at an angle from the x axis."""
    return np.array([np.cos(yaw), np.sin(yaw), 0.0])


def upright_pose(position: ArrayLike, yaw: float = 0.0) -> Floats:
    """A pose turned only about z."""
    pose = np.eye(4)
    cos, sin = np.cos(yaw), np.sin(yaw)
    pose[:2, :2] = (cos, -sin), (sin, cos)
    pose[:3, 3] = position
    return pose


def pose_from_axes(position: ArrayLike, x: ArrayLike, y: ArrayLike) -> Floats:
    """A pose whose x axis is `x`, and whose y axis is as near to `y` as it can be."""
    forward = unit(x)
    z = unit(np.cross(forward, np.asarray(y, float)))
    pose = np.eye(4)
    pose[:3] = np.column_stack([forward, np.cross(z, forward), z, np.asarray(position)])
    return pose


def shifted(pose: Floats, offset: ArrayLike) -> Floats:
    """The pose moved by an offset in its parent frame."""
    moved = pose.copy()
    moved[:3, 3] += np.asarray(offset)
    return moved


def transform(pose: Floats, points: Floats) -> Floats:
    """Points (..., 3) given in the frame of `pose`, in its parent frame."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def untransform(pose: Floats, points: Floats) -> Floats:
    """The inverse of `transform`."""
    return np.asarray((points - pose[:3, 3]) @ pose[:3, :3])


@dataclass(frozen=True, eq=False)
class Box:
    """A box centred on `pose`, with edges of `size` along its axes."""

    pose: Floats
    size: Floats

    @property
    def center(self) -> Floats:
        return self.pose[:3, 3]

    def moved(self, pose: Floats) -> Box:
        """This box, given in the frame of `pose`, in its parent frame."""
        return Box(pose @ self.pose, self.size)

    def distance(self, points: Floats) -> Floats:
        """How far each point is from the box; 0 inside it."""
        outside = np.maximum(np.abs(untransform(self.pose, points)) - self.size / 2, 0.0)
        return np.asarray(np.linalg.norm(outside, axis=-1))


def upright_box(points: Floats, to_level: Floats = _LEVEL) -> Box:
    """The box around points whose z axis is up and whose x axis is its longer side.

    `to_level` turns the points' frame into one whose z axis is up.
    """
    level = points @ to_level.T
    _, sides, degrees = cv2.minAreaRect(level[:, :2].astype(np.float32))
    yaw = math.radians(degrees if sides[0] >= sides[1] else degrees - 90)
    pose = upright_pose((0.0, 0.0, 0.0), yaw)
    pose[:3, :3] = to_level.T @ pose[:3, :3]
    along = np.sort(pose[:3, :3].T @ points.T)
    trim = int(TRIM_SHARE * len(points))
    low, high = along[:, trim], along[:, -1 - trim]
    pose[:3, 3] = pose[:3, :3] @ (low + high) / 2
    return Box(pose, high - low)
