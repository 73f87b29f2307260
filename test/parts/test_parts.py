"""Parts, through the whole labeler, on rendered views."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.perception import Perception
from hier_seg.sim.views import training_views


@pytest.fixture(scope="module")
def views():
    return {frame.name[5:]: (frame, truth) for frame, truth in islice(training_views(900), 9)}


@pytest.fixture(scope="module")
def label():
    perception = Perception()
    return lambda frame, **options: perception.perceive(frame, **{"crop_budget": 0} | options).labeling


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
        ("chair", {"chair_back": 0.7, "chair_seat": 0.7, "chair_leg": 0.4}),
        ("sofa", {"sofa_back": 0.75, "sofa_seat": 0.75}),
        ("things", {"table_top": 0.75, "mug_handle": 0.4}),
    ],
)
def test_parts_cover_the_true_ones_and_link_to_their_wholes(views, label, hierarchy, view, least):
    frame, truth = views[view]
    labeling = label(frame, crop_budget=None if view == "things" else 0)
    for part, bound in least.items():
        assert overlap(labeling, truth, hierarchy, part) >= bound, part
        assert chain(labeling, part) == [part, *hierarchy.wholes(part)]


@pytest.mark.parametrize("size", [(320, 240), (1280, 960)])
def test_a_handle_is_found_at_any_image_size(views, label, hierarchy, size):
    frame, truth = views["fridge_handle"]
    assert overlap(label(frame.resized(*size)), truth, hierarchy, "fridge_handle") > 0.6


def test_a_handle_is_found_without_depth(views, label, hierarchy):
    frame, truth = views["fridge_handle"]
    photo = label(replace(frame, depth=np.zeros_like(frame.depth)))
    assert chain(photo, "fridge_handle") == ["fridge_handle", "fridge_door", "fridge"]
    assert overlap(photo, truth, hierarchy, "fridge_handle") > 0.4


def test_a_picture_of_a_handle_is_no_handle_from_near(views, label):
    frame, _ = views["fridge_handle"]
    poster = label(replace(frame, depth=np.ones_like(frame.depth)))
    assert "fridge_handle" not in {region.label for region in poster.regions}


def test_parts_follow_the_users_hierarchy(views, hierarchy):
    own = Hierarchy(x for x in hierarchy.labels[1:] if x.name not in ("chair_back", "chair_leg"))
    frame, truth = views["chair"]
    labeling = Perception(own).perceive(frame, crop_budget=0).labeling
    assert chain(labeling, "chair_seat") == ["chair_seat", "chair"]
    backs = labeling.labels[truth.mask(hierarchy, "chair_back")]
    assert (backs == own.ids["chair"]).mean() > 0.7


def test_a_real_mug_has_its_handle_beside_it(data, label):
    regions = label(FrameFolder(data / "mugs")["red_mug"], crop_budget=2).regions
    u, v = max((r for r in regions if r.label == "mug_handle"), key=lambda r: r.confidence).pixel
    assert 240 < u < 305
    assert 210 < v < 305
