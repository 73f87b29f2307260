import numpy as np
import pytest

from hier_seg.frame import Frame, Intrinsics
from hier_seg.sim.clutter import cylinder
from hier_seg.sim.mesh import box, placed
from hier_seg.sim.tabletop import Thing, photograph, table
from hier_seg.sim.views import optical_pose


@pytest.fixture(scope="session")
def shoot():
    """Renders things on a table. Their ids start at 1."""

    def shoot(things, eye=(0, -0.6, 0.5), seed=1000):
        pose = optical_pose(np.array(eye, float), np.array([0, 0, 0.04]))
        return photograph([table(), *things], pose, np.random.default_rng(seed), wear=0.5)

    return shoot


@pytest.fixture(scope="session")
def behind_a_cylinder():
    """The paper's Figure 3: two aligned boxes of these colours, which meet behind a cylinder."""

    def things(left, right):
        return [
            Thing(box((-0.15, 0.04, 0), (0, 0.1, 0.11)), left),
            Thing(box((0, 0.04, 0), (0.15, 0.1, 0.11)), right),
            Thing(cylinder(0.03, 0.26).moved(placed(y=-0.04)), (0.9, 0.8, 0.1)),
        ]

    return things


@pytest.fixture(scope="session")
def frame_of():
    """Makes a grey frame from a depth image."""

    def frame_of(depth, stamp=None):
        height, width = depth.shape
        camera = Intrinsics(640, 480, 525, 525, 319.5, 239.5).resized(width, height)
        return Frame(
            np.full((height, width, 3), 128, np.uint8), depth.astype(np.float32), camera, stamp=stamp
        )

    return frame_of
