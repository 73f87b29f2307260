"""A reader who follows a page: types each command, runs each program, and saves each YAML file."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

from hier_seg.cli.main import main
from hier_seg.evaluation.expectations import load_replay_test
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.tasks.site_file import load_viewpoints

from ..waiting import LONG

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LOADERS = {
    "kitchen.yaml": load_replay_test,
    "my_labels.yaml": load_hierarchy,
    "viewpoints.yaml": load_viewpoints,
}
"""A YAML example names its file in a comment on its first line."""
SET_UP = {".", "cd", "colcon", "export", "pip", "python3", "rosdep", "source"}
"""These change the machine, so only their syntax is checked, and the files of ours that they name."""


def blocks(page):
    """The language and text of each fenced block."""
    tokens = MarkdownIt().parse(page.read_text())
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def launch_arguments(file):
    """Read from the source, since the ROS wheels have no `launch` to run it with."""
    text = file.read_text() + (ROOT / "hier_seg" / "ros" / "launching.py").read_text()
    return set(re.findall(r'^ +(?:text|switch)\("(\w+)"', text, re.MULTILINE))


class Reader:
    """Works in the current folder. `system()` gives running nodes, for the examples that need them."""

    def __init__(self, system):
        self._system, self._names = system, {}

    def follow(self, language, text):
        if language == "python":
            if "background_node" in text:
                self._system()
            exec(text, self._names)
        elif language == "yaml":
            file = Path(re.search(r"\w+\.yaml", text.splitlines()[0])[0])
            with file.open("a") as stream:
                stream.write(text)
            LOADERS[file.name](file)
        else:
            assert language in ("bash", "sh", "console")
            self._type(
                "\n".join(re.findall(r"^\$ (.*)", text, re.MULTILINE)) if language == "console" else text
            )

    def _type(self, script):
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
        for line in re.split(r"&&|&|\n", script.replace("\\\n", "")):
            match shlex.split(line, comments=True):
                case []:
                    pass
                case ["hier-seg", "up", *arguments]:
                    self._system(*arguments)
                case ["hier-seg", "doctor"]:  # On a busy machine it may rightly find a node late.
                    self._system()
                    assert "/labeler: " in CliRunner().invoke(main, ["doctor"]).output
                case ["hier-seg", *arguments]:
                    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                    assert result.exit_code == 0, f"{line}\n{result.output}"
                    print(result.output)
                case ["python3", program, *arguments] if program.startswith("examples/"):
                    self._system()
                    command = [sys.executable, ROOT / program, *arguments]
                    done = subprocess.run(command, capture_output=True, text=True, timeout=LONG)
                    assert done.stdout, done.stderr
                case ["make", target]:
                    assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE), line
                case ["ros2", *arguments]:
                    self._ros2(arguments)
                case [program, *_]:
                    assert program in SET_UP, f"no test follows `{line}`"
                    assert all((ROOT / path).exists() for path in re.findall(r"(?:tools|config)/\S+", line))

    def _ros2(self, arguments):
        """The wheels have no `ros2` either. Its names, types and fields must be those of running nodes."""
        settings = {word.partition(":=")[0] for word in arguments if ":=" in word}
        match arguments:
            case ["launch", "hier_seg", file, *_]:
                assert settings <= launch_arguments(ROOT / "launch" / file)
            case ["run", "hier_seg", name, *_]:
                assert settings <= self._system().parameters(name)
            case ["service", "call", name, kind, fields]:
                assert self._system().call(name, kind, yaml.safe_load(fields)).message
            case ["action", "send_goal", *_, name, kind, fields]:
                assert self._system().send_goal(name, kind, yaml.safe_load(fields)).message
            case _:
                raise AssertionError(f"no test follows `ros2 {shlex.join(arguments)}`")
