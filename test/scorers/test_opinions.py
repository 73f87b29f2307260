"""Second opinions on a rendered fridge, behind a head that is made to doubt it."""

from dataclasses import replace

import numpy as np
import pytest

from hier_seg.hierarchy import Label
from hier_seg.labeling.scorers import dense, phrases
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.views import kitchen_views


@pytest.fixture(scope="module")
def kitchen(shared_labeler, hierarchy):
    frame, truth = kitchen_views()[0]
    return shared_labeler.evidence(replace(frame, stamp=None), Segmenter().segment), truth.mask(
        hierarchy, "fridge"
    )


@pytest.fixture
def ask(kitchen, labeler, monkeypatch):
    def regions(wanted, shares, **options):
        """The sure regions of `wanted`, if the head gives these shares to the fridge."""

        def confused(head, *arguments):
            scores, fridge = score(head, *arguments), head.classes.index("fridge")
            moved, scores[:, fridge] = scores[:, [fridge]], 0
            return scores + moved * np.float32([shares.get(name, 0) for name in head.classes])

        monkeypatch.setattr(dense, "score_proposals", confused)
        found = labeler.label(kitchen[0], attention=[wanted], **options).regions
        return [region for region in found if region.label == wanted and region.confidence >= 0.5]

    score = dense.score_proposals
    return regions


def test_a_crop_makes_a_fridge_of_what_the_head_took_for_a_cabinet(ask, kitchen):
    assert not ask("fridge", {"cabinet": 0.7, "fridge": 0.3}, crop_budget=0)
    (fridge,) = ask("fridge", {"cabinet": 0.7, "fridge": 0.3}, crop_budget=1)
    assert kitchen[1][fridge.pixel[::-1]]


def test_a_crop_makes_no_bookshelf_of_a_fridge(ask):
    assert ask("bookshelf", {"bookshelf": 0.6, "cabinet": 0.4}, crop_budget=0)
    assert not ask("bookshelf", {"bookshelf": 0.6, "cabinet": 0.4}, crop_budget=1)


def test_a_search_for_a_class_beyond_doubt_needs_no_crop(ask, crops):
    assert ask("fridge", {"fridge": 1.0}, crop_budget=None)
    assert not crops


def test_a_class_whose_name_says_nothing_of_its_looks_gets_no_second_opinion(hierarchy):
    own = hierarchy.extended([Label("unit_7"), Label("unit_8", looks_like=("steel locker",))])
    assert phrases.describable(own, ["fridge", "unit_7", "unit_8"]) == {"fridge", "unit_8"}
