"""How often `find` points at the right thing, and how often it claims one that is not there."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.stats import binomtest

from hier_seg.arrays import Bools, Ints
from hier_seg.datasets.folder import Box
from hier_seg.errors import UnknownLabelError
from hier_seg.evaluation.classes import Classes
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.parts.boxes import box_mask, name_handles
from hier_seg.tasks.find import Answer, Match

MIN_PIXELS = 3000
"""In a label image, a smaller sighting counts as neither present nor absent."""
HANDLE_MARGIN = 5
"""Pixels around a handle's box, which is often only ten wide."""
_BANDS = (0.5, 0.7, 0.9, 1)


@dataclass(frozen=True, eq=False)
class Sighting:
    """Where a frame's ground truth has a target."""

    mask: Bools
    present: bool


@dataclass
class FindingScores:
    """The tally of one target over frames. Only exact matches count as finds."""

    present: int = 0
    absent: int = 0
    missed: list[str] = field(default_factory=list)
    """Frames with the target, in which the answer was not on it."""
    invented: list[str] = field(default_factory=list)
    """Frames without the target, in which it was found."""
    finds: list[tuple[float, bool]] = field(default_factory=list)
    """The confidence of each find, and whether it was on the target."""

    def add(self, frame: str, answer: Answer, truth: Sighting) -> None:
        pixel = answer.object.seen.pixel if answer.object and answer.match is Match.EXACT else None
        if pixel is not None:
            self.finds.append((answer.confidence, bool(truth.mask[pixel[1], pixel[0]])))
        if truth.present:
            self.present += 1
            if pixel is None or not truth.mask[pixel[1], pixel[0]]:
                self.missed.append(frame)
        elif not truth.mask.any():
            self.absent += 1
            if pixel is not None:
                self.invented.append(frame)

    @property
    def found(self) -> float | None:
        """Percent of the frames with the target."""
        return 100 - 100 * len(self.missed) / self.present if self.present else None

    def summary(self) -> dict[str, Any]:
        """As plain data."""
        intervals = {
            "found_interval": interval(self.present - len(self.missed), self.present),
            "false_finds_interval": interval(len(self.invented), self.absent),
        }
        return {"found": self.found, "false_finds": self.false_finds, **intervals, **asdict(self)}

    @property
    def false_finds(self) -> float | None:
        """Percent of the frames without it."""
        return 100 * len(self.invented) / self.absent if self.absent else None


def interval(count: int, total: int) -> tuple[float, float] | None:
    """Wilson's 95% interval for a share, in percent."""
    bounds = binomtest(count, total).proportion_ci(method="wilson") if total else None
    return (100 * float(bounds.low), 100 * float(bounds.high)) if bounds else None


def reliability(finds: Sequence[tuple[float, bool]]) -> dict[str, dict[str, float]]:
    """By band of confidence: the number of finds, their mean confidence, and the percent that are right."""
    confidences, right = np.reshape(finds, (-1, 2)).T
    band = np.digitize(confidences, _BANDS[1:-1])
    bands = {f"{low} to {high}": band == n for n, (low, high) in enumerate(pairwise(_BANDS))}
    return {
        name: {
            "finds": int(own.sum()),
            "confidence": 100 * confidences[own].mean(),
            "right": 100 * right[own].mean(),
        }
        for name, own in bands.items()
        if own.any()
    }


def sighting_in_labels(target: str, truth: Ints, classes: Classes) -> Sighting:
    """The pixels whose class is the target, a type of it or a part of it."""
    under = classes.labels_under((target,))
    mask = np.isin(truth, [n for n, name in classes.by_id.items() if under[classes.hierarchy.ids[name]]])
    return Sighting(mask, np.count_nonzero(mask) >= MIN_PIXELS)


def sighting_in_boxes(
    target: str, boxes: Sequence[Box], hierarchy: Hierarchy, shape: tuple[int, ...]
) -> Sighting:
    """The pixels in the boxes of the target, of its types and of its parts."""
    own = [b for b in known_boxes(boxes, hierarchy) if target in (b.label, *hierarchy.ancestors(b.label))]
    return Sighting(box_mask(own, shape, HANDLE_MARGIN if hierarchy.is_a(target, "handle") else 0), bool(own))


def known_boxes(boxes: Sequence[Box], hierarchy: Hierarchy) -> list[Box]:
    """The boxes that name a label, under that label's own name."""
    known = []
    for box in name_handles(boxes):
        try:
            known.append(Box(hierarchy.resolve(box.label), box.box))
        except UnknownLabelError:
            continue
    return known
