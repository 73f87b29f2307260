"""Fitting the class head and the grouping heads, on all samples and on each half of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from grouping import fit_affinity, fit_wholeness, true_overlaps
from samples import Sample

from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.head import Head, load_head, save_head
from hier_seg.labeling.model_folder import CLASSES, OBJECTS
from hier_seg.labeling.proposals.affinity import Affinity, judge_borders
from hier_seg.labeling.proposals.objects import Proposals, wholeness_cues, with_leaves
from hier_seg.labeling.proposals.trees import TREES, grow_trees
from hier_seg.labeling.scorers.dense import score_leaves
from hier_seg.labeling.training.examples import examples_of
from hier_seg.labeling.training.train import fit_head

EPOCHS = 5
_LEAVES_PER_VIEW = 40
_DRAWS_PER_PROPOSAL = 4


def halves(work: Path) -> list[Path]:
    """The model folders that have not seen half 0, and half 1, of the frames."""
    return [work / f"without_{half}" for half in (0, 1)]


def head_in(folder: Path, name: str) -> Head:
    return load_head(folder / OBJECTS / f"{name}.npz")


def store(head: Head, folder: Path, name: str) -> None:
    (folder / OBJECTS).mkdir(parents=True, exist_ok=True)
    save_head(head, folder / OBJECTS / f"{name}.npz")


def train_affinity(samples: Sequence[Sample], folder: Path) -> None:
    for name, head in zip(("embedding", "borders"), fit_affinity(samples, EPOCHS), strict=True):
        store(head, folder, name)


def held_out_affinities(samples: Sequence[Sample], work: Path) -> list[Affinity]:
    heads = [(head_in(folder, "embedding"), head_in(folder, "borders")) for folder in halves(work)]
    return [judge_borders(sample.evidence, *heads[sample.fold % 2]) for sample in samples]


def train_classes(
    samples: Sequence[Sample], affinities: Sequence[Affinity], folders: dict[Path, set[int]]
) -> None:
    """Fit a class head into each folder, on the halves that it maps to."""
    hierarchy, rng = load_hierarchy(), np.random.default_rng(0)
    examples = [
        (
            sample.fold % 2,
            examples_of(sample.evidence, affinity, sample.label_ids, sample.labels, len(hierarchy), rng),
        )
        for sample, affinity in zip(samples, affinities, strict=True)
        if sample.labels.size
    ]
    for folder, used in folders.items():
        save_head(fit_head((rows for half, rows in examples if half in used), hierarchy), folder / CLASSES)


def train_wholeness(
    samples: Sequence[Sample], affinities: Sequence[Affinity], work: Path, folders: dict[Path, set[int]]
) -> None:
    """Likewise for wholeness. Its proposals come from heads that have not seen the frame, as in use."""
    classes, rng, rows = (
        [load_head(folder / CLASSES) for folder in halves(work)],
        np.random.default_rng(0),
        [],
    )
    for sample, affinity in zip(samples, affinities, strict=True):
        if sample.source == "doors":
            continue
        evidence, count = sample.evidence, len(sample.evidence.leaves)
        segments = grow_trees(
            TREES, evidence, affinity, score_leaves(classes[sample.fold % 2], evidence, affinity)
        )
        proposals: Proposals = with_leaves(evidence, segments)
        overlaps, known = true_overlaps(sample, proposals.members)
        kept = np.flatnonzero(known > 0.3)
        kept = kept[(kept >= count) | (rng.random(len(kept)) < _LEAVES_PER_VIEW / count)]
        inputs = np.hstack([proposals.features, wholeness_cues(evidence, affinity, proposals)])[kept]
        rows.append(
            (np.full(len(kept), sample.fold % 2), inputs.astype(np.float16), overlaps[kept], known[kept])
        )
    half, inputs, overlaps, weights = map(np.concatenate, zip(*rows, strict=True))
    for folder, used in folders.items():
        own = np.isin(half, list(used))
        head = fit_wholeness(
            inputs, overlaps, weights.astype(float) * own, _DRAWS_PER_PROPOSAL * int(own.sum())
        )
        store(head, folder, "wholeness")
