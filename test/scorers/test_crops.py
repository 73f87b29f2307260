"""The crop cache, with an encoder whose embedding is a crop's number."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from hier_seg.frame import Frame, Intrinsics
from hier_seg.labeling.crops.cache import CROPS_PER_SECOND, CropCache
from hier_seg.labeling.masks import Mask

CAMERA = Intrinsics(320, 240, 250.0, 250.0, 159.5, 119.5)
RED, BLUE = (200, 30, 30), (30, 30, 200)


@pytest.fixture
def cache():
    numbers = itertools.count(1)
    return CropCache(lambda _: next(numbers))


def cans(*things, stamp, pose=None, width=20):
    """A frame at a depth of 1 m with a can of a colour at each column, and their masks."""
    color = np.random.default_rng(0).integers(120, 130, (240, 320, 3), np.uint8)
    masks = [Mask((u - width // 2, 100, u + width // 2, 140), np.ones((40, width), bool)) for u, _ in things]
    for mask, (_, paint) in zip(masks, things, strict=True):
        color[mask.window] = paint
    return Frame(color, np.ones((240, 320), np.float32), CAMERA, stamp=stamp, pose=pose), masks


def look(cache, view, budget, **options):
    cache.advance(view[0], budget, **options)
    return [(crop.embedding, crop.pending) for crop in cache.embed(view[1])]


def test_the_budget_goes_to_the_first_masks_and_each_object_is_embedded_once(cache):
    seen = [look(cache, cans((50, RED), (150, BLUE), stamp=step / 10), 1) for step in range(3)]
    assert seen == [[(1, False), (None, True)], [(1, False), (2, False)], [(1, False), (2, False)]]


def test_a_lookalike_beside_an_object_does_not_inherit_its_embedding(cache):
    look(cache, cans((100, RED), stamp=0.0), 1)
    assert look(cache, cans((100, RED), (122, RED), stamp=0.1), 0) == [(1, False), (None, True)]
    assert look(cache, cans((122, RED), stamp=0.2), 0) == [(None, True)]


def test_an_embedding_follows_its_object_and_not_its_pixels_as_the_camera_moves(cache):
    look(cache, cans((100, RED), stamp=0.0, pose=np.eye(4)), 1)
    moved = np.eye(4)
    moved[0, 3] = 0.2
    assert look(cache, cans((50, RED), (100, RED), stamp=0.1, pose=moved), 0) == [(1, False), (None, True)]


def test_a_swapped_object_loses_its_embedding_at_once(cache):
    look(cache, cans((100, RED), stamp=0.0), 1)
    assert look(cache, cans((100, BLUE), stamp=0.1), 0) == [(None, True)]


def test_an_object_seen_larger_keeps_its_embedding_but_waits_for_a_better_one(cache):
    look(cache, cans((100, RED), stamp=0.0), 1)
    assert look(cache, cans((100, RED), stamp=0.1, width=40), 0) == [(1, True)]


@pytest.mark.parametrize("stamp", [None, -1.0, 60.0])
def test_nothing_carries_over_to_an_unrelated_frame(cache, stamp):
    look(cache, cans((100, RED), stamp=0.0), 1)
    assert look(cache, cans((100, RED), stamp=stamp), 0) == [(None, True)]


def test_one_frame_asked_many_questions_embeds_each_crop_once(cache):
    view = cans((100, RED), stamp=None)
    assert [look(cache, view, None) for _ in range(2)] == [[(1, False)]] * 2


def test_paced_frames_get_crops_by_their_stamps(cache):
    frame, masks = cans(*((u, RED) for u in range(20, 300, 22)), stamp=0.0)
    for step in range(31):
        seen = look(cache, (replace(frame, stamp=step / 10), masks), 1, paced=True)
    assert sum(not pending for _, pending in seen) == 1 + 3 * CROPS_PER_SECOND
