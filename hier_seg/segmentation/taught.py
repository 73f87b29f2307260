"""The objects that users have taught, and their file. See docs/teaching.md."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path

import filelock
import numpy as np
import platformdirs

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.errors import HierarchyError, InputError, ModelError, UnknownLabelError
from hier_seg.files import write_atomically
from hier_seg.frame import Frame
from hier_seg.hierarchy import UNKNOWN, Hierarchy, Label, normalize
from hier_seg.segmentation.appearance import BINS, RANGES, Appearances
from hier_seg.segmentation.classifier import Recognition, describe, pointed_at, recognise
from hier_seg.segmentation.tree import SegmentTree

FORMAT_VERSION = 2
"""Version 1 is the same, without embeddings."""
MAX_VIEWS = 2000
MAX_BYTES = 32_000_000
MAX_NAME = 64
EMBEDDING_CHANNELS = 768


@dataclass(frozen=True)
class Example:
    """One view of a taught object. The features are those of `Appearances`."""

    name: str
    new: bool
    """Whether the hierarchy lacked the name."""
    type_of: str
    part_of: str
    size: float
    elongation: float
    flatness: float
    brightness: float
    contrast: float
    histogram: list[float]
    embedding: list[float] = field(default_factory=list)
    """Of its crop, by the image-text model. Without one, only the other features are matched."""

    def __post_init__(self) -> None:
        names = (self.name, self.type_of, self.part_of)
        if self.name in ("", UNKNOWN) or any(name != normalize(name) for name in names):
            raise ValueError(f"{names} are not label names")
        values = [getattr(self, name) for name in RANGES] + self.histogram + self.embedding
        shares = (
            len(self.histogram) == BINS**2
            and len(self.embedding) in (0, EMBEDDING_CHANNELS)
            and min(self.histogram) >= 0
            and abs(sum(self.histogram) - 1) < 0.01
        )
        if not (shares and all(abs(value) < 100 for value in values)):
            raise ValueError(f"the features of {self.name!r} are out of range")


class TaughtObjects:
    """The examples in a file. Every change is written at once, and several processes may share the file."""

    def __init__(self, path: Path | None = None) -> None:
        """The default file is in the user's data folder. A file that does not exist yet is empty."""
        self.path = (path or platformdirs.user_data_path("hier_seg") / "taught.json").resolve()
        self._hold(())
        self._version: tuple[int, int] | None = None
        self.refresh()

    def refresh(self) -> bool:
        """Read the file again if it has changed, and say whether it had."""
        status = self.path.stat() if self.path.exists() else None
        version = (status.st_ino, status.st_mtime_ns) if status else None
        if version == self._version:
            return False
        self._hold(_read(self.path) if status else ())
        self._version = version
        return True

    def extend(self, hierarchy: Hierarchy) -> Hierarchy:
        """The hierarchy with the taught names that it lacks."""
        return self._extended(hierarchy, self.examples)

    def recognise(self, frame: Frame, tree: SegmentTree) -> list[Recognition]:
        """The taught objects in a frame, each before those inside it."""
        if not self.examples or not tree.leaf_count:
            return []
        names, wholes = [x.name for x in self.examples], [x.part_of for x in self.examples]
        return recognise(frame, tree, names, wholes, self._features)

    def teach(
        self,
        name: str,
        frame: Frame,
        tree: SegmentTree,
        pixels: Sequence[tuple[int, int]],
        hierarchy: Hierarchy,
        *,
        type_of: str = "",
        part_of: str = "",
        embed: Callable[[Bools], Floats] | None = None,
    ) -> tuple[str, Ints]:
        """Store a view of the object at `pixels` (u, v), or of just the branch there if it is a part.

        `hierarchy` is the one without taught names, and `embed` gives the embedding of a mask's crop.
        Returns the label, and the leaves that were learned.
        """
        with self._editing() as examples:
            if len(examples) >= MAX_VIEWS:
                raise InputError(f"{self.path} holds the limit of {MAX_VIEWS} views: remove some objects")
            label, new = _place(self.extend(hierarchy), hierarchy, name, type_of, part_of)
            leaves = pointed_at(frame, tree, pixels, part=bool(label.part_of))
            view = {key: rows[0].tolist() for key, rows in vars(describe(frame, tree, leaves)).items()}
            view["histogram"] = np.round(view["histogram"], 5).tolist()
            if embed and not label.part_of:
                mask = np.isin(tree.leaf_image(*frame.depth.shape[::-1]), leaves)
                view["embedding"] = np.round(embed(mask).astype(float), 4).tolist()
            examples.append(
                Example(label.name, new, "".join(label.type_of[:1]), "".join(label.part_of[:1]), **view)
            )
            self._extended(hierarchy, examples)  # Refuses a cycle before it is written.
        return label.name, leaves

    def remove(self, name: str) -> int:
        """Forget an object, and return how many views it had."""
        name = normalize(name)
        with self._editing() as examples:
            views = [example for example in examples if example.name == name]
            if not views:
                taught = ", ".join(dict.fromkeys(example.name for example in examples)) or "nothing"
                raise UnknownLabelError(f"{name!r} has not been taught; {self.path} holds {taught}")
            below = {example.name for example in examples if name in (example.type_of, example.part_of)}
            if below and views[-1].new:
                raise HierarchyError(f"first remove what is placed under {name}: {', '.join(sorted(below))}")
            examples[:] = [example for example in examples if example.name != name]
        return len(views)

    @contextmanager
    def _editing(self) -> Iterator[list[Example]]:
        """Give the file's present examples to change, and write them back unless that fails."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock")):
            self._hold(_read(self.path) if self.path.exists() else ())
            examples = list(self.examples)
            yield examples
            content = {"format_version": FORMAT_VERSION, "examples": [vars(example) for example in examples]}
            write_atomically(self.path, json.dumps(content).encode() + b"\n")
            self._hold(examples)

    def _hold(self, examples: Sequence[Example]) -> None:
        self.examples, self._features = tuple(examples), _features(examples)
        own = [example for example in examples if example.embedding]
        self.embedded = (
            [x.name for x in own],
            np.array([x.embedding for x in own], np.float32),
            _features(own),
        )
        """The names, embeddings and features of the examples that have an embedding."""

    def _extended(self, hierarchy: Hierarchy, examples: Sequence[Example]) -> Hierarchy:
        labels = {
            x.name: Label(x.name, tuple(filter(None, [x.type_of])), tuple(filter(None, [x.part_of])))
            for x in examples
            if x.name not in hierarchy
        }
        try:
            return hierarchy.extended(labels.values()) if labels else hierarchy
        except HierarchyError as error:
            raise HierarchyError(
                f"the taught objects in {self.path} do not fit the hierarchy: {error}"
            ) from error


def _features(examples: Sequence[Example]) -> Appearances:
    return Appearances(
        *(np.array([getattr(x, column.name) for x in examples]) for column in fields(Appearances))
    )


def _place(known: Hierarchy, base: Hierarchy, name: str, type_of: str, part_of: str) -> tuple[Label, bool]:
    """The label that a user means, and whether `base` lacks it. A taught name keeps its place by default."""
    spelt = normalize(name)
    if spelt in ("", UNKNOWN) or len(spelt) > MAX_NAME or not spelt.isprintable():
        raise InputError(
            f"{name[:MAX_NAME]!r} cannot be a name: use 1 to {MAX_NAME} characters, and not `unknown`"
        )
    types, wholes = (tuple(known.resolve(x) for x in [text] if text.strip()) for text in (type_of, part_of))
    with suppress(UnknownLabelError):
        spelt = known.resolve(spelt)
    if spelt in base:
        if not {*types, *wholes} <= {spelt, *base.ancestors(spelt)}:
            raise HierarchyError(f"{spelt!r} already has another place in the hierarchy: choose a new name")
        return base[spelt], False
    before = known[spelt] if spelt in known else Label(spelt)
    return Label(spelt, types or before.type_of, wholes or before.part_of), True


def _read(path: Path) -> list[Example]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES} bytes")
        content = json.loads(path.read_bytes())
        if content["format_version"] not in (1, FORMAT_VERSION):
            raise ModelError(f"{path} has format {content['format_version']!r}: upgrade hier_seg to read it")
        return [Example(**example) for example in content["examples"]]
    except (OSError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise ModelError(
            f"cannot read the taught objects in {path} ({error}): "
            "restore the file, or move it away to start afresh"
        ) from error
