"""Training examples: the features of a frame's segments, and each class's share of them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import describe, without_depth
from hier_seg.labeling.training.classes import UNLABELLED
from hier_seg.labeling.trees import TREES, grow_trees, with_leaves

_TREE_WEIGHT = 0.5
_WITHOUT_DEPTH = 0.12  # The share of examples that lose their geometry, for holes and plain photos.
ROWS_PER_VIEW = 300


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of features, and how much each row counts towards each label id."""

    features: Floats
    shares: csr_array


def examples_of(evidence: Evidence, truth: Ints, label_count: int, rng: np.random.Generator) -> Examples:
    """A sample of a frame's leaves and larger segments."""
    leaves = evidence.leaves
    ids = resample_ids(np.ascontiguousarray(truth), *leaves.image.shape[::-1]).ravel()
    known = ids != UNLABELLED
    labels, column = np.unique(ids[known], return_inverse=True)
    counts = np.zeros((len(leaves), len(labels)), np.float32)
    np.add.at(counts, (leaves.image.ravel()[known], column), 1)

    # With no head yet, the category tree grows on the true shares.
    trees = grow_trees(TREES, leaves, evidence.tree, evidence.sums, counts / leaves.areas[:, None])
    members = with_leaves(len(leaves), trees.values())
    members = members[members @ counts.any(axis=1)]
    members = members[rng.permutation(len(members))[:ROWS_PER_VIEW]]
    sizes = members.sum(axis=1, keepdims=True)
    weights = (members @ counts) * np.where(sizes > 1, _TREE_WEIGHT / np.sqrt(sizes), 1)

    features = describe(evidence.sums, members)
    blind = rng.random(len(features)) < _WITHOUT_DEPTH
    features[blind] = without_depth(features[blind])
    rows, columns = np.nonzero(weights)
    shares = csr_array(
        (weights[rows, columns].astype(np.float32), (rows, labels[columns])),
        shape=(len(members), label_count),
    )
    return Examples(features.astype(np.float16), shares)
