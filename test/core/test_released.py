"""What users stored with release 0.1.0 still works."""

import json
import shutil

import pytest

from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.labeler import Labeler
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.sim.views import kitchen_views


@pytest.fixture(scope="module")
def released(data):
    if not (folder := data.parent / "released" / "0.1.0").is_dir():
        pytest.skip(f"no files of release 0.1.0 in {folder}")
    return folder


def test_a_hierarchy_gains_the_roles_and_measures_that_it_could_not_state(released, hierarchy):
    stored = load_hierarchy(released / "hierarchy.yaml")
    assert stored.labels[: len(hierarchy)] == hierarchy.labels
    assert stored.names[len(hierarchy) :] == ("fanta", "stool", "headboard")


def test_a_model_labels_and_taught_objects_survive_another_lesson(released, tmp_path):
    taught = shutil.copyfile(released / "taught.json", tmp_path / "taught.json")
    labeler = Labeler(load_hierarchy(released / "hierarchy.yaml"), model=released / "model", taught=taught)
    frame, truth = kitchen_views()[1]
    evidence = labeler.evidence(frame, Segmenter().segment)
    labels = labeler.label(evidence, specificity=float("inf"), crop_budget=0).labels
    assert (labels[truth.mask(labeler.hierarchy, "floor")] == labeler.hierarchy.ids["floor"]).mean() > 0.7
    assert labeler.hierarchy.is_a("my_thing", "mug")

    objects = evidence.tree.object_image(640, 480)
    v, u = next(
        zip(*(objects == objects[truth.mask(labeler.hierarchy, "chair")].max()).nonzero(), strict=True)
    )
    labeler.teach(frame, evidence.tree, (int(u), int(v)), "my chair")
    before, after = (json.loads(file.read_text())["examples"] for file in (released / "taught.json", taught))
    assert after[:-1] == [example | {"embedding": []} for example in before]
    assert len(after[-1]["embedding"]) == 768
