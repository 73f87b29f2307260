"""Replay tests: play a recording in lock step, and hold the answers against expectations."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from hier_seg.datasets.source import Frames, open_frames
from hier_seg.errors import HierSegError, InputError
from hier_seg.evaluation.expectations import Expectation, ReplayTest, Reply
from hier_seg.ros.client import Client
from hier_seg.ros.geometry import from_point
from hier_seg.ros.player import Player, Take, takes
from hier_seg.ros.status import Reports
from hier_seg.srv import FindObject
from hier_seg.tasks.find import FindError, Match

_START_TIME = 60.0
_FRAME_TIME = 900.0
"""Seconds. The very first frame waits for downloads and for the kernels to compile."""
_NEVER_STALE = 3600.0


@dataclass(frozen=True)
class Verdict:
    expectation: Expectation
    frame: int | None
    """The last frame after which it was asked."""
    fault: str
    """Empty if the expectation was met."""

    def __str__(self) -> str:
        when = "" if self.frame is None else f", frame {self.frame}"
        head = f"{'FAIL' if self.fault else 'ok  '} {self.expectation.find}{when}"
        return f"{head}: {self.fault}" if self.fault else head


class LockStep:
    """Drives nodes that are in the namespace of `node`, which must be spinning."""

    def __init__(self, node: Node) -> None:
        self.client = Client(node)
        self._player, self._reports = Player(node), Reports(node)
        self._stamp = 0.0
        task = AsyncParameterClient(node, "task")
        self._wait(lambda: self._player.connected() and task.services_are_ready(), _START_TIME)
        # A slow machine must give the answers of a fast one.
        self._wait(task.set_parameters([Parameter("stale_after", value=_NEVER_STALE)]).done, _START_TIME)

    def play(self, frames: Frames) -> Iterator[int]:
        """Yield each frame's index once it is in the task node's memory, and before the next is sent."""
        for index, take in enumerate(takes(frames)):
            if isinstance(take, InputError):
                raise take
            self._wait(partial(self._player.probe, take), _FRAME_TIME)
            self._stamp = (self._stamp or time.time()) + take.gap
            self._wait(partial(self._deliver, take), _FRAME_TIME)
            yield index

    def _deliver(self, take: Take) -> bool:
        """A frame that is sent twice counts once, since the segmenter drops a stamp that it has had."""
        self._player.send(take, self._stamp)
        return self._player.remembered(1.0)

    def _wait(self, done: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not done():
            reports = self._reports.latest.values()
            failed = [report for report in reports if report.level == DiagnosticStatus.ERROR]
            if failed or time.monotonic() > deadline:
                reasons = "; ".join(f"{report.name}: {report.message}" for report in failed or reports)
                raise HierSegError(f"the replay is stuck: {reasons or 'no node is running'}")
            time.sleep(0.02)


def check(node: Node, test: ReplayTest) -> list[Verdict]:
    """Judge each expectation against running nodes."""
    frames = open_frames(test.input, topics=test.topics)
    replay = LockStep(node)
    verdicts = [Verdict(x, None, "the input ends before that frame") for x in test.expectations]
    undecided = dict(enumerate(test.expectations))
    for frame in replay.play(frames):
        for index, expectation in list(undecided.items()):
            if expectation.due(frame):
                fault = expectation.fault(_ask(replay.client, expectation))
                verdicts[index] = Verdict(expectation, frame, fault)
                if expectation.settled_by(fault):
                    del undecided[index]
    return verdicts


def _ask(client: Client, expectation: Expectation) -> Reply:
    answer: FindObject.Response = client.find(
        expectation.find,
        allow_substitute=expectation.match is Match.SUBSTITUTE,
        allow_whole=expectation.match is Match.WHOLE,
        frame_id=expectation.frame_id,
    )
    return Reply(
        FindError(answer.error_code),
        Match(answer.match),
        (answer.object.label, *answer.object.ancestors),
        tuple(from_point(answer.pose.pose.position).tolist()) if answer.found else None,
        answer.pose.header.frame_id,
        answer.message,
    )
