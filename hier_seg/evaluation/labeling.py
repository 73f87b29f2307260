"""Wu's measures (section VII) and the usual flat ones, each a function of one confusion matrix."""

from dataclasses import dataclass

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.errors import InputError
from hier_seg.evaluation.classes import Classes

HEDGED = "(hedged or other)"


@dataclass(frozen=True)
class LabelingScores:
    """In percent, but for the information gain. docs/evaluation.md defines each."""

    miou: float
    mean_class_recall: float
    pixel_accuracy: float
    cumulative_accuracy: float
    information_gain: float
    consistent: float
    """Pixels of named classes whose label is the truth, an ancestor or a descendant of it."""
    class_level: float
    """Pixels of named classes whose label is a named class or lies below one."""
    level_recall: tuple[float, ...]
    merged_recall: tuple[float, ...]
    class_iou: dict[str, float]
    class_recall: dict[str, float]


@dataclass(frozen=True)
class Confusion:
    """One level of Wu's figure 7: for each true class, the percent of its pixels given each column."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    percent: list[list[float]]
    groups: tuple[str, ...]
    """By row: what it is merged into at the next level."""


def score_labeling(counts: Ints, classes: Classes) -> LabelingScores:
    """Every measure of a sum of `classes.count` matrices."""
    if not counts.any():
        raise InputError("the ground truth labels no pixel: every id in label/ is 0")
    flat = counts @ classes.counted
    right, true = np.diag(flat), counts.sum(axis=1)
    present = true > 0
    iou = 100 * right[present] / (true + flat.sum(axis=0) - right)[present]
    recall = 100 * right[present] / true[present]
    names = np.array(classes.names)[present].tolist()

    closure, ids = classes.hierarchy.closure, classes.ids(classes.names)
    correct = counts * (closure[ids] | closure[:, ids].T)
    named = classes.named
    specific = closure[:, ids][:, named].any(axis=1)
    return LabelingScores(
        miou=float(iou.mean()),
        mean_class_recall=float(recall.mean()),
        pixel_accuracy=_percent(right, counts),
        cumulative_accuracy=_percent(correct, counts),
        information_gain=float(counts.sum(axis=0) @ classes.hierarchy.information_gain / counts.sum()),
        consistent=_percent(correct[named], counts[named]),
        class_level=_percent(counts[named][:, specific], counts[named]),
        level_recall=tuple(_mean_recall(correct, true, classes, level) for level in classes.levels),
        merged_recall=tuple(_mean_recall(counts, true, classes, level) for level in classes.levels),
        class_iou=dict(zip(names, iou.tolist(), strict=True)),
        class_recall=dict(zip(names, recall.tolist(), strict=True)),
    )


def confusions(counts: Ints, classes: Classes) -> list[Confusion]:
    """The confusion matrix of each level, with classes that share a parent side by side."""
    hierarchy, levels = classes.hierarchy, classes.levels
    order = sorted(np.flatnonzero(counts.any(axis=1)), key=lambda row: [level[row] for level in levels[::-1]])
    matrices = []
    for level, above in zip(levels, (*levels[1:], levels[-1]), strict=True):
        groups = {level[row]: above[row] for row in order}
        columns = (*groups, HEDGED)
        chains = ((name, *hierarchy.ancestors(name)) for name in hierarchy.names)
        given = np.array([next((name for name in chain if name in groups), HEDGED) for chain in chains])
        merged = (np.array(list(groups))[:, None] == level) @ counts @ (given[:, None] == columns)
        percent = 100 * merged / merged.sum(axis=1, keepdims=True)
        matrices.append(Confusion(tuple(groups), columns, percent.round(2).tolist(), tuple(groups.values())))
    return matrices


def _mean_recall(credited: Ints, true: Ints, classes: Classes, level: tuple[str, ...]) -> float:
    """Over a level's classes: the credited pixels of a class that were labelled as it or below it."""
    recalls = []
    for name in dict.fromkeys(level):
        members = np.array(level) == name
        if true[members].any():
            recalls.append(_percent(credited[members][:, classes.labels_under((name,))], true[members]))
    return float(np.mean(recalls))


def _percent(part: Floats | Ints, total: Ints) -> float:
    return float(100 * part.sum() / max(total.sum(), 1))
