"""The simulator's frames, and the tasks that are planned in it."""

from unittest.mock import patch

import numpy as np

from benchmarks.data import SEED
from benchmarks.table import COMMAND, LIBRARY, Row
from benchmarks.timing import Times, hier_seg, race, timed
from hier_seg.perception import Perception
from hier_seg.scene.affordances import pixels_of
from hier_seg.scene.handles import fit_front
from hier_seg.sim.bench import run_episode
from hier_seg.sim.episode import occupancy_grid
from hier_seg.sim.floor import Floor
from hier_seg.sim.kinect import KINECT
from hier_seg.sim.render import Renderer, ray_caster
from hier_seg.sim.robot import SimulatedRobot
from hier_seg.sim.rooms import kitchen
from hier_seg.sim.trials import set_up
from hier_seg.sim.views import view_of
from hier_seg.sim.world import surface
from hier_seg.tasks.door_stances import OPEN_ANGLES, openings, sweep
from hier_seg.tasks.robot import BasePose
from hier_seg.tasks.site import Site
from hier_seg.tasks.space import Space


def frame(data):
    rooms, rng = timed(kitchen, range(SEED, SEED + data.count(5))), np.random.default_rng(SEED)
    yield Row("simulator", LIBRARY, "building a kitchen", rooms.median)
    scene = rooms.results[0]
    renderer, caster, floor = Renderer(scene), ray_caster(surface(scene.bodies)), Floor(scene.bodies)
    counter = scene.bodies[scene.find("counter")[0]]
    poses = [view_of(counter, floor, rng, (1.5, 3.0)) for _ in range(data.count(15))]
    matrix = np.array([[KINECT.fx, 0, KINECT.cx], [0, KINECT.fy, KINECT.cy], [0, 0, 1]])
    rays = [caster.create_rays_pinhole(matrix, np.linalg.inv(x), KINECT.width, KINECT.height) for x in poses]
    ours, bare = race(
        (lambda pose: renderer.render(pose, rng), poses), (lambda x: caster.cast_rays(x, nthreads=1), rays)
    )
    yield Row("simulator", LIBRARY, "a frame with truth", ours.median, "ms", "the bare ray cast", bare.median)
    seconds = hier_seg("sim", "render", "--seeds", f"{SEED}:{SEED + 1}", "--out", data.new_folder()).seconds
    yield Row("simulator", COMMAND, "two rooms and ten frames, start to exit", seconds, "s")


def planning(data):
    perception = Perception()
    yield from _steps(perception)
    for task in ("bowl",) if data.quick else ("bowl", "soda"):
        yield from _episode(task, perception)
    seconds = hier_seg("sim", "bench", "--task", "bowl", "--seeds", f"{SEED}:{SEED + 1}").seconds
    yield Row("planning", COMMAND, "simulated bowl episode, start to exit", seconds, "s")


def _steps(perception):
    robot = SimulatedRobot(set_up("soda", SEED).start)
    true_door = robot.state.scene.bodies[robot.state.scene.find("fridge_door")[0]]
    center, inwards = true_door.centre(), true_door.pose[:3, 1]
    robot.drive(BasePose(*(center - 1.3 * inwards)[:2], np.arctan2(inwards[1], inwards[0])))
    robot.look_at(center)
    view, grid = perception.perceive(robot.capture()[0], crop_budget=0), occupancy_grid(robot.state)
    masks = [pixels_of(view, perception.hierarchy, label) for label in ("fridge", "handle")]

    def stance(door):
        spaces = ((x, Space.around(door.edge, robot.body, grid, sweep(door, 0.0, x))) for x in OPEN_ANGLES)
        return next(opening for angle, space in spaces for opening in openings(door, angle, space))

    fronts = timed(lambda _: fit_front(view.frame, center, *masks), range(10))
    for case, times in {
        "fitting a door and its handle": fronts,
        "choosing a stance for the door": timed(stance, [front.door for front in fronts.results]),
        "viewpoints from a map": timed(Site.from_grid, [grid] * 10),
    }.items():
        yield Row("planning", LIBRARY, f"simulated, {case}", times.median)


def _episode(task, perception):
    """What is left of an episode without perception, rendering and the judge's checks is planning."""
    whole, seeing, simulating = Times(), Times(), Times()
    with (
        _counted(Perception, "perceive", seeing),
        _counted(SimulatedRobot, "capture", simulating),
        _counted(SimulatedRobot, "send", simulating),
    ):
        whole.call(run_episode, task, SEED, perception)
    case, rest = f"simulated {task} episode", whole.mean - sum(seeing.ms) - sum(simulating.ms)
    yield Row("planning", LIBRARY, f"{case}, {len(seeing.ms)} looks", whole.mean / 1e3, "s")
    yield Row("planning", LIBRARY, f"{case}, planning alone", rest, "ms", "its perception", sum(seeing.ms))


def _counted(kind, method, times):
    work = getattr(kind, method)
    return patch.object(kind, method, lambda *arguments, **options: times.call(work, *arguments, **options))
