"""Scores of the flat cut against object labels, such as those of the Object Segmentation Database."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from hier_seg.arrays import Bools, Ints
from hier_seg.datasets.folder import FrameFolder
from hier_seg.errors import InputError
from hier_seg.frame import Frame
from hier_seg.segmentation.segmenter import Segmenter

FIRST_OBJECT = 20
"""OSD's labels: 1 to 9 are the table, and from here on the tens are the object and the units its face."""
TOLERANCE = 3
"""Pixels by which a boundary may be off."""
GOOD_F = 0.75


@dataclass(frozen=True)
class SegmentationScores:
    """All in percent."""

    overlap_precision: float
    overlap_recall: float
    overlap_f: float
    boundary_precision: float
    boundary_recall: float
    boundary_f: float
    good_objects: float
    """True objects that are matched with an F above 0.75."""
    true_positive: float
    """The share of a true object that its most overlapping segment covers."""
    false_positive: float
    """The share of that segment that lies outside the object."""

    @classmethod
    def mean(cls, scores: Iterable["SegmentationScores"]) -> "SegmentationScores":
        rows = [astuple(score) for score in scores]
        if not rows:
            raise InputError("there is no frame with object labels to score")
        return cls(*np.mean(rows, axis=0).tolist())


def is_object_folder(folder: Path) -> bool:
    """Whether a folder's `label/` holds OSD's object labels and not classes, judged by its first frames."""
    frames = FrameFolder(folder)
    if not (folder / "label").is_dir():
        return False
    for name in frames.names[:10]:
        values = np.unique(frames.label(name))
        objects = values[values >= 10]
        # Every object has a first face, and objects are numbered from 2.
        if (
            FIRST_OBJECT not in objects
            or objects[0] < FIRST_OBJECT
            or not np.isin(objects // 10 * 10, values).all()
        ):
            return False
    return True


def true_objects(labels: Ints) -> Ints:
    """Object ids from OSD's labels, with 0 for the table and for no data."""
    return np.where(labels >= FIRST_OBJECT, labels // 10, 0)


def evaluate_segmentation(
    labelled: Iterable[tuple[Frame, Ints]], segmenter: Segmenter | None = None
) -> SegmentationScores:
    """Segment frames, score each against its OSD labels, and average."""
    cut = (segmenter or Segmenter()).segment
    return SegmentationScores.mean(
        score_objects(cut(frame).object_image(*labels.shape[::-1]), true_objects(labels))
        for frame, labels in labelled
    )


def score_objects(predicted: Ints, truth: Ints) -> SegmentationScores:
    """Score one image of object ids against another. 0 is background in both."""
    guesses, objects = (np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1 for ids in (predicted, truth))
    if not len(guesses) or not len(objects):
        perfect = 100.0 * (len(guesses) == len(objects))
        return SegmentationScores(*[perfect] * 8 + [0.0])
    shape = (objects[-1] + 1, guesses[-1] + 1)
    cells = truth.astype(np.int64) * shape[1] + predicted
    table = np.bincount(cells.ravel(), minlength=shape[0] * shape[1]).reshape(shape)
    true_sizes, sizes, common = (
        table.sum(axis=1)[objects],
        table.sum(axis=0)[guesses],
        table[objects][:, guesses],
    )
    f = 2 * common / (true_sizes[:, None] + sizes)
    rows, columns = linear_sum_assignment(-f)
    matched = common[rows, columns].sum()
    overlap = _precision_recall_f(matched, matched, sizes.sum(), true_sizes.sum())
    boundary = _boundary_scores(predicted, truth, zip(guesses[columns], objects[rows], strict=True))
    best, hit = common.argmax(axis=1), common.max(axis=1)
    good = np.count_nonzero(f[rows, columns] > GOOD_F) / len(objects)
    spill = np.where(hit > 0, 1 - hit / sizes[best], 0)
    return SegmentationScores(
        *(100 * float(x) for x in (*overlap, *boundary, good, np.mean(hit / true_sizes), spill.mean()))
    )


def _precision_recall_f(right: int, found: int, predicted: int, true: int) -> tuple[float, float, float]:
    precision, recall = right / max(predicted, 1), found / max(true, 1)
    return precision, recall, 2 * precision * recall / (precision + recall) if right or found else 0.0


def _boundary(ids: Ints) -> Ints:
    """The ids of the pixels that have a 4-neighbour with another id; 0 elsewhere."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return np.asarray(ids * (cv2.morphologyEx(ids.astype(np.uint16), cv2.MORPH_GRADIENT, cross) > 0))


def _near(mask: Bools) -> Bools:
    offsets = np.arange(-TOLERANCE, TOLERANCE + 1)
    disc = np.hypot(offsets, offsets[:, None]) <= TOLERANCE
    return np.asarray(cv2.dilate(mask.view(np.uint8), disc.view(np.uint8)) > 0)


def _boundary_scores(
    predicted: Ints, truth: Ints, matches: Iterable[tuple[int, int]]
) -> tuple[float, float, float]:
    drawn, true, right, found = _boundary(predicted), _boundary(truth), 0, 0
    for guess, target in matches:
        guessed, wanted = drawn == guess, true == target
        right += np.count_nonzero(guessed & _near(wanted))
        found += np.count_nonzero(wanted & _near(guessed))
    return _precision_recall_f(right, found, np.count_nonzero(drawn), np.count_nonzero(true))
