"""What users expect `/find_object` to answer during a replay, and their YAML. See docs/replay-tests.md."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from hier_seg.datasets.topics import Topics
from hier_seg.errors import InputError
from hier_seg.hierarchy import normalize
from hier_seg.tasks.find import FindError, Match

MAX_BYTES = 1_000_000
_TOPIC_KEYS = tuple(Topics().settings())


@dataclass(frozen=True)
class Reply:
    """What an expectation looks at in an answer."""

    error: FindError
    match: Match
    labels: tuple[str, ...]
    """The object's label, and then its ancestors."""
    position: tuple[float, ...] | None
    frame_id: str
    message: str


@dataclass(frozen=True)
class Expectation:
    """One entry of the file. Frames count from 0."""

    find: str
    match: Match = Match.EXACT
    error: FindError = FindError.OK
    object: str = ""
    near: tuple[float, ...] | None = None
    within: float = 0.3
    frame_id: str = ""
    by_frame: int | None = None
    at_frame: int | None = None

    def due(self, frame: int) -> bool:
        """Whether to ask after this frame."""
        if self.at_frame is not None:
            return frame == self.at_frame
        return self.by_frame is None or frame <= self.by_frame

    def settled_by(self, fault: str) -> bool:
        """Whether asking can stop. A find has to come once, but an error has to hold on every frame."""
        return bool(fault) != (self.error is FindError.OK)

    def fault(self, reply: Reply) -> str:
        """How a reply falls short; empty if it does not."""
        if reply.error is not self.error:
            return f"expected {self.error.name.lower()}, got {reply.error.name.lower()}: {reply.message}"
        if self.error is not FindError.OK:
            return ""
        if reply.match is not self.match:
            return f"expected the match {self.match.name.lower()}, got {reply.match.name.lower()}"
        if self.object and self.object not in reply.labels:
            return f"expected {self.object}, got {reply.labels[0]}"
        if self.near and reply.position and (distance := math.dist(self.near, reply.position)) > self.within:
            where = f"{[round(x, 2) for x in reply.position]} in {reply.frame_id}"
            return f"it is at {where}, {distance:.2f} m from {list(self.near)}; allowed are {self.within} m"
        return ""


@dataclass(frozen=True)
class ReplayTest:
    input: Path
    topics: Topics
    expectations: tuple[Expectation, ...]


def load_replay_test(path: Path) -> ReplayTest:
    """Read a file of expectations. Its `input` is relative to the file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"the file is past the limit of {MAX_BYTES} bytes")
        content = YAML(typ="safe", pure=True).load(
            path.read_bytes()
        )  # Unlike PyYAML, refuses a repeated key.
        if not isinstance(content, dict) or content.keys() - _TOPIC_KEYS != {"input", "expect"}:
            raise ValueError(f"the keys are `input` and `expect`, and if need be {', '.join(_TOPIC_KEYS)}")
        if not isinstance(content["expect"], list) or not content["expect"]:
            raise ValueError("`expect` is a list of entries such as `- find: fridge`")
        entries = tuple(_expectation(entry, number) for number, entry in enumerate(content["expect"], 1))
        topics = Topics(*(_text(content[key], key) if key in content else None for key in _TOPIC_KEYS))
        return ReplayTest(path.parent / Path(_text(content["input"], "input")).expanduser(), topics, entries)
    except (OSError, RecursionError, ValueError, YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split('To suppress')[0].split())}") from error


def _expectation(entry: Any, number: int) -> Expectation:
    keys = [field.name for field in fields(Expectation)]
    try:
        if not isinstance(entry, dict) or "find" not in entry:
            raise ValueError("it needs `find: LABEL`")
        if unknown := entry.keys() - keys:
            raise ValueError(f"{unknown.pop()!r} is not one of {', '.join(keys)}")
        if {"by_frame", "at_frame"} <= entry.keys() or ("within" in entry and "near" not in entry):
            raise ValueError("give by_frame or at_frame but not both, and `within` only with `near`")
        expectation = Expectation(**{key: _value(key, value) for key, value in entry.items()})
        if expectation.error is not FindError.OK and {"near", "object"} & entry.keys():
            raise ValueError("an error has no position and no object")
        return expectation
    except ValueError as error:
        raise ValueError(f"entry {number} of `expect`: {error}") from error


def _value(key: str, value: Any) -> Any:
    if key in ("match", "error"):
        kinds = Match if key == "match" else FindError
        choices = {kind.name.lower(): kind for kind in kinds if kind is not Match.NONE}
        if normalize(str(value)) not in choices:
            raise ValueError(f"{key} is one of {', '.join(choices)}")
        return choices[normalize(str(value))]
    if key == "near":
        if not (isinstance(value, list) and len(value) == 3 and all(map(_is_number, value))):
            raise ValueError("near is [x, y, z] in metres, with decimal points")
        return tuple(value)
    if key == "within":
        if not (_is_number(value) and value > 0):
            raise ValueError("within is a distance in metres, such as 0.3")
        return value
    if key in ("by_frame", "at_frame"):
        if not (_is_number(value) and value >= 0 and value == int(value)):
            raise ValueError(f"{key} is a frame's index, from 0")
        return int(value)
    return normalize(_text(value, key)) if key == "object" else _text(value, key)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{key} takes text: put quotes around a name that looks like a number")
    return value.strip()
