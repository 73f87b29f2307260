"""Ückermann's hierarchical segmentation, from a depth image to a forest of segments."""

from functools import cache

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.segmentation.affinity import learned_odds
from hier_seg.segmentation.borders import DIRECT, Borders
from hier_seg.segmentation.facets import find_facets
from hier_seg.segmentation.graph import EdgeKind, edge_kinds, edge_weights, link_occluded
from hier_seg.segmentation.grouping import Judge, bond_patches, join_patches
from hier_seg.segmentation.mincut import cut_recursively, flat_cut
from hier_seg.segmentation.normals import make_cloud
from hier_seg.segmentation.outline import draw_leaves
from hier_seg.segmentation.regions import Regions
from hier_seg.segmentation.smoothing import TemporalFilter, smooth_depth
from hier_seg.segmentation.supports import find_supports, number_objects
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed

WEAKEST_BOND = -3.0
"""Log odds. A pair that is judged less likely has no edge."""
BOND_GAIN = 2.0
"""An edge's weight is the paper's times its odds to this power, so the paper decides the doubtful cases."""
WORKING_BYTES = 16_000_000
"""More than the arrays of one frame take together."""


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


class Segmenter:
    """Segments the frames of one camera. Not for use by several threads at once."""

    def __init__(self, judge: Judge | None = learned_odds) -> None:
        """With `judge=None`, nothing learned is used: only the paper's rules."""
        self._judge = judge
        self._temporal = TemporalFilter()
        # Once glibc has freed a block this large, it keeps as much for reuse (see mallopt(3)). Otherwise it
        # returns each frame's arrays to the system, and faulting them in again takes a third of the time.
        np.empty(WORKING_BYTES, np.uint8)

    def reset(self) -> None:
        """Forget earlier frames."""
        self._temporal.reset()

    def segment(self, frame: Frame) -> SegmentTree:
        """The forest of one frame. It has no leaves if the frame has no depth."""
        timings: dict[str, float] = {}
        # BLAS would wake its threads for the judge's small products, and on a busy robot wait for them.
        with timed(timings, "total"), _thread_pools().limit(limits=1, user_api="blas"):
            return self._segment(frame, timings)

    def _segment(self, frame: Frame, timings: dict[str, float]) -> SegmentTree:
        with timed(timings, "smoothing"):
            depth = smooth_depth(frame, self._temporal)
        with timed(timings, "normals"):
            cloud = make_cloud(depth)
        with timed(timings, "facets"):
            facets = find_facets(cloud)
        if not len(facets.planes):
            none = np.zeros(0, np.int32)
            return SegmentTree(facets.ids, none, np.zeros(0, np.float32), none.reshape(0, 2), none, timings)
        with timed(timings, "patches"):
            color = np.asarray(cv2.resize(frame.color, facets.ids.shape[::-1]), np.uint8)
            regions = Regions.of(cloud, color, facets)
            patches, borders = join_patches(regions, Borders.of(regions), self._judge)
            large, _ = find_supports(patches)
        with timed(timings, "graph"):
            pairs, weights = self._connect(patches, borders, large)
        with timed(timings, "cut"):
            parent, cost = cut_recursively(len(patches), pairs, weights)
            objects = number_objects(
                patches, borders, flat_cut(parent, cost, len(patches)), large, self._judge
            )
        with timed(timings, "leaves"):
            leaves = draw_leaves(cloud, facets, patches.of_facet)
        adjacency = np.sort(borders.pairs[borders.sums[:, DIRECT] > 0], axis=1).astype(np.int32)
        return SegmentTree(leaves, parent, cost, adjacency, objects, timings)

    def _connect(self, patches: Regions, borders: Borders, supports: Bools) -> tuple[Ints, Floats]:
        """The weighted connectivity graph. No edge joins an object to a supporting surface."""
        borders = link_occluded(patches, borders, supports)
        borders = borders.only(supports[borders.pairs[:, 0]] == supports[borders.pairs[:, 1]])
        kinds = edge_kinds(patches, borders)
        if self._judge is None:
            bonds = np.where(kinds == EdgeKind.NEIGHBOUR, WEAKEST_BOND, 0.0)
        else:
            bonds = bond_patches(patches, borders, self._judge)
        kept = bonds > WEAKEST_BOND
        pairs = borders.pairs[kept]
        return pairs, edge_weights(pairs, kinds[kept]) * np.exp(BOND_GAIN * bonds[kept])
