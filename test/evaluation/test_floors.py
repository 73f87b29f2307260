"""Floors for the measures of whole objects, on a few real frames."""

import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder
from hier_seg.evaluation.folder import evaluate_labels
from hier_seg.labeling.labeler import Labeler
from hier_seg.segmentation.segmenter import Segmenter


@pytest.fixture(scope="module")
def labeler():
    return Labeler()


def test_objects_in_rooms_come_out_whole(data, labeler):
    folder = FrameFolder(data / "nyu" / "val")
    frames = [folder[name] for name in folder.names[::14]]
    results = evaluate_labels(folder, frames, labeler, crops=0, ablation=False)["labeling"]
    assert results["max"]["panoptic_quality"] > 30
    assert results["default"]["whole"] > 70
    assert results["default"]["consistent"] > 85


def test_tins_and_boxes_come_out_whole_and_the_table_is_one_surface(data, labeler):
    folder = FrameFolder(data / "ycb")
    results = evaluate_labels(folder, folder, labeler, targets=["fridge"], crops=0)
    assert results["tabletops"]["label"]["overlap_f"] > 90
    assert results["finding"]["fridge"]["false_finds"] == 0

    frame = FrameFolder(data / "mugs")["red_mug"]
    labels = labeler.label(labeler.evidence(frame, Segmenter().segment), crop_budget=0).labels
    assert np.bincount(labels[360:].ravel()).max() > 0.95 * labels[360:].size
