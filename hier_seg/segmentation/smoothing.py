"""Step 1: median, temporal and Gaussian smoothing.

Depth is handled as its inverse, `w`. A plane is linear in `w` across the image, so smoothing does not bend
it, and the noise of a triangulating camera, which grows with the square of depth, is constant in `w`.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import MIN_SIDE, Frame, Intrinsics
from hier_seg.segmentation.kernel import kernel

FINE_PIXELS = 640 * 480
"""Leaves are drawn at no more than this size."""
COARSE_PIXELS = 320 * 240
"""Surfaces are found at this size: a Kinect's matching window is wider than two of its pixels."""
NEAREST, FARTHEST = 0.05, 50.0
"""Metres. Anything outside is no measurement."""
KINECT_NOISE = 0.0016
"""Standard deviation of depth over depth squared."""
FINEST_STEP, COARSEST_STEP = 0.004, 0.03
"""Metres. No camera is trusted to resolve less, and a larger change is an edge, not rounding."""
JUMP = 5.0
"""A bend or a change of this many standard deviations is real, and is not smoothed away."""
GAUSSIAN_PASSES = ((1, 0.0), (2, 0.65), (1, 0.65), (3, 1.1))
"""Strides of a 1-2-1 kernel, each with the roughness from which it applies."""
TEMPORAL_WINDOW = 6
MAX_FRAME_GAP = 0.25
"""Seconds. Frames further apart than this are not averaged."""
MAX_MOVED = 0.03
"""If a larger share of the pixels jumped, the camera is moving and the history is dropped."""


@dataclass(frozen=True, eq=False)
class InverseDepth:
    """Float32 images of inverse depth, 0 without data. All but `fine` are on the coarse grid."""

    fine: Floats
    sharp: Floats
    """After the median and temporal stages."""
    smooth: Floats
    noise: Floats
    """The standard deviation of `sharp`."""
    roughness: Floats
    """The noise of depth over the width of a pixel, which is what upsets normals."""
    camera: Intrinsics


class TemporalFilter:
    """A running mean over the frames of a still camera. A pixel that jumps starts afresh."""

    def __init__(self) -> None:
        self._last: tuple[float, Floats, Floats] | None = None

    def reset(self) -> None:
        self._last = None

    def __call__(self, w: Floats, noise: Floats, stamp: float | None) -> Floats:
        mean, count = w, np.ones_like(w)
        if stamp is not None and self._last is not None:
            last_stamp, last_mean, last_count = self._last
            if 0 < stamp - last_stamp <= MAX_FRAME_GAP and last_mean.shape == w.shape:
                change, seen = w - last_mean, (w > 0) & (last_mean > 0)
                still = seen & (np.abs(change) < JUMP / 2 * noise)
                if np.count_nonzero(still) >= (1 - MAX_MOVED) * np.count_nonzero(seen):
                    count = np.minimum(last_count * still + 1, TEMPORAL_WINDOW)
                    mean = w - change * (1 - 1 / count)
        self._last = None if stamp is None else (stamp, mean, count)
        return mean


def smooth_depth(frame: Frame, temporal: TemporalFilter) -> InverseDepth:
    """All three stages."""
    camera = _at_most(frame.intrinsics, COARSE_PIXELS)
    depth = _sample(frame.depth, _at_most(frame.intrinsics, FINE_PIXELS))
    with np.errstate(all="ignore"):
        fine = np.where((depth > NEAREST) & (depth < FARTHEST), 1 / depth, np.float32(0))
    sharp = _sample(np.asarray(cv2.medianBlur(fine, 3), np.float32), camera)
    step = max(depth_step(fine), FINEST_STEP)
    noise = np.sqrt(KINECT_NOISE**2 + np.square(step * sharp * sharp) / 12)
    roughness = noise * float(camera.fx) / np.maximum(sharp, 1 / FARTHEST)
    smooth = sharp = temporal(sharp, noise, frame.stamp)
    for stride, rough in GAUSSIAN_PASSES:
        for offset in (stride, stride * camera.width):
            smooth = blur(smooth, noise, roughness, offset, rough)
    return InverseDepth(fine, sharp, smooth, noise, roughness, camera)


def depth_step(w: Floats) -> float:
    """The step in metres to which depth was rounded, judged by the smallest changes down some columns."""
    above, below = w[:-1, ::16], w[1:, ::16]
    changed = (above > 0) & (below > 0) & (above != below)
    changes = np.abs(1 / above[changed] - 1 / below[changed])
    changes = changes[changes < COARSEST_STEP]
    rank = len(changes) // 20
    return float(np.partition(changes, rank)[rank]) if rank else 0.0


@kernel
def blur(w: Floats, noise: Floats, roughness: Floats, offset: int, min_roughness: float) -> Floats:
    """One 1-2-1 pass between pixels `offset` apart in memory, except across holes and jumps."""
    out = w.copy()
    flat = w.ravel()
    before, centre, after, result = flat, flat[offset:], flat[2 * offset :], out.ravel()[offset:]
    sigma, rough = noise.ravel()[offset:], roughness.ravel()[offset:]
    for i in range(len(after)):
        bend = before[i] + after[i] - centre[i] - centre[i]
        measured = min(before[i], centre[i], after[i]) > 0
        blurred = measured & (abs(bend) < JUMP * sigma[i]) & (rough[i] >= min_roughness)
        result[i] = centre[i] + np.float32(0.25) * bend * np.float32(blurred)
    return out


def _at_most(camera: Intrinsics, pixels: int) -> Intrinsics:
    scale = min(1.0, math.sqrt(pixels / (camera.width * camera.height)))
    return camera.resized(*(max(MIN_SIDE, round(side * scale)) for side in (camera.width, camera.height)))


def _sample(image: Floats, camera: Intrinsics) -> Floats:
    if image.shape == (camera.height, camera.width):
        return np.ascontiguousarray(image)
    return np.asarray(cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT))
