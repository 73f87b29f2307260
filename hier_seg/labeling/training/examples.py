"""Training examples: the features of a frame's segments, and each class's share of them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import describe, without_depth
from hier_seg.labeling.proposals.affinity import Affinity
from hier_seg.labeling.proposals.trees import TREES, grow_trees
from hier_seg.labeling.training.classes import UNLABELLED

_TREE_WEIGHT = 0.5
_WITHOUT_DEPTH = 0.12  # The share of examples that lose their geometry, for holes and plain photos.
ROWS_PER_VIEW = 300


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of features, and how much each row counts towards each label id."""

    features: Floats
    shares: csr_array


def count_in_leaves(leaves: Ints, ids: Ints) -> tuple[Ints, Floats]:
    """The ids that an image of the ground truth holds, and (leaves, ids) the pixels of each."""
    resampled = resample_ids(np.ascontiguousarray(ids), *leaves.shape[::-1])
    present, column = np.unique(resampled, return_inverse=True)
    count, known = leaves.max() + 1, present != UNLABELLED
    table = np.bincount(leaves.ravel() * len(present) + column.ravel(), minlength=count * len(present))
    return present[known], table.reshape(count, -1)[:, known].astype(np.float32)


def examples_of(
    evidence: Evidence,
    affinity: Affinity,
    labels: Ints,
    counts: Floats,
    label_count: int,
    rng: np.random.Generator,
) -> Examples:
    """A sample of a frame's leaves and larger segments. `labels` and `counts` are from `count_in_leaves`."""
    leaves = evidence.leaves
    # With no head yet, the category tree grows on the true shares.
    segments = grow_trees(TREES, evidence, affinity, counts / leaves.areas[:, None])
    members = np.vstack([np.eye(len(leaves), dtype=bool), segments])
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
