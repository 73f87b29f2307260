"""Measures of whole objects: panoptic quality (Kirillov et al., 2019) and the share that comes out whole."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array

from hier_seg.arrays import Floats, Ints
from hier_seg.evaluation.classes import Classes
from hier_seg.labeling.masks import piece_image
from hier_seg.labeling.result import Labeling

MIN_PIXELS = 768
"""A smaller piece counts in neither the truth nor the prediction."""
LARGE_PIXELS = 3000
"""From this size on, a true object counts towards `whole`."""
STUFF = ("wall", "floor", "ceiling")
"""The classes that are one segment each, however many pieces they show."""
_MATCH = 0.5


@dataclass(frozen=True)
class PanopticScores:
    """In percent. docs/evaluation.md defines each."""

    panoptic_quality: float
    whole: float
    large_objects: int


def outermost(labeling: Labeling) -> Ints:
    """The image of objects, in which each holds its parts."""
    whole_of = np.zeros(labeling.instances.max() + len(labeling.regions) + 1, np.uint16)
    for region in labeling.regions:
        whole_of[region.id] = whole_of[region.whole_id] if region.whole_id else region.id
    return whole_of.take(labeling.instances)


class PanopticTally:
    """Sums matches over the frames that it is given."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._stuff = np.isin(classes.names, STUFF)
        self._overlap, self._segments = np.zeros(len(classes.names)), np.zeros(len(classes.names))
        self.frames = self._whole = self._large = 0

    def add(self, labeling: Labeling, true_labels: Ints, true_instances: Ints) -> None:
        """Count one frame. `true_labels` holds the ids of the ground truth's classes."""
        classes = self._classes
        rows = np.full(max(classes.by_id) + 1, -1)
        rows[list(classes.by_id)] = [classes.names.index(name) for name in classes.by_id.values()]
        counted = np.where(classes.counted.any(axis=1), classes.counted.argmax(axis=1), -1)
        true, true_class = self._segments_of(true_instances * (true_labels > 0), rows[true_labels])
        found, found_class = self._segments_of(piece_image(outermost(labeling)), counted[labeling.labels])

        known = true_labels > 0
        shape = len(true_class), len(found_class)
        shared = coo_array((np.ones(np.count_nonzero(known)), (true[known], found[known])), shape).toarray()
        true_area, found_area = shared.sum(axis=1), shared.sum(axis=0)
        iou = shared / np.maximum(true_area[:, None] + found_area - shared, 1)
        true_counts = (true_area >= MIN_PIXELS) & (true_class >= 0)
        found_counts = (found_area >= MIN_PIXELS) & (found_class >= 0)
        matches = (iou > _MATCH) & true_counts[:, None] & found_counts & (true_class[:, None] == found_class)
        np.add.at(self._overlap, true_class[true_counts], (iou * matches).sum(axis=1)[true_counts])
        np.add.at(self._segments, np.append(true_class[true_counts], found_class[found_counts]), 1)

        large = (true_area >= LARGE_PIXELS) & ~self._stuff[true_class]
        self._whole += int(np.count_nonzero(iou[large].max(axis=1) > _MATCH))
        self.frames += 1
        self._large += int(np.count_nonzero(large))

    def scores(self) -> PanopticScores:
        # TP + FP / 2 + FN / 2 is half of all true and predicted segments.
        seen = self._segments > 0
        quality = np.mean(2 * self._overlap[seen] / self._segments[seen]) if seen.any() else 0.0
        return PanopticScores(100 * float(quality), 100 * self._whole / max(self._large, 1), self._large)

    def _segments_of(self, ids: Ints, classes: Ints) -> tuple[Ints, Ints]:
        """Each pixel's segment, and each segment's class, with all pieces of a stuff class as one."""
        count = len(self._stuff)
        segments = np.where(self._stuff[classes] & (classes >= 0), classes, ids.astype(np.intp) + count)
        class_of = np.full(segments.max() + 1, -1)
        class_of[segments] = classes
        class_of[count:][:1] = -1
        return segments, class_of


def object_overlaps(predicted: Ints, truth: Ints) -> Floats:
    """The F measure of each true object with the predicted one that it is matched to, one to one.

    0 is background in both images. Predicted objects that match none cost nothing, so the truth may mark only
    some of the things in view.
    """
    shared = coo_array((np.ones(truth.size), (truth.ravel(), predicted.ravel()))).toarray()
    f = (2 * shared / np.maximum(shared.sum(axis=1, keepdims=True) + shared.sum(axis=0), 1))[1:, 1:]
    f = f[shared[1:].any(axis=1)]
    rows, columns = linear_sum_assignment(-f)
    return np.bincount(rows, f[rows, columns], len(f)).astype(float)
