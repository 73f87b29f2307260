"""A parallel gripper: x points out of the palm, and the fingers close along y."""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import shifted, untransform

MAX_OPENING = 0.09
"""A PR2's."""
APPROACH = 0.12  # The straight last stretch: long enough to clear a shelf's front row.
# A PR2's gripper and wrist, rounded up.
_FINGER_LENGTH, _FINGER_TIP, _FINGER_THICKNESS, _FINGER_HALF_WIDTH = 0.055, 0.02, 0.015, 0.014
_HAND_LENGTH, _HAND_HALF_WIDTH, _HAND_HALF_HEIGHT = 0.25, 0.06, 0.035
STRAY_POINTS = 5  # Fewer points than this in the way are noise.


@dataclass(frozen=True, eq=False)
class Grasp:
    pose: Floats
    opening: float
    """The gap between the fingers on the way in."""

    @property
    def pregrasp(self) -> Floats:
        return shifted(self.pose, -APPROACH * self.pose[:3, 0])

    def is_clear(self, points: Floats) -> bool:
        """Whether the open gripper passes these points on its way from the pre-grasp."""
        x, y, z = untransform(self.pose, points).T
        y, z, inner = np.abs(y), np.abs(z), self.opening / 2
        fingers = (x < _FINGER_TIP) & (y > inner) & (y < inner + _FINGER_THICKNESS) & (z < _FINGER_HALF_WIDTH)
        hand = (x < -_FINGER_LENGTH) & (y < _HAND_HALF_WIDTH) & (z < _HAND_HALF_HEIGHT)
        return bool(np.count_nonzero((fingers | hand) & (x > -_HAND_LENGTH - APPROACH)) < STRAY_POINTS)
