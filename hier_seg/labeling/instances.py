"""From labelled leaves to objects, each with its parts inside it."""

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Intrinsics, resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.features import sum_members
from hier_seg.labeling.leaves import Leaves
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.scores import LabelSpace
from hier_seg.segmentation.kernel import components

_APART = 0.6  # Leaves are separate objects when depth jumps along this much of their border.
_CRUMB_AREA = 600  # Working pixels, or about four leaves.
_CRUMB_SHARE = 0.2


def group_leaves(
    hierarchy: Hierarchy, space: LabelSpace, leaves: Leaves, labels: Ints, scores: Floats, camera: Intrinsics
) -> Draft:
    """Join touching leaves into regions, outermost wholes first.

    `labels` holds each leaf's index into `space`, and `scores` its score for every label there.
    """
    columns = {name: column for column, name in enumerate(space.names)}
    present, chain_of = np.unique(labels, return_inverse=True)
    chains = [[columns[name] for name in _nesting(hierarchy, space.names[k])] for k in present]
    weighted = scores * leaves.areas[:, None]
    region_of = np.zeros(len(leaves), np.uint16)
    draft = Draft(hierarchy, region_of)
    for depth in range(max(map(len, chains))):
        keys = np.array([chain[depth] if depth < len(chain) else -1 for chain in chains])[chain_of]
        pieces = _pieces(leaves, keys, region_of)
        means = sum_members(pieces, weighted) / (pieces @ leaves.areas)[:, None]
        for piece, leaf, mean in zip(pieces, pieces.argmax(axis=1), means.tolist(), strict=True):
            name = space.names[keys[leaf]]
            ancestors = {above: mean[columns[above]] for above in hierarchy.ancestors(name)}
            region_id, whole_id = len(draft.regions) + 1, int(region_of[leaf])
            draft.name(region_id, name, mean[columns[name]], whole_id=whole_id, ancestors=ancestors)
            region_of[piece] = region_id
    draft.instances = resample_ids(region_of.take(leaves.image), camera.width, camera.height)
    return draft


def _nesting(hierarchy: Hierarchy, name: str) -> list[str]:
    """A label after its wholes, such as fridge, fridge_door, fridge_handle."""
    wholes = hierarchy.wholes(name)
    return [*_nesting(hierarchy, wholes[0]), name] if wholes else [name]


def _pieces(leaves: Leaves, keys: Ints, wholes: Ints) -> Bools:
    """The connected sets of leaves that share a key and a whole, but for those with a key of -1."""
    a, b = leaves.pairs.T
    alike = (keys[a] == keys[b]) & (wholes[a] == wholes[b])
    piece_of = components(len(leaves), leaves.pairs[alike & (leaves.gaps < _APART)])
    piece_of = _without_crumbs(piece_of, leaves.pairs[alike], leaves.areas)
    return np.asarray(np.unique(piece_of[keys >= 0])[:, None] == piece_of)


def _without_crumbs(piece_of: Ints, pairs: Ints, areas: Floats) -> Ints:
    """Join a small piece to a far larger one beside it: it is an arm or a leg, not a second chair."""
    sizes = np.bincount(piece_of, areas)
    crumb, host = piece_of[np.vstack([pairs, pairs[:, ::-1]])].T
    joins = np.flatnonzero(sizes[crumb] < np.minimum(_CRUMB_AREA, _CRUMB_SHARE * sizes[host]))
    joins = joins[np.argsort(-sizes[host[joins]], kind="stable")]
    joins = joins[np.unique(crumb[joins], return_index=True)[1]]  # One host each, so no crumb is a bridge.
    return np.asarray(components(len(sizes), np.stack([crumb[joins], host[joins]], axis=1))[piece_of])
