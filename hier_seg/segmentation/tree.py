"""What segmentation gives: a forest of grouping hypotheses over smooth patches."""

from dataclasses import dataclass, field

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids


@dataclass(frozen=True, eq=False)
class SegmentTree:
    """Ückermann's segmentation forest. Leaves are nodes 0 to n - 1, and children come before parents."""

    leaves: Ints
    """int32: each pixel's leaf, or -1 without data. It covers the frame's view, but may be smaller."""
    parent: Ints
    """int32, by node; -1 for a root. An inner node has two children."""
    cut_cost: Floats
    """float32, by node: the cost of the minimum cut between its children; 0 for a leaf."""
    adjacency: Ints
    """int32 (m, 2): the pairs of leaves that touch in the image, lower id first."""
    objects: Ints
    """int32, by leaf: its object in the flat cut, from 1, or 0 for a supporting surface."""
    timings_ms: dict[str, float] = field(default_factory=dict)

    @property
    def leaf_count(self) -> int:
        return len(self.objects)

    def leaf_image(self, width: int, height: int) -> Ints:
        """`leaves` at another size, such as the frame's."""
        return resample_ids(self.leaves, width, height)

    def object_image(self, width: int, height: int) -> Ints:
        """uint16: each pixel's object, or 0 for no data or a supporting surface."""
        return resample_ids(np.append(self.objects, 0).astype(np.uint16).take(self.leaves), width, height)

    def accumulate(self, by_leaf: Floats) -> Floats:
        """Sum values (leaves, ...) bottom-up into values (nodes, ...)."""
        by_node = np.zeros((len(self.parent), *by_leaf.shape[1:]), by_leaf.dtype)
        by_node[: self.leaf_count] = by_leaf
        for node, parent in enumerate(self.parent.tolist()):
            if parent >= 0:
                by_node[parent] += by_node[node]
        return by_node

    def chain(self, node: int) -> list[int]:
        """A node and those above it, up to its root."""
        nodes = [node]
        while self.parent[nodes[-1]] >= 0:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes

    def leaves_under(self, node: int) -> Ints:
        """The leaves that make up a node."""
        inside = np.zeros(len(self.parent) + 1, bool)  # The last entry stands for a root's parent.
        inside[node] = True
        for below in range(node - 1, -1, -1):
            inside[below] = inside[self.parent[below]]
        return np.flatnonzero(inside[: self.leaf_count])
