"""The servers of /search_object, /fetch_object and /place_object. One goal runs at a time."""

import math
import threading
import time
import traceback
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from hier_seg.action import FetchObject, PlaceObject, SearchObject
from hier_seg.errors import HierSegError, InputError
from hier_seg.ros import parameters
from hier_seg.ros.geometry import from_pose, to_header
from hier_seg.ros.labels import to_reply
from hier_seg.ros.robot.choice import connect
from hier_seg.ros.robot.whereabouts import level
from hier_seg.ros.sites import Sites
from hier_seg.ros.world import World
from hier_seg.tasks.api import Options, fetch_object, place_object, search_object
from hier_seg.tasks.outcome import Result
from hier_seg.tasks.robot import BasePose
from hier_seg.tasks.task import Task

Codes = FetchObject.Result
"""The three actions share their error codes."""
ACTIONS = {"search_object": SearchObject, "fetch_object": FetchObject, "place_object": PlaceObject}
_TICK = 0.05
_READY_TIME = 10.0
"""Seconds that a goal waits for the camera and the robot. A robot must not set off much later."""
_SHUTDOWN_TIME = 1.2


class _Refusal(Exception):
    """A goal that ends before its task has begun. A rejection could not say why, so it is aborted."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class TaskServers:
    """Runs each goal's task on a thread, so that the executor stays free for /find_object."""

    def __init__(self, node: Node, world: World) -> None:
        self._node, self._world = node, world
        self._connection = connect(node, world)
        self._sites = Sites(node)
        self._timeout = parameters.number(
            node, "task_timeout", "Seconds that a task may take, where its goal gives 0.", 1200, (1, 86400)
        )
        self._idle, self._closing = threading.Event(), threading.Event()
        self._idle.set()
        for name, kind in ACTIONS.items():
            ActionServer(
                node,
                kind,
                name,
                partial(self._execute, kind),
                callback_group=ReentrantCallbackGroup(),
                cancel_callback=lambda _: CancelResponse.ACCEPT,
            )

    def waiting_for(self) -> list[str]:
        """What the robot still lacks."""
        return self._connection.missing()

    def stop(self) -> None:
        """Stop the robot, and end the running goal. The executor must still be spinning."""
        self._closing.set()
        if not self._idle.is_set():
            self._connection.stop()
            self._idle.wait(_SHUTDOWN_TIME)
            time.sleep(_TICK)  # For the result to go out.

    async def _execute(self, kind: Any, handle: ServerGoalHandle) -> Any:
        if not self._idle.is_set():
            handle.abort()
            return kind.Result(error_code=Codes.BUSY, message="another goal is running: cancel it first")
        self._idle.clear()
        outcome = Future(executor=self._node.executor)
        outcome.add_done_callback(lambda _: None)  # Only a callback wakes Jazzy's executor.
        threading.Thread(target=self._work, args=(kind, handle, outcome), name="task", daemon=True).start()
        result = await outcome
        if result.success:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        self._idle.set()
        return result

    def _work(self, kind: Any, handle: ServerGoalHandle, outcome: Future) -> None:
        try:
            self._wait_until_ready(kind, handle)
            result = self._to_result(kind, self._run(self._task(kind, handle.request), kind, handle))
        except _Refusal as refusal:
            result = kind.Result(error_code=refusal.code, message=str(refusal))
        except HierSegError as error:
            result = kind.Result(error_code=Codes.NOT_READY, message=str(error))
        except Exception as error:  # Whatever it was, the robot must stop and the caller must hear.
            self._node.get_logger().error(traceback.format_exc())
            result = kind.Result(error_code=Codes.FAULT, message=f"internal error: {error!r}")
        self._connection.stop()
        self._node.get_logger().info(f"{kind.__name__} {handle.request.label[:64]!r}: {result.message}")
        outcome.set_result(result)

    def _called_off(self, handle: ServerGoalHandle) -> bool:
        return handle.is_cancel_requested or self._closing.is_set()

    def _wait_until_ready(self, kind: Any, handle: ServerGoalHandle) -> None:
        goal = handle.request
        if not 0 <= goal.timeout < math.inf:
            raise _Refusal(Codes.INVALID_GOAL, "timeout is a number of seconds, or 0 for the default")
        if self._connection.kind == "none" and not goal.dry_run:
            raise _Refusal(
                Codes.NOT_READY, "no robot is set: start fetch_drink.launch.py, or ask for a dry_run"
            )
        deadline = time.monotonic() + min(_READY_TIME, goal.timeout or math.inf)
        while missing := self._missing(goal.dry_run):
            if self._called_off(handle):
                raise _Refusal(Codes.CANCELLED, "cancelled before it began")
            if time.monotonic() > deadline:
                raise _Refusal(Codes.NOT_READY, f"still waiting for {missing}")
            handle.publish_feedback(kind.Feedback(step="waiting", message=missing))
            self._closing.wait(5 * _TICK)

    def _missing(self, dry_run: bool) -> str:
        camera = [] if self._world.ready else ["a labelled frame (see /diagnostics)"]
        return ", ".join(camera + ([] if dry_run else self.waiting_for()))

    def _task(self, kind: Any, goal: Any) -> Task:
        options = Options(
            site=self._sites.current(self._world.fixed_frame),
            timeout=goal.timeout or self._timeout(),
            stale_after=self._world.stale_after(),
            dry_run=goal.dry_run or self._connection.kind == "dry_run",
        )
        arguments = (self._connection.robot, self._world, goal.label, options, goal.allow_substitute)
        if kind is FetchObject:
            return fetch_object(*arguments, deliver_to=self._destination(goal.destination))
        return search_object(*arguments) if kind is SearchObject else place_object(*arguments)

    def _destination(self, pose: Any) -> BasePose | None:
        frame, fixed = pose.header.frame_id, self._world.fixed_frame
        if not frame:
            if pose.pose != type(pose.pose)():
                raise _Refusal(Codes.INVALID_GOAL, "the destination has a pose but no frame_id")
            return None
        to_fixed = self._world.transforms.lookup(fixed, frame)
        if to_fixed is None:
            raise _Refusal(Codes.NO_TRANSFORM, f"tf has no transform from {frame!r} to {fixed!r}")
        try:
            return level(to_fixed @ from_pose(pose.pose))
        except InputError as error:
            raise _Refusal(Codes.INVALID_GOAL, f"the destination: {error}") from error

    def _run(self, task: Task, kind: Any, handle: ServerGoalHandle) -> Result:
        told = None
        try:
            while True:
                if self._called_off(handle):
                    task.cancel()
                result = task.tick()
                if result or task.feedback != told:
                    told = task.feedback
                    handle.publish_feedback(
                        kind.Feedback(step=told.step, message=told.message, viewpoints=told.steps)
                    )
                    self._world.show(task.plan)
                if result:
                    return result
                self._closing.wait(_TICK)
        except BaseException:
            task.cancel()
            task.tick()
            raise

    def _to_result(self, kind: Any, result: Result) -> Any:
        message = kind.Result(
            success=result.success,
            error_code=int(result.error),
            message=result.message,
            failed_step=result.failed_step,
        )
        if result.answer and result.answer.object and result.answer.fixed:
            reply = to_reply(
                result.answer, to_header(self._world.fixed_frame, result.answer.object.stamp or 0.0)
            )
            message.match, message.object, message.pose = reply.match, reply.object, reply.pose
        return message
