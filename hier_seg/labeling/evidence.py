"""Steps 1 and 2 of Wu's Algorithm 1: everything measured in a frame, before any label is chosen."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from hier_seg.arrays import Floats, Image
from hier_seg.frame import Frame
from hier_seg.labeling.features import LeafSums, describe, sum_geometry, sum_tokens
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
    features: Floats
    """Wu's z of each leaf."""
    timings_ms: dict[str, float]


def gather_evidence(
    frame: Frame, tree: SegmentTree | Callable[[Frame], SegmentTree], backbone: Callable[[Image], Floats]
) -> Evidence:
    """Run the backbone once, cut the leaves, and pool features over them.

    All that needs no tokens runs beside the backbone. So does segmentation, if `tree` is a function for it.
    """
    timings: dict[str, float] = {}

    def segment() -> SegmentTree:
        if isinstance(tree, SegmentTree):
            return tree
        with timed(timings, "segment"):
            return tree(frame)

    def cut() -> tuple[Leaves, LeafSums]:
        with timed(timings, "leaves"):
            leaves = cut_leaves(geometry, segmented.result())
            return leaves, sum_geometry(leaves, geometry)

    with ThreadPoolExecutor(1) as beside:
        segmented = beside.submit(segment)
        with timed(timings, "geometry"):
            geometry = measure_geometry(frame)
        summed = beside.submit(cut)
        with timed(timings, "backbone"):
            # The backbone expects upright pictures, so undo a camera mounted on its side or upside down.
            turns = _quarter_turns(geometry.up)
            tokens = backbone(np.ascontiguousarray(np.rot90(frame.color, turns)))
            tokens = np.ascontiguousarray(np.rot90(tokens, -turns))
    leaves, sums = summed.result()
    with timed(timings, "features"):
        sums = replace(sums, tokens=sum_tokens(leaves.image, len(leaves), tokens))
        features = describe(sums)
    return Evidence(frame, segmented.result(), geometry, tokens, leaves, sums, features, timings)


def _quarter_turns(up: Floats) -> int:
    """How often to turn the image anticlockwise for up to be at the top; 0 when looking straight down."""
    return round(math.atan2(up[0], -up[1]) / (math.pi / 2)) if math.hypot(up[0], up[1]) > 0.3 else 0
