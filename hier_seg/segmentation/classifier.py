"""The top-down nearest-neighbour classifier over a segment tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Ints
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.segmentation.appearance import Appearances, leaf_sums
from hier_seg.segmentation.tree import SegmentTree

MAX_DISTANCE = 0.3
"""A segment further than this from every example is not recognised."""
MIN_SAMPLES = 12
"""Points, of every fourth pixel. A smaller segment has no features to speak of."""


@dataclass(frozen=True)
class Recognition:
    """A peak of confidence in the tree."""

    name: str
    node: int
    confidence: float
    """One less the distance to the nearest example."""
    inside: int | None
    """The node of the nearest recognition above this one: its whole, or its group."""


def recognise(
    frame: Frame, tree: SegmentTree, names: Sequence[str], examples: Appearances
) -> list[Recognition]:
    """The peaks at every level, from the top down. Each name peaks at most once between a root and a leaf."""
    sums = tree.accumulate(leaf_sums(frame, tree) * (tree.objects > 0)[:, None])
    nodes = np.flatnonzero(sums[:, 0] >= MIN_SAMPLES)
    distances = Appearances.of(sums[nodes]).distances(examples)
    nearest, least = distances.argmin(axis=1), distances.min(axis=1)
    peaks: dict[int, tuple[str, float]] = {}
    covered: set[tuple[str, int]] = set()
    for row in np.argsort(least, kind="stable")[: np.count_nonzero(least < MAX_DISTANCE)]:
        name, chain = names[nearest[row]], tree.chain(int(nodes[row]))
        if (name, chain[0]) not in covered and all(peaks.get(node, ("",))[0] != name for node in chain):
            peaks[chain[0]] = name, 1 - float(least[row])
            covered.update((name, node) for node in chain)
    return [
        Recognition(name, node, confidence, next((x for x in tree.chain(node)[1:] if x in peaks), None))
        for node, (name, confidence) in sorted(peaks.items(), reverse=True)
    ]


def pointed_at(
    frame: Frame, tree: SegmentTree, pixels: Sequence[tuple[int, int]], *, part: bool = False
) -> Ints:
    """The leaves of the objects at pixels (u, v) or, for a `part`, only the leaves at them."""
    height, width = frame.depth.shape
    image, leaves = tree.leaf_image(width, height), []
    for u, v in pixels:
        if not (0 <= u < width and 0 <= v < height):
            raise InputError(f"pixel ({u}, {v}) is outside the {width}x{height} image")
        if image[v, u] < 0:
            raise InputError(f"there is no depth at pixel ({u}, {v}): point at another spot on the object")
        if tree.objects[image[v, u]] == 0:
            raise InputError(f"pixel ({u}, {v}) is on a table, floor or wall: point at the object itself")
        leaves.append(image[v, u])
    return np.unique(leaves) if part else np.flatnonzero(np.isin(tree.objects, tree.objects[leaves]))


def describe(frame: Frame, tree: SegmentTree, leaves: Ints) -> Appearances:
    """The features of some leaves together, as one row."""
    sums = leaf_sums(frame, tree)[leaves].sum(axis=0, keepdims=True)
    if sums[0, 0] < MIN_SAMPLES:
        raise InputError("the object is too small in the image to be learned: move the camera closer")
    return Appearances.of(sums)
