import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from hier_seg.cli.main import main
from hier_seg.datasets.folder import write_frame
from hier_seg.errors import HierarchyError, InputError, ModelError, UnknownLabelError
from hier_seg.segmentation.appearance import Appearances, leaf_sums
from hier_seg.segmentation.segmenter import Segmenter
from hier_seg.segmentation.taught import TaughtObjects
from hier_seg.sim.clutter import handle, vessel
from hier_seg.sim.mesh import placed
from hier_seg.sim.tabletop import Thing

RED, BLUE, GREEN = (0.8, 0.15, 0.15), (0.2, 0.4, 0.8), (0.2, 0.7, 0.3)


class Look:
    """One segmented view."""

    def __init__(self, frame, truth):
        self.frame, self.truth, self.tree = frame, truth, Segmenter().segment(frame)

    def pixel(self, thing):
        inside = cv2.distanceTransform((self.truth == thing).view(np.uint8), cv2.DIST_L1, 3)
        return tuple(map(int, np.unravel_index(inside.argmax(), inside.shape)[::-1]))

    def teach(self, store, hierarchy, name, *things, **place):
        return store.teach(name, self.frame, self.tree, list(map(self.pixel, things)), hierarchy, **place)[0]

    def found(self, store):
        """Each name that is recognised, with the things that it covers most of, or lies wholly on."""
        masks = (
            (x.name, np.isin(self.tree.leaves, self.tree.leaves_under(x.node)))
            for x in store.recognise(self.frame, self.tree)
        )
        things = range(1, self.truth.max() + 1)
        return sorted(
            (name, [n for n in things if self._holds(mask, self.truth == n)]) for name, mask in masks
        )

    @staticmethod
    def _holds(mask, thing):
        return mask[thing].mean() > 0.5 or thing[mask].mean() > 0.85


def mug(color, scale=1.0, pose=None):
    radius, height = 0.05 * scale, 0.12 * scale
    meshes = vessel([(radius, 0), (radius, height)]), handle(radius, height, 0.04 * scale, 0.008)
    return [Thing(mesh.moved(placed() if pose is None else pose), color) for mesh in meshes]


@pytest.fixture(scope="module")
def red_mug(shoot):
    return Look(*shoot(mug(RED)))


@pytest.fixture
def store(tmp_path):
    return TaughtObjects(tmp_path / "taught.json")


@pytest.mark.parametrize(
    ("lessons", "expected"),
    [
        ({"long_box": (1, 2)}, [("long_box", [1, 2])]),
        ({"red_box": (1,), "blue_box": (2,)}, [("blue_box", [2]), ("red_box", [1])]),
    ],
)
def test_aligned_boxes_behind_a_cylinder_are_one_or_two_as_taught(
    shoot, behind_a_cylinder, store, hierarchy, lessons, expected
):
    things = behind_a_cylinder(RED, BLUE)
    for name, parts in lessons.items():
        alone = Look(*shoot([things[n - 1] for n in parts]))
        alone.teach(store, hierarchy, name, *range(1, len(parts) + 1))
    assert Look(*shoot(things)).found(store) == expected


def test_a_mug_and_its_handle_peak_at_once(shoot, red_mug, store, hierarchy):
    red_mug.teach(store, hierarchy, "my mug", 1)
    red_mug.teach(store, hierarchy, "my handle", 2, part_of="my mug")
    look = Look(*shoot(mug(RED, pose=placed(0.02, 0.03, yaw=-0.1)), seed=1001))
    assert look.found(store) == [("my_handle", [2]), ("my_mug", [1, 2])]
    whole, part = store.recognise(look.frame, look.tree)
    assert (whole.inside, part.inside) == (None, whole.node)


def test_it_is_found_after_a_restart_from_elsewhere_among_lookalikes(shoot, red_mug, store, hierarchy):
    assert red_mug.teach(store, hierarchy, "Ada's Mug", 1, type_of="Mug") == "ada's_mug"
    others = [
        *mug(GREEN, pose=placed(-0.2)),
        *mug(RED, 1.7, placed(0.05, 0.3)),
        *mug(RED, 0.6, placed(0, -0.2)),
    ]
    restarted = TaughtObjects(store.path)
    look = Look(*shoot([*mug(RED, pose=placed(0.2, yaw=0.5)), *others], (0.1, -0.8, 0.6), 1001))
    assert [(name, things[0]) for name, things in look.found(restarted)] == [("ada's_mug", 1)]
    assert restarted.extend(hierarchy).is_a("ada's_mug", "mug")


def test_features_merged_bottom_up_are_those_of_the_points(red_mug):
    frame, tree = red_mug.frame, red_mug.tree
    root = tree.chain(tree.leaves[red_mug.pixel(1)[::-1]])[-1]
    merged = Appearances.of(tree.accumulate(leaf_sums(frame, tree))[[root]])
    variances = np.linalg.eigvalsh(np.cov(frame.points()[np.isin(tree.leaves, tree.leaves_under(root))].T))
    assert merged.elongation[0] == pytest.approx(np.sqrt(variances[1] / variances[2]), rel=0.03)
    assert np.exp(merged.size[0]) == pytest.approx(4 / 3 * np.pi * (3 * variances[2]) ** 1.5, rel=0.05)
    assert merged.histogram.sum() == pytest.approx(1)


def test_a_known_name_gains_a_view_and_keeps_its_place(red_mug, store, hierarchy):
    assert red_mug.teach(store, hierarchy, "Refrigerator", 1) == "fridge"
    assert store.extend(hierarchy) is hierarchy
    red_mug.teach(store, hierarchy, "mine", 1, type_of="mug")
    red_mug.teach(store, hierarchy, "mine", 1)
    assert store.extend(hierarchy).is_a("mine", "mug")


@pytest.mark.parametrize(
    ("name", "pixel", "type_of", "error", "cause"),
    [
        ("x", (640, 0), "", InputError, "outside"),
        ("x", (-1, 300), "", InputError, "outside"),
        ("x", (0, 0), "", InputError, "no depth"),
        ("x", (320, 400), "", InputError, "table"),
        (" ", None, "", InputError, "name"),
        ("unknown", None, "", InputError, "name"),
        ("x", None, "mugg", UnknownLabelError, "did you mean mug"),
        ("sofa", None, "mug", HierarchyError, "another place"),
        ("mine", None, "mine", HierarchyError, "cycle"),
    ],
)
def test_a_bad_lesson_is_refused_and_changes_nothing(
    red_mug, store, hierarchy, name, pixel, type_of, error, cause
):
    red_mug.teach(store, hierarchy, "mine", 1)
    before = store.path.read_bytes()
    with pytest.raises(error, match=cause):
        store.teach(
            name, red_mug.frame, red_mug.tree, [pixel or red_mug.pixel(1)], hierarchy, type_of=type_of
        )
    assert (store.path.read_bytes(), len(store.examples)) == (before, 1)


def test_an_object_with_others_under_it_is_not_removed(red_mug, store, hierarchy):
    red_mug.teach(store, hierarchy, "mine", 1)
    red_mug.teach(store, hierarchy, "grip", 2, part_of="mine")
    with pytest.raises(HierarchyError, match="grip"):
        store.remove("mine")
    assert (store.remove("Grip"), store.remove("mine"), red_mug.found(store)) == (1, 1, [])


def test_a_crash_while_writing_loses_nothing(red_mug, store, hierarchy, monkeypatch):
    red_mug.teach(store, hierarchy, "first", 1)

    def crash(descriptor):
        os.ftruncate(descriptor, 10)
        raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", crash)
    with pytest.raises(OSError, match="no space"):
        red_mug.teach(store, hierarchy, "second", 1)
    assert [example.name for example in TaughtObjects(store.path).examples] == ["first"]


def test_writers_that_share_the_file_lose_none_of_each_others_lessons(red_mug, store, hierarchy):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: red_mug.teach(TaughtObjects(store.path), hierarchy, f"mug{n}", 1), range(6)))
    assert (store.refresh(), len(store.examples), store.refresh()) == (True, 6, False)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "cannot read"),
        (lambda text: "[]", "cannot read"),
        (lambda text: text.replace('"size": -', '"size": 1000'), "out of range"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 3'), "upgrade"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(red_mug, store, hierarchy, damage, cause):
    red_mug.teach(store, hierarchy, "mine", 1)
    damaged = damage(store.path.read_text())
    store.path.write_text(damaged)
    with pytest.raises(ModelError, match=cause):
        red_mug.teach(store, hierarchy, "other", 1)
    assert store.path.read_text() == damaged


def test_the_commands_segment_teach_list_and_remove(red_mug, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)))

    write_frame(tmp_path / "in", replace(red_mug.frame, name="one"))
    assert run("segment", tmp_path / "in", "--out", tmp_path).exit_code == 0
    objects = cv2.imread(str(tmp_path / "one.objects.png"), cv2.IMREAD_UNCHANGED)
    assert objects.dtype == np.uint16
    assert ((objects > 0) == (red_mug.truth > 0)).mean() > 0.995
    assert json.loads((tmp_path / "one.json").read_text())["timings_ms"]["total"] > 0

    file, picture = ("--taught", tmp_path / "taught.json"), tmp_path / "lesson.png"
    lesson = ("teach", "add", "My mug", tmp_path / "in", "--pixel", *red_mug.pixel(1), *file)
    assert run(*lesson, "--type-of", "mug", "--picture", picture).exit_code == 0
    assert picture.exists()
    assert "no frame two" in run(*lesson, "--frame", "two").stderr
    assert run("teach", "list", *file).stdout == "my_mug: 1 view, type of mug\n"
    assert run("teach", "remove", "my mug", *file).exit_code == 0
    assert run("teach", "list", *file).stdout == ""
    assert "has not been taught" in run("teach", "remove", "my mug", *file).stderr
