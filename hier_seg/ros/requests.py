"""Calls to services and actions that never block and always end.

The robot client, the Python client and the behaviours all use these. Some executor must spin the node.
"""

import math
import threading
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.client import Client
from rclpy.task import Future

OnFeedback = Callable[[Any], None] | None
PATIENCE = 5.0
"""Seconds for a server to appear and answer. Discovery alone can take a second or two."""
_POLL = 0.02


class Request:
    """Something asked of a server. It is sent by the first `poll` that finds the server there."""

    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self.reply: Any = None
        """The response or result, which a failed action has too."""
        self.failure = ""
        """Why it did not succeed, once it is over."""
        self._timeout = timeout
        self._started = time.monotonic()
        self._sent = False
        self._over = threading.Event()
        self._lock = threading.RLock()

    def poll(self) -> bool:
        """Whether it is over."""
        with self._lock:
            if not self._over.is_set():
                self._sent = self._sent or self._send()
                if problem := self._overdue(time.monotonic() - self._started):
                    self.cancel(problem)
            return self._over.is_set()

    def wait(self, seconds: float = _POLL) -> bool:
        """`poll`, and then sleep until it is over or the time has passed."""
        return self.poll() or self._over.wait(seconds)

    def cancel(self, reason: str = "was cancelled") -> None:
        """Give up. Harmless once it is over."""
        self._end(None, reason)

    def _send(self) -> bool:
        raise NotImplementedError

    def _overdue(self, waited: float) -> str:
        if not self._sent and waited > min(PATIENCE, self._timeout):
            return "is not running: start it, or check its name and ROS_DOMAIN_ID"
        return f"did not finish within {self._timeout:g} s" if waited > self._timeout else ""

    def _end(self, reply: Any, failure: str = "") -> None:
        with self._lock:
            if not self._over.is_set():
                self.reply, self.failure = reply, failure and f"{self.name} {failure}"
                self._over.set()


class Call(Request):
    """A service call."""

    def __init__(self, client: Client, request: Any, timeout: float = PATIENCE) -> None:
        super().__init__(client.srv_name, timeout)
        self._client, self._request = client, request
        self._future: Future | None = None

    def cancel(self, reason: str = "was cancelled") -> None:
        super().cancel(reason)
        if self._future:
            self._client.remove_pending_request(self._future)

    def _send(self) -> bool:
        if not self._client.service_is_ready():
            return False
        self._future = self._client.call_async(self._request)
        self._future.add_done_callback(lambda future: self._end(future.result()))
        return True


class Action(ActionClient):
    """An action client that knows its name, and that any thread may use."""

    def __init__(self, node: Any, kind: type, name: str) -> None:
        self.name = name
        self.sending = threading.Lock()
        """Held while sending. Jazzy's client drops an answer that comes before it has noted the question."""
        super().__init__(node, kind, name)

    def take_data(self) -> Any:
        with self.sending:
            return super().take_data()


class Goal(Request):
    """An action's goal. Giving up cancels it on the server, even if the server accepts it only later."""

    def __init__(
        self,
        action: Action,
        goal: Any,
        timeout: float = math.inf,
        on_feedback: OnFeedback = None,
    ) -> None:
        super().__init__(action.name, timeout)
        self._action, self._goal, self._on_feedback = action, goal, on_feedback
        self._handle: Any = None
        self._server_seen = self._started
        self._released = threading.Event()

    @property
    def accepted(self) -> bool:
        return self._handle is not None

    def cancel(self, reason: str = "was cancelled") -> None:
        with self._lock:
            if self.accepted and not self._over.is_set():
                self._withdraw()
            super().cancel(reason)

    def wait_until_released(self, seconds: float = PATIENCE) -> bool:
        """Wait until the server has said that it no longer works on the goal."""
        return not self._sent or self._released.wait(seconds)

    def _send(self) -> bool:
        if not self._action.server_is_ready():
            return False
        with self._action.sending:
            future = self._action.send_goal_async(self._goal, self._heard)
        future.add_done_callback(self._answered)
        return True

    def _overdue(self, waited: float) -> str:
        if self._action.server_is_ready():
            self._server_seen = time.monotonic()
        if self._sent and not self.accepted and waited > PATIENCE:
            return "did not answer"
        if self._sent and time.monotonic() - self._server_seen > PATIENCE:
            return "has gone away"
        return super()._overdue(waited)

    def _answered(self, future: Future) -> None:
        handle = future.result()
        if not handle.accepted:
            self._released.set()
            self._end(None, "rejected the goal")
            return
        with self._lock:
            self._handle = handle
            if self._over.is_set():
                self._withdraw()
        with self._action.sending:
            result = handle.get_result_async()
        result.add_done_callback(self._finished)

    def _heard(self, news: Any) -> None:
        if self._on_feedback:
            self._on_feedback(news.feedback)

    def _withdraw(self) -> None:
        with self._action.sending:
            self._handle.cancel_goal_async()

    def _finished(self, future: Future) -> None:
        failures = {GoalStatus.STATUS_SUCCEEDED: "", GoalStatus.STATUS_CANCELED: "was cancelled"}
        self._released.set()
        self._end(future.result().result, failures.get(future.result().status, "aborted"))
