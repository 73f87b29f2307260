"""py_trees behaviours for the task node's service and actions. See docs/behaviour-trees.md.

As in py_trees_ros, they are built without middleware and connected by `setup(node=node)`.
"""

from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Access, Status

from hier_seg.action import FetchObject, PlaceObject, SearchObject
from hier_seg.ros.client import join
from hier_seg.ros.requests import Action, Call, Goal, Request
from hier_seg.srv import FindObject

_LOOK_AGAIN = (FindObject.Response.NOT_READY, FindObject.Response.PENDING)


class _Asking(Behaviour):
    """Sends a request when it starts, and cancels it when the tree moves on.

    The reply is kept in `reply` and, given a `key`, on the blackboard. `fields` are those of the request.
    """

    def __init__(self, label: str, *, key: str | None = None, namespace: str = "", **fields: Any) -> None:
        super().__init__(f"{type(self).__name__} {label}")
        self.reply: Any = None
        self._fields, self._key, self._namespace = {"label": label, **fields}, key, namespace
        self._request: Request | None = None
        self._blackboard = self.attach_blackboard_client()
        if key:
            self._blackboard.register_key(key, Access.WRITE)

    def update(self) -> Status:
        self._request = self._request or self._ask()
        if not self._request.poll():
            return Status.RUNNING
        request, self._request = self._request, None
        self.reply = request.reply
        if self._key:
            self._blackboard.set(self._key, self.reply)
        self.feedback_message = self.reply.message if self.reply else request.failure
        return self._judge(self.reply) if self.reply else Status.FAILURE

    def terminate(self, new_status: Status) -> None:
        if self._request:
            self._request.cancel()
        self._request = None

    def _ask(self) -> Request:
        raise NotImplementedError

    def _judge(self, reply: Any) -> Status:
        raise NotImplementedError


class Find(_Asking):
    """Succeeds if the object has a measured pose. It runs on while perception starts or scores candidates."""

    def setup(self, **kwargs: Any) -> None:
        self._client = kwargs["node"].create_client(FindObject, join(self._namespace, "find_object"))

    def _ask(self) -> Request:
        return Call(self._client, FindObject.Request(**self._fields))

    def _judge(self, reply: Any) -> Status:
        if reply.found:
            return Status.SUCCESS
        return Status.RUNNING if reply.error_code in _LOOK_AGAIN else Status.FAILURE


class _Acting(_Asking):
    action: ClassVar[tuple[Any, str]]
    _goal: Goal | None = None

    def setup(self, **kwargs: Any) -> None:
        kind, name = self.action
        self._client = Action(kwargs["node"], kind, join(self._namespace, name))

    def shutdown(self) -> None:
        """Cancel a running goal, and wait for the server to confirm it before the program ends."""
        if self._goal:
            self._goal.cancel()
            self._goal.wait_until_released()

    def _ask(self) -> Request:
        self._goal = Goal(self._client, self.action[0].Goal(**self._fields), on_feedback=self._heard)
        return self._goal

    def _judge(self, reply: Any) -> Status:
        return Status.SUCCESS if reply.success else Status.FAILURE

    def _heard(self, feedback: Any) -> None:
        if self._request:
            self.feedback_message = feedback.step


class Search(_Acting):
    """Moves around until the object is seen."""

    action = (SearchObject, "search_object")


class Fetch(_Acting):
    """Searches for the object, grasps it and brings it."""

    action = (FetchObject, "fetch_object")


class Place(_Acting):
    """Puts what the robot holds on the object."""

    action = (PlaceObject, "place_object")
