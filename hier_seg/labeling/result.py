"""What labelling gives: a label for each pixel, and the objects and parts that the pixels form."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from hier_seg.arrays import Bools, Ints


@dataclass(frozen=True)
class Region:
    """One object, or one part of an object, in the image."""

    id: int
    """From 1, unique within its frame."""
    whole_id: int
    """The region that this one is a part of, or 0."""
    label: str
    confidence: float
    ancestors: Mapping[str, float]
    """A confidence for each ancestor of the label, wholes before types and nearest first."""
    box: tuple[int, int, int, int]
    """Left, top, right and bottom, parts included; the last two are exclusive."""
    pixel: tuple[int, int]
    """A pixel (u, v) well inside the region."""
    pending: bool = False
    """Its crop has not been scored yet, so the label may still become more specific."""


@dataclass(frozen=True, eq=False)
class Labeling:
    """The labels of one frame, at that frame's size."""

    labels: Ints
    """uint16: the most specific label id of each pixel."""
    instances: Ints
    """uint16: the id of the innermost region at each pixel, or 0."""
    regions: tuple[Region, ...]
    """Each whole comes before its parts."""
    timings_ms: dict[str, float] = field(default_factory=dict)
    optimal: bool = True
    """Whether the solver proved its labelling the best before it reached its limit."""

    def mask(self, region: Region) -> Bools:
        """The pixels of a region and of its parts, within `region.box`."""
        ids = [region.id]
        for other in self.regions:
            if other.whole_id in ids:
                ids.append(other.id)
        left, top, right, bottom = region.box
        return np.isin(self.instances[top:bottom, left:right], ids, kind="sort")  # Quicker for few ids.
