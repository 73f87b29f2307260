"""Taught examples as a scorer: Ückermann's classifier over his tree, and learned appearance over crops."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.crops.cache import Crop
from hier_seg.labeling.crops.cutting import crop
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.masks import Mask
from hier_seg.labeling.scorers.scores import SURE, Name, Part, Scores, calibrated
from hier_seg.labeling.scorers.space import LabelSpace
from hier_seg.segmentation.appearance import Appearances, region_sums
from hier_seg.segmentation.classifier import Recognition
from hier_seg.segmentation.taught import TaughtObjects

WEIGHT = 3.0
"""What a user has taught outweighs a name from text."""


def embedder(encoder: Callable[[Image], Floats], frame: Frame) -> Callable[[Bools], Floats]:
    """How `TaughtObjects.teach` gets the embedding of a mask in this frame."""
    return lambda pixels: encoder(crop(frame.color, Mask.of(pixels)))


def recognised_segments(evidence: Evidence, recognitions: Sequence[Recognition]) -> Bools:
    """The leaves under each recognised node of Ückermann's tree."""
    rows = [np.isin(evidence.leaves.patches, evidence.tree.leaves_under(seen.node)) for seen in recognitions]
    return np.array(rows, bool).reshape(len(rows), len(evidence.leaves))


def appearances_of(evidence: Evidence, members: Bools) -> Appearances:
    """Ückermann's features of some sets of leaves."""
    leaves = evidence.leaves
    return Appearances.of(members @ region_sums(evidence.geometry.frame, leaves.image, len(leaves)))


def likeness_cues(
    embeddings: Floats, seen: Appearances, taught_embeddings: Floats, taught: Appearances
) -> Floats:
    """(seen, taught, cues): what the confidence that two views show one object is calibrated on."""
    colour = np.sqrt(np.abs(1 - np.sqrt(seen.histogram) @ np.sqrt(taught.histogram).T))
    size, brightness = (
        np.abs(getattr(seen, x)[:, None] - getattr(taught, x)) for x in ("size", "brightness")
    )
    return np.stack([embeddings @ taught_embeddings.T, colour, size, brightness], axis=-1)


def score_crops(
    scores: Scores, evidence: Evidence, taught: TaughtObjects, rows: Ints, crops: Sequence[Crop]
) -> Scores:
    """Name the candidates whose crops are like a taught view."""
    names, embeddings, features = taught.embedded
    seen = {int(row): x.embedding for row, x in zip(rows, crops, strict=True) if x.embedding is not None}
    seen = {row: x for row, x in seen.items() if scores.proposals.members[row] @ evidence.sums.measured > 0.5}
    if not names or not seen:
        return scores
    own = appearances_of(evidence, scores.proposals.members[list(seen)])
    confidences = calibrated(
        "taught", likeness_cues(np.array(list(seen.values())), own, embeddings, features)
    )
    found = (
        Name(row, names[likeness.argmax()], {names[likeness.argmax()]: float(likeness.max())}, WEIGHT)
        for row, likeness in zip(seen, confidences, strict=True)
        if likeness.max() >= SURE
    )
    return replace(scores, names=(*scores.names, *found))


def score_nodes(
    scores: Scores,
    evidence: Evidence,
    space: LabelSpace,
    hierarchy: Hierarchy,
    recognitions: Sequence[Recognition],
) -> Scores:
    """Name the recognised nodes. A part that has no whole around it stands alone."""
    proposals, names, parts = scores.proposals, list(scores.names), list(scores.parts)
    for seen, members in zip(recognitions, recognised_segments(evidence, recognitions), strict=True):
        if not members.any():
            continue
        row, wholes = int((proposals.members == members).all(axis=1).argmax()), hierarchy.wholes(seen.name)
        if wholes:
            patches = evidence.tree.leaf_image(*evidence.frame.depth.shape[::-1])
            mask = Mask.of(np.isin(patches, evidence.tree.leaves_under(seen.node)))
            parts.append(Part(seen.name, seen.confidence, mask, members / members.sum()))
        held = wholes and (seen.inside is not None or scores.shares[row] @ space.under(wholes) >= SURE)
        held = held or any(
            hierarchy.is_a(name.label, whole) and proposals.members[name.proposal][members].mean() > 0.5
            for name in names
            for whole in wholes
        )
        if not held:
            names.append(Name(row, seen.name, {seen.name: seen.confidence}, WEIGHT))
    return replace(scores, names=tuple(names), parts=tuple(parts))
