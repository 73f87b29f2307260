"""Object proposals: sets of leaves, each with a score for being one whole object."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import describe, sum_members
from hier_seg.labeling.head import Head
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.masks import Mask
from hier_seg.labeling.proposals.affinity import Affinity
from hier_seg.segmentation.kernel import kernel, sum_rows

WHOLENESS_OUTPUTS = ("overlap", "match")
RIM = 0.04
"""Of the image's sides. A proposal that comes this near the edge may run out of view."""


@dataclass(frozen=True, eq=False)
class Proposals:
    """Parallel arrays, by proposal. The first proposals are the leaves themselves, in order."""

    leaves: Leaves
    members: Bools
    """(proposals, leaves)."""
    features: Floats
    """Wu's z."""
    wholeness: Floats
    """The expected intersection over union with the true object that it overlaps most."""
    match: Floats
    """The probability that this is over a half."""

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def areas(self) -> Floats:
        """In pixels of the working image."""
        return self.sum(self.leaves.areas)

    @cached_property
    def boxes(self) -> Ints:
        return _boxes(self.members, self.leaves.boxes)

    def sum(self, by_leaf: Floats) -> Floats:
        """Add up values (leaves, ...) over each proposal."""
        return np.concatenate([by_leaf, sum_members(self.members[len(by_leaf) :], by_leaf)])

    def mean(self, by_leaf: Floats) -> Floats:
        """Average values (leaves, ...) over each proposal's pixels."""
        return np.asarray((self.sum((by_leaf.T * self.leaves.areas).T).T / self.areas).T)

    def overlap(self, index: int) -> Floats:
        """Each proposal's intersection over union with one of them."""
        shared = self.sum(self.members[index] * self.leaves.areas)
        return np.asarray(shared / (self.areas + self.areas[index] - shared))

    def distinct(self, order: Ints, most: float, *, nested: bool) -> Ints:
        """Go through proposals, and keep each that overlaps none kept so far by more than `most`.

        Overlap is measured against the union, or, unless one may be `nested` in another, against the smaller.
        """
        members, areas = self.members[order].astype(np.float32), self.areas[order]
        shared = (members * self.leaves.areas) @ members.T
        clash = shared > most * (
            areas + areas[:, None] - shared if nested else np.minimum(areas, areas[:, None])
        )
        kept = np.ones(len(order), bool)
        for row in range(len(order)):
            kept[row + 1 :] &= ~(clash[row, row + 1 :] & kept[row])
        return order[kept]

    def mask(self, index: int, shape: tuple[int, ...]) -> Mask:
        """A proposal's pixels in an image of this shape."""
        return self.leaves.mask(self.members[index]).resized(self.leaves.image.shape, shape)


def propose_objects(evidence: Evidence, affinity: Affinity, segments: Bools, judge: Head) -> Proposals:
    """The leaves and `segments` as proposals, scored by `judge`."""
    proposals = with_leaves(evidence, segments)
    inputs = np.hstack([proposals.features, wholeness_cues(evidence, affinity, proposals)])
    proposals.wholeness[:], proposals.match[:] = expit(judge.outputs(inputs)).T
    return proposals


def with_leaves(evidence: Evidence, segments: Bools) -> Proposals:
    """The same before any has a wholeness."""
    features = np.vstack([evidence.features, describe(evidence.sums, segments)])
    members = np.vstack([np.eye(len(evidence.leaves), dtype=bool), segments])
    return Proposals(evidence.leaves, members, features, *np.zeros((2, len(members)), np.float32))


def wholeness_cues(evidence: Evidence, affinity: Affinity, proposals: Proposals) -> Floats:
    """For each proposal: how firmly it holds together, how sharply it ends, and how it fits the flat cut."""
    leaves, bonds = evidence.leaves, affinity.bonds
    a, b = leaves.pairs.T
    distance = np.linalg.norm(affinity.embedding[a] - affinity.embedding[b], axis=1)
    levels = [bonds < level for level in (0.1, 0.3, 0.5, 0.7, 0.9)]
    by_border = np.column_stack([np.ones(len(a)), bonds, distance, *levels, leaves.borders])
    inner, outer = border_sums(proposals, (by_border * leaves.lengths[:, None]).astype(np.float32))

    squares = np.square(affinity.embedding).sum(axis=1)
    spread = proposals.mean(squares) - np.square(proposals.mean(affinity.embedding)).sum(axis=1)
    in_flat = proposals.sum(leaves.areas[:, None] * (leaves.objects[:, None] == np.unique(leaves.objects)))
    flat_areas = in_flat[: len(leaves)].sum(axis=0)
    flat_overlap = in_flat / (proposals.areas[:, None] + flat_areas - in_flat)
    size = np.array(leaves.image.shape[::-1])
    low, high = proposals.boxes[:, :2], proposals.boxes[:, 2:]
    columns = [
        np.log(proposals.areas),
        np.log1p(inner[:, 0]),
        np.log((outer[:, 0] + 1) / np.sqrt(proposals.areas)),
        np.log1p((inner[:, 0] - inner[:, 1]).clip(0) / np.sqrt(proposals.areas)),
        np.sqrt(spread.clip(0)),
        (flat_overlap * (np.unique(leaves.objects) > 0)).max(axis=1),
        in_flat.max(axis=1) / proposals.areas,
        proposals.areas / (high - low).prod(axis=1),
        proposals.mean(evidence.sums.measured),
        proposals.mean((leaves.objects == 0).astype(np.float32)),
        *np.log(high - low).T,
        *(low < RIM * size).T,
        *(high > (1 - RIM) * size).T,
    ]
    means = (sums[:, 1:] / np.maximum(sums[:, :1], 1) for sums in (inner, outer))
    return np.hstack([*means, np.transpose(columns)], dtype=np.float32)


def border_sums(proposals: Proposals, by_border: Floats) -> tuple[Floats, Floats]:
    """Sum rows, one for each pair of leaves, over the borders inside each proposal and along its outline."""
    count, (a, b) = len(proposals.leaves), proposals.leaves.pairs.T
    larger = proposals.members[count:]
    inner = np.vstack(
        [
            np.zeros((count, by_border.shape[1]), np.float32),
            sum_members(larger[:, a] & larger[:, b], by_border),
        ]
    )
    by_leaf = (sum_rows(by_border, a, count) + sum_rows(by_border, b, count)).astype(np.float32)
    return inner, np.maximum(proposals.sum(by_leaf) - 2 * inner, 0)


@kernel
def _boxes(members: Bools, by_leaf: Ints) -> Ints:
    boxes = np.empty((len(members), 4), np.int32)
    for row in range(len(members)):
        left = top = 1 << 30
        right = bottom = 0
        for leaf in range(len(by_leaf)):
            if members[row, leaf]:
                left, top = min(left, by_leaf[leaf, 0]), min(top, by_leaf[leaf, 1])
                right, bottom = max(right, by_leaf[leaf, 2]), max(bottom, by_leaf[leaf, 3])
        boxes[row] = left, top, right, bottom
    return boxes
