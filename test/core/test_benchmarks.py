import json
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.__main__ import SUITES, collect
from benchmarks.table import LIBRARY, Row
from benchmarks.timing import race


@pytest.mark.parametrize("name", SUITES.values())
def test_every_suite_can_be_loaded(name):
    assert callable(pkgutil.resolve_name(f"benchmarks.{name}"))


def test_a_goal_is_for_the_ratio_where_there_is_a_yardstick():
    assert Row("label", LIBRARY, "", 70, "ms", "Open3D", 150, at_most=0.5).met
    assert Row("label", LIBRARY, "", 80, "ms", "Open3D", 150, at_most=0.5).met is False
    assert Row("label", LIBRARY, "", 7.9, "Hz", at_least=8).met is False
    assert Row("label", LIBRARY, "", 70).met is None


def test_rivals_take_turns_and_each_input_is_timed_once():
    calls = []
    first, second = race((calls.append, range(10)), (calls.append, "abcde"))
    assert calls == [9, "e", 0, 1, "a", 2, 3, "b", 4, 5, "c", 6, 7, "d", 8, 9, "e"]
    assert (len(first.ms), len(second.ms)) == (10, 5)


def test_a_suite_that_breaks_off_is_named_and_loses_no_rows():
    assert collect({"bad": (1 / x for x in (1, 0)), "good": [2]}) == ([1, 2], ["bad"])


def test_without_data_the_command_says_that_it_renders(tmp_path):
    options = ["--quick", "--only", "simulator", "--json", tmp_path / "rows.json"]
    root = Path(__file__).parents[2]
    table = subprocess.check_output([sys.executable, "-m", "benchmarks", *options], cwd=root, text=True)
    assert "RENDERED" in table
    rows = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert {row["interface"] for row in rows} == {"library", "command line"}
    assert all(row["value"] > 0 and row["input"] in table for row in rows)
