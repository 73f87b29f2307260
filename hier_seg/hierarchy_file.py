"""The YAML form of a hierarchy, which users edit. See docs/hierarchy.md."""

import math
import re
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from hier_seg.errors import HierarchyError
from hier_seg.hierarchy import Hierarchy, Label, Role, normalize

DEFAULT_HIERARCHY = Path(__file__).parent / "data" / "hierarchy.yaml"
MAX_BYTES = 2_000_000
_KEYS = tuple(field.name for field in fields(Label))[1:]
_EMPTY = ("", "~", "null")
_RANGES = ("size", "thickness", "height")
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+|\.?inf))\s*(mm|cm|m|)")
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "": 1.0}
_LONGEST = 10.0  # Metres. A greater length was meant in another unit.
_USUAL_SPREAD = 1.5  # A single length stands for the range from this much less to this much more.


def load_hierarchy(path: Path | None = None) -> Hierarchy:
    """Read a hierarchy file, or the default one.

    A label that the default also has takes its role and measures from there, unless it states them.
    """
    return _read(path, _defaults()) if path else _read(DEFAULT_HIERARCHY, {})


@cache
def _defaults() -> dict[str, dict[str, Any]]:
    return {x.name: {key: getattr(x, key) for key in ("role", *_RANGES)} for x in load_hierarchy().labels}


def _read(path: Path, defaults: Mapping[str, Mapping[str, Any]]) -> Hierarchy:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HierarchyError(f"the file is past the limit of {MAX_BYTES} bytes")
        # Nodes, not values: they keep repeated keys and line numbers, and leave `no` and `007` as text.
        root = yaml.compose(path.read_bytes(), Loader=yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise HierarchyError("expected one entry per label, such as `fanta: {type_of: soda}`")
        return Hierarchy(_label(name, entry, defaults) for name, entry in root.value)
    except (OSError, RecursionError, yaml.YAMLError, HierarchyError) as error:
        raise HierarchyError(f"{path}: {' '.join(str(error).split())}") from error


def _label(key: yaml.Node, entry: yaml.Node, defaults: Mapping[str, Mapping[str, Any]]) -> Label:
    name = normalize(key.value) if isinstance(key, yaml.ScalarNode) else ""
    where = f"line {key.start_mark.line + 1}, {name!r}"
    if not name:
        raise HierarchyError(f"{where}: a label needs a name")
    if entry.value in _EMPTY:
        return Label(name, **defaults.get(name, {}))
    if not isinstance(entry, yaml.MappingNode):
        raise HierarchyError(f"{where}: expected settings such as `{{type_of: soda}}`")
    settings: dict[str, Any] = {}
    for setting_node, value in entry.value:
        setting = normalize(str(setting_node.value)[:64])
        if setting not in _KEYS:
            raise HierarchyError(
                f"{where}: {setting!r} is not one of {', '.join(_KEYS)} "
                "(put a space after each colon, and lists in [brackets])"
            )
        if setting in settings:
            raise HierarchyError(f"{where}: {setting} is given twice; list its values in [brackets]")
        settings[setting] = _setting(setting, value, f"{where}: {setting}")
    return Label(name, **{**defaults.get(name, {}), **settings})


def _setting(setting: str, node: yaml.Node, where: str) -> bool | str | tuple[str, ...] | tuple[float, ...]:
    if node.value == "":
        raise HierarchyError(f"{where} has no value: give it one, or remove it")
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise HierarchyError(f"{where} takes a name or a list of names")
    texts = [item.value for item in items if item.value not in _EMPTY]
    if setting == "looks_like":
        return tuple(texts)
    if setting in _RANGES:
        lengths = _range(texts, where)
        if setting == "size" and lengths and lengths[1] <= 0:
            raise HierarchyError(f"{where} must be above 0")
        return lengths
    if setting == "role":
        role = normalize(" ".join(texts))
        if role not in ("", *Role):
            raise HierarchyError(f"{where} is one of {', '.join(Role)}")
        return role
    if setting == "interchangeable":
        truth = yaml.SafeLoader.bool_values.get(" ".join(texts).lower())
        if truth is None:
            raise HierarchyError(f"{where} is true or false")
        return truth
    return tuple(normalize(name) for text in texts for name in text.split(",") if name.strip())


def _range(texts: list[str], where: str) -> tuple[float, ...]:
    matches = [match for text in texts if (match := _LENGTH.fullmatch(text.strip().lower()))]
    lengths = [float(match[1].replace(".inf", "inf")) * _METRES[match[2]] for match in matches]
    if len(lengths) != len(texts) or len(lengths) > 2 or lengths != sorted(lengths):
        raise HierarchyError(f"{where} takes a length such as 0.12 or 12 cm, or [least, greatest]")
    if any(_LONGEST < abs(length) < math.inf for length in lengths):
        raise HierarchyError(f"{where} is over {_LONGEST:.0f} m: give metres, or a unit as in 25 cm")
    if len(lengths) == 1:
        return tuple(sorted((lengths[0] / _USUAL_SPREAD, lengths[0] * _USUAL_SPREAD)))
    return tuple(lengths)
