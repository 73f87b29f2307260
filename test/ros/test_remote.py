"""The labeler on another computer: two network namespaces, joined only to each other."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from hier_seg.datasets.bag_writer import write_bag
from hier_seg.ros.graph import perception
from hier_seg.ros.processes import Processes

ROBOT, SERVER = "10.213.0.1", "10.213.0.2"
GUIDE = (Path(__file__).parents[2] / "docs" / "replay-tests.md").read_text()
CHECK = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1] + "print('faults:', faults(Path(input())))"


def ip(*arguments):
    return subprocess.run(["ip", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def computers():
    """The namespaces' names, by address."""
    names = {ROBOT: f"hier_seg_robot_{os.getpid()}", SERVER: f"hier_seg_server_{os.getpid()}"}
    with ExitStack() as stack:
        for name in names.values():
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name]).returncode:
                pytest.skip("network namespaces need root and iproute2")
            stack.callback(ip, "netns", "delete", name)
        ip("-n", names[ROBOT], "link", "add", "lan", "type", "veth", "peer", "lan", "netns", names[SERVER])
        for address, name in names.items():
            ip("-n", name, "address", "add", f"{address}/30", "dev", "lan")
            for link in ("lo", "lan"):
                ip("-n", name, "link", "set", link, "up")
        yield names


def on(computers, address, command):
    """A command line for one computer. Its /dev/shm is read-only, which turns shared memory off."""
    peer = SERVER if address == ROBOT else ROBOT
    discovery = ["ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST", f"ROS_STATIC_PEERS={peer}"]
    unshared = ["sh", "-c", 'mount -t tmpfs -o ro tmpfs /dev/shm && exec "$@"', "sh"]
    return ["ip", "netns", "exec", computers[address], *unshared, "env", *discovery, *command]


def test_the_labeler_works_from_compressed_images_across_a_network(domain, computers, kitchen, tmp_path):
    frames = [replace(kitchen.fridge.frame, stamp=float(second)) for second in range(4)]
    write_bag(tmp_path / "bag", frames)
    (tmp_path / "expect.yaml").write_text("{input: bag, expect: [{find: fridge, at_frame: 3}]}")
    graph = perception().with_camera("replay").with_parameters("segmenter", compress=True)

    class Spread(Processes):
        def command(self, spec):
            return on(computers, SERVER if spec.name == "labeler" else ROBOT, super().command(spec))

    with Spread(graph):
        command = on(computers, ROBOT, [sys.executable, "-c", CHECK])
        verdict = subprocess.run(
            command, input=str(tmp_path / "expect.yaml"), capture_output=True, text=True, timeout=600
        )
    assert "faults: []" in verdict.stdout, verdict.stdout + verdict.stderr
