"""Steps 1 and 2 of Wu's Algorithm 1: everything measured in a frame, before any label is chosen."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.frame import Frame
from hier_seg.labeling.features import LeafSums, sum_leaves
from hier_seg.labeling.geometry import Geometry, measure_geometry
from hier_seg.labeling.leaves import Leaves, cut_leaves
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed


@dataclass(frozen=True, eq=False)
class Evidence:
    """The costly part of labelling. Any number of labellings can be drawn from it."""

    frame: Frame
    tree: SegmentTree
    geometry: Geometry
    tokens: Floats
    leaves: Leaves
    sums: LeafSums
    timings_ms: dict[str, float]


def gather_evidence(frame: Frame, tree: SegmentTree, backbone: Callable[[Image], Floats]) -> Evidence:
    """Run the backbone once, cut the leaves, and pool features over them."""
    timings: dict[str, float] = {}
    with timed(timings, "leaves"):
        geometry = measure_geometry(frame)
        leaves = cut_leaves(geometry, tree)
    with timed(timings, "backbone"):
        # The backbone expects upright pictures, so undo a camera mounted on its side or upside down.
        turns = _quarter_turns(geometry.up)
        tokens = backbone(np.ascontiguousarray(np.rot90(frame.color, turns)))
        tokens = np.ascontiguousarray(np.rot90(tokens, -turns))
    with timed(timings, "features"):
        sums = sum_leaves(leaves, tokens, geometry)
    return Evidence(frame, tree, geometry, tokens, leaves, sums, timings)


def _quarter_turns(up: Floats) -> int:
    """How often to turn the image anticlockwise for up to be at the top; 0 when looking straight down."""
    return round(math.atan2(up[0], -up[1]) / (math.pi / 2)) if math.hypot(up[0], up[1]) > 0.3 else 0
