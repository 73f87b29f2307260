"""The YAML form of a hierarchy, which users edit. See docs/hierarchy.md."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from hier_seg.errors import HierarchyError
from hier_seg.hierarchy import Hierarchy, Label, normalize

DEFAULT_HIERARCHY = Path(__file__).parent / "data" / "hierarchy.yaml"
MAX_BYTES = 2_000_000
_KEYS = tuple(field.name for field in fields(Label))[1:]
_EMPTY = ("", "~", "null")


def load_hierarchy(path: Path | None = None) -> Hierarchy:
    """Read a hierarchy file, or the default one."""
    path = path or DEFAULT_HIERARCHY
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HierarchyError(f"the file is past the limit of {MAX_BYTES} bytes")
        # Nodes, not values: they keep repeated keys and line numbers, and leave `no` and `007` as text.
        root = yaml.compose(path.read_bytes(), Loader=yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise HierarchyError("expected one entry per label, such as `fanta: {type_of: soda}`")
        return Hierarchy(_label(name, entry) for name, entry in root.value)
    except (OSError, RecursionError, yaml.YAMLError, HierarchyError) as error:
        raise HierarchyError(f"{path}: {' '.join(str(error).split())}") from error


def _label(key: yaml.Node, entry: yaml.Node) -> Label:
    name = normalize(key.value) if isinstance(key, yaml.ScalarNode) else ""
    where = f"line {key.start_mark.line + 1}, {name!r}"
    if not name:
        raise HierarchyError(f"{where}: a label needs a name")
    if entry.value in _EMPTY:
        return Label(name)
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
    return Label(name, **settings)


def _setting(setting: str, node: yaml.Node, where: str) -> bool | tuple[str, ...]:
    if node.value == "":
        raise HierarchyError(f"{where} has no value: give it one, or remove it")
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise HierarchyError(f"{where} takes a name or a list of names")
    texts = [item.value for item in items if item.value not in _EMPTY]
    if setting == "looks_like":
        return tuple(texts)
    if setting == "interchangeable":
        truth = yaml.SafeLoader.bool_values.get(" ".join(texts).lower())
        if truth is None:
            raise HierarchyError(f"{where} is true or false")
        return truth
    return tuple(normalize(name) for text in texts for name in text.split(",") if name.strip())
