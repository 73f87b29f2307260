import numpy as np
import pytest

from hier_seg.frame import Frame, Intrinsics
from hier_seg.labeling.result import Labeling, Region
from hier_seg.scene.objects import locate
from hier_seg.scene.shapes import upright_pose

CAMERA = Intrinsics(160, 120, 130.0, 130.0, 79.5, 59.5)
OPTICAL = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
WALL = 4.0


def view_of_cards(hierarchy, *cards, stamp=0.0, y=0.0, yaw=0.0, fixed=True):
    """An observation of flat cards before a wall. A card is a label, a box, a depth and Region's fields."""
    depth = np.full((CAMERA.height, CAMERA.width), WALL, np.float32)
    labels, instances = np.zeros((2, *depth.shape), np.uint16)
    regions = []
    for number, (label, box, distance, *more) in enumerate(cards, 1):
        left, top, right, bottom = box
        window = np.s_[top:bottom, left:right]
        depth[window], labels[window], instances[window] = distance, hierarchy.ids[label], number
        fields = {"whole_id": 0, "confidence": 0.9, **(more[0] if more else {})}
        ancestors = dict.fromkeys(hierarchy.ancestors(label), 0.95)
        pixel = ((left + right) // 2, (top + bottom) // 2)
        regions.append(Region(number, label=label, ancestors=ancestors, box=box, pixel=pixel, **fields))
    pose = upright_pose((0.0, y, 1.0), yaw) @ OPTICAL if fixed else None
    frame = Frame(np.zeros((*depth.shape, 3), np.uint8), depth, CAMERA, stamp=stamp, pose=pose)
    return locate(frame, Labeling(labels, instances, tuple(regions)))


@pytest.fixture
def view(hierarchy):
    return lambda *cards, **options: view_of_cards(hierarchy, *cards, **options)
