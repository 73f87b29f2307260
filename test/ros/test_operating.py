"""One `hier-seg up`, fed by a live camera, as an operator meets it. The tests run in order."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from replay_cases import Reply, eventually
from rosgraph_msgs.msg import Clock

from hier_seg.ros.client import Client, NoAnswerError
from hier_seg.ros.geometry import to_header
from hier_seg.ros.player import Player, takes
from hier_seg.ros.running import background_node, every
from hier_seg.ros.status import RUNNING, Reports

NODES = ("/segmenter", "/labeler", "/task")


class LiveCamera:
    """Plays one view on a simulated clock, as `ros2 bag play --clock` would."""

    def __init__(self, node):
        self.take, self.stamp, self.step = None, 5000.0, 0.25
        self._player, self._clock = Player(node), node.create_publisher(Clock, "/clock", 1)
        every(node, 0.25, self._tick)

    def show(self, frame):
        self.take = next(takes([frame]))

    def _tick(self):
        if self.take:
            self.stamp += self.step
            self._clock.publish(Clock(clock=to_header("", self.stamp).stamp))
            self._player.send(self.take, self.stamp)


@pytest.fixture(scope="module")
def system(domain, tmp_path_factory):
    log = tmp_path_factory.mktemp("up") / "log"
    with log.open("w") as output, background_node("operator") as node:
        up = subprocess.Popen(["hier-seg", "up", "--use-sim-time"], stdout=output, stderr=output)
        try:
            yield SimpleNamespace(
                up=up,
                log=log,
                node=node,
                reports=Reports(node),
                find=Client(node).find,
                camera=LiveCamera(node),
            )
        finally:
            up.terminate()
            up.wait()
            print(log.read_text(), file=sys.stderr)


def says(system, name, words):
    return name in system.reports.latest and words in system.reports.latest[name].message


def parameters_of(system, name):
    client = AsyncParameterClient(system.node, name)
    assert client.wait_for_services(30)
    return client


def result(future):
    eventually(future.done)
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
    eventually(lambda: says(system, "/segmenter", "no messages on"), 300)
    eventually(lambda: says(system, "/labeler", "waiting for /segments"), 300)
    eventually(lambda: says(system, "/task", "waiting for /labels"))
    assert system.find("fridge").error_code == Reply.NOT_READY
    assert system.find("frigde").error_code == Reply.UNKNOWN_LABEL


def test_a_camera_that_starts_later_is_found_and_reported(system, kitchen):
    system.camera.show(kitchen.fridge.frame)
    eventually(lambda: system.find("fridge").found, 300)
    kitchen.fridge.assert_holds(system.find("fridge"))
    eventually(lambda: all(says(system, name, RUNNING) for name in NODES))
    for name in NODES:
        values = {entry.key: float(entry.value) for entry in system.reports.latest[name].values}
        assert min(values[key] for key in ("received_hz", "paired_hz", "processed_hz", "latency_ms")) > 0


def test_the_doctor_finds_a_running_system_healthy(system):
    def healthy():  # A busy machine may make one checkup find a node late.
        doctor = subprocess.run(["hier-seg", "doctor"], capture_output=True, text=True)
        return doctor.returncode == 0 and "pose is known" in doctor.stdout and doctor.stdout

    assert "/labeler: running" in eventually(healthy, 120)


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
    eventually(lambda: system.find("fridge").error_code == Reply.STALE_CAMERA)
    eventually(lambda: says(system, "/segmenter", "frozen"))
    system.camera.step = 0.25
    eventually(lambda: system.find("fridge").found)


def test_pausing_leaves_the_camera_and_resuming_takes_it_up_again(system):
    assert set_parameter(system, "/segmenter", "paused", True).successful
    eventually(
        lambda: says(system, "/segmenter", "paused") and not system.node.count_subscribers("/replay/color")
    )
    eventually(lambda: system.find("fridge").error_code == Reply.STALE_CAMERA)
    assert set_parameter(system, "/segmenter", "paused", False).successful
    eventually(lambda: system.find("fridge").found)


def test_time_that_jumps_back_empties_memory(system, kitchen):
    system.camera.take = None
    system.camera.stamp = 100.0
    system.camera.show(kitchen.chairs.frame)
    eventually(lambda: 100 < system.find("chair").pose.header.stamp.sec < 1000)
    kitchen.chairs.assert_holds(system.find("chair"))
    assert not system.find("fridge").found


@pytest.mark.parametrize("name", NODES)
def test_a_killed_node_is_restarted_and_the_rest_recover(system, name):
    victim = eventually(lambda: child(system, name))
    victim.kill()
    eventually(lambda: child(system, name) not in (None, victim))
    since = system.camera.stamp

    def recovered():
        try:
            return system.find("chair").pose.header.stamp.sec > since
        except NoAnswerError:
            return False

    eventually(recovered)


def test_ctrl_c_ends_everything_without_a_traceback(system):
    family = [psutil.Process(system.up.pid), *psutil.Process(system.up.pid).children()]
    for process in family:  # As a terminal does.
        os.kill(process.pid, signal.SIGINT)
    assert system.up.wait(30) == 0
    assert not any(process.is_running() for process in family)
    assert "Traceback" not in system.log.read_text()
