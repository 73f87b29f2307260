"""How the labels of a hierarchy compare with the classes of a folder's ground truth."""

from __future__ import annotations

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from hier_seg.arrays import Bools, Ints
from hier_seg.datasets.truth import class_names
from hier_seg.errors import InputError, UnknownLabelError
from hier_seg.hierarchy import UNKNOWN, Hierarchy, normalize

REST = "otherprop"
"""NYU's class for whatever fits no other."""
CATCH_ALLS = (UNKNOWN, REST, "otherfurniture", "otherstructure")


@dataclass(frozen=True, eq=False)
class Classes:
    """The ground truth's classes. Rows of a confusion matrix follow `names`; its columns are label ids."""

    hierarchy: Hierarchy
    by_id: Mapping[int, str]
    """The label that each id of the true images stands for."""
    finer: Mapping[str, str] = field(default_factory=dict)
    """The class of each name in a finer table, such as NYU's 894."""

    @classmethod
    def of(cls, folder: Path, hierarchy: Hierarchy) -> Classes:
        """Read a frame folder's tables."""
        try:
            by_id = {index: hierarchy.resolve(name) for index, name in class_names(folder).items()}
        except UnknownLabelError as error:
            raise InputError(f"the ground truth of {folder} has an {error}") from error
        return cls(hierarchy, by_id, _finer_classes(folder))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.by_id.values()))

    @cached_property
    def named(self) -> Bools:
        """By class: whether it is more than a catch-all."""
        return ~np.isin(self.names, CATCH_ALLS)

    def ids(self, names: tuple[str, ...]) -> list[int]:
        return [self.hierarchy.ids[name] for name in names]

    def count(self, truth: Ints, labels: Ints) -> Ints:
        """One frame's confusion matrix, without its unlabelled pixels."""
        if truth.shape != labels.shape:
            raise InputError(f"ground truth of shape {truth.shape} does not fit a frame of {labels.shape}")
        width = len(self.hierarchy)
        pairs = np.bincount((truth.astype(np.intp) * width + labels).ravel())
        by_id = np.pad(pairs, (0, -len(pairs) % width)).reshape(-1, width)
        counts = np.zeros((len(self.names), width), np.int64)
        for index in np.flatnonzero(by_id[1:].any(axis=1)) + 1:
            if index not in self.by_id:
                raise InputError(f"the ground truth uses the id {index}, which has no name: add one")
            counts[self.names.index(self.by_id[index])] += by_id[index]
        return counts

    def counts_as(self, label: str) -> str:
        """The class that a label is scored as: `fridge_door` is `fridge`, and `mug` is `otherprop`."""
        chain = (label, *self.hierarchy.ancestors(label))
        named = (name for name in chain if name in self.names and name not in CATCH_ALLS)
        listed = (name if name in self.names else self.finer.get(name) for name in chain)
        return next(named, None) or next(filter(None, listed), REST)

    @cached_property
    def counted(self) -> Bools:
        """`counted[label, class]`: `counts_as` as a matrix."""
        return np.array([self.counts_as(label) for label in self.hierarchy.names])[:, None] == self.names

    @cached_property
    def levels(self) -> tuple[tuple[str, ...], ...]:
        """For each level, what each class has been merged into. Level 0 is the classes themselves.

        A parent takes over one level above its highest child, so no level holds a class and its parent.
        """
        chains = [self._chain(name) for name in self.names]
        height: dict[str, int] = {}
        for chain in chains:
            for steps, name in enumerate(chain):
                height[name] = max(height.get(name, 0), steps)
        return tuple(
            tuple(next((n for n in chain[::-1] if height[n] <= level), chain[0]) for chain in chains)
            for level in range(max(height.values()) + 1)
        )

    def labels_under(self, names: tuple[str, ...]) -> Bools:
        """By label id: whether it is one of `names` or lies below one."""
        return np.asarray(self.hierarchy.closure[:, self.ids(names)].any(axis=1))

    def _chain(self, name: str) -> list[str]:
        above = self.hierarchy.ancestors(name)
        return [name, *(self._chain(above[0]) if above else ())]


def _finer_classes(folder: Path) -> dict[str, str]:
    for place in (folder, folder.resolve().parent):
        if (file := place / "classes_fine.tsv").is_file():
            rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines(), delimiter="\t")
            return {normalize(row["name"]): normalize(row["name40"]) for row in rows if row.get("name40")}
    return {}
