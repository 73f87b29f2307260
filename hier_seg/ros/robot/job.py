"""A motion as a short script of requests, run on a thread of its own and stopped at any line."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from hier_seg.errors import HierSegError
from hier_seg.ros.requests import Goal, Request
from hier_seg.tasks.robot import MotionState

STOP_TIME = 0.7
"""Seconds that a server gets to confirm a stop. Ctrl-C must end the node within two."""


class MotionError(HierSegError):
    """A motion failed. `reply` is what the server said, if anything."""

    def __init__(self, message: str, reply: Any = None) -> None:
        super().__init__(message)
        self.reply = reply


class Job:
    """A `Motion`. It starts once the job before it has stopped, so two never command the robot at once."""

    def __init__(self, script: Callable[[Job], None], after: Job | None = None) -> None:
        self.state = MotionState.RUNNING
        self.message = ""
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(script, after), name="motion", daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Stop the script, and cancel the goal that it is waiting for."""
        self._cancelled.set()

    def stop(self) -> None:
        """Cancel, and wait until the robot has been told."""
        self.cancel()
        self._thread.join()

    def pause(self, seconds: float = 0.0) -> None:
        """For the script: sleep, unless cancelled."""
        if self._cancelled.wait(seconds):
            raise MotionError("cancelled")

    def ask(self, request: Request, halt: Callable[[], None] = lambda: None) -> Any:
        """For the script: a request's reply. `halt` runs on failure, for servers that ignore a cancel."""
        self.pause()
        while not request.wait():
            if self._cancelled.is_set():
                request.cancel()
        if not request.failure:
            return request.reply
        halt()
        if isinstance(request, Goal) and not request.wait_until_released(STOP_TIME):
            halt()  # Again: the server may have started only since.
            raise MotionError(f"{request.failure}, and has not confirmed that it stopped")
        raise MotionError(request.failure, request.reply)

    def _run(self, script: Callable[[Job], None], after: Job | None) -> None:
        state = MotionState.FAILED
        try:
            if after:
                after.stop()
            self.pause()
            script(self)
            state = MotionState.SUCCEEDED
        except Exception as error:  # Whatever it was, the task must hear that the motion is over.
            self.message = str(error) if isinstance(error, HierSegError) else f"internal error: {error!r}"
        self.state = state
