"""From the head's class shares to Wu's unary terms for the labels of a hierarchy."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from hier_seg.arrays import Floats
from hier_seg.errors import UnknownLabelError
from hier_seg.hierarchy import UNKNOWN, Hierarchy, information_gain


class LabelSpace:
    """The labels that a head can score: its classes and their ancestors.

    Information gain is counted among these alone, so adding `fanta` to a hierarchy does not shift how a room
    is labelled. A class that the hierarchy lacks is `unknown`.
    """

    def __init__(self, hierarchy: Hierarchy, classes: Sequence[str]) -> None:
        class_ids = np.array([hierarchy.ids[_resolved(hierarchy, name)] for name in classes])
        self.ids = np.flatnonzero(hierarchy.closure[class_ids].any(axis=0))
        self.names = tuple(hierarchy.names[n] for n in self.ids)
        closure = hierarchy.closure[np.ix_(self.ids, self.ids)]
        self.above = closure & ~np.eye(len(self.ids), dtype=bool)
        self.wholes = np.array([np.isin(self.names, hierarchy.wholes(name)) for name in self.names])
        gain = information_gain(closure)
        self._gain = (gain / gain.max() if gain.any() else gain + 1).astype(np.float32)
        self._exactly = (class_ids[:, None] == self.ids).astype(np.float32)
        self._within = self._exactly @ closure.astype(np.float32)
        self.trained = tuple(name for name, hit in zip(self.names, self._exactly.T, strict=True) if hit.any())

    def scores(self, shares: Floats) -> Floats:
        """The paper's w: how much of each segment is this label or one below it."""
        return np.asarray(np.minimum(shares @ self._within, 1))

    def values(self, shares: Floats, specificity: float, allowed: Collection[str] | None = None) -> Floats:
        """The unary term for one pixel, w r^eta, for each segment and label.

        An infinite `specificity` never hedges: it weighs the trained classes alone, and equally.
        """
        if math.isinf(specificity):
            values, usable = shares @ self._exactly, self._exactly.any(axis=0)
        else:
            values, usable = self.scores(shares) * self._gain**specificity, np.ones(len(self.ids), bool)
        if allowed is not None:
            usable &= np.isin(self.names, list(allowed))
        return np.where(usable, values, np.float32(-1))


def _resolved(hierarchy: Hierarchy, name: str) -> str:
    try:
        return hierarchy.resolve(name)
    except UnknownLabelError:
        return UNKNOWN
