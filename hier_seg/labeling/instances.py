"""From labelled leaves to objects, each with its parts inside it."""

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import Intrinsics, resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.scores import LabelSpace
from hier_seg.segmentation.kernel import components

_APART = 0.6  # Leaves are separate objects when depth jumps along this much of their border.


def group_leaves(
    hierarchy: Hierarchy, space: LabelSpace, leaves: Leaves, labels: Ints, scores: Floats, camera: Intrinsics
) -> Draft:
    """Join touching leaves into regions, outermost wholes first.

    `labels` holds each leaf's index into `space`, and `scores` its score for every label there.
    """
    columns = {name: column for column, name in enumerate(space.names)}
    chains = {
        k: [columns[name] for name in _nesting(hierarchy, space.names[k])] for k in set(labels.tolist())
    }
    weighted = scores * leaves.areas[:, None]
    region_of = np.zeros(len(leaves), np.uint16)
    draft = Draft(hierarchy, region_of)
    for depth in range(max(map(len, chains.values()))):
        keys = np.array([chains[k][depth] if depth < len(chains[k]) else -1 for k in labels.tolist()])
        for piece in _pieces(leaves, keys, region_of):
            name = space.names[keys[piece[0]]]
            mean = weighted[piece].sum(axis=0) / leaves.areas[piece].sum()
            ancestors = {above: mean[columns[above]] for above in hierarchy.ancestors(name)}
            region_id, whole_id = len(draft.regions) + 1, int(region_of[piece[0]])
            draft.name(region_id, name, mean[columns[name]], whole_id=whole_id, ancestors=ancestors)
            region_of[piece] = region_id
    draft.instances = resample_ids(region_of.take(leaves.image), camera.width, camera.height)
    return draft


def _nesting(hierarchy: Hierarchy, name: str) -> list[str]:
    """A label after its wholes, such as fridge, fridge_door, fridge_handle."""
    wholes = hierarchy.wholes(name)
    return [*_nesting(hierarchy, wholes[0]), name] if wholes else [name]


def _pieces(leaves: Leaves, keys: Ints, wholes: Ints) -> list[Ints]:
    """The connected sets of leaves that share a key and a whole, but for those with a key of -1."""
    a, b = leaves.pairs.T
    joined = (keys[a] == keys[b]) & (wholes[a] == wholes[b]) & (leaves.gaps < _APART)
    piece_of = components(len(leaves), leaves.pairs[joined])
    pieces = (np.flatnonzero(piece_of == piece) for piece in range(piece_of.max() + 1))
    return [piece for piece in pieces if keys[piece[0]] >= 0]
