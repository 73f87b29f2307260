"""What the task node makes of frames that tf cannot place."""

import time
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from hier_seg.labeling.regions import Draft
from hier_seg.ros.geometry import to_header
from hier_seg.ros.labels import to_labels
from hier_seg.ros.views import to_view
from hier_seg.ros.world import World
from hier_seg.scene.objects import locate
from hier_seg.tasks.find import FindError, Query

from ..inputs.cameras import SCENE
from ..waiting import LONG


@pytest.mark.parametrize(
    ("stamps", "error"),
    [
        ([100.1, 100.9], FindError.OK),
        ([1.0], FindError.OK),
        ([1.0, 2.0**31 - 1, 1.0], FindError.OK),
        ([100.1, 101.2], FindError.NO_TRANSFORM),
    ],
    ids=["a short gap", "a stamp from the past", "wild stamps", "tf is lost"],
)
def test_memory_answers_until_tf_has_been_missing_for_a_second(make_node, hierarchy, stamps, error):
    world, draft = (
        World(make_node("task", stale_after=LONG)),
        Draft(hierarchy, np.zeros((240, 320), np.uint16)),
    )
    world.set_hierarchy(hierarchy)
    draft.add(SCENE.depth <= 1.1, "bowl", 0.9)
    labeling = draft.finish()
    for stamp, pose in [(100.0, np.eye(4)), *((stamp, None) for stamp in stamps)]:
        frame = replace(SCENE, stamp=stamp, pose=pose)
        view = to_view(to_header("camera", stamp), frame, "map", compress=False)
        world.absorb(to_labels(locate(frame, labeling), view), time.monotonic())
    answer, header = world.find(Query("bowl"))
    assert (answer.error, header.frame_id) == (error, "map" if error is FindError.OK else "")
