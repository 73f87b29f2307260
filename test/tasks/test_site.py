import cv2
import networkx as nx
import numpy as np
import pytest

from hier_seg.errors import InputError
from hier_seg.tasks.exploration import Exploration
from hier_seg.tasks.site import Viewpoint
from hier_seg.tasks.site_file import load_site

TREE = """
hall: {x: 0, y: 0, neighbors: [no, kitchen]}
no: {x: 5, y: 0}
kitchen: {x: 0, y: 5, yaw: 1.5, neighbors: pantry}
pantry: {x: 0, y: 10}
"""


def site_from(tmp_path, text, encoding="utf-8"):
    (tmp_path / "viewpoints.yaml").write_bytes(text.encode(encoding))
    return load_site(tmp_path / "viewpoints.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_viewpoints_are_read_as_windows_saves_them(tmp_path, encoding):
    graph = site_from(tmp_path, TREE.replace("\n", "\r\n"), encoding).viewpoints
    assert {v.name for v in graph[Viewpoint("kitchen", 0, 5, 1.5)]} == {"hall", "pantry"}
    assert Viewpoint("no", 5, 0) in graph


def test_viewpoints_without_neighbours_are_all_joined(tmp_path):
    assert site_from(tmp_path, "a: {x: 0, y: 0}\nb: {x: 1, y: 0}\nc: {x: 2, y: 0}").viewpoints.size() == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: {x: 1,5, y: 0}", "'5' is not one of"),
        ("a: {x: 1}", "y must be a number"),
        ("a: {x: .nan, y: 0}", "x must be a number"),
        ("a: {x: 1, y: 0, yaw: 90}", "looks like degrees"),
        ("a: {x: 1, y: 0, neighbors: b}", "'b', which has no entry"),
        ("a: {x: 1, y: 0}\na: {x: 2, y: 0}", "'a' is given twice"),
        ("- [1, 2]", "one entry per viewpoint"),
    ],
)
def test_a_faulty_viewpoint_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        site_from(tmp_path, text)


def test_viewpoints_from_a_map_are_joined_and_avoid_walls_and_unknown_floor(tmp_path):
    image = np.full((100, 160), 205, np.uint8)
    image[50:, :] = 254
    image[50:70, 78:82] = 0
    cv2.imwrite(str(tmp_path / "map.pgm"), image)
    (tmp_path / "map.yaml").write_text(
        "image: map.pgm\nresolution: 0.05\norigin: [-4, 1, 0]\nfree_thresh: 0.25"
    )
    site = load_site(map_file=tmp_path / "map.yaml")
    spots = np.array([(v.x, v.y) for v in site.viewpoints])
    assert spots[:, 0].min() < -2 < 2 < spots[:, 0].max()
    assert ((spots[:, 1] > 1.5) & (spots[:, 1] < 3.0)).all()
    assert nx.is_connected(site.viewpoints)
    assert list(site.grid.sees(np.array([-1, 3.0]), np.array([[1, 3.0], [-2, 2.0]]))) == [False, True]


def test_a_search_backtracks_along_the_graph_and_visits_each_viewpoint_once(tmp_path):
    site = site_from(tmp_path, TREE)
    exploration, here = Exploration(site, np.zeros(3)), np.zeros(3)
    routes = [[v.name for v in route] for route in iter(lambda: exploration.next_route(here, []), [])]
    assert sorted(route[-1] for route in routes) == ["hall", "kitchen", "no", "pantry"]
    assert max(map(len, routes)) > 1
    walk, names = [name for route in routes for name in route], {v.name: v for v in site.viewpoints}
    assert nx.is_path(site.viewpoints, [names[name] for name in walk])
