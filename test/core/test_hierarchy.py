import csv

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hier_seg.errors import HierarchyError, UnknownLabelError
from hier_seg.hierarchy import MAX_DEPTH, MAX_LABELS, Hierarchy, Label
from hier_seg.hierarchy_file import DEFAULT_HIERARCHY, load_hierarchy

SODAS = "drink:\nsoda: {type_of: drink, interchangeable: true}\ncoke: {type_of: soda, aliases: [coca_cola]}\n"


def load(tmp_path, content):
    path = tmp_path / "labels.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_hierarchy(path)


@pytest.mark.parametrize("text", ["Fridge handle", "fridge-handle", " refrigerator  handle", "FRIDGE_HANDLE"])
def test_any_spelling_or_alias_resolves(hierarchy, text):
    assert hierarchy.resolve(text) == "fridge_handle"


def test_an_unknown_label_suggests_the_nearest(hierarchy):
    with pytest.raises(UnknownLabelError, match="did you mean fridge"):
        hierarchy.resolve("frige")


def test_ancestors_are_wholes_before_types_and_nearest_first(hierarchy):
    assert hierarchy.ancestors("fridge_handle")[:4] == ("fridge_door", "fridge", "handle", "appliance")


def test_a_part_is_not_a_type_of_its_whole(hierarchy):
    assert hierarchy.is_a("coke", "drink")
    assert not hierarchy.is_a("fridge_handle", "fridge")


def test_the_default_has_the_forty_classes(hierarchy, data):
    with (data / "nyu" / "classes40.tsv").open() as table:
        names = [row["name"] for row in csv.DictReader(table, delimiter="\t")][1:]
    assert len(set(names) & set(hierarchy.names)) == 40


def test_information_gain_is_equation_3(tmp_path):
    assert load(tmp_path, SODAS).information_gain == pytest.approx([0, 0, np.log2(3 / 2), np.log2(3)])


def test_one_more_line_adds_a_label_and_keeps_every_id(tmp_path, hierarchy):
    extended = load(tmp_path, DEFAULT_HIERARCHY.read_bytes() + b"fanta: {type_of: soda}\n")
    assert extended.names == (*hierarchy.names, "fanta")
    assert extended.is_a("fanta", "drink")


@pytest.mark.parametrize(
    "content",
    [
        SODAS.replace("\n", "\r\n").encode("utf-8-sig"),
        SODAS.encode("utf-16"),
        SODAS.replace("coke", "Coke").replace("[coca_cola]", "Coca-Cola").replace("type_of", "type-of"),
        SODAS.replace("true", "Yes").replace("drink:", "drink: {}"),
    ],
)
def test_a_file_as_users_save_it_reads_like_a_clean_one(tmp_path, content):
    assert load(tmp_path, content).labels == load(tmp_path, SODAS).labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SODAS.replace("drink:", "drink: {part_of: coke}"), "coke.*form a cycle"),
        (SODAS + "fanta: {type_of: sodaa}", "'fanta' refers to 'sodaa'.*did you mean soda"),
        (SODAS + "Coke: {type_of: drink}", "'coke' is listed twice"),
        (SODAS + "pepsi: {aliases: coca cola}", "names both 'coke' and 'pepsi'"),
        (SODAS + "fanta: {typeof: soda}", "line 4, 'fanta': 'typeof' is not one of"),
        (SODAS + "fanta: soda", "line 4, 'fanta': expected settings"),
        (SODAS + "fanta:\n\ttype_of: soda", "line 5"),
        (SODAS + "fanta: {type_of: }", "line 4, 'fanta': type_of has no value"),
        (SODAS + "fanta: {size: 12}", "line 4, 'fanta': size is over 10 m"),
        (SODAS + "fanta: {size: [0.2, 0.1]}", "line 4, 'fanta': size takes a length"),
        (SODAS + "fanta: {size: '0,12'}", "line 4, 'fanta': size takes a length"),
        (SODAS + "fanta: {size: 0}", "line 4, 'fanta': size must be above 0"),
        (SODAS + "fanta: {role: can}", "line 4, 'fanta': role is one of small"),
        (SODAS + "unknown:", "reserved"),
        ("", "one entry per label"),
        ("l0:\n" + "".join(f"l{n + 1}: {{type_of: l{n}}}\n" for n in range(MAX_DEPTH)), "levels deep"),
        ("".join(f"l{n}:\n" for n in range(MAX_LABELS + 1)), "exceed the limit"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, content, message):
    with pytest.raises(HierarchyError, match=message) as caught:
        load(tmp_path, content)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("size", ["0.12", "12 cm", "120mm", "[8 cm, 0.18]", "[.08 M, 18 CM]"])
def test_a_size_is_read_in_any_metric_unit_and_inherited(tmp_path, size):
    loaded = load(tmp_path, f"tin: {{size: {size}}}\ntuna: {{type_of: tin}}")
    assert loaded.inherited("tuna", "size") == pytest.approx((0.08, 0.18))


def test_a_shipped_name_keeps_its_role_and_measures_unless_it_states_others(tmp_path, hierarchy):
    loaded = load(tmp_path, "otherprop:\nwall: {role: ~}\nfridge: {size: [0.2, 0.4]}")
    assert (loaded["otherprop"].role, loaded["wall"].role, loaded["fridge"].size) == ("small", "", (0.2, 0.4))
    assert loaded["otherprop"].size == hierarchy["otherprop"].size


@given(st.integers(0, 2**32))
def test_ancestors_are_what_can_be_reached_and_tell_less(seed):
    rng, names = np.random.default_rng(seed), [f"l{n}" for n in range(12)]
    labels = [
        Label(name, *(tuple(x for x in names[:n] if rng.random() < 0.2) for _ in range(2)))
        for n, name in enumerate(names)
    ]
    hierarchy = Hierarchy(labels)
    graph = nx.DiGraph({label.name: label.type_of + label.part_of for label in labels})
    gain = dict(zip(hierarchy.names, hierarchy.information_gain, strict=True))
    for name in names:
        assert sorted(hierarchy.ancestors(name)) == sorted(nx.descendants(graph, name))
        assert all(gain[above] < gain[name] for above in hierarchy.ancestors(name))
