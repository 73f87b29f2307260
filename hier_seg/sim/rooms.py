"""Seeded kitchens and living rooms. Seeds below 1000 are for training, the rest for reporting."""

import contextlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from hier_seg.sim import cabinets, furniture, items
from hier_seg.sim import materials as m
from hier_seg.sim.fridge import fridge
from hier_seg.sim.layout import CrowdedError, Room
from hier_seg.sim.mesh import box, placed
from hier_seg.sim.world import Body, Piece, Scene

_CLUTTER = (items.cup, items.plate, items.food_box, items.jar, items.fruit, items.books, items.mug)
_AISLE = 1.2
"""Room for a PR2 to stand and turn in."""


def kitchen(seed: int, sodas: Sequence[str] = items.SODAS) -> Scene:
    """A kitchen with these cans in its fridge, a bowl on its counter, a mug, a baseball and chairs."""

    def furnish(rng: Generator) -> Room:
        room = Room(rng, m.pick(rng, (m.finish(rng, "tiles", m.STONES[1:], 0.7, 0.3), _floorboards(rng))))
        run, spots = cabinets.kitchen_run(rng, rng.uniform(2.4, 3.6))
        things = _scatter(rng, spots, cabinets.COUNTER_HEIGHT, (items.bowl, items.mug))
        room.against_wall(run + things, _AISLE, needed=True)
        room.against_wall(fridge(rng, sodas), aisle=1.7, sides=0.45, needed=True)
        room.in_the_open(_dining_set(rng), _AISLE, needed=True)
        _decorate(room, (furniture.garbage_bin, items.plant))
        return room

    return _first_that_fits(np.random.default_rng([seed, 0]), furnish)


def living_room(seed: int, sofa: bool = True) -> Scene:
    """A living room with one or two chairs, a low table with a mug and a baseball, and perhaps a sofa."""

    def furnish(rng: Generator) -> Room:
        room = Room(rng, m.pick(rng, (m.finish(rng, "fabric", m.CLOTHS[:2], 1.5, 0), _floorboards(rng))))
        if sofa:
            room.against_wall(furniture.sofa(rng), _AISLE, needed=True)
        for _ in range(rng.integers(1, 3)):
            chair = furniture.chair(rng).moved(placed(yaw=rng.uniform(-0.3, 0.3)))
            room.against_wall([chair], _AISLE, sides=0.25, needed=True)
        height = rng.uniform(0.42, 0.55)
        things = _scatter(rng, [(-0.32, -0.3), (0, -0.35), (0.32, -0.3)], height, (items.mug, items.baseball))
        room.in_the_open([furniture.table(rng, 1.0, 0.58, height), *things], _AISLE, needed=True)
        sideboard = cabinets.cabinet(cabinets.Style.random(rng), -0.55, 0.55, 0, 0.6, 0.42)
        room.against_wall([sideboard, furniture.television(rng).moved(placed(0, -0.18, 0.6))], 0.8)
        room.against_wall(furniture.bookshelf(rng), 0.8)
        if rng.random() < 0.6:
            room.lay(Body("floor_mat", [Piece(box((-1.1, -0.8, 0), (1.1, 0.8, 0.008)), m.cloth(rng, 0.8))]))
        _decorate(room, (furniture.floor_lamp, items.plant))
        return room

    return _first_that_fits(np.random.default_rng([seed, 1]), furnish)


def _first_that_fits(rng: Generator, furnish: Callable[[Generator], Room]) -> Scene:
    while True:
        with contextlib.suppress(CrowdedError):
            return furnish(rng).finish()


def _floorboards(rng: Generator) -> m.Material:
    return m.finish(rng, "planks", m.WOODS, 0.8, gloss=0.3)


def _scatter(
    rng: Generator, spots: Sequence[tuple[float, float]], z: float, needed: Sequence[items.Maker]
) -> list[Body]:
    """The needed things and some clutter, each on a spot of its own."""
    makers = [*needed, *(m.pick(rng, _CLUTTER) for _ in spots[len(needed) :] if rng.random() < 0.75)]
    return [
        make(rng).moved(placed(x, y, z, rng.uniform(-0.9, 0.9) + np.pi * rng.integers(2)))
        for make, (x, y) in zip(makers, rng.permutation(np.array(spots)), strict=False)
    ]


def _dining_set(rng: Generator) -> list[Body]:
    width, depth, height = rng.uniform(1.0, 1.3), rng.uniform(0.7, 0.85), rng.uniform(0.72, 0.77)
    chair = furniture.chair(rng)
    seats = [
        (-width / 2 - 0.42, -depth / 2, np.pi / 2),
        (width / 2 + 0.42, -depth / 2, -np.pi / 2),
        (0, 0.4, 0),
    ]
    chairs = [
        chair.moved(placed(x, y, 0, yaw + rng.uniform(-0.2, 0.2)))
        for x, y, yaw in seats[: rng.integers(2, 4)]
    ]
    spots = [(x, rng.uniform(0.15, 0.35) - depth) for x in (-0.3, 0, 0.3)]
    return [
        furniture.table(rng, width, depth, height),
        *chairs,
        *_scatter(rng, spots, height, (items.baseball,)),
    ]


def _decorate(room: Room, standing: Sequence[items.Maker]) -> None:
    rng = room.rng
    room.against_wall([furniture.room_door(rng)], aisle=0.9)
    room.against_wall(furniture.window(rng))
    for make in (*standing, furniture.picture, furniture.picture):
        if rng.random() < 0.75:
            room.against_wall([make(rng)])
