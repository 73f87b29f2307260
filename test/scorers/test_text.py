"""Names from text, through the whole labeler, in a rendered fridge that holds a can of each brand."""

from dataclasses import replace

import numpy as np
import pytest

from hier_seg.datasets.folder import FrameFolder
from hier_seg.hierarchy import Label
from hier_seg.labeling.labeler import Labeler
from hier_seg.labeling.scorers import phrases
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim import items, prints, views
from hier_seg.sim.floor import Floor
from hier_seg.sim.render import Renderer
from hier_seg.sim.rooms import kitchen


class Fridge:
    def __init__(self, hierarchy):
        scene = kitchen(3).with_fridge_opened(1.6)
        can = scene.bodies[scene.find("coke")[0]]
        pose = views.view_of(can, Floor(scene.bodies), np.random.default_rng(0), (0.8, 0.9), spread=0.1)
        self.frame, truth = Renderer(scene).render(pose, np.random.default_rng(0), "fridge", 0.0)
        self.cans = {brand: truth.mask(hierarchy, brand) for brand in items.SODAS}

    def label(self, labeler, frame=None, **options):
        """What each can is called, and the labelling."""
        evidence = labeler.evidence(frame or self.frame, Segmenter().segment)
        result = labeler.label(evidence, **{"crop_budget": None} | options)
        return {
            b: labeler.hierarchy.names[int(np.median(result.labels[m]))] for b, m in self.cans.items()
        }, result


@pytest.fixture(scope="module")
def fridge(hierarchy):
    return Fridge(hierarchy)


def test_each_can_is_one_object_with_its_own_brand(fridge, labeler):
    names, result = fridge.label(labeler)
    assert names == {brand: brand for brand in items.SODAS}
    (coke,) = (region for region in result.regions if region.label == "coke")
    found, true = result.instances == coke.id, fridge.cans["coke"]
    assert (found & true).sum() > 0.8 * (found | true).sum()
    assert 0.5 <= coke.confidence <= coke.ancestors["soda"] <= 1


def test_cans_are_named_without_depth_too(fridge, labeler):
    names, _ = fridge.label(labeler, replace(fridge.frame, depth=np.zeros_like(fridge.frame.depth)))
    assert names == {brand: brand for brand in items.SODAS}


def test_unlisted_brand_is_no_listed_one_until_one_line_adds_it(labeler, hierarchy, monkeypatch):
    def fanta(rng):
        face = prints._blank((245, 130, 20))
        prints._write(face, "Fanta", 170, 200, (250, 250, 250))
        return prints._wrapped(face, 2)

    printed = items.m.printed
    monkeypatch.setitem(prints.PRINTS, "fanta", fanta)
    monkeypatch.setattr(
        items.m, "printed", lambda rng, name, *x, **y: printed(rng, name.replace("sprite", "fanta"), *x, **y)
    )
    fridge = Fridge(hierarchy)
    assert fridge.label(labeler)[0]["sprite"] not in items.SODAS
    names, _ = fridge.label(Labeler(hierarchy.extended([Label("fanta", type_of=("soda",))])))
    assert names == {"coke": "coke", "pepsi": "pepsi", "sprite": "fanta"}


def test_a_can_that_shows_nothing_is_no_drink(fridge, labeler, hierarchy):
    color = fridge.frame.color.copy()
    color[fridge.cans["coke"]] = np.random.default_rng(0).integers(0, 255, (fridge.cans["coke"].sum(), 3))
    assert not hierarchy.is_a(fridge.label(labeler, replace(fridge.frame, color=color))[0]["coke"], "drink")


def test_a_can_the_size_of_a_barrel_is_no_drink(fridge, labeler, hierarchy):
    names, _ = fridge.label(labeler, replace(fridge.frame, depth=8 * fridge.frame.depth))
    assert not any(hierarchy.is_a(name, "drink") for name in names.values())


def test_the_budget_goes_to_the_wanted_kind_and_the_rest_is_pending(fridge, labeler, crops):
    names, result = fridge.label(labeler, attention=["pepsi"], crop_budget=1)
    waiting = [brand for brand, name in names.items() if name != brand]
    assert (len(crops), len(waiting)) == (1, 2)
    pending = np.isin(result.instances, [region.id for region in result.regions if region.pending])
    assert all(pending[fridge.cans[brand]].mean() > 0.5 for brand in waiting)


def test_with_crops_turned_off_nothing_is_named_and_nothing_waits(fridge, labeler, crops):
    names, result = fridge.label(labeler, crop_budget=0)
    assert set(names.values()) <= {"otherprop", "prop"}
    assert not crops
    assert not any(region.pending for region in result.regions)


def test_default_hierarchy_needs_no_text_tower(hierarchy):
    """If this fails, run tools/embed_phrases.py."""
    with np.load(phrases.SHIPPED) as shipped:
        assert set(map(phrases.prompt, phrases.every_phrase(hierarchy))) == set(shipped["prompts"])


@pytest.mark.parametrize(
    ("entry", "phrase", "covered"),
    [
        ("bottle of olive oil", "bottle", True),
        ("bottle of olive oil", "oil bottle", True),
        ("bottle of olive oil", "olive oil", True),
        ("can of tomato soup", "tomato", False),
        ("mouse pad", "mouse", False),
        ("box of baking soda", "can of soda", False),
    ],
)
def test_an_entry_of_the_lexicon_speaks_for_its_own_kind_of_thing(entry, phrase, covered):
    assert phrases.is_kind_of(entry, phrase) == covered


def test_real_tins_and_boxes_are_no_drink_even_if_the_lexicon_lacks_all_groceries(
    data, hierarchy, monkeypatch
):
    entries = [
        x for x in phrases.lexicon() if x.partition(" of ")[0] not in ("can", "tin", "box", "tub", "jar")
    ]
    monkeypatch.setattr(phrases, "lexicon", lambda: entries)
    labeler = Labeler()
    for frame in list(FrameFolder(data / "ycb"))[::2]:
        labeling = labeler.label(labeler.evidence(frame, Segmenter().segment), crop_budget=None)
        assert not [region.label for region in labeling.regions if hierarchy.is_a(region.label, "drink")]
