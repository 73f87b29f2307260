"""Heavy work off the executor, always on the newest input, so that no backlog builds."""

import math
import threading
import time
import traceback
from collections.abc import Callable
from typing import Generic, TypeVar

from hier_seg.errors import HierSegError
from hier_seg.ros.status import Status

T = TypeVar("T")
_RETRY = 5.0
"""Seconds between attempts to load, so that mending a file needs no restart."""


class Worker(Generic[T]):
    """A thread that calls `load` until it succeeds, and then `process` for ever.

    `process` gets an input and the `time.monotonic()` of its arrival, and returns the latency so far.
    """

    def __init__(
        self,
        status: Status,
        process: Callable[[T, float], float],
        load: Callable[[], None] = lambda: None,
        max_rate: Callable[[], float] = float,
    ) -> None:
        self._status, self._process, self._load, self._max_rate = status, process, load, max_rate
        self._newest: tuple[T, float] | None = None
        self._period, self._started = 0.0, -math.inf
        self._changed = threading.Condition()
        threading.Thread(target=self._run, name="worker", daemon=True).start()

    def submit(self, item: T) -> None:
        """Hand over an input, in place of any that still waits."""
        self._status.count("paired")
        rate = self._max_rate()  # Here, since it may ask the node, which the thread outlives.
        with self._changed:
            self._newest, self._period = (item, time.monotonic()), 1 / rate if rate else 0.0
            self._changed.notify()

    def hurry(self) -> None:
        """Take one input sooner than `max_rate` allows."""
        with self._changed:
            self._started = -math.inf
            self._changed.notify()

    def prefer_fresh(self, seconds: float) -> None:
        """If the waiting input is older than `seconds`, give a newer one that long to replace it."""
        with self._changed:
            if self._newest and time.monotonic() - self._newest[1] > seconds:
                self._changed.wait(seconds)

    def _run(self) -> None:
        self._status.waiting = "loading; the first start also downloads and compiles what it needs"
        while not self._attempt(self._load):
            time.sleep(_RETRY)
        self._status.waiting = ""
        while True:
            with self._changed:
                while self._newest is None or self._too_soon() > 0:
                    self._changed.wait(self._too_soon() if self._newest else None)
                newest, self._newest, self._started = self._newest, None, time.monotonic()
            if not self._attempt(self._handle, *newest):
                self.hurry()  # A bad input does not cost the next one its turn.

    def _too_soon(self) -> float:
        return self._started + self._period - time.monotonic()

    def _handle(self, item: T, arrival: float) -> None:
        self._status.processed(self._process(item, arrival))

    def _attempt(self, work: Callable[..., None], *arguments: object) -> bool:
        try:
            work(*arguments)
        except (HierSegError, OSError) as error:
            self._status.reject(str(error))
        except Exception as error:  # A fault of ours on one frame must not silence the robot's perception.
            place = traceback.extract_tb(error.__traceback__)[-1]
            self._status.reject(f"internal error at {place.filename}:{place.lineno}: {error!r}")
        else:
            return True
        return False
