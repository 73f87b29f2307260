"""The top-down nearest-neighbour classifier over a segment tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.segmentation.appearance import Appearances, leaf_sums
from hier_seg.segmentation.kernel import components
from hier_seg.segmentation.tree import SegmentTree

MAX_DISTANCE = 0.25
"""A segment further from every example is not recognised. It allows about 1% of false finds in rooms."""
INNER_DOUBT = 1.6
"""The pieces of objects far outnumber the objects, so one must match this many times more closely."""
MOST = 0.7
"""A node with less than this share of its object is such a piece."""
MAX_PART = 0.25
"""A part reaches up the tree from the patch pointed at, while it has at most this share of its object."""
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
    frame: Frame, tree: SegmentTree, names: Sequence[str], wholes: Sequence[str], examples: Appearances
) -> list[Recognition]:
    """The peaks at every level, from the top down.

    Each example has a name, and the name of its whole or "". A part of a taught whole counts only inside it.
    """
    sums = tree.accumulate(leaf_sums(frame, tree) * (tree.objects > 0)[:, None])
    nodes = np.flatnonzero(sums[:, 0] >= MIN_SAMPLES)
    inner, taught = _inner(tree, sums[:, 0])[nodes], set(names)
    is_part, needs_whole = np.array([x != "" for x in wholes]), np.array([x in taught for x in wholes])
    distances = Appearances.of(sums[nodes]).distances(examples)
    distances[inner] *= np.where(needs_whole, 1, INNER_DOUBT).astype(np.float32)
    distances[np.ix_(~inner, is_part)] = 1
    peaks = _peaks(tree, nodes, distances, names)
    found: dict[int, Recognition] = {}
    for node, (example, distance) in sorted(peaks.items(), reverse=True):
        above = [found[x] for x in tree.chain(node) if x in found]
        if not needs_whole[example] or any(x.name == wholes[example] for x in above):
            found[node] = Recognition(names[example], node, 1 - distance, above[0].node if above else None)
    return list(found.values())


def _inner(tree: SegmentTree, sizes: Floats) -> Bools:
    """Which nodes are only a piece of an object of the flat cut, or of one side of an occluded one."""
    a, b = tree.objects[tree.adjacency].T
    blobs = components(tree.leaf_count, tree.adjacency[a == b].astype(np.int64))
    leaves = sizes[: tree.leaf_count]
    shares = leaves / np.maximum(np.bincount(blobs, leaves), 1)[blobs]
    return tree.accumulate(shares) < MOST


def _peaks(
    tree: SegmentTree, nodes: Ints, distances: Floats, names: Sequence[str]
) -> dict[int, tuple[int, float]]:
    """The nearest example and its distance, by node. A name peaks at most once between a root and a leaf."""
    nearest, least = distances.argmin(axis=1), distances.min(axis=1)
    peaks: dict[int, tuple[int, float]] = {}
    taken: set[tuple[str, int]] = set()
    above_taken: set[tuple[str, int]] = set()
    for row in np.argsort(least, kind="stable")[: np.count_nonzero(least < MAX_DISTANCE)]:
        node, example = int(nodes[row]), int(nearest[row])
        chain = [(names[example], x) for x in tree.chain(node)]
        if chain[0] not in above_taken and taken.isdisjoint(chain):
            peaks[node] = example, float(least[row])
            taken.add(chain[0])
            above_taken.update(chain)
    return peaks


def pointed_at(
    frame: Frame, tree: SegmentTree, pixels: Sequence[tuple[int, int]], *, part: bool = False
) -> Ints:
    """The leaves of the objects at pixels (u, v) or, for a `part`, of the small branches at them."""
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
    whole = np.flatnonzero(np.isin(tree.objects, tree.objects[leaves]))
    if not part:
        return whole
    sizes = tree.accumulate(np.bincount(image[image >= 0], minlength=tree.leaf_count).astype(float))
    small = sizes <= MAX_PART * sizes[whole].sum()
    branches = (max(x for x in tree.chain(leaf) if x == leaf or small[x]) for leaf in leaves)
    return np.unique(np.concatenate([tree.leaves_under(branch) for branch in branches]))


def describe(frame: Frame, tree: SegmentTree, leaves: Ints) -> Appearances:
    """The features of some leaves together, as one row."""
    sums = leaf_sums(frame, tree)[leaves].sum(axis=0, keepdims=True)
    if sums[0, 0] < MIN_SAMPLES:
        raise InputError("the object is too small in the image to be learned: move the camera closer")
    return Appearances.of(sums)
