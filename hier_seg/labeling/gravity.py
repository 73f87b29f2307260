"""Which way is up, from surface normals, for frames that come without a camera pose."""

import numpy as np

from hier_seg.arrays import Floats

LEVEL = np.array([0, -1, 0], np.float32)
"""Up, for a camera that is neither pitched nor rolled."""
_SAMPLES = 600
_SHARPNESS = 60.0  # A normal stops counting about 10 degrees from horizontal or vertical.


def _candidates() -> tuple[Floats, Floats]:
    """Directions to try, and a mild preference for a camera that is upright and looks slightly down.

    A room looks much the same turned by 90 degrees, so the preference has to settle those ties.
    """
    pitch, roll = (a.ravel() for a in np.meshgrid(np.arange(-24, 79, 6.0), np.arange(-42, 43, 6.0)))
    p, r = np.radians(pitch), np.radians(roll)
    ups = np.stack([np.cos(p) * np.sin(r), -np.cos(p) * np.cos(r), -np.sin(p)], axis=1)
    preference = 1 - 0.35 * ((pitch - 20) / 60) ** 2 - 0.25 * (roll / 42) ** 2
    return ups.astype(np.float32), preference


_UPS, _PREFERENCE = _candidates()


def estimate_up(normals: Floats) -> Floats:
    """The direction to which most `normals` (n, 3; facing the camera) are parallel or perpendicular."""
    if len(normals) < 20:
        return LEVEL
    sample = normals[:: len(normals) // _SAMPLES + 1]
    level, upright = _agreement(_UPS @ sample.T)
    # Square roots, so that a strip of floor counts beside a large wall.
    votes = np.sqrt(1.3 * level.sum(axis=1)) + np.sqrt(upright.sum(axis=1))
    up = _UPS[np.argmax(votes * votes * _PREFERENCE)]
    for _ in range(4):
        level, upright = _agreement(sample @ up)
        # The pull towards the last estimate fixes the axis that a lone wall leaves free.
        scatter = (sample.T * (level - upright)) @ sample + 0.02 * len(sample) * np.outer(up, up)
        axis = np.linalg.eigh(scatter)[1][:, -1]
        up = (axis * np.sign(axis @ up)).astype(np.float32)
    return np.asarray(up)


def _agreement(cosines: Floats) -> tuple[Floats, Floats]:
    """How well each normal fits a level surface seen from above, and an upright one."""
    squares = cosines * cosines
    level = np.exp(np.float32(-_SHARPNESS / 2) * (1 - squares)) * np.where(cosines > 0, 1, 0.7)
    return level, np.exp(np.float32(-_SHARPNESS) * squares)
