"""tf as matrices, on a clock that may jump back."""

import time

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from hier_seg.arrays import Floats
from hier_seg.datasets.messages import frame_id_of, stamp_of, transform_matrix
from hier_seg.datasets.transforms import upright_frames
from hier_seg.ros.geometry import to_header

_RESTART = 0.2
"""Seconds by which one frame's stamps must go back to mean a bag that starts again."""
_POLL = 0.005


class _RestartingBuffer(Buffer):
    """tf2 empties itself only when /clock jumps, so a bag that loops without a clock would go unheard."""

    def __init__(self) -> None:
        super().__init__()
        self.parents: frozenset[str] = frozenset()
        self._newest: dict[str, float] = {}

    def set_transform_static(self, transform: TransformStamped, authority: str) -> None:
        super().set_transform_static(transform, authority)
        self._note(transform)

    def set_transform(self, transform: TransformStamped, authority: str) -> None:
        stamp = stamp_of(transform)
        if stamp < self._newest.get(transform.child_frame_id, stamp) - _RESTART:
            self.clear()  # Static transforms stay.
            self._newest.clear()
        self._newest[transform.child_frame_id] = stamp
        super().set_transform(transform, authority)
        self._note(transform)

    def _note(self, transform: TransformStamped) -> None:
        if frame_id_of(transform) not in self.parents:
            self.parents |= {frame_id_of(transform)}


class Transforms:
    """Listens to tf on the node's executor. Any thread may ask."""

    def __init__(self, node: Node) -> None:
        self._node, self._buffer = node, _RestartingBuffer()
        self._listener: TransformListener | None = None
        self.listen(True)

    def listen(self, on: bool) -> None:
        """Start or stop. Stopping forgets all that moves, since its latest pose would soon be wrong."""
        if on and not self._listener:
            self._listener = TransformListener(self._buffer, self._node)
        elif self._listener and not on:
            self._listener.unregister()
            self._listener = None
            self._buffer.clear()

    def upright_frame(self, camera: str, so_far: str = "") -> str:
        """The best frame that tf joins to the camera and whose z axis points up, or "".

        It is never worse than `so_far`: a gap in localisation is no reason to leave the map.
        """
        candidates = upright_frames(sorted(self._buffer.parents))
        return next((frame for frame in candidates if frame == so_far or self.stamped(frame, camera)), "")

    def lookup(self, target: str, source: str, stamp: float = 0.0, wait: float = 0.0) -> Floats | None:
        """The matrix that takes points from `source` to `target` at `stamp` (0: the latest), or None."""
        deadline = time.monotonic() + wait
        while (found := self.stamped(target, source, stamp)) is None and time.monotonic() < deadline:
            time.sleep(_POLL)
        return None if found is None else transform_matrix(found.transform)

    def stamped(self, target: str, source: str, stamp: float = 0.0) -> TransformStamped | None:
        """The transform as tf gives it, with the time for which it holds."""
        try:
            when = Time.from_msg(to_header("", max(stamp, 0.0)).stamp)
            return self._buffer.lookup_transform(target.lstrip("/"), source.lstrip("/"), when)
        except TransformException:
            return None
