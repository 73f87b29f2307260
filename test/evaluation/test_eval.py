import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.folder import Box, write_frame
from hier_seg.evaluation.classes import Classes
from hier_seg.evaluation.finding import FindingScores, sighting_in_boxes, sighting_in_labels
from hier_seg.sim.views import kitchen_views
from hier_seg.tasks.find import Answer, FindError


@pytest.fixture(scope="module")
def view():
    frame, truth = kitchen_views()[0]
    return replace(frame, pose=None), truth


def run(*arguments):
    return CliRunner().invoke(main, ["eval", *map(str, arguments)])


def test_class_labels_give_tables_json_and_plots(view, hierarchy, tmp_path):
    frame, truth = view
    wholes = [(name, *hierarchy.wholes(name))[-1] for name in hierarchy.names]
    write_frame(tmp_path, frame, {"label": truth.labels(hierarchy), "instance": truth.instances()})
    names = [{"id": n, "name": wholes[n]} for n in np.unique(truth.labels(hierarchy)).tolist()]
    (tmp_path / "labels.json").write_text(json.dumps(names))
    result = run(tmp_path, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    assert "leaves, base classes" in result.output
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert results["labeling"]["max"]["class_iou"]["fridge"] > 70
    assert results["finding"]["fridge"]["found"] == 100
    assert results["finding"]["fridge"]["found_interval"] == pytest.approx([20.7, 100], abs=0.1)
    leaves, trees = (results["ablation"][f"{row}, base classes"] for row in ("leaves", "trees"))
    assert trees["panoptic_quality"] > leaves["panoptic_quality"] + 10
    vaguest, *_, sharpest = results["curves"]["default trees"]
    assert vaguest["information_gain"] < sharpest["information_gain"]
    assert vaguest["class_level"] < sharpest["class_level"]
    assert {file.name for file in (tmp_path / "out").glob("*.png")} == {"confusion.png", "curves.png"}
    assert "does not mark" in run(tmp_path, "--find", "fridge_handle").output


def test_boxes_score_find(view, hierarchy, tmp_path):
    frame, truth = view
    write_frame(tmp_path, frame)
    rows, columns = np.nonzero(truth.mask(hierarchy, "fridge"))
    box = [int(edge) for edge in (columns.min(), rows.min(), columns.max(), rows.max())]
    (tmp_path / "boxes.json").write_text(json.dumps({frame.name: [{"label": "Refrigerator", "box": box}]}))
    finding = json.loads(run(tmp_path, "--json", "--find", "fridge", "--find", "bed").stdout)["finding"]
    assert (finding["fridge"]["found"], finding["fridge"]["false_finds"]) == (100, None)
    assert (finding["bed"]["found"], finding["bed"]["false_finds"]) == (None, 0)


def test_a_folder_without_ground_truth_gets_one_line(view, tmp_path):
    write_frame(tmp_path, view[0])
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "add label/ or boxes.json" in result.output


def test_a_handle_belongs_to_the_door_around_it_give_or_take_five_pixels(hierarchy):
    boxes = [
        Box("fridge_door", (0, 0, 50, 90)),
        Box("handle", (20, 20, 30, 60)),
        Box("handle", (70, 20, 80, 60)),
    ]
    row = sighting_in_boxes("fridge_handle", boxes, hierarchy, (100, 100)).mask[40]
    assert np.flatnonzero(row).tolist() == list(range(15, 35))


def test_a_sliver_of_the_target_counts_as_neither_present_nor_absent(hierarchy):
    classes, scores = Classes(hierarchy, {1: "fridge"}), FindingScores()
    for pixels in (0, 2999, 3000):
        truth = (np.arange(10_000) < pixels).reshape(100, 100).astype(np.uint8)
        scores.add(str(pixels), Answer(FindError.NOT_FOUND, ""), sighting_in_labels("fridge", truth, classes))
    assert scores == FindingScores(present=1, absent=1, missed=["3000"])
