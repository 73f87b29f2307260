"""Poses as 4x4 matrices, and as the translation and quaternion that files and messages hold."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from hier_seg.arrays import Floats
from hier_seg.errors import InputError

_UNIT_TOLERANCE = 0.01
"""Quaternions typed to two decimals pass; four numbers that are something else do not."""


def pose_matrix(translation: ArrayLike, quaternion: ArrayLike) -> Floats:
    """The matrix of a translation and a unit quaternion (x, y, z, w)."""
    if not (np.isfinite(translation).all() and abs(np.linalg.norm(quaternion) - 1) <= _UNIT_TOLERANCE):
        raise InputError("a pose needs a finite position and a unit quaternion (w = 1 for no rotation)")
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(quaternion).as_matrix()
    pose[:3, 3] = translation
    return pose


def pose_parts(pose: Floats) -> tuple[Floats, Floats]:
    """The translation and the quaternion (x, y, z, w) of a matrix."""
    return pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat()
