"""What the token heads make of one frame. Each runs only if the frame has a whole that needs it."""

from dataclasses import dataclass
from functools import cached_property

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import sum_tokens
from hier_seg.labeling.parts.boxes import HANDLE_OF
from hier_seg.labeling.parts.heads import PartHeads, predict_grid, share_of
from hier_seg.labeling.parts.outline import working_frame


@dataclass(frozen=True, eq=False)
class Looks:
    heads: PartHeads
    evidence: Evidence

    @cached_property
    def doors(self) -> Floats:
        return predict_grid(self.heads.doors, self.evidence.tokens)

    @cached_property
    def furniture(self) -> Floats:
        return predict_grid(self.heads.furniture, self.evidence.tokens)

    @cached_property
    def mugs(self) -> Floats:
        return predict_grid(self.heads.mugs, self.evidence.tokens)

    @cached_property
    def frame(self) -> Frame:
        """At the size for outlining."""
        return working_frame(self.evidence.frame)

    def door_by_leaf(self, door: str) -> Floats:
        """How much each leaf looks like a kind of door, its handle included."""
        return share_of(self.heads.doors, self._doors_by_leaf, (door, HANDLE_OF[door]))

    @cached_property
    def _doors_by_leaf(self) -> Floats:
        leaves = self.evidence.leaves
        return sum_tokens(leaves.image, len(leaves), self.doors) / leaves.areas[:, None]
