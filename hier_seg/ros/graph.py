"""Which nodes run, and with what parameters. The launch files and `hier-seg up` both read this.

`ros2 launch` runs outside the nodes' Python environment, so this module needs no library.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hier_seg.errors import HierSegError
from hier_seg.ros.environment import config

SIM_NAMESPACE = "hier_seg_sim"
BAG_NAMESPACE = "hier_seg_bag"
STILL_CAMERA = "still_camera"
"""The frame id of pictures that are unrelated to each other, such as those of a folder without poses."""
OWN_TF = (("/tf", "tf"), ("/tf_static", "tf_static"))
_SIM_STALE_AFTER = 60.0
"""Seconds. The simulator shares the processor with perception, and a late frame endangers nobody."""
_OWN_DIAGNOSTICS = (("/diagnostics", "diagnostics"),)


@dataclass(frozen=True)
class NodeSpec:
    """One process. `name` is that of both the executable and the node."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """These win over the parameter files."""
    respawn: bool = True


@dataclass(frozen=True)
class Graph:
    """Nodes, and the settings that they share."""

    nodes: tuple[NodeSpec, ...]
    parameter_files: tuple[Path, ...] = ()
    """Later ones win."""
    namespace: str = ""
    remappings: tuple[tuple[str, str], ...] = ()

    def resolve(self, name: str = "") -> str:
        """A relative name as the nodes see it."""
        return "/" + "/".join(part for part in f"{self.namespace}/{name}".split("/") if part)

    def with_parameters(self, node: str | None, /, **parameters: Any) -> Graph:
        """Set parameters of one node, or of all. A value of None leaves its parameter alone."""
        given = {
            name: str(value.absolute()) if isinstance(value, Path) else value
            for name, value in parameters.items()
            if value is not None
        }
        nodes = (
            replace(spec, parameters={**spec.parameters, **given}) if node in (spec.name, None) else spec
            for spec in self.nodes
        )
        return replace(self, nodes=tuple(nodes))

    def with_node(self, spec: NodeSpec) -> Graph:
        return replace(self, nodes=(*self.nodes, spec))

    def with_camera(self, prefix: str) -> Graph:
        """Read the topics that the replay or the simulator publishes, whatever the files say."""
        return self.with_parameters(
            "segmenter",
            color_topic=f"{prefix}/color",
            depth_topic=f"{prefix}/depth",
            color_info_topic=f"{prefix}/camera_info",
            depth_info_topic=f"{prefix}/camera_info",
            cloud_topic="",
        )

    def sandboxed(self, namespace: str) -> Graph:
        """Move every topic, tf included, into a namespace where a real robot does not listen."""
        moved = replace(self, namespace=self.resolve(namespace), remappings=OWN_TF + _OWN_DIAGNOSTICS)
        return moved.with_parameters(None, use_sim_time=False)


def perception(
    params_file: Path | None = None,
    preset: str | None = None,
    namespace: str = "",
    robot_file: Path | None = None,
) -> Graph:
    """The three nodes. `params_file` is read last: on top of the defaults, the camera's and the robot's."""
    files = (config("perception.yaml"), _camera_preset(preset) if preset else None, robot_file, params_file)
    if missing := [file for file in files if file and not file.is_file()]:
        raise HierSegError(f"the parameter file {missing[0]} does not exist")
    nodes = (NodeSpec("segmenter"), NodeSpec("labeler"), NodeSpec("task"))
    return Graph(nodes, tuple(file for file in files if file), namespace)


def replaying(graph: Graph, path: Path, **options: Any) -> Graph:
    """Feed a graph from a frame folder, image pair, cloud or bag. `options` are the replay node's."""
    graph = graph.with_node(NodeSpec("replay")).with_parameters("replay", input=path, **options)
    graph = graph.with_parameters(None, use_sim_time=False)  # A replay stamps from the wall clock.
    return graph.with_camera("replay").with_parameters("segmenter", fixed_frame=options.get("fixed_frame"))


def simulating(graph: Graph, **options: Any) -> Graph:
    """Put a graph on the simulated robot, out of reach of any real one. `options` are the sim node's."""
    graph = graph.with_node(NodeSpec("sim", respawn=False)).with_parameters("sim", **options)
    graph = graph.with_parameters("task", robot="sim", stale_after=_SIM_STALE_AFTER)
    graph = graph.with_parameters("segmenter", fixed_frame="")
    return graph.with_camera("camera").sandboxed(SIM_NAMESPACE)


def fetching(
    graph: Graph, drink: str, *, start: bool, dry_run: bool, sim: bool, bag: Path | None, **task: Any
) -> Graph:
    """Fetch a drink. Only a real robot waits for `start`: nothing else can do harm."""
    if sim and bag:
        raise HierSegError("sim and bag each replace the robot: choose one")
    if sim:
        graph = simulating(graph)
    else:
        graph = replaying(graph, bag, loop=True).sandboxed(BAG_NAMESPACE) if bag else graph
        graph = graph.with_parameters("task", robot="real", **task)
    if dry_run or bag:
        graph = graph.with_parameters("task", robot="dry_run")
    if start or dry_run or sim or bag:
        # Never started again: that would send the robot off a second time.
        graph = graph.with_node(
            NodeSpec("starter", {"label": drink, "dry_run": dry_run or bool(bag)}, respawn=False)
        )
    return graph


def _camera_preset(name: str) -> Path:
    presets = {file.stem: file for file in config("cameras").glob("*.yaml")}
    if name not in presets:
        raise HierSegError(f"there is no camera preset {name!r}: choose one of {', '.join(sorted(presets))}")
    return presets[name]
