"""Which nodes each way of starting runs, and what they may command."""

import itertools
from pathlib import Path

import pytest
import yaml

from hier_seg.errors import HierSegError
from hier_seg.ros.graph import fetching, perception
from hier_seg.ros.processes import Processes


def fetch(**choices):
    graph = fetching(
        perception(), "coke", **{"start": False, "dry_run": False, "sim": False, "bag": None} | choices
    )
    return graph, {spec.name: spec for spec in graph.nodes}


def test_a_real_robot_gets_no_goal_without_an_explicit_start():
    _, nodes = fetch()
    assert nodes["task"].parameters["robot"] == "real"
    assert "starter" not in nodes


def test_the_goal_is_sent_only_once():
    _, nodes = fetch(start=True)
    assert not nodes["starter"].respawn


@pytest.mark.parametrize("start", [False, True])
@pytest.mark.parametrize("choice", [{"dry_run": True}, {"bag": Path("bag")}, {"sim": True}])
def test_no_other_mode_can_command_a_real_robot(choice, start):
    _, nodes = fetch(start=start, **choice)
    assert nodes["task"].parameters["robot"] == ("sim" if "sim" in choice else "dry_run")
    assert nodes["starter"].parameters["dry_run"] == ("sim" not in choice)


@pytest.mark.parametrize("choice", [{"bag": Path("bag")}, {"sim": True}])
def test_a_simulator_or_a_bag_stays_off_the_robots_topics_and_tf(choice):
    graph, nodes = fetch(**choice)
    assert graph.resolve() != "/"
    assert {"/tf", "/tf_static", "/diagnostics"} == {old for old, _ in graph.remappings}
    topics = [value for name, value in nodes["segmenter"].parameters.items() if name.endswith("_topic")]
    assert not any(name.startswith("/") for name in itertools.chain(topics, dict(graph.remappings).values()))


def test_sim_and_bag_exclude_each_other():
    with pytest.raises(HierSegError, match="choose one"):
        fetch(sim=True, bag=Path("bag"))


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(HierSegError, match="realsense"):
        perception(preset="kinnect")


def test_text_that_looks_like_yaml_reaches_a_node_as_text():
    graph = perception(namespace="a/b").with_parameters("segmenter", fixed_frame="n")
    with Processes(type(graph)((), namespace=graph.namespace)) as processes:
        text = Path(processes.command(graph.nodes[0])[-1]).read_text()
    assert '"n"' in text
    assert yaml.safe_load(text) == {"/a/b/segmenter": {"ros__parameters": {"fixed_frame": "n"}}}
