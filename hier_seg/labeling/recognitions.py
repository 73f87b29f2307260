"""Taught objects as regions. What a user has taught overrules every other label."""

from collections.abc import Sequence

import numpy as np

from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling
from hier_seg.segmentation.classifier import Recognition
from hier_seg.segmentation.tree import SegmentTree


def add_recognitions(
    hierarchy: Hierarchy, labeling: Labeling, tree: SegmentTree, recognitions: Sequence[Recognition]
) -> Labeling:
    """Paint each recognised node over the labelling, and link a taught part to the whole around it."""
    if not recognitions:
        return labeling
    draft = Draft.of(hierarchy, labeling)
    leaves = tree.leaf_image(*labeling.labels.shape[::-1])
    for seen in recognitions:
        mask = np.isin(leaves, tree.leaves_under(seen.node))
        host = int(np.bincount(draft.instances[mask]).argmax())
        wholes = hierarchy.wholes(seen.name)
        while host and not any(hierarchy.is_a(draft.regions[host].label, whole) for whole in wholes):
            host = draft.regions[host].whole_id
        draft.add(mask, seen.name, seen.confidence, whole_id=host)
    return draft.finish()
