import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder, write_frame
from hier_seg.errors import InputError, ModelError
from hier_seg.frame import Frame, Intrinsics
from hier_seg.labeling.parts import training
from hier_seg.labeling.parts.examples import examples
from hier_seg.labeling.parts.heads import PartHeads

NAMES = ("wall", "fridge_door", "fridge_handle", "chair_back", "chair_seat", "mug", "mug_handle")
COLORS = np.array(
    [(0, 0, 0), *(np.array(np.unravel_index(n, (2, 2, 2))) * 255 for n in range(1, 8))], np.uint8
)
STRIPES = np.tile(np.arange(1, 8).repeat(20), (100, 1))
FRAME = Frame(COLORS[STRIPES], np.ones(STRIPES.shape, np.float32), Intrinsics(140, 100, 99, 99, 70, 50), "a")


def colours(color):
    """A backbone to which each stripe's colour tells its label."""
    return cv2.resize(color, (14, 10), interpolation=cv2.INTER_AREA).astype(np.float32)


def test_heads_learn_from_part_labels_and_survive_their_files(tmp_path, monkeypatch):
    for recipe in ("DOOR_RECIPE", "FURNITURE_RECIPE", "MUG_RECIPE"):
        monkeypatch.setattr(training, recipe, replace(getattr(training, recipe), draws=100_000, hidden=32))
    monkeypatch.setattr(training, "_OUTLINE_DRAWS", 20_000)
    for name in "ab":
        write_frame(tmp_path, replace(FRAME, name=name), {"label": STRIPES})
    (tmp_path / "labels.json").write_text(json.dumps([{"id": n, "name": x} for n, x in enumerate(NAMES, 1)]))
    training.train_parts([FrameFolder(tmp_path)], colours).save(tmp_path / "parts")
    heads = PartHeads.load(tmp_path / "parts")
    for head, name in (
        (heads.doors, "fridge_handle"),
        (heads.furniture, "chair_seat"),
        (heads.mugs, "mug_handle"),
    ):
        shares = head.predict(colours(FRAME.color))[5, 2 * NAMES.index(name)]
        assert head.classes[shares.argmax()] == name
    (tmp_path / "parts" / "mugs.npz").write_bytes(b"PK")
    with pytest.raises(ModelError, match=r"mugs\.npz"):
        PartHeads.load(tmp_path / "parts")


def test_a_handle_beside_its_door_is_that_doors_and_boxes_alone_are_not_enough(tmp_path):
    write_frame(tmp_path, FRAME)
    boxes = [{"label": "fridge_door", "box": [20, 0, 40, 100]}, {"label": "handle", "box": [42, 10, 50, 90]}]
    (tmp_path / "boxes.json").write_text(json.dumps({"a": boxes}))
    first, mirrored, *_ = examples(FrameFolder(tmp_path), "a")
    assert first.mask(("fridge_handle",)).sum() == 8 * 80
    assert np.array_equal(mirrored.truth, first.truth[:, ::-1])
    with pytest.raises(InputError, match="sim render"):
        training.train_parts([FrameFolder(tmp_path)], colours)
