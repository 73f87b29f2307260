"""Which neighbouring leaves belong to one object. This learned boundary stands in for the paper's gPb.

One network embeds each leaf so that the leaves of an object lie close together. A second judges each border
from the two embeddings and from what colour, depth and Ückermann's tree show there. Neither knows classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from hier_seg.arrays import Floats
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head

PLACE = 32
"""The embedding's first channels, in which distance tells objects apart. The rest describe the leaf."""
BORDER_OUTPUTS = ("same_object", "same_door")


@dataclass(frozen=True, eq=False)
class Affinity:
    """What belongs together in one frame."""

    embedding: Floats
    """(leaves, `PLACE`)."""
    bonds: Floats
    """By pair of `Leaves.pairs`: the probability that both leaves are in one object."""
    door_bonds: Floats
    """Likewise, that two leaves of doors are in the same door."""


def judge_borders(evidence: Evidence, embedder: Head, judge: Head) -> Affinity:
    """Run both networks."""
    embedded = embedder.outputs(leaf_inputs(evidence))
    a, b = embedded[evidence.leaves.pairs.T]
    inputs = np.hstack([np.abs(a - b), (a + b)[:, PLACE:], border_cues(evidence)])
    bonds, door_bonds = expit(judge.outputs(inputs)).T
    return Affinity(embedded[:, :PLACE], bonds, door_bonds)


def leaf_inputs(evidence: Evidence) -> Floats:
    """Wu's features of each leaf, with its area, colour, depth's coverage and place in the flat cut."""
    leaves = evidence.leaves
    extra = [np.log(leaves.areas), evidence.sums.measured, leaves.objects == 0, leaves.objects > 0]
    return np.hstack([evidence.features, leaves.colors, np.transpose(extra)], dtype=np.float32)


def border_cues(evidence: Evidence) -> Floats:
    """A row for each pair of leaves, the same whichever of the two comes first."""
    leaves, sums = evidence.leaves, evidence.sums
    ends = leaves.pairs.T
    (normal_a, normal_b), (centre_a, centre_b) = sums.normals[ends], sums.centres[ends]
    (object_a, object_b), (patch_a, patch_b) = leaves.objects[ends], leaves.patches[ends]
    measured = np.minimum(*sums.measured[ends]) > 0.1
    apart = (centre_b - centre_a) / (np.minimum(*sums.depths[ends])[:, None] + 0.1)
    distance = np.linalg.norm(apart, axis=1) + 1e-4
    off_a, off_b = (normal_a * apart).sum(axis=1), -(normal_b * apart).sum(axis=1)
    by_depth = [
        np.ones(len(apart)),
        (normal_a * normal_b).sum(axis=1),
        (off_a + off_b) / distance,  # Positive where the two meet in a concave edge.
        np.arcsinh(100 * np.minimum(off_a, off_b)),
        np.arcsinh(100 * np.maximum(off_a, off_b)),
        np.log(distance),
        np.abs(apart[:, 2]) / distance,
        (normal_a[:, 2] - normal_b[:, 2]) * np.sign(apart[:, 2]),  # Positive where one stands on the other.
        patch_a == patch_b,
        (object_a == object_b) & (object_a > 0),
        (object_a == 0) & (object_b == 0),
        (object_a == 0) != (object_b == 0),
    ]
    box_a, box_b = leaves.boxes[ends]
    shift = np.abs((box_a - box_b).reshape(-1, 2, 2).sum(axis=1))
    by_image = [
        np.log(leaves.lengths),
        np.log(np.minimum(*leaves.areas[ends])),
        *np.sqrt(np.abs(np.subtract(*leaves.colors[ends]))).T,
        shift[:, 0] / (shift.sum(axis=1) + 1),
    ]
    return np.hstack(
        [leaves.borders, np.transpose(by_depth * measured), np.transpose(by_image)], dtype=np.float32
    )
