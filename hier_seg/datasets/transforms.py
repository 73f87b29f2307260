"""The tf tree of a recording, whose clock may have restarted along the way."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from hier_seg.arrays import Floats
from hier_seg.datasets.poses import pose_matrix

Transform = tuple[ArrayLike, ArrayLike]
"""A translation and a quaternion."""

UPRIGHT_FRAMES = ("map", "odom", "odom_combined", "world", "base_footprint", "base_link")
"""Frames whose z axis points up by convention, those that stay still first."""
_HOLD = 0.05
"""Seconds by which an image may lie outside a transform's samples: about one period of its publisher."""
_LONGEST_GAP = 10.0
"""Seconds between samples that are still interpolated, as in tf2's buffer."""
_RESTART = 0.5
"""Seconds by which stamps must go back to mean a new run of the clock, and not a late message."""


def upright_frames(frames: Collection[str]) -> list[str]:
    """Those of the frames, in any namespace, that can serve as the fixed frame, the best first."""
    return [frame for kind in UPRIGHT_FRAMES for frame in sorted(frames) if frame.rpartition("/")[2] == kind]


@dataclass
class _Run:
    """One frame's samples, in stamp order, from one run of the clock."""

    parent: str
    static: bool
    first_arrival: float
    last_arrival: float = 0.0
    stamps: list[float] = field(default_factory=list)
    transforms: list[Transform] = field(default_factory=list)

    def at(self, stamp: float, hold: float) -> Floats | None:
        if self.static:
            return pose_matrix(*self.transforms[-1])
        if not self.stamps[0] - hold <= stamp <= self.stamps[-1] + hold:
            return None
        after = min(bisect_left(self.stamps, stamp), len(self.stamps) - 1)
        pose = pose_matrix(*self.transforms[after])
        if after == 0 or stamp >= self.stamps[after]:
            return pose
        gap = self.stamps[after] - self.stamps[after - 1]
        if gap > max(_LONGEST_GAP, hold):
            return None
        return between(pose, pose_matrix(*self.transforms[after - 1]), (self.stamps[after] - stamp) / gap)


class TransformHistory:
    """Every transform of a recording. Times of arrival tell apart the runs of a clock that restarted."""

    def __init__(self) -> None:
        self._runs: dict[str, list[_Run]] = {}

    def add(self, parent: str, child: str, transform: Transform, stamp: float | None, arrival: float) -> None:
        """Add the child's pose in its parent, static if it has no stamp. Calls come in arrival order."""
        runs = self._runs.setdefault(child, [])
        if stamp is None:
            runs.append(_Run(parent, True, arrival, arrival, [arrival], [transform]))
            return
        if not runs or runs[-1].static or runs[-1].parent != parent or stamp < runs[-1].stamps[-1] - _RESTART:
            runs.append(_Run(parent, False, arrival))
        run = runs[-1]
        index = bisect_left(run.stamps, stamp)
        run.stamps.insert(index, stamp)
        run.transforms.insert(index, transform)
        run.last_arrival = arrival

    def connected(self, frame: str) -> set[str]:
        """The frames that tf joins to this one."""
        tree = nx.Graph((child, run.parent) for child, runs in self._runs.items() for run in runs)
        return set(nx.node_connected_component(tree, frame)) if frame in tree else {frame}

    def lookup(
        self, target: str, source: str, stamp: float, arrival: float, hold: float = _HOLD
    ) -> Floats | None:
        """The matrix from `source` to `target`, for an image with this stamp and time of arrival.

        A transform counts for `hold` seconds before its first sample and after its last.
        """
        from_source, from_target = (self._upwards(frame, stamp, arrival, hold) for frame in (source, target))
        shared = next((frame for frame in from_source if frame in from_target), None)
        return None if shared is None else np.linalg.inv(from_target[shared]) @ from_source[shared]

    def _upwards(self, frame: str, stamp: float, arrival: float, hold: float) -> dict[str, Floats]:
        """The frame's pose in itself and in each ancestor that is known at that time, nearest first."""
        poses: dict[str, Floats] = {frame: np.eye(4)}
        while frame in self._runs:
            run = min(self._runs[frame], key=lambda run: _distance(run, arrival))
            step = run.at(stamp, hold)
            if step is None or run.parent in poses:
                break
            poses[run.parent], frame = step @ poses[frame], run.parent
        return poses


def _distance(run: _Run, arrival: float) -> tuple[bool, float]:
    """How badly a run suits an image. A static transform holds from its arrival until the next one."""
    outside = max(run.first_arrival - arrival, arrival - run.last_arrival, 0)
    return run.static and run.first_arrival > arrival, outside


def between(start: Floats, end: Floats, fraction: float) -> Floats:
    """The pose this far along the straight, evenly turning way from `start` to `end`."""
    turn = Rotation.from_matrix(start[:3, :3].T @ end[:3, :3]).as_rotvec()
    pose = start + fraction * (end - start)
    pose[:3, :3] = start[:3, :3] @ Rotation.from_rotvec(fraction * turn).as_matrix()
    return pose
