"""The operator's files: viewpoints in YAML, and a map in the format of Nav2's map server."""

import math
from pathlib import Path
from typing import Any

import cv2
import networkx as nx
import numpy as np
import yaml

from hier_seg.errors import InputError
from hier_seg.tasks.robot import BasePose
from hier_seg.tasks.site import MAX_VIEWPOINTS, OccupancyGrid, Site, Viewpoint

MAX_BYTES = 1_000_000
_KEYS = ("x", "y", "yaw", "neighbors")


def load_site(viewpoints: Path | None = None, map_file: Path | None = None) -> Site:
    """With a map alone, viewpoints are sampled from it."""
    grid = load_map(map_file) if map_file else None
    if viewpoints:
        return Site(load_viewpoints(viewpoints), grid)
    return Site.from_grid(grid) if grid else Site()


def load_viewpoints(path: Path) -> "nx.Graph[Viewpoint]":
    """If no entry names its neighbours, every viewpoint is a neighbour of every other."""
    entries = _read(path, "one entry per viewpoint, such as `sink: {x: 1.5, y: 0.2}`")
    if len(entries) > MAX_VIEWPOINTS:
        raise InputError(f"{path}: {len(entries)} viewpoints exceed the limit of {MAX_VIEWPOINTS}")
    viewpoints = {name: _viewpoint(name, entry, f"{path}: {name!r}") for name, entry in entries.items()}
    graph: nx.Graph[Viewpoint] = nx.Graph()
    graph.add_nodes_from(viewpoints.values())
    for name, entry in entries.items():
        neighbors = entry.get("neighbors") or []
        for neighbor in neighbors if isinstance(neighbors, list) else [neighbors]:
            if str(neighbor) not in viewpoints:
                raise InputError(f"{path}: {name!r} names the neighbor {neighbor!r}, which has no entry")
            graph.add_edge(viewpoints[name], viewpoints[neighbor])
    return graph if graph.number_of_edges() else nx.complete_graph(viewpoints.values())


def load_map(path: Path) -> OccupancyGrid:
    settings = _read(path, "a map as Nav2's map saver writes it, with image, resolution and origin")
    image_path = path.parent / str(settings.get("image"))
    image = cv2.imread(str(image_path), cv2.IMREAD_GRAYSCALE) if image_path.is_file() else None
    if image is None:
        raise InputError(f"{path}: cannot read its image {image_path}")
    origin = settings.get("origin")
    if not isinstance(origin, list) or len(origin) != 3:
        raise InputError(f"{path}: origin must be [x, y, yaw]")
    resolution = _number(settings.get("resolution"), f"{path}: resolution")
    if resolution <= 0:
        raise InputError(f"{path}: resolution must be above zero")
    negated = str(settings.get("negate")).lower() in ("1", "true")
    occupancy = image / 100 if settings.get("mode") == "raw" else image / 255 if negated else 1 - image / 255
    # Savers write unknown cells as grey 205, which their default threshold of 0.25 would call free.
    threshold = min(_number(settings.get("free_thresh", 0.196), f"{path}: free_thresh"), 0.196)
    corner = BasePose(*(_number(value, f"{path}: origin") for value in origin))
    return OccupancyGrid(np.flipud(occupancy < threshold), resolution, corner)


class _Loader(yaml.BaseLoader):
    """Leaves names such as `no` and `01` as text, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            raise yaml.YAMLError(f"{max(keys, key=keys.count)!r} is given twice")
        return mapping


def _read(path: Path, expected: str) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is past the limit of {MAX_BYTES} bytes")
        content = yaml.load(path.read_bytes(), _Loader)
    except (OSError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict) or not content:
        raise InputError(f"{path}: expected {expected}")
    return content


def _viewpoint(name: str, entry: object, where: str) -> Viewpoint:
    if not isinstance(entry, dict):
        raise InputError(f"{where}: expected settings such as `{{x: 1.5, y: 0.2}}`")
    for key in entry.keys() - _KEYS:
        raise InputError(
            f"{where}: {key!r} is not one of {', '.join(_KEYS)} (write 1.5, and a space after each colon)"
        )
    yaw = _number(entry["yaw"], f"{where}: yaw") if "yaw" in entry else None
    if yaw is not None and abs(yaw) > 2 * math.pi + 0.01:
        raise InputError(f"{where}: yaw is in radians, and {yaw:g} looks like degrees")
    return Viewpoint(
        name, _number(entry.get("x"), f"{where}: x"), _number(entry.get("y"), f"{where}: y"), yaw
    )


def _number(text: Any, where: str) -> float:
    try:
        value = float(text)
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{where} must be a number such as 1.5, not {str(text)[:40]!r}")
    return value
