"""Each kind of camera, recorded in a bag, through the library and the command line."""

import json
import re

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.bag_writer import write_records
from hier_seg.datasets.source import open_frames

from .cameras import BAD, GOOD, RED, assert_is_the_scene, records, render


@pytest.mark.parametrize("kind", GOOD)
def test_gives_the_frames_of_a_clean_stream(kind, tmp_path):
    write_records(tmp_path / "bag", records(GOOD[kind]))
    frames = list(open_frames(tmp_path / "bag"))
    assert [(frame.name, frame.stamp) for frame in frames] == [
        ("000000", 10.0),
        ("000001", pytest.approx(10.1)),
    ]
    assert_is_the_scene(frames[1])


@pytest.mark.parametrize("kind", GOOD)
def test_the_command_line_finds_the_card(kind, tmp_path):
    write_records(tmp_path / "bag", records(GOOD[kind], [10.0]))
    result = CliRunner().invoke(main, ["segment", str(tmp_path / "bag"), "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    objects = cv2.imread(str(tmp_path / "000000.objects.png"), cv2.IMREAD_UNCHANGED)
    card = (render(next(iter(open_frames(tmp_path / "bag"))).intrinsics).color == RED).all(axis=-1)
    found = objects == np.median(objects[card])
    assert (found & card).sum() / (found | card).sum() > 0.9
    assert json.loads((tmp_path / "000000.json").read_text())["timings_ms"]["total"] > 0


@pytest.mark.parametrize("kind", BAD)
def test_the_command_line_names_the_cause_in_one_line(kind, tmp_path):
    camera, pattern = BAD[kind]
    write_records(tmp_path / "bag", records(camera))
    result = CliRunner().invoke(main, ["segment", str(tmp_path / "bag"), "--out", str(tmp_path / "out")])
    assert result.exit_code == 1
    assert re.fullmatch(f"Error: .*{pattern}.*\n", result.stderr)
    assert not list(tmp_path.glob("out/*"))
