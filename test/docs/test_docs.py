"""What the pages mention in passing. test_examples.py runs their blocks."""

import re

import click
import pytest

from hier_seg.cli.main import main

from .reader import PAGES, ROOT, launch_arguments

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@every_page
def test_commands_and_their_options_exist(page):
    for line in re.findall(r"(?:^|`|\$ )hier-seg ([a-z][^`\n]*)", page.read_text(), re.MULTILINE):
        command, words = main, line.split()
        while isinstance(command, click.Group) and words and words[0].islower() and words[0][0] != "-":
            command = command.get_command(None, words.pop(0))
            assert command, line
        options = {name for option in command.params for name in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", line)) <= {*options, "--help"}, line


@every_page
def test_launch_arguments_exist(page):
    declared = set().union(*map(launch_arguments, (ROOT / "launch").glob("*.py")))
    assert set(re.findall(r"`(\w+):=", page.read_text())) <= declared
