"""Pairing a live camera's colour and depth images."""

import math
from collections.abc import Callable

from message_filters import ApproximateTimeSynchronizer, SimpleFilter

from hier_seg.datasets.messages import Message, stamp_of
from hier_seg.datasets.pairing import MAX_SKEW

COLOR, DEPTH = 0, 1
_CLOSE = 0.017
"""Seconds: half a period at 30 Hz, so that only the nearest image is this close."""
_CLOSE_HOLDS = 0.25
"""Seconds after a close pair during which looser ones are passed over."""
_QUEUE_LENGTH = 15


class Pairing:
    """Calls back with (colour, depth): close pairs while there are any, else those within `MAX_SKEW`.

    A synchroniser takes the first partner within its slop. With a wide slop alone, one lost image would
    leave every later pair a frame apart, which smears the labels of a moving camera.
    """

    def __init__(self, callback: Callable[[Message, Message], None]) -> None:
        self._callback = callback
        self._restart()

    @property
    def skew(self) -> float:
        """Seconds between the newest stamps of the two streams."""
        return self._newest[COLOR] - self._newest[DEPTH]

    def add(self, stream: int, image: Message) -> None:
        stamp = stamp_of(image)
        if stamp < self._newest[stream]:
            self._restart()  # The queues drop their oldest stamps first, which would now be the new ones.
        self._newest[stream] = stamp
        self._inputs[stream].signalMessage(image)

    def _restart(self) -> None:
        self._inputs = SimpleFilter(), SimpleFilter()
        self._newest = [-math.inf, -math.inf]
        self._last_close = self._last = -math.inf
        ApproximateTimeSynchronizer(self._inputs, _QUEUE_LENGTH, _CLOSE).registerCallback(self._close)
        ApproximateTimeSynchronizer(self._inputs, _QUEUE_LENGTH, MAX_SKEW).registerCallback(self._loose)

    def _close(self, color: Message, depth: Message) -> None:
        self._last_close = stamp_of(color)
        self._emit(color, depth)

    def _loose(self, color: Message, depth: Message) -> None:
        if stamp_of(color) > self._last_close + _CLOSE_HOLDS:
            self._emit(color, depth)

    def _emit(self, color: Message, depth: Message) -> None:
        if stamp_of(color) > self._last:
            self._last = stamp_of(color)
            self._callback(color, depth)
