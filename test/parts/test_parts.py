"""Rendered views whose wholes are taken from the ground truth, so that only the parts are on trial."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.labeling.encoders.dinov2 import Backbone
from hier_seg.labeling.evidence import gather_evidence
from hier_seg.labeling.parts.finder import PART_LABELS, Parts
from hier_seg.labeling.regions import Draft
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.views import training_views


@pytest.fixture(scope="module")
def views():
    return {frame.name[5:]: (frame, truth) for frame, truth in islice(training_views(900), 9)}


@pytest.fixture(scope="module")
def gather():
    backbone = Backbone()
    return lambda frame: gather_evidence(frame, Segmenter().segment(frame), backbone)


def wholes_of(truth, hierarchy, size=(640, 480), rename=None):
    outermost = np.array([hierarchy.ids[(name, *hierarchy.wholes(name))[-1]] for name in hierarchy.names])
    ids = resample_ids(outermost.astype(np.uint16)[truth.labels(hierarchy)] + 1, *size)
    draft = Draft(hierarchy, ids)
    for number in np.unique(ids).tolist():
        name = hierarchy.names[number - 1]
        draft.name(number, (rename or {}).get(name, name), 0.9)
    return draft.finish()


def overlap(labeling, truth, hierarchy, part):
    found = resample_ids(labeling.labels, 640, 480) == hierarchy.ids[part]
    true = truth.labels(hierarchy) == hierarchy.ids[part]
    return (found & true).sum() / (found | true).sum()


def chain(labeling, label):
    by_id = {region.id: region for region in labeling.regions}
    regions = [max((r for r in labeling.regions if r.label == label), key=lambda r: r.confidence)]
    while regions[-1].whole_id:
        regions.append(by_id[regions[-1].whole_id])
    return [region.label for region in regions]


@pytest.mark.parametrize(
    ("view", "least"),
    [
        ("fridge_handle", {"fridge_handle": 0.75, "fridge_door": 0.75}),
        ("chair", {"chair_back": 0.75, "chair_seat": 0.7, "chair_leg": 0.6}),
        ("sofa", {"sofa_back": 0.75, "sofa_seat": 0.75}),
        ("things", {"table_top": 0.75, "mug_handle": 0.4}),
    ],
)
def test_parts_cover_the_true_ones_and_link_to_their_wholes(views, gather, hierarchy, view, least):
    frame, truth = views[view]
    before = wholes_of(truth, hierarchy)
    after = Parts(hierarchy).refine(gather(frame), before)
    for part, bound in least.items():
        assert overlap(after, truth, hierarchy, part) >= bound, part
        assert chain(after, part) == [part, *hierarchy.wholes(part)]
    left_its_whole = ~hierarchy.closure[after.labels, before.labels]
    assert {hierarchy.names[n] for n in after.labels[left_its_whole]} <= {"fridge_handle", "mug_handle"}
    assert left_its_whole.sum() < 200


@pytest.mark.parametrize("size", [(320, 240), (1280, 960)])
def test_a_handle_is_found_at_any_image_size(views, gather, hierarchy, size):
    frame, truth = views["fridge_handle"]
    after = Parts(hierarchy).refine(gather(frame.resized(*size)), wholes_of(truth, hierarchy, size))
    assert overlap(after, truth, hierarchy, "fridge_handle") > 0.6


def test_without_depth_a_sure_door_makes_a_fridge_of_a_wall(views, gather, hierarchy):
    frame, truth = views["fridge_handle"]
    mistaken = wholes_of(truth, hierarchy, rename={"fridge": "wall"})
    parts, blind = Parts(hierarchy), gather(replace(frame, depth=np.zeros_like(frame.depth)))
    photo = parts.refine(blind, parts.add_wholes(blind, mistaken))
    assert chain(photo, "fridge_handle") == ["fridge_handle", "fridge_door", "fridge"]
    assert overlap(photo, truth, hierarchy, "fridge_handle") > 0.4
    with_depth = parts.add_wholes(gather(frame), mistaken)
    assert not any("fridge" in region.label for region in with_depth.regions)


def test_a_flat_surface_called_a_fridge_gets_no_handle(views, gather, hierarchy):
    frame, truth = views["sofa"]
    after = Parts(hierarchy).refine(gather(frame), wholes_of(truth, hierarchy, rename={"wall": "fridge"}))
    assert "fridge_handle" not in {region.label for region in after.regions}


def test_a_picture_of_a_handle_is_no_handle_from_near(views, gather, hierarchy):
    frame, truth = views["fridge_handle"]
    poster = replace(frame, depth=np.ones_like(frame.depth))
    after = Parts(hierarchy).refine(gather(poster), wholes_of(truth, hierarchy))
    assert "fridge_handle" not in {region.label for region in after.regions}


def test_parts_follow_the_users_hierarchy(views, gather):
    own = Hierarchy(
        [Label("chair"), Label("stool", type_of=("chair",)), Label("chair_seat", part_of=("chair",))]
    )
    frame, truth = views["chair"]
    draft = Draft(own, np.zeros(frame.depth.shape, np.uint16))
    draft.add(np.char.startswith(truth.names, "chair")[truth.pieces], "stool", 0.9)
    after = Parts(own).refine(gather(frame), draft.finish())
    assert [(region.label, region.whole_id) for region in after.regions] == [("stool", 0), ("chair_seat", 1)]


def test_the_default_hierarchy_has_every_part(hierarchy):
    assert len(PART_LABELS) == 13
    assert all(hierarchy.wholes(part) for part in PART_LABELS)


def test_a_real_mug_has_its_handle_beside_it(data, gather, hierarchy):
    frame = FrameFolder(data / "mugs")["red_mug"]
    draft = Draft(hierarchy, np.zeros(frame.depth.shape, np.uint16))
    draft.add(np.ones((150, 110), bool), "mug", 0.9, origin=(300, 190))
    regions = Parts(hierarchy).refine(gather(frame), draft.finish()).regions
    u, v = max((r for r in regions if r.label == "mug_handle"), key=lambda r: r.confidence).pixel
    assert 240 < u < 305
    assert 210 < v < 305
