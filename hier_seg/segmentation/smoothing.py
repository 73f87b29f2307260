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
from hier_seg.segmentation.kernel import careful_kernel, f32, kernel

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
    fine = _invert(_sample(frame.depth, _at_most(frame.intrinsics, FINE_PIXELS)))
    sharp = _sample(np.asarray(cv2.medianBlur(fine, 3), np.float32), camera)
    noise, roughness = _noise(sharp, max(depth_step(fine), FINEST_STEP), float(camera.fx))
    smooth = sharp = temporal(sharp, noise, frame.stamp)
    for stride, rough in GAUSSIAN_PASSES:
        for offset in (stride, stride * camera.width):
            smooth = blur(smooth, noise, roughness, offset, rough)
    return InverseDepth(fine, sharp, smooth, noise, camera)


def depth_step(w: Floats) -> float:
    """The step in metres to which depth was rounded, judged by the smallest changes down some columns."""
    changes = _changes(w)
    rank = len(changes) // 20
    return float(np.partition(changes, rank)[rank]) if rank else 0.0


@careful_kernel
def _invert(depth: Floats) -> Floats:
    w = np.empty(depth.shape, np.float32)
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            measured = (depth[v, u] > f32(NEAREST)) & (depth[v, u] < f32(FARTHEST))
            w[v, u] = f32(1) / depth[v, u] if measured else f32(0)
    return w


@kernel
def _changes(w: Floats) -> Floats:
    """The changes of depth from row to row that may be rounding, in every 16th column."""
    changes, count = np.empty(w.size // 8, np.float32), 0
    for v in range(1, w.shape[0]):
        for u in range(0, w.shape[1], 16):
            change, product = abs(w[v, u] - w[v - 1, u]), w[v, u] * w[v - 1, u]
            changes[count] = change / max(product, f32(1e-9))
            count += (change > 0) & (change < COARSEST_STEP * product)
    return changes[:count]


@kernel
def _noise(w: Floats, step: float, focal: float) -> tuple[Floats, Floats]:
    """The deviation of `w`, and the roughness: that of depth over a pixel's width, which upsets normals."""
    noise, roughness = np.empty_like(w), np.empty_like(w)
    for v in range(w.shape[0]):
        for u in range(w.shape[1]):
            rounding = f32(step / math.sqrt(12)) * w[v, u] * w[v, u]
            noise[v, u] = math.sqrt(f32(KINECT_NOISE**2) + rounding * rounding)
            roughness[v, u] = noise[v, u] * f32(focal) / max(w[v, u], f32(1 / FARTHEST))
    return noise, roughness


@kernel
def blur(w: Floats, noise: Floats, roughness: Floats, offset: int, min_roughness: float) -> Floats:
    """One 1-2-1 pass between pixels `offset` apart in memory, except across holes and jumps."""
    flat, out = w.ravel(), np.empty(w.size, np.float32)
    for i in range(offset):
        out[i], out[-1 - i] = flat[i], flat[-1 - i]
    before, centre, after, result = flat, flat[offset:], flat[2 * offset :], out[offset:]
    sigma, rough = noise.ravel()[offset:], roughness.ravel()[offset:]
    for i in range(len(after)):
        bend = before[i] + after[i] - centre[i] - centre[i]
        measured = min(before[i], centre[i], after[i]) > f32(0)
        smooth = (abs(bend) < f32(JUMP) * sigma[i]) & (rough[i] >= f32(min_roughness))
        result[i] = centre[i] + f32(0.25) * bend * f32(measured & smooth)
    return out.reshape(w.shape)


def _at_most(camera: Intrinsics, pixels: int) -> Intrinsics:
    scale = min(1.0, math.sqrt(pixels / (camera.width * camera.height)))
    return camera.resized(*(max(MIN_SIDE, round(side * scale)) for side in (camera.width, camera.height)))


def _sample(image: Floats, camera: Intrinsics) -> Floats:
    if image.shape == (camera.height, camera.width):
        return np.ascontiguousarray(image)
    return np.asarray(cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT))
