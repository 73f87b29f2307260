"""Second opinions on a rendered kitchen, behind a head that is unsure of one box of the frame."""

from dataclasses import replace

import numpy as np
import pytest

from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Label
from hier_seg.labeling.geometry import measure_geometry
from hier_seg.labeling.leaves import cut_leaves
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.vocabulary import Vocabulary, phrases
from hier_seg.labeling.vocabulary.doubts import find_doubts
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.views import kitchen_views


class Kitchen:
    def __init__(self, hierarchy):
        frame, truth = kitchen_views()[0]
        self.frame, self.fridge = replace(frame, stamp=None), truth.mask(hierarchy, "fridge")
        self.hierarchy, self.tree = hierarchy, Segmenter().segment(frame)
        self.leaves = cut_leaves(measure_geometry(frame), self.tree)
        self.vocabulary = Vocabulary(hierarchy, hierarchy.names)

    def ask(self, wanted, *, called, confidence, share, **options):
        """The regions of `wanted`, if the CRF has `called` the fridge so and `wanted` has a share of it."""
        draft = Draft(self.hierarchy, np.ones(self.fridge.shape))
        draft.name(1, "wall", 0.9)
        draft.add(self.fridge, called, confidence)
        inside = resample_ids(self.fridge.view(np.uint8), *self.leaves.image.shape[::-1])
        shares = share * np.bincount(self.leaves.image.ravel(), inside.ravel()) / self.leaves.areas
        result = self.vocabulary.refine(
            self.frame,
            self.tree,
            draft.finish(),
            hinter=lambda found: [{}] * len(found),
            doubter=lambda labeling, _: find_doubts(wanted, shares, self.leaves, labeling),
            attention=[wanted],
            **options,
        )
        return [region for region in result.regions if region.label == wanted]


@pytest.fixture(scope="module")
def kitchen(hierarchy):
    return Kitchen(hierarchy)


def test_a_crop_makes_a_fridge_of_what_the_head_took_for_a_cabinet(kitchen):
    (fridge,) = kitchen.ask("fridge", called="cabinet", confidence=0.6, share=0.3, budget=1)
    assert fridge.confidence > 0.5
    assert kitchen.fridge[fridge.pixel[::-1]]


def test_a_crop_makes_no_toilet_of_a_fridge(kitchen):
    assert not kitchen.ask("toilet", called="cabinet", confidence=0.6, share=0.3)
    (toilet,) = kitchen.ask("toilet", called="toilet", confidence=0.7, share=0.7)
    assert toilet.confidence < 0.5


@pytest.mark.parametrize(("confidence", "budget"), [(0.95, None), (0.7, 0)])
def test_the_head_stands_if_it_is_sure_or_no_crop_is_left(kitchen, confidence, budget):
    (toilet,) = kitchen.ask("toilet", called="toilet", confidence=confidence, share=0.7, budget=budget)
    assert toilet.confidence == confidence


def test_a_class_whose_name_says_nothing_of_its_looks_gets_no_second_opinion(hierarchy):
    own = hierarchy.extended([Label("unit_7"), Label("unit_8", looks_like=("steel locker",))])
    assert phrases.telling(own, ["fridge", "unit_7", "unit_8"]) == {"fridge", "unit_8"}
