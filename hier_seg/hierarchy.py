"""Wu's semantic hierarchy graph: labels joined by is-type-of and is-part-of edges."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.errors import HierarchyError, UnknownLabelError

UNKNOWN = "unknown"
"""Label 0 of every hierarchy: a thing that fits nothing."""
MAX_LABELS = 5000
MAX_DEPTH = 32


def normalize(name: str) -> str:
    """Spell a name as labels are spelt: "Fridge handle" becomes `fridge_handle`."""
    return re.sub(r"[\s_\-\u2010-\u2015]+", "_", unicodedata.normalize("NFKC", name).lower()).strip("_")


def information_gain(closure: Bools) -> Floats:
    """Equation 3: r = log2 |C| - log2 (the number of labels at or below each label)."""
    return np.asarray(np.log2(len(closure) / closure.sum(axis=0)))


class Role(StrEnum):
    """What a label means to the labeler. docs/hierarchy.md describes each."""

    SMALL = "small"
    OTHER = "other"
    SURFACE = "surface"
    PICTURE = "picture"
    GLASS = "glass"
    DOOR = "door"
    HANDLE = "handle"
    RAISED_HANDLE = "raised_handle"
    TOP = "top"
    BACK = "back"
    LEG = "leg"


@dataclass(frozen=True)
class Label:
    """One entry of a hierarchy, with every name already normalised."""

    name: str
    type_of: tuple[str, ...] = ()
    part_of: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    interchangeable: bool = False
    """Whether the types of this label can stand in for each other."""
    found_in: tuple[str, ...] = ()
    """Where a search looks inside. Subtypes inherit it."""
    found_on: tuple[str, ...] = ()
    """Where a search looks on top. Subtypes inherit it."""
    looks_like: tuple[str, ...] = ()
    """Phrases for scoring from text, where the name alone is a poor description."""
    role: str = ""
    """A `Role`, or none."""
    size: tuple[float, ...] = ()
    """The least and the greatest usual length of the longest side, in metres. Subtypes inherit it."""
    thickness: tuple[float, ...] = ()
    """Likewise, how far it stands out from a wall or floor."""
    height: tuple[float, ...] = ()
    """Likewise, the height of its middle above the floor, or of a part above its whole's seat or top."""


class Hierarchy:
    """A checked, immutable label graph. A label's id is its index in `names`."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = (Label(UNKNOWN), *labels)
        if len(self.labels) - 1 > MAX_LABELS:
            raise HierarchyError(f"{len(self.labels) - 1} labels exceed the limit of {MAX_LABELS}")
        self.names = tuple(label.name for label in self.labels)
        self.ids = {name: index for index, name in enumerate(self.names)}
        self._spellings = _spellings(self.labels)
        self._check_references()
        self._types = self._graph("type_of")
        self._all = nx.compose(self._types, self._graph("part_of"))
        self._check_shape()
        self._kinds = {name: _above(self._types, name) for name in self.names}
        self._wholes: dict[str, tuple[str, ...]] = {}
        for name in reversed(list(nx.topological_sort(self._all))):
            direct = [whole for kind in (name, *self._kinds[name]) for whole in self[kind].part_of]
            self._wholes[name] = _once(*direct, *(far for near in direct for far in self._wholes[near]))
        self._ancestors = {name: _once(*self._wholes[name], *_above(self._all, name)) for name in self.names}

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.ids

    def __getitem__(self, name: str) -> Label:
        return self.labels[self.ids[name]]

    def extended(self, labels: Iterable[Label]) -> Hierarchy:
        """A hierarchy with more labels, in which the present ones keep their ids."""
        return Hierarchy((*self.labels[1:], *labels))

    def resolve(self, text: str) -> str:
        """The label that a user means by `text`, in any case and by any alias."""
        name = normalize(text)
        if name in self._spellings:
            return self._spellings[name]
        close = difflib.get_close_matches(name[:64], self._spellings, cutoff=0.7)
        nearest = ", ".join(dict.fromkeys(self._spellings[spelling] for spelling in close))
        cure = f"did you mean {nearest}?" if nearest else "add it to the hierarchy, or teach it"
        raise UnknownLabelError(f"unknown label {text[:64]!r}: {cure}")

    def ancestors(self, name: str) -> tuple[str, ...]:
        """Everything above a label: wholes before types, and nearest first."""
        return self._ancestors[name]

    def types(self, name: str) -> tuple[str, ...]:
        """What a label is a type of, nearest first."""
        return self._kinds[name]

    def wholes(self, name: str) -> tuple[str, ...]:
        """What a label is a part of, nearest first. A type of part has that part's wholes."""
        return self._wholes[name]

    def subtypes(self, name: str) -> tuple[str, ...]:
        """The labels that are directly a type of this one."""
        return tuple(self._types.predecessors(name))

    def inherited(self, name: str, setting: str) -> Any:
        """A label's own value for a setting, or else that of the nearest kind that has one."""
        values = [getattr(self[kind], setting) for kind in (name, *self._kinds[name])]
        return next(filter(None, values), values[0])

    def with_role(self, *roles: Role) -> tuple[str, ...]:
        """The labels that state one of these roles themselves."""
        return tuple(label.name for label in self.labels if label.role in roles)

    def is_a(self, name: str, kind: str) -> bool:
        """Whether `name` is `kind` or a type of it. A part is not a type of its whole."""
        return name == kind or kind in self._kinds[name]

    @cached_property
    def closure(self) -> Bools:
        """Wu's ancestor sets: `closure[k, z]` says that label z is k or an ancestor of k."""
        closure = np.eye(len(self), dtype=bool)
        for name, ancestors in self._ancestors.items():
            closure[self.ids[name], [self.ids[ancestor] for ancestor in ancestors]] = True
        return closure

    @cached_property
    def information_gain(self) -> Floats:
        """In bits, by label id. Saying `unknown` tells nothing."""
        return np.concatenate([[0.0], information_gain(self.closure[1:, 1:])])

    def _graph(self, relation: str) -> nx.DiGraph[str]:
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.names)
        graph.add_edges_from((x.name, above) for x in self.labels for above in getattr(x, relation))
        return graph

    def _check_references(self) -> None:
        for label in self.labels:
            for name in (*label.type_of, *label.part_of, *label.found_in, *label.found_on):
                if name not in self.ids or name == UNKNOWN:
                    close = difflib.get_close_matches(name, self.names[1:], n=1)
                    cure = f"did you mean {close[0]}?" if close else "add an entry for it"
                    raise HierarchyError(f"{label.name!r} refers to {name!r}, which is not a label: {cure}")

    def _check_shape(self) -> None:
        if not nx.is_directed_acyclic_graph(self._all):
            cycle = [below for below, _ in nx.find_cycle(self._all)]
            raise HierarchyError(f"the labels {' -> '.join([*cycle, cycle[0]])} form a cycle")
        chain = nx.dag_longest_path(self._all)
        if len(chain) > MAX_DEPTH:
            raise HierarchyError(f"{chain[0]!r} is {len(chain)} levels deep, past the limit of {MAX_DEPTH}")


def _above(graph: nx.DiGraph[str], name: str) -> tuple[str, ...]:
    return tuple(nx.single_source_shortest_path_length(graph, name))[1:]


def _once(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def _spellings(labels: tuple[Label, ...]) -> dict[str, str]:
    """Map each name and alias to its label."""
    spellings: dict[str, str] = {}
    for label in labels:
        if label.name in spellings:
            reason = "is reserved" if label.name == UNKNOWN else "is listed twice"
            raise HierarchyError(f"the label {label.name!r} {reason}")
        spellings[label.name] = label.name
    for label in labels:
        for alias in label.aliases:
            if spellings.setdefault(alias, label.name) != label.name:
                raise HierarchyError(f"{alias!r} names both {spellings[alias]!r} and {label.name!r}")
    # A part answers to its whole's aliases too: refrigerator_handle is fridge_handle.
    aliases = {label.name: label.aliases for label in labels}
    for label in labels:
        whole, _, part = label.name.rpartition("_")
        for alias in aliases.get(whole, ()) if label.part_of else ():
            spellings.setdefault(f"{alias}_{part}", label.name)
    return spellings
