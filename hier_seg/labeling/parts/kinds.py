"""Which of a user's labels the shipped parts apply to. Answers are remembered: each frame asks hundreds."""

from functools import lru_cache

from hier_seg.hierarchy import Hierarchy

_REMEMBERED = 4096


@lru_cache(_REMEMBERED)
def kind_of(hierarchy: Hierarchy, label: str, kinds: tuple[str, ...]) -> str:
    """The first of `kinds` that a label is, or is a type of; else an empty string."""
    return next((kind for kind in kinds if hierarchy.is_a(label, kind)), "")


@lru_cache(_REMEMBERED)
def belongs(hierarchy: Hierarchy, part: str, whole: str) -> bool:
    """Whether a hierarchy has a part, and has it on this kind of whole."""
    return part in hierarchy and bool(kind_of(hierarchy, whole, hierarchy.wholes(part)))
