"""The stage on a rendered fridge, behind a stand-in for the CRF that calls every pixel `fridge`."""

import copy
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hier_seg.frame import Frame
from hier_seg.hierarchy import Label
from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.vocabulary import Vocabulary, candidates, phrases
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.sim import items, prints, views
from hier_seg.sim.floor import Floor
from hier_seg.sim.render import Renderer
from hier_seg.sim.rooms import kitchen


class View:
    """A frame whose flat cut is exactly its cans."""

    def __init__(self, hierarchy, scene, pose):
        self.frame, truth = Renderer(scene).render(pose, np.random.default_rng(0), "fridge", 0.0)
        self.cans = {brand: truth.mask(hierarchy, brand) for brand in items.SODAS}
        leaves = sum(mask * n for n, mask in enumerate(self.cans.values(), 1)).astype(np.int32)
        nodes = np.arange(4, dtype=np.int32)
        self.tree = SegmentTree(leaves, nodes * 0 - 1, nodes * 0.0, np.zeros((0, 2), np.int32), nodes)

    def refine(self, vocabulary, hierarchy, *, room="fridge", suggested=None, frame=None, **options):
        """What each can is called, and the labelling. `suggested` has the head's names for some cans."""
        draft = Draft(hierarchy, np.ones(self.frame.depth.shape))
        draft.name(1, room, 0.6)
        for brand, label in (suggested or {}).items():
            draft.add(self.cans[brand], label, 0.6)
        head = {"hinter": hinter, "doubter": lambda *_: []}
        result = vocabulary.refine(frame or self.frame, self.tree, draft.finish(), **head, **options)
        return {b: hierarchy.names[int(np.median(result.labels[m]))] for b, m in self.cans.items()}, result


def hinter(found):
    return [{candidate.host.label: 0.6, "otherprop": 0.3} for candidate in found]


def trained(hierarchy):
    return [name for name in hierarchy.names if "soda" not in hierarchy.types(name)]


def fridge_view(hierarchy):
    scene = kitchen(3).with_fridge_opened(1.6)
    can = scene.bodies[scene.find("coke")[0]]
    pose = views.view_of(can, Floor(scene.bodies), np.random.default_rng(0), (0.8, 0.9), spread=0.1)
    return View(hierarchy, scene, pose)


@pytest.fixture(scope="module")
def view(hierarchy):
    return fridge_view(hierarchy)


@pytest.fixture(scope="module")
def shared_vocabulary(hierarchy):
    return Vocabulary(hierarchy, trained(hierarchy))


@pytest.fixture
def vocabulary(shared_vocabulary):
    shared_vocabulary.reset()
    return shared_vocabulary


@pytest.fixture
def crops(monkeypatch):
    """An entry for each crop that is embedded."""
    made, embed = [], CropEncoder.__call__
    monkeypatch.setattr(CropEncoder, "__call__", lambda *arguments: made.append(1) or embed(*arguments))
    return made


def recoloured(view, brand, paint):
    color = view.frame.color.copy()
    color[view.cans[brand]] = paint(color[view.cans[brand]])
    return replace(view.frame, color=color, stamp=0.1)


def test_each_can_gets_its_own_brand(view, vocabulary, hierarchy):
    names, result = view.refine(vocabulary, hierarchy)
    assert names == {brand: brand for brand in items.SODAS}
    coke = next(region for region in result.regions if region.label == "coke")
    assert view.cans["coke"][coke.pixel[::-1]]
    assert 0.5 <= coke.confidence <= coke.ancestors["soda"] <= 1


def test_unlisted_brand_is_soda_until_one_line_adds_it(vocabulary, hierarchy, monkeypatch):
    def fanta(rng):
        face = prints._blank((245, 130, 20))
        prints._write(face, "Fanta", 170, 200, (250, 250, 250))
        return prints._wrapped(face, 2)

    printed = items.m.printed
    monkeypatch.setitem(prints.PRINTS, "fanta", fanta)
    monkeypatch.setattr(
        items.m, "printed", lambda rng, name, *x, **y: printed(rng, name.replace("sprite", "fanta"), *x, **y)
    )
    view = fridge_view(hierarchy)
    assert view.refine(vocabulary, hierarchy)[0]["sprite"] == "soda"
    extended = hierarchy.extended([Label("fanta", type_of=("soda",))])
    names, _ = view.refine(Vocabulary(extended, trained(hierarchy)), extended)
    assert names == {"coke": "coke", "pepsi": "pepsi", "sprite": "fanta"}


def test_crop_overrules_the_heads_name_for_a_small_thing(view, vocabulary, hierarchy):
    assert view.refine(vocabulary, hierarchy, suggested={"pepsi": "baseball"})[0]["pepsi"] == "pepsi"


@pytest.mark.parametrize(("hedge", "expected"), [(True, "unknown"), (False, "otherprop")])
def test_thing_that_fits_nothing_gets_no_name(view, vocabulary, hierarchy, hedge, expected):
    noise = recoloured(view, "coke", lambda pixels: np.random.default_rng(0).integers(0, 255, pixels.shape))
    names, _ = view.refine(vocabulary, hierarchy, suggested={"coke": "baseball"}, frame=noise, hedge=hedge)
    assert names["coke"] == expected


def test_budget_goes_to_the_wanted_label_and_the_rest_is_pending(view, vocabulary, hierarchy, crops):
    suggested = {"coke": "mug", "pepsi": "soda", "sprite": "mug"}
    names, result = view.refine(vocabulary, hierarchy, suggested=suggested, attention=["pepsi"], budget=1)
    assert names == {"coke": "otherprop", "pepsi": "pepsi", "sprite": "otherprop"}
    assert [region.label for region in result.regions if region.pending] == ["otherprop"] * 2
    assert len(crops) == 1


def test_related_frames_score_each_object_once(view, vocabulary, hierarchy, crops):
    for step in range(5):
        names, _ = view.refine(vocabulary, hierarchy, frame=replace(view.frame, stamp=step / 10), budget=1)
    assert names == {brand: brand for brand in items.SODAS}
    assert len(crops) == 3


@pytest.mark.parametrize(("label", "scored"), [("chair", 1), ("coke", 3)])
def test_hurried_frames_get_crops_only_for_a_label_that_needs_them(
    view, vocabulary, hierarchy, crops, label, scored
):
    options = {"suggested": dict.fromkeys(items.SODAS, "soda"), "attention": [label], "hurried": True}
    for step in range(4):
        frame = replace(view.frame, stamp=step / 10)
        _, result = view.refine(vocabulary, hierarchy, frame=frame, budget=1, **options)
    assert len(crops) == scored
    assert sum(region.pending for region in result.regions) == 3 - scored


def test_one_frame_asked_many_questions_embeds_each_crop_once(view, vocabulary, hierarchy, crops):
    still = replace(view.frame, stamp=None)
    for brand in items.SODAS:
        assert view.refine(vocabulary, hierarchy, frame=still, attention=[brand])[0][brand] == brand
    assert len(crops) == 3


def test_with_crops_turned_off_nothing_waits_for_one(view, vocabulary, hierarchy):
    names, result = view.refine(vocabulary, hierarchy, suggested={"coke": "soda"}, budget=0)
    assert names["coke"] == "otherprop"
    assert not any(region.pending for region in result.regions)


@pytest.mark.parametrize("stamp", [None, -1.0, 60.0])
def test_nothing_carries_over_to_an_unrelated_frame(view, vocabulary, hierarchy, stamp):
    view.refine(vocabulary, hierarchy)
    names, _ = view.refine(vocabulary, hierarchy, frame=replace(view.frame, stamp=stamp), budget=0)
    assert set(names.values()) == {"fridge"}


def test_swapped_object_loses_its_name_at_once(view, vocabulary, hierarchy):
    view.refine(vocabulary, hierarchy)
    swapped = recoloured(view, "coke", lambda pixels: pixels[:, ::-1])
    names, _ = view.refine(vocabulary, hierarchy, frame=swapped, budget=0)
    assert names == {"coke": "fridge", "pepsi": "pepsi", "sprite": "sprite"}


def test_object_seen_larger_keeps_its_name_but_is_scored_again(view, vocabulary, hierarchy):
    view.refine(vocabulary, hierarchy)
    rows, columns = np.nonzero(view.cans["pepsi"])
    zoom = cv2.getRotationMatrix2D((columns.mean(), rows.mean()), 0, 1.45)
    color, leaves = (
        cv2.warpAffine(image, zoom, (640, 480), flags=cv2.INTER_NEAREST)
        for image in (view.frame.color, view.tree.leaves)
    )
    nearer = copy.copy(view)
    nearer.tree = replace(view.tree, leaves=leaves)
    names, result = nearer.refine(vocabulary, hierarchy, frame=replace(view.frame, color=color), budget=0)
    assert names["pepsi"] == "pepsi"
    assert all(region.pending for region in result.regions if region.label == "pepsi")


def test_search_for_a_trained_label_beyond_doubt_scores_no_crop(view, vocabulary, hierarchy, crops):
    view.refine(vocabulary, hierarchy, attention=["fridge"])
    assert not crops


def test_default_hierarchy_needs_no_text_tower(hierarchy):
    """If this fails, run tools/embed_phrases.py."""
    with np.load(phrases.SHIPPED) as shipped:
        assert set(map(phrases.prompt, phrases.every_phrase(hierarchy))) == set(shipped["prompts"])


def test_large_thing_that_the_head_never_learnt_is_named_and_keeps_its_contents(hierarchy, view):
    vocabulary = Vocabulary(hierarchy, set(trained(hierarchy)) - {"fridge"})
    names, result = view.refine(vocabulary, hierarchy, room="otherfurniture")
    assert result.regions[0].label == "fridge"
    assert names == {brand: brand for brand in items.SODAS}


def test_photo_of_a_can_is_named_without_depth(view, vocabulary, hierarchy):
    rows, columns = np.nonzero(view.cans["pepsi"])
    photo = view.frame.color[rows.min() : rows.max(), columns.min() : columns.max()].copy()
    frame = Frame(
        photo, np.zeros(photo.shape[:2], np.float32), view.frame.intrinsics.resized(*photo.shape[1::-1])
    )
    draft = Draft(hierarchy, np.ones(photo.shape[:2]))
    draft.name(1, "picture", 0.6)
    result = vocabulary.refine(
        frame,
        Segmenter().segment(frame),
        draft.finish(),
        hinter=lambda found: [{"picture": 0.6}] * len(found),
        doubter=lambda *_: [],
    )
    assert [region.label for region in result.regions] == ["pepsi"]


def test_mean_depth_leaves_out_holes():
    rng = np.random.default_rng(0)
    depth, mask = rng.uniform(-1, 3, (30, 40)).clip(0).astype(np.float32), rng.random((11, 20)) < 0.7
    sampled = depth[5:16:3, 7:27:3][mask[::3, ::3]]
    assert candidates._mean_depth(depth, 7, 5, mask) == pytest.approx(sampled[sampled > 0].mean())
