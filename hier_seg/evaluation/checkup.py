"""What `hier-seg doctor` looks for in frames, whether recorded or live."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from hier_seg.datasets.bag import Bag
from hier_seg.datasets.source import Frames, attempts
from hier_seg.errors import InputError
from hier_seg.frame import Frame

SAMPLE = 60
"""Frames to look at: two seconds of a camera."""
_LEAST_DEPTH_SHARE = 0.1
_INDOOR_DEPTH = (0.1, 15.0)
"""Metres. A median outside this means another unit than the encoding says."""
_DARK = 8


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "problem"]
    text: str


def examine_recording(frames: Frames) -> Iterator[Finding]:
    """Read the start of a recording."""
    if isinstance(frames, Bag):
        yield Finding("ok", f"reading {frames.topics}")
    good: list[Frame] = []
    errors = []
    for frame in islice(attempts(frames), SAMPLE):
        if isinstance(frame, InputError):
            errors.append(frame)
        else:
            good.append(frame.resized(160, 120) if good else frame)
    if errors:
        yield Finding("problem", f"{len(errors)} of the frames read cannot be used. The first: {errors[0]}")
    if good:
        yield from examine_frames(good)
    elif not errors:
        yield Finding("problem", "it holds no frame")


def examine_frames(frames: Sequence[Frame]) -> Iterator[Finding]:
    """Look for what decodes well and yet gives poor results."""
    camera = frames[0].intrinsics
    yield Finding("ok", f"colour and depth pair up and are registered, at {camera.width}x{camera.height}")
    if max(frame.color.mean() for frame in frames) < _DARK:
        yield Finding(
            "problem", "the colour images are black: check the lens cap, the light and the exposure"
        )
    share = float(np.mean([(frame.depth > 0).mean() for frame in frames]))
    if share < _LEAST_DEPTH_SHARE:
        cure = "objects get labels but no poses; move the camera into its depth range"
        yield Finding("problem", f"only {share:.0%} of the pixels have depth: {cure}")
    else:
        median = float(np.median(np.concatenate([frame.depth[frame.depth > 0] for frame in frames])))
        if _INDOOR_DEPTH[0] < median < _INDOOR_DEPTH[1]:
            yield Finding("ok", f"{share:.0%} of the pixels have depth, at a median of {median:.2f} m")
        else:
            cure = "16-bit depth must be in millimetres, and float depth in metres"
            yield Finding("problem", f"the median depth is {median:.3g} m: {cure}")
    yield _examine_poses(sum(frame.pose is not None for frame in frames), len(frames))


def _examine_poses(posed: int, count: int) -> Finding:
    if not posed:
        return Finding(
            "note",
            "the camera has no pose, so answers are in its own frame and nothing out of view is remembered: "
            "publish tf from map or odom to its optical frame",
        )
    if posed < 0.8 * count:
        cure = "publish tf more often, and stamp it from the camera's clock"
        return Finding("problem", f"tf gives a pose for only {posed} of {count} frames: {cure}")
    return Finding("ok", "the camera's pose is known")
