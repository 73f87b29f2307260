"""Action servers that do as a test tells them."""

import time

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from hier_seg.tasks.robot import MotionState

from ..waiting import until


def finished(motion):
    until(lambda: motion.state is not MotionState.RUNNING)
    return motion


class Server:
    """`manner` is succeed, reject, abort, hang (until cancelled), or deaf (hang, and ignore cancels)."""

    def __init__(self, node, kind, name, result=None):
        self.manner, self.result, self.answer_after = "succeed", result or kind.Result(), 0.0
        self.goals, self.running, self.cancels = [], [], 0
        self._node = node
        node.create_timer(0.01, self._release)
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            goal_callback=self._consider,
            cancel_callback=self._cancel,
            callback_group=ReentrantCallbackGroup(),
        )

    def destroy(self):
        self._node.executor.create_task(self._server.destroy)

    def _consider(self, goal):
        self.goals.append(goal)
        time.sleep(self.answer_after)
        return GoalResponse.REJECT if self.manner == "reject" else GoalResponse.ACCEPT

    def _cancel(self, handle):
        self.cancels += 1
        return CancelResponse.ACCEPT

    async def _execute(self, handle):
        if self.manner in ("hang", "deaf"):
            self.running.append((handle, released := Future(executor=self._node.executor)))
            await released
        if handle.is_cancel_requested:
            handle.canceled()
        elif self.manner == "abort":
            handle.abort()
        else:
            handle.succeed()
        return self.result

    def _release(self):
        for handle, released in list(self.running):
            if self.manner != "deaf" and (self.manner != "hang" or handle.is_cancel_requested):
                self.running.remove((handle, released))
                released.set_result(None)
