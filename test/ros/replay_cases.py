"""The replay test's scenes and assertions, shared by pytest and launch_testing."""

import csv
from dataclasses import dataclass, replace

import numpy as np
from hier_seg.srv import FindObject

from hier_seg.datasets.bag_writer import write_bag
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.source import open_frames
from hier_seg.frame import Frame
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.ros.geometry import from_point
from hier_seg.scene.shapes import untransform

Reply = FindObject.Response


@dataclass(frozen=True)
class Sight:
    """A frame, and the true pixels of the thing that it was chosen for."""

    frame: Frame
    mask: np.ndarray

    def assert_holds(self, reply):
        """The reply's pose lies on the thing: within its outline, and at its measured depth."""
        assert reply.found, reply.message
        point = from_point(reply.pose.pose.position)
        if self.frame.pose is not None:
            assert reply.pose.header.frame_id == "map"
            point = untransform(self.frame.pose, point)
        u, v = np.rint(self.frame.intrinsics.project(point)).astype(int)
        assert self.mask[v, u]
        assert abs(self.frame.depth[v, u] - point[2]) < 0.02


@dataclass(frozen=True)
class Case:
    fridge: Sight
    chairs: Sight
    """Of a room without a sofa."""


def generated_kitchen():
    from hier_seg.sim.views import kitchen_views

    hierarchy = load_hierarchy()
    (fridge, fridge_truth), (dining, dining_truth), _ = kitchen_views()
    return Case(
        Sight(fridge, fridge_truth.mask(hierarchy, "fridge")),
        Sight(dining, dining_truth.mask(hierarchy, "chair")),
    )


def real_rooms(data):
    """The frames of nyu/val with the most fridge, and with the most chair and no sofa."""
    folder = FrameFolder(data / "nyu" / "val")
    with (data / "nyu" / "classes40.tsv").open() as table:
        ids = {row[1]: int(row[0]) for row in csv.reader(table, delimiter="\t") if row[0].isdigit()}
    areas = {name: np.bincount(folder.label(name).ravel(), minlength=41) for name in folder.names}
    without_sofa = [name for name in areas if not areas[name][ids["sofa"]]]

    def most(label, names):
        name = max(names, key=lambda name: areas[name][ids[label]])
        return Sight(folder[name], folder.label(name) == ids[label])

    return Case(most("fridge", areas), most("chair", without_sofa))


def assert_replay(replay, case, folder):
    """Record the case as a ROS 2 bag, play it through the nodes, and check their answers."""
    unrelated = replace(case.chairs.frame, stamp=None, pose=None)
    list(replay.play([unrelated]))  # It empties memory.
    write_bag(folder / "bag", [case.fridge.frame, case.chairs.frame])
    frames, find = replay.play(open_frames(folder / "bag")), replay.client.find

    next(frames)
    fridge = find("Refrigerator")
    assert (fridge.match, fridge.error_code, fridge.object.label) == (Reply.EXACT, Reply.OK, "fridge")
    case.fridge.assert_holds(fridge)

    next(frames)
    assert find("sofa").error_code == Reply.NOT_FOUND
    seat = find("sofa", allow_substitute=True)
    assert (seat.match, seat.object.label) == (Reply.SUBSTITUTE, "chair")
    case.chairs.assert_holds(seat)

    unknown = find("frigde")
    assert (unknown.found, unknown.match, unknown.error_code) == (False, Reply.NONE, Reply.UNKNOWN_LABEL)
    assert "fridge" in unknown.message
