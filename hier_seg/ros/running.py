"""Starting and ending a node's process."""

import gc
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import EventHandler
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from threadpoolctl import threadpool_limits

from hier_seg.errors import HierSegError
from hier_seg.ros.environment import use_large_image_profile
from hier_seg.ros.parameters import refuse_misspellings


def run(create: Callable[[], Node], niceness: int = 0) -> NoReturn:
    """Spin a node until SIGINT or SIGTERM, then call its `stop` method if it has one.

    The executor still runs during `stop`, so a node can cancel its goals and hear that they were.
    """
    os.nice(niceness)
    ending = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ending.set())
    use_large_image_profile()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = create()
        refuse_misspellings(node)
    except (HierSegError, ParameterException, OSError, RuntimeError) as error:
        get_logger("hier_seg").fatal(" ".join(str(error).split()))
        os._exit(1)
    threadpool_limits(1, "blas")  # Idle BLAS threads spin, on cores that the other nodes need.
    gc.freeze()  # Else a full collection walks every library's objects, and holds up a reply for tens of ms.
    executor = spin_in_background(node)
    while not ending.wait(0.2):  # A signal that lands on another thread does not end the wait.
        pass
    getattr(node, "stop", lambda: None)()
    threading.excepthook = lambda _: None  # Threads that still work are about to lose their node.
    executor.shutdown(timeout_sec=0.1)
    _destroy(node)
    rclpy.shutdown()
    os._exit(0)  # A worker may be deep inside a model, where the interpreter's teardown would crash it.


def _destroy(node: Node) -> None:
    """Tell the other nodes, and free the shared memory. rclpy leaves out actions, which keep a node alive."""
    for action in list(node.waitables):
        if isinstance(action, ActionClient | ActionServer):
            action.destroy()
    node.destroy_node()


class _BackgroundExecutor(SingleThreadedExecutor):
    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self.add_node(node)
        self._ending = False
        self._thread = threading.Thread(
            target=self._keep_spinning, args=(node,), name="executor", daemon=True
        )
        self._thread.start()

    def can_execute(self, entity: object) -> bool:
        """Leave out QoS events. They only log what the other side logs too, and cost a quarter of a wait."""
        return not isinstance(entity, EventHandler) and super().can_execute(entity)

    def shutdown(self, timeout_sec: float | None = None) -> bool:
        """End the thread first: rclpy's shutdown destroys the guard that would wake it, and may lose it."""
        self._ending = True
        self.create_task(lambda: None)
        self._thread.join(timeout_sec)
        return bool(super().shutdown(timeout_sec))

    def _keep_spinning(self, node: Node) -> None:
        while node.context.ok() and not self._ending:
            try:
                self.spin_once()
            except Exception:  # One bad message must not end a node.
                if node.context.ok() and not self._ending:
                    node.get_logger().error(traceback.format_exc(), throttle_duration_sec=5.0)


def spin_in_background(node: Node) -> SingleThreadedExecutor:
    """Run a node's callbacks on a thread of their own, until the executor is shut down."""
    return _BackgroundExecutor(node)


@contextmanager
def background_node(name: str, namespace: str = "") -> Iterator[Node]:
    """A spinning node for a command or a test. It leaves signals and the command line alone."""
    use_large_image_profile()
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name, namespace=namespace, context=context)
    executor = spin_in_background(node)
    try:
        yield node
    finally:
        executor.shutdown()
        _destroy(node)
        context.shutdown()


def now(node: Node) -> float:
    """Seconds on the node's clock, which may be simulated."""
    return float(node.get_clock().now().nanoseconds / 1e9)


def every(node: Node, seconds: float, callback: Callable[[], None]) -> Timer:
    """A timer that also runs while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
