import json

import numpy as np
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.folder import write_frame
from hier_seg.frame import Frame, Intrinsics
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.head import load_head
from hier_seg.perception import Perception

CAMERA = Intrinsics(320, 240, 260.0, 260.0, 159.5, 119.5)
NAMES = ("wall", "panel", "panel_button")


def panel(seed):
    """A checked panel with a red button on a plain wall, and each pixel's index into `NAMES`, from 1."""
    left, top = np.random.default_rng(seed).integers(10, 90, 2)
    truth = np.ones((240, 320), np.uint16)
    truth[top : top + 140, left : left + 200] = 2
    truth[top + 40 : top + 100, left + 70 : left + 130] = 3
    color = np.uint8([[0, 0, 0], [200, 200, 190], [30, 60, 160], [220, 20, 20]])[truth]
    color[(truth == 2) & ((np.indices(truth.shape) // 5).sum(axis=0) % 2 == 0)] += 25
    return Frame(color, np.float32([0, 2, 1.97, 1.95])[truth], CAMERA, name=f"{seed}"), truth


@pytest.fixture
def folder(tmp_path):
    for frame, truth in map(panel, range(3)):
        write_frame(tmp_path, frame, {"label": truth})
    (tmp_path / "labels.json").write_text(json.dumps([{"id": n, "name": x} for n, x in enumerate(NAMES, 1)]))
    (tmp_path / "labels.yaml").write_text("wall:\npanel:\npanel_button: {part_of: panel}\n")
    return tmp_path


def train(folder, *options):
    return CliRunner().invoke(
        main, ["train", str(folder), "--out", str(folder / "model"), *map(str, options)]
    )


@pytest.mark.parametrize("head", ["mlp", "ridge"])
def test_a_model_of_ones_own_labels_a_new_frame_and_links_its_parts(folder, head):
    result = train(folder, "--hierarchy", folder / "labels.yaml", "--head", head, "--views", 2)
    assert result.exit_code == 0, result.output
    frame, truth = panel(9)
    perception = Perception(load_hierarchy(folder / "labels.yaml"), model=folder / "model")
    labeling = perception.perceive(frame, specificity=np.inf).labeling
    assert (labeling.labels == truth).mean() > 0.95
    regions = {region.label: region for region in labeling.regions}
    assert regions["panel_button"].whole_id == regions["panel"].id


def test_merging_counts_a_part_as_its_whole(folder):
    train(folder, "--hierarchy", folder / "labels.yaml", "--head", "ridge", "--views", 1, "--merge", "Panel")
    assert load_head(folder / "model" / "classes.npz").classes == ("wall", "panel")


def test_a_label_that_the_hierarchy_lacks_is_named_in_one_line(folder):
    result = train(folder)
    assert result.exit_code == 1
    assert "unknown label 'panel'" in result.output
    assert not (folder / "model" / "classes.npz").exists()
