import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.labeling.regions import Draft


@given(seed=st.integers(0, 2**32))
def test_boxes_pixels_and_labels_follow_from_what_is_painted(hierarchy, seed):
    rng, draft = np.random.default_rng(seed), Draft(hierarchy, np.zeros((30, 40), np.uint16))
    for label in rng.choice(["chair", "wall", "mug"], 8):
        draft.add(rng.random(rng.integers(1, 15, 2)) < 0.9, label, 0.5, origin=rng.integers(0, 15, 2))
    labeling = draft.finish()
    assert {region.id for region in labeling.regions} == set(np.unique(labeling.instances)) - {0}
    for region in labeling.regions:
        rows, columns = np.nonzero(labeling.instances == region.id)
        assert region.box == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        assert labeling.instances[region.pixel[::-1]] == region.id
        assert (labeling.labels[rows, columns] == hierarchy.ids[region.label]).all()


def test_a_whole_keeps_its_parts_pixels_and_lends_them_its_confidence(hierarchy):
    draft, everything = Draft(hierarchy, np.zeros((30, 40), np.uint16)), np.ones((20, 10), bool)
    fridge_id = draft.add(everything, "fridge", 0.9, origin=(5, 5))
    door_id = draft.add(everything, "fridge_door", 0.8, origin=(5, 5), whole_id=fridge_id)
    draft.add(np.ones((9, 3), bool), "fridge_handle", 0.6, origin=(6, 10), whole_id=door_id)
    labeling = draft.finish()
    fridge, _, handle = labeling.regions
    assert fridge.box == (5, 5, 15, 25)
    assert labeling.mask(fridge).all()
    assert handle.pixel == (7, 14)
    assert list(handle.ancestors.values())[:3] == [0.8, 0.9, 0.6]
