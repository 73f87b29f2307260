"""The segmenter, labeler and task nodes, on a camera or a replay. Nothing moves."""

from launch.actions import OpaqueFunction

from hier_seg.ros.graph import replaying
from hier_seg.ros.launching import Arguments, common_arguments, switch, text
from launch import LaunchDescription


def generate_launch_description():
    return LaunchDescription(
        [
            text("input", "A frame folder, PCD cloud or bag to replay in place of a camera."),
            switch("loop", "Start the input again at its end."),
            *common_arguments(),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    arguments = Arguments(context)
    graph = arguments.perception()
    if path := arguments.path("input"):
        graph = replaying(graph, path, loop=arguments.on("loop"))
    return arguments.actions(graph)
