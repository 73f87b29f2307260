"""What a first-generation Kinect does to true depth and colour."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats, Image
from hier_seg.frame import Intrinsics

KINECT = Intrinsics(640, 480, 525.0, 525.0, 319.5, 239.5)
NEAR, FAR = 0.5, 8.0
_BASELINE = 0.075
"""From the projector to the camera."""
_DISPARITY = 580.0 * _BASELINE
"""Pixels of the infrared image at one metre."""
_STEPS = 8
"""Disparity is measured in eighths of a pixel."""
_DISPARITY_NOISE = 0.06
"""With the steps, 1.6 mm at 1 m, growing with the square of depth."""
_EDGE_JITTER = 0.6
_GRAZING = 0.14
"""The cosine of the angle of view at which half of the pattern is lost."""


def measure_depth(depth: Floats, facing: Floats, rng: Generator) -> Floats:
    """Add shadows, ragged edges, holes at grazing angles, noise and steps. `facing` is the view's cosine."""
    height, width = depth.shape
    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    # A point is lit unless something further right lands further left in the projector's image.
    projected = columns - np.float32(KINECT.fx * _BASELINE) / depth.clip(0.1)
    lit = projected < np.minimum.accumulate(projected[:, ::-1], axis=1)[:, ::-1] + 0.5
    seen = lit & (depth > NEAR) & (depth < FAR) & (facing > _GRAZING + 0.03 * _speckle(rng, 6))
    jittered = columns + _EDGE_JITTER * _speckle(rng, 3), rows + _EDGE_JITTER * _speckle(rng, 3)
    ragged = cv2.remap(depth * seen, *jittered, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    steps = np.rint(_STEPS * (_DISPARITY / ragged.clip(NEAR) + _DISPARITY_NOISE * _speckle(rng, 3)))
    return np.asarray(np.rint(1000 * _STEPS * _DISPARITY / steps) * (ragged > 0) / 1000, np.float32)


def expose(radiance: Floats, rng: Generator) -> Image:
    """Automatic exposure with soft highlights, a soft lens and sensor noise."""
    gain = (rng.uniform(0.5, 0.58) / radiance[::8, ::8].mean()) ** 0.7
    linear = cv2.convertScaleAbs(cv2.GaussianBlur(radiance, (3, 3), 0.6), alpha=170 * gain)
    level = np.arange(256) / 170
    curve = (255 * level / (1 + level**6) ** (1 / 6)).astype(np.uint8)
    grain = (1.6 * _speckle(rng, 1)).astype(np.int8)
    return np.asarray(cv2.add(cv2.LUT(linear, curve), cv2.merge([grain] * 3), dtype=cv2.CV_8U))


def _speckle(rng: Generator, size: int) -> Floats:
    """Unit noise with blobs of this many pixels: a random window of a field that is drawn once."""
    top, left = rng.integers(KINECT.height, size=2)
    return _field(size)[top : top + KINECT.height, left : left + KINECT.width]


@cache
def _field(size: int) -> Floats:
    width, height = KINECT.width + KINECT.height, 2 * KINECT.height
    coarse = np.random.default_rng(size).standard_normal((height // size, width // size), np.float32)
    field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(field / field.std())
