"""The replay node: a frame folder, image pair, cloud or bag as a live camera."""

import threading
import time
from collections.abc import Iterator

from rclpy.node import Node

from hier_seg.datasets.bag import Bag
from hier_seg.datasets.source import open_frames
from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.ros import parameters
from hier_seg.ros.graph import STILL_CAMERA
from hier_seg.ros.player import Player, Take, takes
from hier_seg.ros.running import now, run

_CAMERA_RATE = 30.0
_CACHED_BYTES = 200e6
"""A loop this small is decoded only once."""
_PATIENCE = 5.0
"""Seconds to wait for one frame to reach memory: a node may be restarting."""


class ReplayNode(Node):
    """Stamps are those of the clock, so they keep advancing across loops."""

    def __init__(self) -> None:
        super().__init__("replay")
        path = parameters.path(self, "input", "A frame folder, colour image, PCD cloud or bag.")
        if path is None:
            raise InputError("the replay node needs the parameter `input`")
        self._frames = open_frames(
            path,
            depth=parameters.path(self, "depth", "The depth image that goes with a colour image."),
            camera=parameters.path(self, "camera", "A calibration file, in place of the input's own."),
            topics=Topics.read(lambda name: parameters.text(self, name, "Where a bag leaves a choice.")),
            fixed_frame=parameters.text(self, "fixed_frame", "The frame of a bag's poses.") or None,
        )
        self._loop = parameters.flag(self, "loop", "Start again at the end.")
        self._lock_step = parameters.flag(self, "lock_step", "Send a frame once the last is in memory.")
        self._rate = parameters.number(
            self, "rate", "Frames per second; 0 for the input's own pace.", 0, (0, 120)
        )
        self._player = Player(self)
        threading.Thread(target=self._play, name="replay", daemon=True).start()

    def _play(self) -> None:
        stamp = due = 0.0
        for number, take in enumerate(self._takes()):
            period = self._period(take)
            if number == 0 and (period is None or not self._loop()):
                self._start(take)
            if period is not None:
                due = max(due + period, time.monotonic() - period)
                time.sleep(max(due - time.monotonic(), 0))
            # Lock step keeps the recorded gaps, on which smoothing and tracking depend.
            as_recorded = take.gap < 0 or (number > 0 and self._lock_step())
            stamp = stamp + take.gap if as_recorded else max(now(self), stamp + 1e-3)
            self._player.send(take, stamp)
            if period is None or take.gap < 0:
                self._player.remembered(_PATIENCE)
        self.get_logger().info("the input has ended")

    def _period(self, take: Take) -> float | None:
        """Seconds from the frame before to this one, or None to go as fast as perception does."""
        if self._lock_step():
            return None
        if self._rate():
            return 1 / self._rate()
        if isinstance(self._frames, Bag):
            return max(take.gap, 0.0)
        return 1 / _CAMERA_RATE if self._loop() and take.camera_frame != STILL_CAMERA else None

    def _start(self, take: Take) -> None:
        """Hold the first frame until the nodes have loaded, so that none of the rest is lost to that."""
        while not self._player.connected():
            time.sleep(0.05)
        self._player.send(take, now(self))
        while not self._player.remembered(_PATIENCE):
            self._player.send(take, now(self))

    def _takes(self) -> Iterator[Take]:
        cache: list[Take] = []
        while True:
            kept: list[Take] = []
            size = 0
            for take in cache or takes(self._frames):
                if isinstance(take, InputError):
                    self.get_logger().warning(str(take), throttle_duration_sec=5.0)
                    continue
                size += len(take.color.data) + len(take.depth.data)
                if size < _CACHED_BYTES:
                    kept.append(take)
                yield take
            if not (size and self._loop()):
                return
            cache = kept if size < _CACHED_BYTES else []


def main() -> None:
    run(ReplayNode)
