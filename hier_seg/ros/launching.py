"""What the launch files share: their common arguments, and a graph as launch actions."""

import difflib
import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from hier_seg.errors import HierSegError
from hier_seg.ros.environment import config
from hier_seg.ros.graph import OWN_TF, Graph, perception


def text(name: str, description: str, default: str = "") -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def switch(name: str, description: str) -> DeclareLaunchArgument:
    """An argument that is off by default. A value that is neither true nor false stops the launch."""
    choices = ["true", "false", "True", "False"]
    return DeclareLaunchArgument(name, default_value="false", description=description, choices=choices)


def common_arguments() -> list[DeclareLaunchArgument]:
    return [
        text("namespace", "Namespace of the nodes."),
        switch("own_tf", "Read tf inside the namespace, as a namespaced Nav2 does."),
        switch("use_sim_time", "Follow /clock."),
        text("params_file", "ROS parameters, read on top of config/perception.yaml."),
        text("preset", "A camera of config/cameras/. Without one, the topics are looked for."),
        switch("use_respawn", "Start a node again when it ends."),
        text("log_level", "debug, info, warn or error.", "info"),
        switch("rviz", "Show the results in RViz."),
    ]


class Arguments:
    """The values of a launch's arguments."""

    def __init__(self, context: Any) -> None:
        self._values: Mapping[str, str] = context.launch_configurations

    def text(self, name: str) -> str:
        return self._values[name].strip()

    def on(self, name: str) -> bool:
        return self.text(name).lower() == "true"

    def path(self, name: str) -> Path | None:
        return Path(self.text(name)).expanduser() if self.text(name) else None

    def refuse_misspellings(self, *names: str) -> None:
        """launch ignores unknown arguments, so `dryrun:=true` would let the robot move."""
        for given in self._values.keys() - names:
            if meant := difflib.get_close_matches(given.lower(), names, n=1, cutoff=0.7):
                raise HierSegError(f"there is no argument {given}: did you mean {meant[0]}?")

    def perception(self, robot_file: Path | None = None) -> Graph:
        """The three nodes, as the common arguments ask."""
        namespace = posixpath.join(self._values.get("ros_namespace", "/"), self.text("namespace"))
        graph = perception(self.path("params_file"), self.text("preset"), namespace, robot_file)
        graph = graph.with_parameters(None, use_sim_time=self.on("use_sim_time") or None)
        return replace(graph, remappings=OWN_TF) if self.on("own_tf") else graph

    def actions(self, graph: Graph) -> list[Node]:
        """A process for each node of the graph, and RViz if it was asked for."""
        shared = {"namespace": graph.resolve(), "remappings": list(graph.remappings)}
        nodes = [
            Node(
                package="hier_seg",
                executable=spec.name,
                name=spec.name,
                parameters=[*graph.parameter_files, *filter(None, [_typed(spec.parameters)])],
                ros_arguments=["--log-level", self.text("log_level")],
                respawn=spec.respawn and self.on("use_respawn"),
                respawn_delay=1.0,
                output="screen",
                **shared,
            )
            for spec in graph.nodes
        ]
        if self.on("rviz"):
            clock = {"use_sim_time": graph.nodes[0].parameters.get("use_sim_time", False)}
            view = ["-d", str(config("hier_seg.rviz"))]
            nodes.append(
                Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock], **shared)
            )
        return nodes


def _typed(parameters: Mapping[str, Any]) -> dict[str, ParameterValue]:
    """Keep launch from reading text, such as a drink or a file name, as YAML."""
    return {name: ParameterValue(value, value_type=type(value)) for name, value in parameters.items()}
