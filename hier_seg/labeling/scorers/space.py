"""From the head's class shares to Wu's unary terms for the labels of a hierarchy."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.errors import UnknownLabelError
from hier_seg.hierarchy import UNKNOWN, Hierarchy, Role, information_gain


class LabelSpace:
    """The labels that a head can give to objects: its classes and their ancestors.

    Information gain is counted among these alone, so adding `fanta` to a hierarchy does not shift how a room
    is labelled. A class that the hierarchy lacks is `unknown`, and one that is a part speaks for its whole.
    """

    def __init__(self, hierarchy: Hierarchy, classes: Sequence[str]) -> None:
        self.hierarchy = hierarchy
        self.classes = tuple(_resolved(hierarchy, name) for name in classes)
        self.objects = tuple((name, *hierarchy.wholes(name))[-1] for name in self.classes)
        """By class: the label of the object that it is, or is a part of."""
        self._kinds = [{name, *hierarchy.types(name)} for name in self.objects]
        object_ids = np.array([hierarchy.ids[name] for name in self.objects])
        ids = np.flatnonzero(hierarchy.closure[object_ids].any(axis=0))
        self.names = tuple(hierarchy.names[n] for n in ids)
        gain = information_gain(hierarchy.closure[np.ix_(ids, ids)])
        self._gain = (gain / gain.max() if gain.any() else gain + 1).astype(np.float32)
        self._within = hierarchy.closure[np.ix_(object_ids, ids)].astype(np.float32)
        # The head sees 14-pixel patches, too coarse to name a small thing. It only says that it is one.
        self._told = np.array([self.small_kind(name) in ("", name) for name in self.names])
        told = [self.small_kind(name) or name for name in self.objects]
        self._exactly = (np.array(told)[:, None] == self.names).astype(np.float32)

    def small_kind(self, name: str) -> str:
        """The label with the role `small` that a label is, or is a type of; else an empty string."""
        kinds = (name, *self.hierarchy.types(name))
        return next((kind for kind in kinds if self.hierarchy[kind].role == Role.SMALL), "")

    def under(self, kinds: Collection[str]) -> Bools:
        """By class: whether it is one of these labels or a type of one."""
        return np.array([not own.isdisjoint(kinds) for own in self._kinds])

    def scores(self, shares: Floats) -> Floats:
        """The paper's w: how much of each proposal is this label or one below it."""
        return np.asarray(np.minimum(shares @ self._within, 1))

    def purity(self, shares: Floats) -> Floats:
        """How much of each proposal is its likeliest class."""
        return np.asarray((shares @ self._exactly).max(axis=1))

    def best(self, shares: Floats, specificity: float, allowed: Collection[str] | None = None) -> Ints:
        """For each proposal, the index in `names` of the label with the greatest unary term, w r^eta.

        An infinite `specificity` never hedges: it weighs the trained classes alone, and equally.
        """
        if math.isinf(specificity):
            values, usable = shares @ self._exactly, self._exactly.any(axis=0)
        else:
            values, usable = self.scores(shares) * self._gain**specificity, self._told
        if allowed is not None:
            usable = usable & np.isin(self.names, list(allowed))
        return np.asarray(np.where(usable, values, np.float32(-1)).argmax(axis=1))


def _resolved(hierarchy: Hierarchy, name: str) -> str:
    try:
        return hierarchy.resolve(name)
    except UnknownLabelError:
        return UNKNOWN
