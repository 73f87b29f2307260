import json

import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, ["sim", *map(str, arguments)])


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("episodes")
    result = run("bench", "--task", "bowl", "--seeds", "0:1", "--json", "--save", folder)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout), folder / "bowl_0.json"


def test_real_perception_fetches_a_bowl(bench):
    assert bench[0] == {"episodes": 1, "success": 1.0, "wrong_object": 0.0}


def test_a_saved_episode_replays_to_its_verdict(bench):
    assert json.loads(run("replay", bench[1]).stdout) == json.loads(bench[1].read_text())["verdict"]


def test_a_replay_judges_the_commands_and_not_the_saved_verdict(bench, tmp_path):
    record = json.loads(bench[1].read_text())
    record["motions"] = [x for x in record["motions"] if x["commanded"]["name"] != "set_gripper"]
    (tmp_path / "edited.json").write_text(json.dumps(record))
    assert json.loads(run("replay", tmp_path / "edited.json").stdout)["success"] == 0


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 2}'])
def test_a_file_that_is_no_episode_is_explained(tmp_path, text):
    (tmp_path / "x.json").write_text(text)
    result = run("replay", tmp_path / "x.json")
    assert result.exit_code == 1
    assert "is not an episode" in result.output
