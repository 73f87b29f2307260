"""`hier-seg label`, with the shipped model."""

import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.folder import FrameFolder, write_frame
from hier_seg.perception import Perception

from ..inputs.cameras import SCENE


def label(*arguments):
    return CliRunner().invoke(main, ["label", *map(str, arguments), "--crops", "0"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    write_frame(folder, replace(SCENE, name="card"))
    write_frame(folder, replace(SCENE, name="no depth", depth=0 * SCENE.depth))
    result = label(folder, "--out", folder / "out", "--specificity", "max", "--report")
    assert result.exit_code == 0, result.output
    return folder


def test_the_label_image_is_the_library_s(folder):
    expected = (
        Perception().perceive(FrameFolder(folder)["card"], specificity=math.inf, crop_budget=0).labeling
    )
    written = cv2.imread(str(folder / "out" / "card.labels.png"), cv2.IMREAD_UNCHANGED)
    assert written.dtype == np.uint16
    assert (written == expected.labels).all()


def test_labels_json_lists_wholes_before_types(folder, hierarchy):
    entries = json.loads((folder / "out" / "labels.json").read_text())
    assert [(entry["id"], entry["name"]) for entry in entries] == list(enumerate(hierarchy.names))
    assert entries[hierarchy.ids["fridge_handle"]]["ancestors"][:3] == ["fridge_door", "fridge", "handle"]


def test_each_frame_has_its_timings_a_picture_and_positions_only_where_there_is_depth(folder):
    card, flat = (json.loads((folder / "out" / f"{name}.json").read_text()) for name in ("card", "no depth"))
    assert {"total", "segment", "backbone", "crops", "crf"} <= set(card["timings_ms"])
    measured = [thing for thing in card["objects"] if thing["position"]]
    assert measured
    for thing in measured:
        u, v = thing["pixel"]
        assert thing["position"] == pytest.approx(SCENE.points()[v, u].tolist(), abs=2e-3)
    assert {thing["position"] for thing in flat["objects"]} == {None}
    assert cv2.imread(str(folder / "out" / "card.labeled.jpg")).shape == SCENE.color.shape
    assert '"frames":["card","no depth"]' in (folder / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--hierarchy", "a: {type_of: b}\r\nb: {type_of: a}\r\n", "a -> b -> a form a cycle"),
        ("--hierarchy", "fanta: {type_of: sofa_drink}", "'fanta' refers to 'sofa_drink'"),
        ("--hierarchy", "Soda Can:\nsoda-can:\n", "'soda_can' is listed twice"),
        ("--model", "not a model", "broken"),
        ("--taught", '{"format', "broken"),
    ],
)
def test_a_broken_file_is_named_in_one_line_and_nothing_is_overwritten(
    folder, tmp_path, option, content, message
):
    (tmp_path / "broken").write_bytes(content.encode())
    before = {file: file.read_bytes() for file in [tmp_path / "broken", *(folder / "out").iterdir()]}
    result = label(folder, "--out", folder / "out", option, tmp_path / "broken")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert before == {file: file.read_bytes() for file in before}


@pytest.mark.parametrize("value", ["-1", "nan", "lots"])
def test_specificity_is_a_number_or_max(folder, value):
    assert (
        "neither `max` nor a number" in label(folder, "--out", folder / "out", "--specificity", value).stderr
    )


def test_the_real_realsense_bag_has_its_wall_at_the_measured_distance(data, tmp_path):
    assert label(data / "bags" / "realsense_unregistered.bag", "--out", tmp_path).exit_code == 0
    region = cv2.imread(str(tmp_path / "000000.regions.png"), cv2.IMREAD_UNCHANGED)[200, 100]
    (wall,) = (o for o in json.loads((tmp_path / "000000.json").read_text())["objects"] if o["id"] == region)
    assert wall["label"] == "wall"
    assert 0.5 < wall["position"][2] < 2
