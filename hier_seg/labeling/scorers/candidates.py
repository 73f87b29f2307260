"""Which proposals are worth a crop, and in what order."""

from collections.abc import Sequence

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.hierarchy import UNKNOWN, Role
from hier_seg.labeling.scorers.scores import Scores
from hier_seg.labeling.scorers.shape import Shapes
from hier_seg.labeling.scorers.space import LabelSpace

MIN_AREA = 70
"""Pixels of the working image, or 280 at 640x480. The crop model names nothing smaller."""
MAX_SIZE = 0.6
"""Metres across, of something that a robot could carry."""
MIN_WHOLENESS = 0.3
MIN_SHARE = 0.05
"""Of the classes that the head may take such a thing for."""
SAME_OBJECT = 0.55
"""The intersection over union from which two proposals would give the same crop."""
MOST = 32
_AMPLE_AREA = 700  # Pixels of the working image. A larger proposal is no easier to name.


class Candidates:
    """Knows which classes of a head can hide a label that only crops can tell."""

    def __init__(self, space: LabelSpace) -> None:
        hierarchy = self._hierarchy = space.hierarchy
        wholes = [name for name in hierarchy.names[1:] if not hierarchy.wholes(name)]
        self.small = {name for name in wholes if space.small_kind(name) not in ("", name)}
        handles = {
            kind for name in hierarchy.names if hierarchy.wholes(name) for kind in hierarchy.types(name)
        }
        self.added = set(wholes) - set(space.names) - self.small - handles
        """The untrained labels that may be of any size."""
        self._space = space
        least = np.array([(hierarchy.inherited(name, "size") or (0,))[0] for name in space.objects])
        self._portable = ~space.under(hierarchy.with_role(Role.SURFACE)) & (least < MAX_SIZE / 2)
        self._smallest = space.under(hierarchy.with_role(Role.SMALL))

    def choose(self, scores: Scores, shapes: Shapes, attention: Sequence[str]) -> Ints:
        """The distinct proposals that may be a small thing or an added label, most urgent first."""
        proposals, shares = scores.proposals, scores.shares
        plausible = (shares @ self._portable) * (shapes.least_size < MAX_SIZE)
        urgency = (plausible + shares @ self._smallest) / 4 + self._kinship(shares, attention)
        if self.added:
            hiding = shares @ self._hiding(self.added)
            plausible = np.maximum(plausible, hiding)
            urgency += hiding / 4 + shares @ self._hiding(self.added.intersection(attention))
        usable = (
            (plausible > MIN_SHARE) & (proposals.wholeness > MIN_WHOLENESS) & (proposals.areas >= MIN_AREA)
        )
        rows: Ints = np.flatnonzero(usable)
        rows = proposals.distinct(
            rows[np.argsort(-proposals.wholeness[rows], kind="stable")], SAME_OBJECT, nested=True
        )
        urgency *= np.square(proposals.wholeness) * np.sqrt(np.minimum(proposals.areas, _AMPLE_AREA))
        return rows[np.argsort(-urgency[rows], kind="stable")][:MOST]

    def _hiding(self, added: set[str]) -> Floats:
        """By class: whether the head would give it to one of these labels."""
        hierarchy = self._hierarchy
        parents = {
            next((x for x in hierarchy.types(name) if x in self._space.names), UNKNOWN) for name in added
        }
        others = (UNKNOWN, *hierarchy.with_role(Role.OTHER, Role.SMALL)) if added else ()
        return (self._space.under(parents) | np.isin(self._space.objects, others)).astype(np.float32)

    def _kinship(self, shares: Floats, attention: Sequence[str]) -> Floats:
        """The share of classes that are of a wanted label's kinds, the nearer kinds counting more."""
        weights = np.zeros(shares.shape[1], np.float32)
        for wanted in attention:
            for steps, kind in enumerate((wanted, *self._hierarchy.types(wanted))):
                weights = np.maximum(weights, self._space.under([kind]) * np.float32(0.5**steps))
        return shares @ weights
