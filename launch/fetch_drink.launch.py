"""Fetch a drink from the fridge: with a real robot, as a dry run, on a bag, or in the simulator."""

import json
import shlex

from launch.actions import LogInfo, OpaqueFunction

from hier_seg.ros.environment import config
from hier_seg.ros.graph import fetching
from hier_seg.ros.launching import Arguments, common_arguments, switch, text
from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription(
        [
            text("drink", "What to fetch. A substitute will do if there is none.", "coke"),
            switch("start", "Let the real robot set off as soon as everything is ready."),
            switch("dry_run", "Plan and show, but never move."),
            text("bag", "A recording to plan on, in place of the robot. Always a dry run."),
            switch("sim", "Use the simulated robot, which starts by itself."),
            text("robot_file", "The robot's joints, frames and actions.", str(config("pr2.yaml"))),
            text("viewpoints", "A YAML file of places to search from."),
            text("map", "map_server's YAML file, to sample viewpoints from. Default: the map topic."),
            *common_arguments(),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    arguments = Arguments(context)
    arguments.refuse_misspellings("dry_run", "sim", "bag")
    graph = fetching(
        arguments.perception(arguments.path("robot_file")),
        arguments.text("drink"),
        start=arguments.on("start"),
        dry_run=arguments.on("dry_run"),
        sim=arguments.on("sim"),
        bag=arguments.path("bag"),
        viewpoints=arguments.path("viewpoints"),
        map=arguments.path("map"),
    )
    if any(spec.name == "starter" for spec in graph.nodes):
        notice = f"Starting as soon as everything is ready, on {graph.resolve('fetch_object')}."
    else:
        goal = json.dumps({"label": arguments.text("drink"), "allow_substitute": True})
        notice = (
            "The robot will not move until you run:\n  ros2 action send_goal --feedback "
            f"{graph.resolve('fetch_object')} hier_seg/action/FetchObject {shlex.quote(goal)}"
        )
    return [LogInfo(msg=notice), *arguments.actions(graph)]
