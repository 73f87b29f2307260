"""`up --input`, `check` and `doctor`, as a user runs them."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from replay_cases import Reply
from std_msgs.msg import Header

from hier_seg.datasets.bag_writer import write_bag
from hier_seg.datasets.folder import write_frame
from hier_seg.ros.client import Client
from hier_seg.ros.running import background_node
from hier_seg.ros.status import Reports
from hier_seg.scene.shapes import transform

from ..waiting import LONG, until


def run(*arguments):
    return subprocess.run(["hier-seg", *map(str, arguments)], capture_output=True, text=True, timeout=900)


@pytest.fixture(scope="module")
def bag(kitchen, tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "kitchen"
    write_bag(path, [kitchen.chairs.frame, replace(kitchen.fridge.frame, stamp=5.0)])
    return path


def test_a_looping_folder_waits_out_a_corrupt_file_and_then_gives_the_fridge(domain, kitchen, tmp_path):
    write_frame(tmp_path / "photos", replace(kitchen.fridge.frame, name="a", stamp=None, pose=None), {})
    taught = tmp_path / "taught.json"
    taught.write_text('{"format_ver')
    up = subprocess.Popen(["hier-seg", "up", "--input", tmp_path / "photos", "--loop", "--taught", taught])
    try:
        with background_node("client") as node:
            reports, client, stamps = Reports(node), Client(node), []
            node.create_subscription(
                Header, "remembered", lambda h: stamps.append((h.stamp.sec, h.stamp.nanosec)), 9
            )
            until(lambda: any("taught.json" in report.message for report in reports.latest.values()))
            assert taught.read_text() == '{"format_ver'
            taught.unlink()
            until(lambda: len(stamps) > 2)
            reply = until(lambda: (reply := client.find("fridge")).error_code != Reply.STALE_CAMERA and reply)
    finally:
        up.terminate()
    assert up.wait(LONG) == 0
    assert stamps == sorted(set(stamps))
    replace(kitchen.fridge, frame=replace(kitchen.fridge.frame, pose=None)).assert_holds(reply)


def test_up_refuses_a_bad_input_in_one_line(domain, tmp_path):
    refusal = run("up", "--input", tmp_path)
    assert refusal.returncode == 1
    assert "is not a frame folder" in refusal.stderr.splitlines()[-1]


def test_a_misspelt_parameter_stops_the_start(domain, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {colour_topic: rgb, max_age: 5}}")
    refusal = run("up", "--params-file", tmp_path / "mine.yaml")
    assert refusal.returncode == 1
    assert set(re.findall("has no parameter .*", refusal.stderr)) == {
        "has no parameter colour_topic: did you mean color_topic?"
    }


def test_check_passes_what_holds_and_fails_what_does_not(kitchen, bag):
    frame = kitchen.fridge.frame
    centre = np.median(transform(frame.pose, frame.points()[kitchen.fridge.mask & (frame.depth > 0)]), axis=0)
    file = bag.with_name("expect.yaml")
    file.write_text(
        f"""
        input: kitchen
        expect:
          - {{find: fridge, near: {centre.tolist()}, within: 0.8, by_frame: 1}}
          - {{find: sofa, match: substitute, object: chair, at_frame: 0}}
          - {{find: bathtub, error: not_found}}
          - {{find: fridge, near: [50, 0, 0]}}
          - {{find: fridge, by_frame: 0}}
          - {{find: chair, at_frame: 7}}
        """
    )
    checked = run("check", file)
    assert checked.returncode == 1
    assert [line.split()[0] for line in checked.stdout.splitlines()] == ["ok"] * 3 + ["FAIL"] * 3, (
        checked.stdout
    )


def test_the_doctor_passes_a_good_bag(bag):
    checkup = run("doctor", bag)
    assert (checkup.returncode, "pose is known" in checkup.stdout) == (0, True)


def test_the_doctor_names_depth_in_the_wrong_unit(kitchen, tmp_path):
    frame = kitchen.fridge.frame
    write_bag(tmp_path / "bag", [replace(frame, depth=10 * frame.depth)])
    checkup = run("doctor", tmp_path / "bag")
    assert (checkup.returncode, "must be in millimetres" in checkup.stdout) == (1, True)
