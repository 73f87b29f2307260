"""The words that describe each label, and their embeddings."""

from collections.abc import Iterable, Sequence
from functools import cache as remembered
from pathlib import Path

import numpy as np
import yaml

from hier_seg.arrays import Floats
from hier_seg.hierarchy import UNKNOWN, Hierarchy, Role
from hier_seg.labeling.encoders import cache, siglip

_DATA = Path(__file__).parents[2] / "data"
SHIPPED = _DATA / "phrases.npz"
"""The default hierarchy's embeddings, written by tools/embed_phrases.py."""
COLOURS = ("red", "orange", "yellow", "green", "blue", "black", "white", "silver")


def describe(hierarchy: Hierarchy, name: str) -> list[str]:
    """A label's phrases. Without `looks_like`, fanta borrows from soda: "can of soda", "can of fanta"."""
    label = hierarchy[name]
    if name == UNKNOWN or label.role in (Role.SMALL, Role.OTHER):
        return []
    if label.looks_like:
        return list(label.looks_like)
    borrowed = [
        phrase.replace(_words(parent), _words(name))
        for parent in label.type_of
        for phrase in hierarchy[parent].looks_like
        if _words(parent) in phrase
    ]
    return [_words(name), *borrowed]


def in_colours(hierarchy: Hierarchy, name: str) -> list[str]:
    """A parent's phrases in each colour in turn, so that colour alone does not make a red can a Coke."""
    phrases = hierarchy[name].looks_like if hierarchy.subtypes(name) else ()
    return [f"{colour} {phrase}" for colour in COLOURS for phrase in phrases]


@remembered
def lexicon() -> tuple[str, ...]:
    """Common things, whether or not a hierarchy lists them."""
    groups = yaml.safe_load((_DATA / "lexicon.yaml").read_bytes())
    return tuple(entry for entries in groups.values() for entry in entries)


def is_kind_of(entry: str, phrase: str) -> bool:
    """Whether words alone say so: a "bottle of olive oil" is a "bottle", an "oil bottle" and "olive oil"."""
    holder, _, content = entry.partition(" of ")
    words = set(phrase.split()) - {"of"}
    head = phrase.partition(" of ")[0].rpartition(" ")[2]
    return words <= set(entry.split()) and head in (holder.rpartition(" ")[2], content.rpartition(" ")[2])


def describable(hierarchy: Hierarchy, names: Iterable[str]) -> set[str]:
    """The labels whose phrases are known to describe them. A user's `part_17` says nothing of its looks."""
    with np.load(SHIPPED) as shipped:
        known = set(shipped["prompts"].tolist())
    return {name for name in names if hierarchy[name].looks_like or prompt(_words(name)) in known}


def every_phrase(hierarchy: Hierarchy) -> list[str]:
    """All that scoring with this hierarchy may need."""
    own = (
        text for name in hierarchy.names for text in describe(hierarchy, name) + in_colours(hierarchy, name)
    )
    return sorted({*own, *lexicon()})


def prompt(phrase: str) -> str:
    return " ".join(f"a photo of a {phrase}.".lower().split())


def embed(phrases: Sequence[str], models_dir: Path | None) -> Floats:
    """Unit embeddings. The text tower runs only for phrases that are neither shipped nor cached."""
    stored = cache.load("phrases")
    cached = dict(zip(stored.get("prompts", ()), stored.get("vectors", ()), strict=True))
    with np.load(SHIPPED) as shipped:
        known = cached | dict(zip(shipped["prompts"], shipped["vectors"], strict=True))
    prompts = [prompt(phrase) for phrase in phrases]
    if new := sorted(set(prompts) - set(known)):
        cached.update(zip(new, siglip.embed_phrases(new, models_dir).astype(np.float16), strict=True))
        cache.store("phrases", prompts=list(cached), vectors=list(cached.values()))
        known |= cached
    return np.array([known[text] for text in prompts], np.float32)


def _words(name: str) -> str:
    return name.replace("_", " ")
