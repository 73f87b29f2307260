import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.folder import write_frame
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.trials import set_up


def test_find_prints_a_line_per_frame_and_carries_nothing_over(tmp_path, hierarchy):
    robot = SimulatedRobot(set_up("soda", 1).start)
    scene = robot.state.scene
    robot.look_at(scene.bodies[scene.find("fridge_door")[0]].centre())
    frame, truth = robot.capture()
    robot.look_at(robot.base_pose().matrix()[:3] @ (1.0, 0.0, 0.0, 1.0))
    for name, shown in (("a", frame), ("b", robot.capture()[0])):
        write_frame(tmp_path, replace(shown, name=name, pose=None))

    result = CliRunner().invoke(main, ["find", "Refrigerator", str(tmp_path), "--json"])

    assert result.exit_code == 0, result.output
    found, missing = map(json.loads, result.stdout.splitlines())
    u, v = found["pixel"]
    assert (found["frame"], found["match"], found["label"]) == ("a", "exact", "fridge")
    assert truth.mask(hierarchy, "fridge")[v, u]
    assert found["position"] == pytest.approx(frame.points()[v, u], abs=0.002)
    assert (missing["frame"], missing["match"], missing["position"]) == ("b", "none", None)
