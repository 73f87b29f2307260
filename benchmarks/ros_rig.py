"""What the ROS benchmarks share: running nodes, and a client that keeps asking."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from subprocess import DEVNULL

import psutil
from hier_seg.srv import FindObject
from rclpy.node import Node

from hier_seg.ros.environment import private_domain
from hier_seg.ros.graph import perception
from hier_seg.ros.processes import Processes
from hier_seg.ros.running import background_node

NODES = [spec.name for spec in perception().nodes]
Reply = FindObject.Response
ANSWERED = (Reply.OK, Reply.NOT_FOUND, Reply.PENDING, Reply.NO_DEPTH)
"""Replies that are about the room, and not about a fault."""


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
        start = time.monotonic()
        while time.monotonic() - start < 900:
            reply, _ = self.ask(label, 0.3)
            if reply and reply.found and reply.pose.header.stamp.sec >= newer_than:
                return time.monotonic() - start
            time.sleep(0.05)
        raise TimeoutError("the nodes give no answer")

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
    with private_domain(), background_node("benchmark") as node, Processes(graph, DEVNULL) as processes:
        yield Rig(processes, node)


def report(name, value, unit, target=""):
    print(f"{name:58} {value:9.2f} {unit:4} {target and f'target: {target}'}", flush=True)
