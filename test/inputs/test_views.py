"""Awkward views and awkward spelling, through the command line, on a rendered kitchen."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.transform import Rotation

from hier_seg.cli.main import main
from hier_seg.datasets.bag_writer import write_bag
from hier_seg.datasets.calibration import camera_matrix
from hier_seg.datasets.folder import write_frame
from hier_seg.hierarchy import MAX_DEPTH, MAX_LABELS
from hier_seg.hierarchy_file import DEFAULT_HIERARCHY
from hier_seg.scene.shapes import upright_pose
from hier_seg.sim.views import kitchen_views

from .cameras import RED, render


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def turned(frame, mask, axis, degrees):
    """The frame and a mask of it, as a camera turned about one of its own axes would have seen them."""
    turn, k = Rotation.from_euler(axis, degrees, degrees=True).as_matrix(), camera_matrix(frame.intrinsics)
    depth = (frame.points() @ turn[:, 2]).astype(np.float32)
    color, depth, mask = (
        cv2.warpPerspective(image, k @ turn.T @ np.linalg.inv(k), mask.shape[::-1], flags=cv2.INTER_NEAREST)
        for image in (frame.color, depth, mask.astype(np.uint8))
    )
    return replace(frame, color=color, depth=depth), mask > 0


@pytest.fixture(scope="module")
def views(hierarchy):
    """Frames without a pose, so that gravity has to be estimated, each with the fridge's true pixels."""
    frame, truth = kitchen_views(1000)[0]
    frame, fridge = replace(frame, pose=None), truth.mask(hierarchy, "fridge")
    return {
        "rolled": turned(frame, fridge, "z", 25),
        "pitched": turned(frame, fridge, "x", -12),
        "small": (frame.resized(320, 240), fridge[::2, ::2]),
        "hole": (
            replace(frame, depth=frame.depth * (cv2.dilate(fridge.astype(np.uint8), np.ones((25, 25))) == 0)),
            fridge,
        ),
        "no depth": (replace(frame, depth=0 * frame.depth), fridge),
    }


@pytest.fixture(scope="module")
def answers(views, tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    write_bag(folder / "bag", [replace(frame, stamp=None) for frame, _ in views.values()])
    text = DEFAULT_HIERARCHY.read_text().replace("[refrigerator", "[ice_box, refrigerator")
    (folder / "labels.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = run("find", "Ice-Box", folder / "bag", "--json", "--hierarchy", folder / "labels.yaml")
    assert result.exit_code == 0, result.output
    return dict(zip(views, map(json.loads, result.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("view", ["rolled", "pitched", "small", "hole", "no depth"])
def test_the_fridge_is_found_with_a_position_only_if_it_was_measured(views, answers, view):
    (frame, fridge), answer = views[view], answers[view]
    assert (answer["match"], answer["label"]) == ("exact", "fridge")
    u, v = answer["pixel"]
    assert fridge[v, u]
    measured = pytest.approx(frame.points()[v, u], abs=0.002) if frame.depth[v, u] else None
    assert answer["position"] == measured
    assert (measured is None) == (view in ("hole", "no depth"))


def test_a_moving_camera_leaves_no_ghost(tmp_path):
    frames = [replace(render(pose=upright_pose((0.06 * n, 0, 0))), stamp=n / 30) for n in range(4)]
    write_bag(tmp_path / "bag", frames)
    assert run("segment", tmp_path / "bag", "--out", tmp_path).exit_code == 0
    objects = cv2.imread(str(tmp_path / "000003.objects.png"), cv2.IMREAD_UNCHANGED)
    card = (frames[-1].color == RED).all(axis=-1)
    assert ((objects == np.median(objects[card])) != card).sum() < 0.05 * card.sum()
    assert len(np.unique(objects)) == 2


@pytest.mark.parametrize(
    ("label", "entries", "message"),
    [
        ("frige handle", None, "did you mean fridge_handle"),
        ("x0", [f"x{n}:" for n in range(MAX_LABELS + 1)], f"limit of {MAX_LABELS}"),
        ("x0", ["x0:", *(f"x{n + 1}: {{type_of: x{n}}}" for n in range(MAX_DEPTH))], f"limit of {MAX_DEPTH}"),
    ],
)
def test_an_unknown_label_or_an_outsize_hierarchy_is_refused(tmp_path, label, entries, message):
    write_frame(tmp_path, replace(render(), name="card"))
    (tmp_path / "labels.yaml").write_text("\n".join(entries) if entries else DEFAULT_HIERARCHY.read_text())
    result = run("find", label, tmp_path, "--hierarchy", tmp_path / "labels.yaml")
    assert (result.exit_code, message in result.stderr) == (1, True)
