"""Which labels of a hierarchy the crops decide."""

from collections.abc import Collection

from hier_seg.hierarchy import UNKNOWN, Hierarchy

OBJECT, PROP = "object", "prop"
SMALL_THING = "otherprop"
"""The dense head sees 14-pixel patches, too coarse for the types of this label: it only suggests them."""
CATCH_ALLS = (UNKNOWN, SMALL_THING, "otherfurniture", "otherstructure")
"""What the head calls things that it has no class for."""


class Scope:
    """The labels, sorted by who can tell them."""

    def __init__(self, hierarchy: Hierarchy, trained: Collection[str]) -> None:
        self.hierarchy = hierarchy
        self.kinds = {name: (name, *hierarchy.types(name)) for name in hierarchy.names}
        """Each label, and then what it is a type of."""
        known = {UNKNOWN, *(kind for name in trained if name in hierarchy for kind in self.kinds[name])}
        parts = {name for name in hierarchy.names if hierarchy.wholes(name)}
        self.wholes = [name for name in hierarchy.names if name not in parts]
        self.small = {name for name in self.wholes if SMALL_THING in self.kinds[name][1:]}
        self.added = set(self.wholes) - known - self.small
        """The untrained labels that may be of any size."""
        self.suggested = self.small.intersection(trained)
        self.large = set(self.wholes).intersection(trained) - self.small - set(CATCH_ALLS)
        """The classes that the head decides. A crop only gives a second opinion on them."""
        self.open = self.small | self.added
        self.has_small_classes = SMALL_THING in known
        self.open_parts = sorted(parts - known)
        self.decided = {kind for name in (*self.open, *self.open_parts) for kind in self.kinds[name]}
        """The labels that a search cannot find without crops."""
        self._above_added = {kind for name in self.added for kind in self.kinds[name]}

    def is_loose(self, label: str) -> bool:
        """Whether a region with this label may be some small thing, which only its crop can name."""
        return label in self.small or label in (SMALL_THING, PROP, OBJECT, UNKNOWN)

    def may_be_added(self, label: str) -> bool:
        """Whether the head would give this label to something that a user has added."""
        return label in self._above_added or (label in CATCH_ALLS and bool(self.added))
