"""The sim node, and the demo through all four processes."""

from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from click.testing import CliRunner

pytest.importorskip("rclpy")

from hier_seg.cli.main import main
from hier_seg.ros.environment import private_domain
from hier_seg.ros.graph import SIM_NAMESPACE, perception, simulating
from hier_seg.ros.processes import Processes
from hier_seg.ros.robot import job
from hier_seg.ros.running import background_node
from hier_seg.ros.sim_robot import SimRobot
from hier_seg.sim.record import replay_episode
from hier_seg.tasks.robot import MotionState

from ..waiting import LONG, until


def test_a_cancel_stops_the_simulated_base_part_of_the_way(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "STOP_TIME", LONG)
    graph = simulating(perception(), seed=1, speed=0.5, rate=0.5, record=tmp_path)
    graph = replace(graph, nodes=tuple(node for node in graph.nodes if node.name == "sim"))
    with private_domain(), Processes(graph), background_node("driver", graph.resolve()) as node:
        robot = SimRobot(node)
        until(lambda: not robot.missing())
        start = robot.base_pose()
        turn = robot.drive(start._replace(yaw=start.yaw + 3))
        until(lambda: robot.base_pose() != start)
        turn.cancel()
        until(lambda: turn.state is MotionState.FAILED)
        refused = robot.drive(start._replace(x=50.0))  # Its result also tells where the base is now.
        until(lambda: refused.state is MotionState.FAILED)
        assert "no free path" in refused.message
        stopped = robot.base_pose()
        assert 0 < stopped.yaw - start.yaw < 2.9
        published = {topic for topic, _ in node.get_publisher_names_and_types_by_node("sim", graph.resolve())}
    assert {x for x in published if not x.startswith(f"/{SIM_NAMESPACE}/")} <= {
        "/rosout",
        "/parameter_events",
    }
    assert np.allclose(replay_episode(tmp_path / "soda_1.json").states[-1].base, stopped)


def test_the_demo_brings_a_pepsi_and_answers_questions(tmp_path):
    result = CliRunner().invoke(main, ["demo", "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert "The judge: success; the robot chose the pepsi" in result.output
    assert "/find_object fridge: exact, fridge at" in result.output
    assert "/find_object sofa: substitute, chair at" in result.output
    assert "/find_object frigde: error 3" in result.output
    assert PIL.Image.open(tmp_path / "labels.jpg").size == (640, 480)
    assert PIL.Image.open(tmp_path / "fetch.webp").n_frames > 30
    assert (tmp_path / "fetch.webp").stat().st_size < 1.5e6
