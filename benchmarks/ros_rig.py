"""What the ROS benchmarks share: running nodes, and a client that keeps asking."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import psutil
from hier_seg.srv import FindObject
from rclpy.node import Node

from hier_seg.datasets.messages import stamp_of
from hier_seg.ros.environment import private_domain
from hier_seg.ros.graph import perception
from hier_seg.ros.processes import Processes
from hier_seg.ros.running import background_node

NODES = [spec.name for spec in perception().nodes]
Reply = FindObject.Response
ANSWERED = (Reply.OK, Reply.NOT_FOUND, Reply.PENDING, Reply.NO_DEPTH)
"""Replies that are about the room, and not about a fault."""
_PATIENCE = 120.0
"""Seconds. A first start compiles the kernels and the networks."""


def wait_until(condition):
    """Seconds until it holds."""
    start = time.monotonic()
    while not condition():
        if time.monotonic() - start > _PATIENCE:
            raise TimeoutError("the nodes give no answer")
        time.sleep(0.05)
    return time.monotonic() - start


@dataclass
class Rig:
    processes: Processes
    node: Node

    def __post_init__(self):
        self._client = self.node.create_client(FindObject, "find_object")

    def ask(self, label, timeout=2.0):
        """The reply, or None, and the round trip in seconds."""
        done = threading.Event()
        start = time.perf_counter()
        future = self._client.call_async(FindObject.Request(label=label, allow_substitute=True))
        future.add_done_callback(lambda _: done.set())
        if not (future.done() or done.wait(timeout)):
            self._client.remove_pending_request(future)
        return future.result(), time.perf_counter() - start

    def wait_for_answers(self, newer_than=0.0, label="wall"):
        """Seconds until the nodes find something in a frame stamped after `newer_than`."""

        def answered():
            reply, _ = self.ask(label, 0.3)
            return reply and reply.found and stamp_of(reply.pose) >= newer_than

        return wait_until(answered)

    def keep_asking(self, seconds, labels=("chair", "fridge", "coke", "sofa")):
        """(reply, round trip) at 20 Hz."""
        calls, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            calls.append(self.ask(labels[len(calls) % len(labels)]))
            time.sleep(0.05)
        return calls

    def usage(self):
        return {name: psutil.Process(self.processes.children[name].pid) for name in NODES}


@contextmanager
def running(graph):
    """The graph in a ROS domain of its own, with nothing taught."""
    with (
        private_domain(),
        TemporaryDirectory() as folder,
        background_node("benchmark", graph.resolve()) as node,
        Processes(graph.with_parameters("labeler", taught=f"{folder}/taught.json"), DEVNULL) as processes,
    ):
        yield Rig(processes, node)
