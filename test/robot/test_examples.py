"""The example and the snippets of docs/behaviour-trees.md, against stand-ins for the task node."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from hier_seg.action import FetchObject, PlaceObject
from hier_seg.srv import FindObject

from ..waiting import LONG, until
from .servers import Server

ROOT = Path(__file__).parents[2]


@pytest.fixture
def task(make_node):
    node = make_node("task")
    node.create_service(FindObject, "find_object", lambda *_: FindObject.Response(found=True, message="seen"))
    node.fetch = Server(
        node, FetchObject, "fetch_object", FetchObject.Result(success=True, message="fetched")
    )
    node.place = Server(node, PlaceObject, "place_object", PlaceObject.Result(success=True, message="placed"))
    return node


def example(task, *arguments):
    command = [
        sys.executable,
        ROOT / "examples" / "drink_tree.py",
        "coke",
        "--namespace",
        task.get_namespace(),
    ]
    return subprocess.Popen(
        [*command, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.mark.parametrize(("arguments", "said", "goals"), [((), "seen", 0), (("--move",), "placed", 1)])
def test_the_example_moves_only_when_told_to(task, arguments, said, goals):
    with example(task, *arguments) as process:
        assert said in process.communicate(timeout=LONG)[0]
    assert (process.returncode, len(task.fetch.goals), len(task.place.goals)) == (0, goals, goals)


def test_ctrl_c_in_the_example_cancels_the_goal(task):
    task.fetch.manner = "hang"
    with example(task, "--move") as process:
        until(lambda: task.fetch.running)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=LONG)
    assert (task.fetch.cancels, task.place.goals) == (1, [])


def test_the_snippets_in_the_docs_run(task, capsys):
    for snippet in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "behaviour-trees.md").read_text(), re.DOTALL
    ):
        exec(
            snippet.replace('background_node("waiter"', f'background_node("waiter", "{task.get_namespace()}"')
        )
    assert "fetched" in capsys.readouterr().out
    assert (len(task.fetch.goals), len(task.place.goals)) == (2, 1)
