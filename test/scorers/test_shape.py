"""A rendered fridge, and frames that look just like it but measure otherwise."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.labeler import Labeler
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.views import kitchen_views

ON_THE_WALL = np.s_[90:390, 120:520]


@pytest.fixture(scope="module")
def frame():
    return replace(kitchen_views()[0][0], stamp=None)


def fridges(labeler, frame):
    labeling = labeler.label(
        labeler.evidence(frame, Segmenter().segment), attention=["fridge"], crop_budget=None
    )
    return [
        region for region in labeling.regions if region.label == "fridge" and region.confidence >= 0.5
    ], labeling


def on_a_wall(frame, behind):
    """The frame's picture on a plain wall 2.5 m away, with depths that lie this far behind the wall."""
    rng = np.random.default_rng(0)
    color = rng.normal((205, 200, 190), 2, frame.color.shape).astype(np.uint8)
    depth = rng.normal(2.5, 0.003, frame.depth.shape).astype(np.float32)
    color[ON_THE_WALL] = cv2.resize(frame.color, (400, 300))
    depth[ON_THE_WALL] += cv2.resize(behind, (400, 300), interpolation=cv2.INTER_NEAREST)
    return replace(frame, color=color, depth=depth, pose=None)


def test_the_fridge_itself_is_one(labeler, frame):
    assert len(fridges(labeler, frame)[0]) == 1


def test_a_photo_of_it_on_a_wall_is_a_picture(labeler, frame, hierarchy):
    found, labeling = fridges(labeler, on_a_wall(frame, 0 * frame.depth))
    assert not found
    assert hierarchy.names[labeling.labels[240, 320]] == "picture"


def test_its_reflection_is_no_fridge(labeler, frame):
    assert not fridges(labeler, on_a_wall(frame, np.maximum(frame.depth, 1.5) / 2))[0]


@pytest.mark.parametrize("scale", [0.025, 8])
def test_a_fridge_of_the_wrong_size_is_none(labeler, frame, scale):
    assert not fridges(labeler, replace(frame, depth=scale * frame.depth))[0]


def test_a_size_stated_in_the_hierarchy_counts(frame, hierarchy):
    small = Hierarchy(replace(x, size=(0.3, 0.5)) if x.name == "fridge" else x for x in hierarchy.labels[1:])
    assert not fridges(Labeler(small), frame)[0]
