"""Locating, memory, find and task planning: `python benchmarks/tasks.py`."""

import statistics
import time
from dataclasses import replace

import numpy as np

from hier_seg.frame import resample_ids
from hier_seg.perception import Perception
from hier_seg.scene.affordances import pixels_of
from hier_seg.scene.handles import fit_front
from hier_seg.scene.memory import Memory
from hier_seg.scene.objects import locate
from hier_seg.scene.shapes import shifted
from hier_seg.sim.episode import occupancy_grid
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.trials import set_up
from hier_seg.tasks.door_stances import OPEN_ANGLES, openings, sweep
from hier_seg.tasks.find import Query, find
from hier_seg.tasks.robot import BasePose
from hier_seg.tasks.site import Site
from hier_seg.tasks.space import Space


def report(name, work, repeats=20):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"{name:48}{1e3 * statistics.median(times):8.3f} ms")


def scaled(observation, factor):
    frame, labeling = observation.frame, observation.labeling
    size = int(factor * frame.intrinsics.width), int(factor * frame.intrinsics.height)
    regions = tuple(
        replace(r, box=tuple(int(factor * x) for x in r.box), pixel=tuple(int(factor * x) for x in r.pixel))
        for r in labeling.regions
    )
    return frame.resized(*size), replace(
        labeling, instances=resample_ids(labeling.instances, *size), regions=regions
    )


def time_memory(observation, hierarchy, count):
    """Memory is filled with copies of one room, each 20 m from the last."""
    memory, frame = Memory(hierarchy), observation.frame
    for copy in range(-(-count // len(observation.objects))):
        moved = replace(frame, pose=shifted(frame.pose, (20 * (copy % 30), 20 * (copy // 30), 0)))
        memory.update(replace(observation, frame=moved))
    known = len(memory.snapshot)
    report(f"memory update, {known} objects", lambda: memory.update(observation))
    for query in (Query("chair"), Query("sofa", allow_substitute=True)):
        report(f"find {query.label}, {known} objects", lambda query=query: find(memory, query), 200)


def main():
    robot, perception = SimulatedRobot(set_up("soda", 1).start), Perception()
    scene, hierarchy = robot.state.scene, perception.hierarchy
    robot.look_at(scene.bodies[scene.find("table")[0]].centre())
    room = perception.perceive(robot.capture()[0], crop_budget=0)
    for factor in (0.5, 1, 3):
        frame, labeling = scaled(room, factor)
        name = f"locate {len(labeling.regions)} regions, {frame.intrinsics.width}x{frame.intrinsics.height}"
        report(name, lambda frame=frame, labeling=labeling: locate(frame, labeling))
    for count in (10, 1000, 10_000):
        time_memory(room, hierarchy, count)

    true_door = scene.bodies[scene.find("fridge_door")[0]]
    center, inwards = true_door.centre(), true_door.pose[:3, 1]
    robot.drive(BasePose(*(center - 1.3 * inwards)[:2], np.arctan2(inwards[1], inwards[0])))
    robot.look_at(center)
    view = perception.perceive(robot.capture()[0], crop_budget=0)
    masks = [pixels_of(view, hierarchy, label) for label in ("fridge", "handle")]
    report("fit a door and its handle", lambda: fit_front(view.frame, center, *masks))
    door, grid, angle = (
        fit_front(view.frame, center, *masks).door,
        occupancy_grid(robot.state),
        OPEN_ANGLES[0],
    )
    report(
        "choose a stance for the door",
        lambda: next(
            openings(door, angle, Space.around(door.edge, robot.body, grid, sweep(door, 0.0, angle)))
        ),
    )
    report("viewpoints from a map", lambda: Site.from_grid(grid))


if __name__ == "__main__":
    main()
