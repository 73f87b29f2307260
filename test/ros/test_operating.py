"""One `hier-seg up`, fed by a live camera, as an operator meets it. The tests run in order."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import psutil
import pytest
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from replay_cases import Reply
from rosgraph_msgs.msg import Clock

from hier_seg.datasets.messages import stamp_of
from hier_seg.ros.client import Client, NoAnswerError
from hier_seg.ros.geometry import to_header
from hier_seg.ros.player import Player, takes
from hier_seg.ros.running import background_node, every
from hier_seg.ros.status import RUNNING, Reports

from ..waiting import LONG, until

NODES = ("/segmenter", "/labeler", "/task")


class LiveCamera:
    """Plays one view on a simulated clock, as `ros2 bag play --clock` would."""

    def __init__(self, node):
        self.stamp, self.step = 5000.0, 0.25
        self._take, self._lock = None, threading.Lock()
        self._player, self._clock = Player(node), node.create_publisher(Clock, "/clock", 1)
        every(node, 0.25, self._tick)

    def show(self, frame, stamp):
        with self._lock:
            self._take, self.stamp = next(takes([frame])), stamp

    def _tick(self):
        with self._lock:
            if self._take:
                self.stamp += self.step
                self._clock.publish(Clock(clock=to_header("", self.stamp).stamp))
                self._player.send(self._take, self.stamp)


@pytest.fixture(scope="module")
def system(domain, tmp_path_factory):
    log = tmp_path_factory.mktemp("up") / "log"
    patient = log.with_name("patient.yaml")  # A slow machine's frames must not count as stale.
    patient.write_text("task: {ros__parameters: {stale_after: 3600}}")
    command = ["hier-seg", "up", "--use-sim-time", "--params-file", patient]
    with log.open("w") as output, background_node("operator") as node:
        up = subprocess.Popen(command, stdout=output, stderr=output, process_group=0)
        try:
            yield SimpleNamespace(
                up=up,
                log=log,
                node=node,
                reports=Reports(node),
                client=Client(node),
                camera=LiveCamera(node),
            )
        finally:
            up.terminate()
            up.wait()
            print(log.read_text(), file=sys.stderr)


def says(system, name, words):
    return name in system.reports.latest and words in system.reports.latest[name].message


def answer(system, label, suits=lambda reply: True, **fields):
    """The first reply that suits. A node may be starting, or still be working on earlier frames."""

    def ask():
        with suppress(NoAnswerError):
            reply = system.client.find(label, **fields)
            return suits(reply) and reply

    return until(ask, 0.05)


def seen_anew(system, label):
    """The first reply from a frame that the camera has not sent yet, with a pose in the map."""
    since = system.camera.stamp
    return answer(
        system,
        label,
        lambda reply: reply.pose.header.frame_id == "map" and since < stamp_of(reply.pose) < since + 1000,
    )


def goes_stale(system):
    return answer(system, "fridge", lambda reply: reply.error_code == Reply.STALE_CAMERA, max_age=2.0)


def parameters_of(system, name):
    client = AsyncParameterClient(system.node, name)
    assert client.wait_for_services(LONG)
    return client


def result(future):
    until(future.done)
    return future.result()


def set_parameter(system, node, name, value):
    return result(parameters_of(system, node).set_parameters([Parameter(name, value=value)])).results[0]


def child(system, name):
    for process in psutil.Process(system.up.pid).children():
        with suppress(psutil.NoSuchProcess):  # A dying process first loses its command line, then its id.
            if any(word.endswith(name) for word in process.cmdline()[:2]):
                return process
    return None


def test_without_a_camera_each_node_says_what_it_waits_for(system):
    until(lambda: says(system, "/segmenter", "no messages on"))
    until(lambda: says(system, "/labeler", "waiting for /segments"))
    until(lambda: says(system, "/task", "waiting for /labels"))
    assert answer(system, "frigde", lambda reply: reply.error_code == Reply.UNKNOWN_LABEL)
    assert answer(system, "fridge").error_code == Reply.NOT_READY


def test_a_camera_that_starts_later_is_found_and_reported(system, kitchen):
    def is_running(name):
        values = {entry.key: float(entry.value) for entry in system.reports.latest[name].values}
        figures = (values[key] for key in ("received_hz", "paired_hz", "processed_hz", "latency_ms"))
        return says(system, name, RUNNING) and all(figure > 0 for figure in figures)

    system.camera.show(kitchen.fridge.frame, 5000.0)
    kitchen.fridge.assert_holds(seen_anew(system, "fridge"))
    for name in NODES:
        until(partial(is_running, name))


def test_the_doctor_finds_a_running_system_healthy(system):
    def healthy():  # A busy machine may make one checkup find a node late.
        doctor = subprocess.run(["hier-seg", "doctor"], capture_output=True, text=True)
        return doctor.returncode == 0 and "pose is known" in doctor.stdout and doctor.stdout

    assert "/labeler: running" in until(healthy)


@pytest.mark.parametrize("name", NODES)
def test_every_parameter_is_described_and_every_number_has_a_range(system, name):
    client = parameters_of(system, name)
    names = set(result(client.list_parameters()).result.names) - {
        "use_sim_time",
        "start_type_description_service",
    }
    values = result(client.get_parameters(list(names))).values
    for descriptor, value in zip(
        result(client.describe_parameters(list(names))).descriptors, values, strict=True
    ):
        assert descriptor.description
        if value.type in (Parameter.Type.DOUBLE.value, Parameter.Type.INTEGER.value):
            assert descriptor.floating_point_range or descriptor.integer_range


def test_specificity_changes_at_run_time_within_its_range(system):
    assert not set_parameter(system, "/labeler", "specificity", -1).successful
    assert not set_parameter(system, "/labeler", "specificity", "most").successful
    assert set_parameter(system, "/labeler", "specificity", 2).successful
    assert set_parameter(system, "/labeler", "specificity", "max").successful


def test_a_frozen_camera_is_stale(system):
    system.camera.step = 0.0
    assert goes_stale(system)
    until(lambda: says(system, "/segmenter", "frozen"))
    system.camera.step = 0.25
    assert seen_anew(system, "fridge").found


def test_pausing_leaves_the_camera_and_tf_and_resuming_takes_them_up_again(system):
    assert set_parameter(system, "/segmenter", "paused", True).successful
    until(lambda: says(system, "/segmenter", "paused") and not system.node.count_subscribers("/replay/color"))
    assert goes_stale(system)
    assert set_parameter(system, "/task", "stale_after", 1).successful
    until(lambda: says(system, "/task", "paused") and not system.node.count_subscribers("/tf"))
    assert set_parameter(system, "/task", "stale_after", 3600).successful
    assert set_parameter(system, "/segmenter", "paused", False).successful
    until(lambda: system.node.count_subscribers("/tf") >= 2)
    assert seen_anew(system, "fridge").found


def test_time_that_jumps_back_empties_memory(system, kitchen):
    system.camera.show(kitchen.chairs.frame, 100.0)
    kitchen.chairs.assert_holds(seen_anew(system, "chair"))
    assert not answer(system, "fridge").found


@pytest.mark.parametrize("name", NODES)
def test_a_killed_node_is_restarted_and_the_rest_recover(system, name):
    victim = until(lambda: child(system, name))
    victim.kill()
    until(lambda: child(system, name) not in (None, victim))
    assert seen_anew(system, "chair").found


def test_ctrl_c_ends_everything_without_a_traceback(system):
    family = [psutil.Process(system.up.pid), *psutil.Process(system.up.pid).children()]
    os.killpg(system.up.pid, signal.SIGINT)  # As a terminal does.
    assert system.up.wait(LONG) == 0
    assert not any(process.is_running() for process in family)
    assert "Traceback" not in system.log.read_text()
