"""A behaviour tree at work: ticking, cancelling, the time limit and the watch on the camera."""

import threading
from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from hier_seg.tasks.find import Answer
from hier_seg.tasks.mission import Mission
from hier_seg.tasks.outcome import AbortError, Feedback, Plan, Result, TaskError


class Task:
    """Tick it from one thread until it gives a result."""

    def __init__(self, mission: Mission, root: Behaviour, summary: Callable[[], str]) -> None:
        self.root = root
        self._mission, self._summary = mission, summary
        self._cancelled = threading.Event()
        self._start: float | None = None
        self._result: Result | None = None

    @property
    def feedback(self) -> Feedback:
        return self._mission.feedback

    @property
    def plan(self) -> Plan:
        return self._mission.plan

    @property
    def best(self) -> Answer | None:
        """The best answer so far."""
        return self._mission.answer

    def cancel(self) -> None:
        """From any thread. The next tick stops the robot."""
        self._cancelled.set()

    def tick(self) -> Result | None:
        """Advance without waiting for the robot. The result comes once the task is over."""
        if self._result is None:
            try:
                self._check()
                self.root.tick_once()
                self._result = self._verdict()
            except AbortError as abort:
                self._stop()
                self._result = self._failure(abort.error, self.feedback.step, str(abort))
            except BaseException:
                self._stop()
                raise
        return self._result

    def run(self, wait: Callable[[], object] | None = None) -> Result:
        """Tick to the end, calling `wait` between ticks."""
        try:
            while (result := self.tick()) is None:
                if wait:
                    wait()
        except BaseException:
            self._stop()
            raise
        return result

    def _check(self) -> None:
        options, now = self._mission.options, self._mission.robot.now()
        self._start = now if self._start is None else self._start
        elapsed = now - self._start
        if self._cancelled.is_set():
            raise AbortError(TaskError.CANCELLED, "cancelled")
        if elapsed > options.timeout:
            raise AbortError(TaskError.TIMED_OUT, f"not done after {options.timeout:g} s")
        # The first step waits for a frame, so a camera that is starting up gets its time too.
        silence = self._mission.senses.silence()
        if (silence if self._mission.view else min(silence, elapsed)) > options.stale_after:
            message = f"no labelled frame for {options.stale_after:g} s: check the camera and the labeler"
            raise AbortError(TaskError.STALE_CAMERA, message)

    def _stop(self) -> None:
        for behaviour in self.root.iterate():
            behaviour.stop(Status.INVALID)

    def _verdict(self) -> Result | None:
        mission = self._mission
        if self.root.status is Status.RUNNING:
            return None
        if self.root.status is Status.SUCCESS:
            return Result(TaskError.OK, self._summary(), answer=mission.answer, arm=mission.arm)
        # After a fridge that would not open, "not found elsewhere" is not the news.
        step, failure = min(
            reversed(mission.failures.items()), key=lambda f: f[1].error is TaskError.NOT_FOUND
        )
        return self._failure(failure.error, step, str(failure))

    def _failure(self, error: TaskError, step: str, message: str) -> Result:
        text = f"{step}: {message}" if step else message
        arm = self._mission.arm
        return Result(error, text, step, self._mission.answer if arm else None, arm)
