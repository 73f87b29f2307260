"""A graph's nodes as child processes, for machines without `ros2 launch`."""

from __future__ import annotations

import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

import yaml

from hier_seg.errors import HierSegError
from hier_seg.ros.environment import installed
from hier_seg.ros.graph import Graph, NodeSpec


class Processes:
    """Runs a graph for the length of a `with` block. Its nodes then get `grace` seconds to end."""

    def __init__(
        self, graph: Graph, output: IO[str] | None = None, log_level: str = "info", grace: float = 30.0
    ) -> None:
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self._graph, self._output, self._log_level, self._grace = graph, output, log_level, grace
        self._folder = tempfile.TemporaryDirectory(prefix="hier_seg.")

    def __enter__(self) -> Processes:
        try:
            for spec in self._graph.nodes:
                self._start(spec)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + self._grace
        for child in self.children.values():
            try:
                child.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
        self._folder.cleanup()

    def revive(self) -> list[str]:
        """Restart the nodes that have ended, and name them."""
        ended = [spec for spec in self._graph.nodes if self.children[spec.name].poll() is not None]
        for spec in ended:
            if self.children[spec.name].returncode > 0:  # Not a signal, so a restart would not help.
                raise HierSegError(f"the {spec.name} node could not start: its last message says why")
        revived = [spec for spec in ended if spec.respawn]
        for spec in revived:
            self._start(spec)
        return [spec.name for spec in revived]

    def command(self, spec: NodeSpec) -> list[str]:
        """The command line that starts one node."""
        graph, files = self._graph, list(self._graph.parameter_files)
        if spec.parameters:
            # A `-p` rule would lose against any file that names the node.
            files.append(Path(self._folder.name, f"{spec.name}.yaml"))
            parameters = {graph.resolve(spec.name): {"ros__parameters": dict(spec.parameters)}}
            files[-1].write_text(yaml.dump(parameters, Dumper=_QuotingDumper), encoding="utf-8")
        command = [str(installed("lib", "hier_seg", spec.name)), "--ros-args", "--log-level", self._log_level]
        for old, new in (("__ns", graph.resolve()), *graph.remappings):
            command += ["-r", f"{old}:={new}"]
        for file in files:
            command += ["--params-file", str(file)]
        return command

    def _start(self, spec: NodeSpec) -> None:
        self.children[spec.name] = subprocess.Popen(
            self.command(spec), stdin=subprocess.DEVNULL, stdout=self._output, stderr=self._output
        )


class _QuotingDumper(yaml.SafeDumper):
    """ROS reads an unquoted `n` or `1e3` as a boolean or a number, though PyYAML does not."""


_QuotingDumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)
