"""What the token heads make of one frame. Each reads only the tokens near a whole that needs it."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.boxes import HANDLE_OF
from hier_seg.labeling.parts.heads import PartHeads, share_of
from hier_seg.labeling.parts.masks import near, stretched
from hier_seg.labeling.parts.outline import working_frame
from hier_seg.labeling.regions import Draft
from hier_seg.segmentation.kernel import sum_rows

_UNREAD = 1e-9  # The share of every class at a token that no head has read. Shares are divided by.


class Looks:
    """The heads' shares for one frame, filled in as they are asked for."""

    def __init__(self, heads: PartHeads, evidence: Evidence, draft: Draft) -> None:
        self.heads, self.evidence, self._draft = heads, evidence, draft
        self._grids: dict[Head, Floats] = {}

    def shares(self, head: Head, regions: Collection[int], reach: int = 1) -> Floats:
        """A head's shares (rows, columns, classes), valid within `reach` tokens of some regions."""
        tokens = self.evidence.tokens
        if head not in self._grids:
            self._grids[head] = np.full((*tokens.shape[:2], len(head.classes)), _UNREAD, np.float32)
        grid, wanted = self._grids[head], np.zeros(max(self._draft.regions) + 1, np.float32)
        wanted[list(regions)] = 1
        new = (near(self._draft.instances, wanted, grid.shape, reach) > 0) & (grid.max(axis=-1) <= _UNREAD)
        if new.any():
            grid[new] = head.predict(tokens[new])
        return grid

    def door(self, door: str, regions: Collection[int]) -> Floats:
        """How much each token near some regions looks like a kind of door, its handle included."""
        return share_of(self.heads.doors, self.shares(self.heads.doors, regions), (door, HANDLE_OF[door]))

    def by_leaf(self, grid: Floats) -> Floats:
        """The mean of a token grid over each leaf."""
        leaves = self.evidence.leaves
        sums = sum_rows(stretched(grid, leaves.image.shape).reshape(-1, 1), leaves.image.ravel(), len(leaves))
        return np.asarray(sums[:, 0] / leaves.areas, np.float32)

    @cached_property
    def frame(self) -> Frame:
        """At the size for outlining."""
        return working_frame(self.evidence.frame)
