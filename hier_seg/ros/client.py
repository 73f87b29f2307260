"""Ask the task node for things from plain Python. See docs/behaviour-trees.md."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node

from hier_seg.action import FetchObject, PlaceObject, SearchObject
from hier_seg.errors import HierSegError
from hier_seg.ros.requests import Action, Call, Goal, OnFeedback, Request
from hier_seg.srv import FindObject


class NoAnswerError(HierSegError):
    """The task node is not running, or went away before it answered."""


class Client:
    """Blocking calls. Keyword arguments are the fields of the request or goal.

    The node must be spun on another thread, as `hier_seg.ros.running.background_node` is. A task that
    fails is a result with an `error_code`, not an exception. Ctrl-C cancels the goal.
    """

    def __init__(self, node: Node, namespace: str = "") -> None:
        self._find = node.create_client(FindObject, join(namespace, "find_object"))
        self._search = Action(node, SearchObject, join(namespace, "search_object"))
        self._fetch = Action(node, FetchObject, join(namespace, "fetch_object"))
        self._place = Action(node, PlaceObject, join(namespace, "place_object"))

    def find(self, label: str, **fields: Any) -> FindObject.Response:
        """Where is it, by what has been seen so far?"""
        return _reply(Call(self._find, FindObject.Request(label=label, **fields)))

    def search(self, label: str, on_feedback: OnFeedback = None, **fields: Any) -> SearchObject.Result:
        """Move around until it is seen."""
        return _reply(Goal(self._search, SearchObject.Goal(label=label, **fields), on_feedback=on_feedback))

    def fetch(self, label: str, on_feedback: OnFeedback = None, **fields: Any) -> FetchObject.Result:
        """Search for it, grasp it and bring it."""
        return _reply(Goal(self._fetch, FetchObject.Goal(label=label, **fields), on_feedback=on_feedback))

    def place(self, label: str, on_feedback: OnFeedback = None, **fields: Any) -> PlaceObject.Result:
        """Put what the robot holds on it."""
        return _reply(Goal(self._place, PlaceObject.Goal(label=label, **fields), on_feedback=on_feedback))


def join(namespace: str, name: str) -> str:
    """A name in a namespace; relative to the caller's if that is empty."""
    return f"{namespace.rstrip('/')}/{name}" if namespace else name


def _reply(request: Request) -> Any:
    try:
        while not request.wait():
            pass
    finally:
        request.cancel()
        if isinstance(request, Goal):
            request.wait_until_released()
    if request.reply is None:
        raise NoAnswerError(request.failure)
    return request.reply
