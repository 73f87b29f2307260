"""Trained parts as a scorer: proposals for the parts of the objects that the CRF is likely to choose."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.hierarchy import Hierarchy, Role
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.masks import Mask
from hier_seg.labeling.parts.doors import find_doors, speak_for_whole
from hier_seg.labeling.parts.furniture import divide, divisions
from hier_seg.labeling.parts.grids import token_shares
from hier_seg.labeling.parts.handles import find_handles
from hier_seg.labeling.parts.heads import PartHeads, share_of
from hier_seg.labeling.proposals.affinity import Affinity
from hier_seg.labeling.scorers.scores import Part
from hier_seg.labeling.scorers.space import LabelSpace
from hier_seg.segmentation.kernel import components

_MIN_WHOLE_AREA = 200  # Pixels of the working image. Two tokens: anything smaller shows no large parts.


class PartScorer:
    """Knows the parts that both the hierarchy and the heads have. It keeps nothing between frames."""

    def __init__(self, space: LabelSpace, folder: Path) -> None:
        """`folder` holds heads from `hier-seg train --parts`."""
        self._space, self._heads = space, PartHeads.load(folder)
        hierarchy, heads = space.hierarchy, self._heads
        own = {name for name in space.classes if hierarchy.wholes(name)}
        divided = {hierarchy.wholes(name)[-1] for name in own}  # The class head's own parts come first.
        known = {*heads.doors.classes, *heads.furniture.classes, *heads.mugs.classes}
        self._parts = [x for x in hierarchy.names if x in known and {*hierarchy.wholes(x)[-1:]} - divided]
        self._doors = [name for name in self._parts if hierarchy[name].role == Role.DOOR]
        self._divisions = divisions(hierarchy, heads.furniture.classes)
        self.labels = own.union(self._parts)

    def score_doors(self, evidence: Evidence) -> dict[str, Floats]:
        """For each kind of door, how much each leaf looks like it or its handle."""
        head, hierarchy = self._heads.doors, self._space.hierarchy
        if not self._doors:
            return {}
        shares = head.predict(evidence.sums.tokens / evidence.leaves.areas[:, None])
        return {
            door: share_of(head, shares, [door, *(x for x in self._parts if door in hierarchy.wholes(x))])
            for door in self._doors
        }

    def speak_for_wholes(self, evidence: Evidence, by_leaf: Floats, doors: dict[str, Floats]) -> Floats:
        """The class shares of the leaves, with each door counted for its whole."""
        for door, share in doors.items():
            if (whole := self._space.hierarchy.wholes(door)[-1]) in self._space.classes:
                by_leaf = speak_for_whole(
                    by_leaf, self._space.classes.index(whole), share, evidence.sums.measured
                )
        return by_leaf

    def propose(
        self,
        evidence: Evidence,
        affinity: Affinity,
        by_leaf: Floats,
        doors: dict[str, Floats],
        hierarchy: Hierarchy,
        objects: Sequence[tuple[str, Bools]],
    ) -> Iterator[Part]:
        """The parts of some `objects`, each a label of `hierarchy` and its leaves."""
        leaves, heads = evidence.leaves, self._heads

        def having(part: str) -> list[Bools]:
            whole = (part, *hierarchy.wholes(part))[-1]
            return [members for label, members in objects if hierarchy.is_a(label, whole)]

        def part_of(label: str, confidence: float, members: Bools, mask: Mask | None = None) -> Part:
            mask = (mask or leaves.mask(members)).resized(leaves.image.shape, evidence.frame.depth.shape)
            return Part(label, confidence, mask, members * leaves.areas / (members @ leaves.areas))

        for label, members, confidence in self._from_class_head(evidence, by_leaf):
            yield part_of(label, confidence, members)
        for door, shares in doors.items():
            owners = _owners(having(door), len(leaves))
            for members, confidence in find_doors(leaves, owners, shares, affinity.door_bonds):
                yield part_of(door, confidence, members)
        for whole, parts in self._divisions.items():
            wholes = (
                [x for x in having(whole) if x @ leaves.areas >= _MIN_WHOLE_AREA]
                if whole in hierarchy
                else []
            )
            if wholes:
                shares = token_shares(heads.furniture, evidence, np.any(wholes, axis=0), 1)
                grids = shares.transpose(2, 0, 1)[
                    [heads.furniture.classes.index(part.name) for part in parts]
                ]
            for members in wholes:
                found = divide(parts, grids, evidence.geometry, leaves.mask(members))
                yield from (part_of(x, sure, members, mask) for x, mask, sure in found if x in self._parts)
        for coarse, fine in ((heads.doors, heads.door_outline), (heads.mugs, heads.mug_outline)):
            kinds = [name for name in coarse.classes if name.endswith("handle")]
            labels = [hierarchy[x] for x in self._parts if x in kinds and hierarchy[x].role]
            if holders := [(members, label) for label in labels for members in having(label.name)]:
                owners = _owners([members for members, _ in holders], len(leaves))
                yield from find_handles(evidence, (coarse, fine), kinds, owners, [x for _, x in holders])

    def _from_class_head(self, evidence: Evidence, by_leaf: Floats) -> Iterator[tuple[str, Bools, float]]:
        """The connected leaves whose likeliest class is a part, or a part of that part."""
        leaves, space = evidence.leaves, self._space
        for part in self.labels.difference(self._parts):
            under = np.array([part in (name, *space.hierarchy.wholes(name)) for name in space.classes])
            inside = under[by_leaf.argmax(axis=1)]
            piece = components(len(leaves), leaves.pairs[inside[leaves.pairs].all(axis=1)])
            for members in np.unique(piece[inside])[:, None] == piece:
                yield (
                    part,
                    members,
                    float(np.average(by_leaf[members] @ under, weights=leaves.areas[members])),
                )


def _owners(wholes: Sequence[Bools], count: int) -> Ints:
    """Each leaf's whole, from 1, or 0."""
    return np.array([np.zeros(count, bool), *wholes]).argmax(axis=0)
