"""`hier-seg check`: replay tests for users' own CI."""

import sys
from pathlib import Path

import click

from hier_seg.cli.options import FILE, Models, model_options, params_file_option


@click.command()
@click.argument("file", type=FILE)
@params_file_option
@model_options
def command(file: Path, params_file: Path | None, models: Models) -> None:
    """Replay a recording through the nodes, and check the expectations in FILE.

    Exits with status 1 if any is not met.
    """
    from hier_seg.evaluation.expectations import load_replay_test
    from hier_seg.ros.environment import private_domain
    from hier_seg.ros.graph import perception
    from hier_seg.ros.processes import Processes

    test = load_replay_test(file)
    graph = perception(params_file).with_camera("replay").with_parameters("labeler", **vars(models))
    graph = graph.with_parameters("task", robot="none")
    with private_domain(), Processes(graph, log_level="error"):
        from hier_seg.ros.checking import check
        from hier_seg.ros.running import background_node

        with background_node("check") as node:
            verdicts = check(node, test)
    click.echo("\n".join(map(str, verdicts)))
    sys.exit(1 if any(verdict.fault for verdict in verdicts) else 0)
