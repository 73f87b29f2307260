"""From labelled frame folders to a head."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import vstack

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.evidence import gather_evidence
from hier_seg.labeling.fitting import fit_mlp, fit_ridge
from hier_seg.labeling.head import Head, shipped_head
from hier_seg.labeling.proposals.affinity import judge_borders
from hier_seg.labeling.training.classes import Truth
from hier_seg.labeling.training.examples import Examples, count_in_leaves, examples_of
from hier_seg.labeling.training.views import view_of
from hier_seg.segmentation.segmenter import Segmenter

Progress = Callable[[Sequence[Any], str], Iterable[Any]]
"""Wraps a sequence of steps under a title, as tqdm does."""

_DRAWS_PER_ROW = 2
_MIN_DRAWS = 150_000
_BALANCE = 0.45
_GIVEN_BACK = 0.15
"""Of the balance, after the fit. Rare classes need their extra draws, but then claim too many pixels."""


def collect_examples(
    folders: Sequence[FrameFolder],
    hierarchy: Hierarchy,
    backbone: Callable[[Image], Floats],
    *,
    merged: Collection[str] = (),
    views: int = 4,
    progress: Progress = lambda steps, title: steps,
) -> Iterator[Examples]:
    """Examples from `views` seeded views of every frame."""
    segmenter = Segmenter()
    for truth in [Truth(folder, hierarchy, merged) for folder in folders]:
        for index, name in enumerate(progress(truth.folder.names, truth.folder.path.name)):
            frame, ids = truth.folder[name], truth[name]
            for view in range(views):
                rng = np.random.default_rng([index, view])
                seen, seen_ids = view_of(frame, ids, view, rng)
                segmenter.reset()
                evidence = gather_evidence(seen, segmenter.segment, backbone)
                affinity = judge_borders(evidence, shipped_head("embedding"), shipped_head("borders"))
                counts = count_in_leaves(evidence.leaves.image, seen_ids)
                yield examples_of(evidence, affinity, *counts, len(hierarchy), rng)


def fit_head(
    examples: Iterable[Examples],
    hierarchy: Hierarchy,
    *,
    ridge: bool = False,
    progress: Progress = lambda steps, title: steps,
) -> Head:
    """A head for the labels that occur in the examples: one hidden layer, or the paper's ridge regression."""
    batches = list(examples)
    features, shares = np.vstack([x.features for x in batches]), vstack([x.shares for x in batches])
    ids = np.flatnonzero(shares.sum(axis=0))
    if len(ids) < 2:
        raise InputError("the label images hold fewer than two classes: there is nothing to tell apart")
    classes, targets = [hierarchy.names[n] for n in ids], shares[:, ids].toarray().astype(np.float32)
    if ridge:
        return fit_ridge(features, targets / targets.sum(axis=1, keepdims=True), classes)
    draws = max(_DRAWS_PER_ROW * len(features), _MIN_DRAWS)
    head = fit_mlp(
        features,
        targets,
        classes,
        draws=draws,
        balance=_BALANCE,
        progress=lambda steps: progress(steps, "fit"),
    )
    *inner, last = head.biases
    return replace(head, biases=(*inner, last + _GIVEN_BACK * np.log(targets.sum(axis=0))))
