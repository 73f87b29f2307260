"""Seeded heaps of boxes, tins, mugs and bowls: side by side, stacked, and leaning on each other."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import Frame
from hier_seg.sim.mesh import Mesh, box, join, lathe, pillow, placed, tube
from hier_seg.sim.tabletop import Thing, photograph, table
from hier_seg.sim.views import optical_pose

_CELL = 0.005
_CELLS = 400
_TRIES = 3
_COMPASS = np.array([[math.cos(x), math.sin(x)] for x in np.arange(8) * np.pi / 4]).T
_SURFACE_POINTS = 12_000


def clutter(seed: int, variant: int = 0) -> tuple[Frame, Ints]:
    """A view of a heap, and its ids: -1 without data, 0 for the table, and then one for each thing."""
    rng = np.random.default_rng([seed, 3, variant])
    heap, spread = _Heap(rng), rng.uniform(0.1, 0.18)
    for _ in range(rng.choice(3, p=(0.55, 0.3, 0.15))):
        _hide_a_middle(heap, rng)
    for _ in range(rng.integers(2, 20)):
        thing = _thing(rng)
        any(heap.add(thing, spread) for _ in range(_TRIES))
    things = heap.things
    if rng.random() < 0.2:  # All alike, so that shape alone must tell them apart.
        things = [replace(thing, color=things[0].color, printed=0.0) for thing in things]
    top = table(rng.uniform(0.9, 1.3), rng.uniform(0.9, 1.3), _color(rng))
    distance = rng.uniform(0.75, 1.05) if rng.random() < 0.8 else rng.uniform(1.1, 2.0)
    pitch = math.radians(rng.uniform(28, 55))
    eye = distance * np.array([0, -math.cos(pitch), math.sin(pitch)])
    pose = optical_pose(eye, rng.normal((0, 0, 0.05), 0.03))
    return photograph([top, *things], pose, rng, rng.uniform(0.5, 1.3))


def vessel(outside: list[tuple[float, float]], wall: float = 0.005) -> Mesh:
    """An open mug, pot or bowl, from the (radius, z) of its outside, bottom first."""
    inside = [(radius - wall, max(z, wall)) for radius, z in reversed(outside)]
    return lathe([(0, 0), *outside, *inside, (0, wall)], 32)


def handle(radius: float, height: float, reach: float = 0.03, thickness: float = 0.007) -> Mesh:
    """A mug's handle, on its +x side."""
    angle = np.linspace(-np.pi / 2, np.pi / 2, 9)
    return tube(
        np.stack([radius + reach * np.cos(angle) ** 0.6, 0 * angle, height * (0.5 + 0.3 * np.sin(angle))], 1),
        thickness,
    )


def cylinder(radius: float, height: float) -> Mesh:
    return lathe([(0, 0), (radius, 0), (radius, height), (0, height)], 32)


def _hide_a_middle(heap: "_Heap", rng: Generator) -> None:
    """A long thing broadside on, and a narrow one standing before it."""
    length, x, y = rng.uniform((0.16, -0.2, -0.1), (0.32, 0.2, 0.2))
    if rng.random() < 0.7:
        long = box((0, 0, 0), (length, *rng.permutation(rng.uniform((0.03, 0.06), (0.08, 0.2)))))
    else:
        long = cylinder(rng.uniform(0.025, 0.045), length).moved(placed(yaw=np.pi / 2, tilt=np.pi / 2))
    width, depth, height = rng.uniform((0.04, 0.05, 0.12), (0.55 * length, 0.2, 0.3))
    narrow = box((0, 0, 0), (width, depth, height)) if rng.random() < 0.6 else cylinder(width / 2, height)
    gap = rng.uniform(0.01, 0.1) + (np.ptp(long.vertices[:, 1]) + np.ptp(narrow.vertices[:, 1])) / 2
    for mesh, spot in ((long, (x, y)), (narrow, (x * (1 - gap) + rng.normal(0, 0.015), y - gap))):
        thing = Thing(mesh.moved(placed(*-mesh.bounds().mean(axis=0))), _color(rng), rng.random())
        heap.drop(thing, [placed(*spot, 0, rng.normal(0, 0.2))])


def _color(rng: Generator) -> tuple[float, ...]:
    """Often nearly white or grey, so that colour alone never settles a pair."""
    return tuple(rng.uniform(0.3, 1) * (1 - rng.choice([0.1, 0.5, 0.9]) * rng.random(3)))


def _thing(rng: Generator) -> Thing:
    make = (_box, _tin, _mug, _bowl, _bottle, _bag)[rng.choice(6, p=(0.44, 0.18, 0.17, 0.12, 0.05, 0.04))]
    mesh = make(rng).moved(placed(yaw=rng.uniform(0, 2 * np.pi)) if make in (_mug, _bowl) else np.eye(4))
    lying = {_tin: 0.3, _bottle: 0.3, _mug: 0.12, _bowl: 0.04}.get(make, 0)
    upside_down = 0.2 * (make in (_mug, _bowl))
    tilt = rng.choice([np.pi / 2, np.pi, 0], p=(lying, upside_down, 1 - lying - upside_down))
    mesh = mesh.moved(placed(tilt=tilt))
    printed = rng.random() * (rng.random() < (0.3 if make in (_mug, _bowl) else 0.9))
    rough = rng.uniform(0, 0.003) * (rng.random() < (0.9 if make is _bag else 0.2))
    return Thing(mesh.moved(placed(*-mesh.bounds().mean(axis=0))), _color(rng), printed, rough)


def _box(rng: Generator) -> Mesh:
    length = rng.uniform(0.07, 0.3)
    size = np.array([length, length * rng.uniform(0.35, 0.85), rng.uniform(0.018, min(0.09, 0.6 * length))])
    return box((0, 0, 0), size if rng.random() < 0.35 else rng.permutation(size), rng.uniform(0.001, 0.005))


def _tin(rng: Generator) -> Mesh:
    wide = rng.random() < 0.3
    radius, height = (
        rng.uniform((0.06, 0.04), (0.11, 0.1)) if wide else rng.uniform((0.025, 0.06), (0.05, 0.26))
    )
    lip, recess, lid = rng.uniform(0, (0.003, 0.008, 0.025)) * (rng.random(3) < 0.6)
    side = [(radius, 0), (radius, height - lid), (radius + lip, height - lid), (radius + lip, height)]
    return lathe(
        [(0, 0), *side, (radius - 0.004, height), (radius - 0.006, height - recess), (0, height - recess)], 32
    )


def _mug(rng: Generator) -> Mesh:
    radius, height = rng.uniform((0.032, 0.065), (0.05, 0.14))
    taper = 1 if rng.random() < 0.5 else rng.uniform(0.65, 1)
    body = vessel([(radius * taper, 0), (radius, height)], rng.uniform(0.003, 0.007))
    grip = handle(radius * (1 + taper) / 2, height, rng.uniform(0.025, 0.04), rng.uniform(0.005, 0.009))
    return join([body, grip]) if rng.random() < 0.7 else body


def _bowl(rng: Generator) -> Mesh:
    """From a plate to a pot with ears."""
    radius, height, foot, belly = rng.uniform((0.055, 0.025, 0.35, 0.3), (0.12, 0.11, 0.95, 0.9))
    outside = [(radius * (foot + (1 - foot) * t**belly), height * t) for t in np.linspace(0, 1, 8) ** 1.5]
    if rng.random() < 0.3:
        outside += [(radius + rng.uniform(0.004, 0.015), height + 0.003)]
    ears = [
        box((x * radius, -0.025, height - 0.015), (x * (radius + 0.025), 0.025, height - 0.005))
        for x in (1, -1)
    ]
    return join([vessel(outside), *(ears if rng.random() < 0.25 else [])])


def _bottle(rng: Generator) -> Mesh:
    radius, height, neck, shoulder = rng.uniform((0.025, 0.1, 0.013, 0.55), (0.045, 0.28, 0.024, 0.8))
    return lathe(
        [(0, 0), (radius, 0), (radius, shoulder * height), (neck, 0.88 * height), (neck, height), (0, height)]
    )


def _bag(rng: Generator) -> Mesh:
    if rng.random() < 0.5:
        return pillow(*rng.uniform((0.1, 0.08, 0.03), (0.25, 0.18, 0.08)))
    size = rng.uniform(0.05, 0.1) * rng.uniform(0.9, 1.3, 3)
    return box((0, 0, 0), size, 1.0)


class _Heap:
    """A height map stands in for physics: a thing comes to rest in the pose that leaves it lowest."""

    def __init__(self, rng: Generator) -> None:
        self.things: list[Thing] = []
        self._rng, self._heights = rng, np.zeros((_CELLS, _CELLS))
        self._spots: list[tuple[float, float, float]] = []

    def add(self, thing: Thing, spread: float) -> bool:
        """Try one random way to put a thing down."""
        rng = self._rng
        x, y, yaw = *rng.normal(0, spread, 2).clip(-0.3, 0.3), rng.uniform(0, 2 * np.pi)
        way = (
            rng.choice(["free", "beside", "before", "on", "leaning"], p=(0.15, 0.2, 0.15, 0.3, 0.2))
            if self._spots
            else "free"
        )
        if way != "free":
            x, y, beside = self._spots[rng.integers(len(self._spots))]
            yaw = beside + rng.integers(2) * np.pi / 2 + rng.normal(0, 0.05) if rng.random() < 0.5 else yaw
        if way == "on":
            x, y = rng.normal((x, y), 0.015)
            poses = [placed(x, y, 0, yaw)]
        elif way == "leaning":
            x, y = rng.normal((x, y), 0.06)
            poses = [placed(x, y, 0, yaw, tilt) for tilt in np.linspace(-0.9, 0.9, 37)]
        else:  # Slide outwards until it fits.
            away = rng.normal(-np.pi / 2 if way == "before" else yaw + rng.integers(4) * np.pi / 2, 0.25)
            poses = [
                placed(x + d * math.cos(away), y + d * math.sin(away), 0, yaw)
                for d in np.arange(0, 0.25, 0.005)
            ]
        return self.drop(thing, poses)

    def drop(self, thing: Thing, poses: list[Floats]) -> bool:
        """Lower a thing in the first of the poses that lets it sink deepest, unless it would topple."""
        points = _surface_points(thing.mesh, self._rng)
        lifts = [self._lift(points[:1500], pose) for pose in poses]
        pose = poses[int(np.argmin(np.round(lifts, 3)))]
        pose[2, 3] = self._lift(points, pose)
        cells, z = self._project(points, pose)
        contacts = points[z - self._heights[cells] < _CELL] @ pose[:2, :3].T
        balanced = (contacts @ _COMPASS).max(axis=0).min() > -0.002
        if not balanced or z.min() > 0.16 or z.max() > 0.34 or np.abs(pose[:2, 3]).max() > 0.35:
            return False
        np.maximum.at(self._heights, cells, z)
        self._spots.append((pose[0, 3], pose[1, 3], math.atan2(pose[1, 0], pose[0, 0])))
        self.things.append(replace(thing, mesh=thing.mesh.moved(pose)))
        return True

    def _lift(self, points: Floats, pose: Floats) -> float:
        cells, z = self._project(points, pose)
        return float((self._heights[cells] - z).max())

    @staticmethod
    def _project(points: Floats, pose: Floats) -> tuple[tuple[Ints, Ints], Floats]:
        x, y, z = pose[:3, :3] @ points.T + pose[:3, 3:]
        return ((x / _CELL + _CELLS / 2).astype(int), (y / _CELL + _CELLS / 2).astype(int)), z


def _surface_points(mesh: Mesh, rng: Generator) -> Floats:
    corners = mesh.vertices[mesh.faces]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    chosen = corners[rng.choice(len(areas), _SURFACE_POINTS, p=areas / areas.sum())]
    return np.asarray(np.einsum("nc,nck->nk", rng.dirichlet((1, 1, 1), _SURFACE_POINTS), chosen))
