import re
from pathlib import Path

from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.hierarchy_file import DEFAULT_HIERARCHY, load_hierarchy
from hier_seg.labeling.encoders import weights
from hier_seg.labeling.scorers import phrases
from hier_seg.labeling.scorers.candidates import Candidates
from hier_seg.labeling.scorers.space import LabelSpace

GUIDE = (Path(__file__).parents[2] / "docs" / "hierarchy.md").read_text()


def test_lines_from_the_guide_become_labels_scored_from_text(tmp_path, hierarchy):
    file = tmp_path / "hierarchy.yaml"
    file.write_text(DEFAULT_HIERARCHY.read_text() + re.search(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)[1])
    extended = load_hierarchy(file)
    scope = Candidates(LabelSpace(extended, hierarchy.names[1:]))
    assert scope.added == {"stool"}
    assert {"fanta", extended.resolve("Loo roll")} <= scope.small
    assert "can of fanta" in phrases.describe(extended, "fanta")


def test_models_command_fills_the_folder_that_it_is_given(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "ALL_FILES", (weights.SIGLIP_TOKENIZER,))
    result = CliRunner().invoke(main, ["models", str(tmp_path / "models")])
    assert result.output.strip() == str(weights.SIGLIP_TOKENIZER.locate(tmp_path / "models"))
