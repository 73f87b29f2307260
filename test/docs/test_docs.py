import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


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


def test_the_readme_commands_and_the_library_example_find_the_fridge(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (commands,) = (text for text in snippets(PAGES[0], "bash") if text.startswith("hier-seg"))
    for line in commands.splitlines():
        result = CliRunner().invoke(main, shlex.split(line)[1:])
        assert result.exit_code == 0, result.output
    assert "1000_fridge_handle: found fridge_handle" in result.output
    assert Path("labelled/report.html").is_file()
    exec(snippets(ROOT / "docs" / "architecture.md", "python")[0])
    assert "1000_fridge_far fridge [" in capsys.readouterr().out
