"""Small things, each standing on its own origin."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hier_seg.sim import materials as m
from hier_seg.sim.mesh import Mesh, box, lathe, panel, pillow, placed, tube
from hier_seg.sim.world import Body, Piece

Maker = Callable[[Generator], Body]
SODAS = ("coke", "pepsi", "sprite")
_WALL = 0.005
"""The thickness of crockery."""


def can(rng: Generator, brand: str) -> Body:
    """A 355 ml can."""
    side = [(0.028, 0.003), (0.033, 0.009), (0.033, 0.012), (0.033, 0.104), (0.033, 0.108), (0.027, 0.119)]
    lid = [(0.027, 0.119), (0.028, 0.122), (0.026, 0.122), (0.025, 0.118), (0.02, 0.118), (0, 0.118)]
    metal = [
        lathe(lid),
        lathe([(0, 0), (0.026, 0), side[0]]),
        box((-0.006, -0.012, 0.118), (0.006, 0.008, 0.12)),
    ]
    return Body(brand, [Piece(lathe(side), m.printed(rng, brand, 0.5)), *(Piece(x, m.CHROME) for x in metal)])


def _vessel(outside: list[tuple[float, float]]) -> Mesh:
    """A hollow shape, given its outer profile from foot to rim."""
    inside = [(radius - _WALL, max(z, 2 * _WALL)) for radius, z in reversed(outside)]
    return lathe([(0, 0), *outside, *inside, (0, 2 * _WALL)], 28)


def bowl(rng: Generator) -> Body:
    radius, height = rng.uniform(0.07, 0.095), rng.uniform(0.06, 0.08)
    curve = [
        (radius * (0.42 + 0.58 * np.sin(t)), height * (1 - np.cos(t)) / (1 - np.cos(1.3)))
        for t in np.linspace(0, 1.3, 7)
    ]
    return Body("bowl", [Piece(_vessel(curve), m.glaze(rng))])


def mug(rng: Generator) -> Body:
    """A mug with its handle towards +x."""
    radius, height, material = rng.uniform(0.038, 0.044), rng.uniform(0.09, 0.11), m.glaze(rng)
    wall = _vessel(
        [(radius - 0.004, 0), (radius, 0.006), (radius, 0.02), (radius, height - 0.004), (radius, height)]
    )
    arc = np.linspace(0, np.pi, 9)
    ear = np.column_stack(
        [radius - 0.002 + 0.034 * np.sin(arc).clip(0) ** 0.7, 0 * arc, height * (0.52 + 0.3 * np.cos(arc))]
    )
    return Body("mug", [Piece(wall, material), Piece(tube(ear, 0.007), material, "mug_handle")])


def cup(rng: Generator) -> Body:
    height = rng.uniform(0.09, 0.13)
    return Body(
        "cup",
        [Piece(_vessel([(0.026, 0), (0.027, 0.01), (0.039, height - 0.004), (0.039, height)]), m.glaze(rng))],
    )


def plate(rng: Generator) -> Body:
    return Body(
        "plate", [Piece(_vessel([(0.06, 0), (0.07, 0.006), (rng.uniform(0.1, 0.115), 0.018)]), m.glaze(rng))]
    )


def _ball(radius: float) -> Mesh:
    angle = np.linspace(0, np.pi, 13)
    return lathe(radius * np.column_stack([np.sin(angle), 1 - np.cos(angle)]))


def baseball(rng: Generator) -> Body:
    return Body("baseball", [Piece(_ball(0.037), m.printed(rng, "seams", 0.1))])


def fruit(rng: Generator) -> Body:
    skin = m.finish(rng, "granite", (0xF09020, 0xC02820, 0x90B838), gloss=0.4)
    stalk = tube([(0, 0, 0.07), (0.003, 0, 0.085)], 0.002, 5)
    return Body("otherprop", [Piece(_ball(0.038), skin), Piece(stalk, m.BLACK)])


def _carton(rng: Generator, label: str, design: str, width: float, depth: float, height: float) -> Body:
    face = m.printed(rng, design)
    sides = [
        panel(-a / 2, a / 2, 0, height, -b / 2 - 0.0005) for a, b in [(width, depth), (depth, width)] * 2
    ]
    core = box((-width / 2, -depth / 2, 0), (width / 2, depth / 2, height))
    return Body(
        label,
        [
            Piece(core, m.WHITE),
            *(Piece(x.moved(placed(yaw=i * np.pi / 2)), face) for i, x in enumerate(sides)),
        ],
    )


def food_box(rng: Generator) -> Body:
    return _carton(rng, "box", "carton", rng.uniform(0.12, 0.19), 0.06, rng.uniform(0.18, 0.28))


def drink_carton(rng: Generator) -> Body:
    drink = m.pick(rng, ("milk", "juice"))
    body = _carton(rng, drink, drink, 0.072, 0.072, 0.18)
    gable = box((-0.036, -0.025, -0.025), (0.036, 0.025, 0.025)).moved(placed(z=0.18, tilt=np.pi / 4))
    return replace(body, pieces=[*body.pieces, Piece(gable, m.WHITE)])


def water_bottle(rng: Generator) -> Body:
    shape = lathe(
        [(0, 0), (0.03, 0), (0.032, 0.01), (0.032, 0.14), (0.027, 0.165), (0.013, 0.19), (0.013, 0.2)]
    )
    return Body(
        "water",
        [
            Piece(shape, m.Material((0.72, 0.82, 0.88), gloss=0.9, metal=0.6)),
            Piece(lathe([(0.033, 0.06), (0.033, 0.13)]), m.printed(rng, "water")),
            Piece(tube([(0, 0, 0.195), (0, 0, 0.212)], 0.015), m.Material((0.15, 0.35, 0.8))),
        ],
    )


def jar(rng: Generator) -> Body:
    content = m.finish(rng, "granite", (0x801820, 0xC88820, 0x607030), gloss=0.8)
    return Body(
        "otherprop",
        [
            Piece(lathe([(0, 0), (0.038, 0), (0.04, 0.008), (0.04, 0.09), (0.033, 0.105)]), content),
            Piece(lathe([(0.041, 0.02), (0.041, 0.08)]), m.printed(rng, "jar")),
            Piece(tube([(0, 0, 0.102), (0, 0, 0.118)], 0.036, 20), m.hardware(rng)),
        ],
    )


def books(rng: Generator) -> Body:
    pieces = []
    for level in range(rng.integers(1, 4)):
        pose, cover = placed(z=0.028 * level, yaw=rng.normal(0, 0.15)), m.glaze(rng)
        pieces.append(Piece(box((-0.068, -0.098, 0.003), (0.068, 0.098, 0.025)).moved(pose), m.WHITE))
        pieces += [
            Piece(box((-0.07, -0.1, z), (0.07, 0.1, z + 0.003)).moved(pose), cover) for z in (0, 0.025)
        ]
    return Body("books", pieces)


def cushion(rng: Generator) -> Body:
    side = rng.uniform(0.3, 0.36)
    return Body("cushion", [Piece(pillow(side, side, rng.uniform(0.1, 0.13)), m.cloth(rng, patterned=0.6))])


def plant(rng: Generator) -> Body:
    green = m.finish(rng, "fabric", (0x3A7030, 0x4E8838, 0x2C5A2C), gloss=0.3)
    pieces = [Piece(_vessel([(0.1, 0), (0.105, 0.02), (0.14, 0.28)]), m.glaze(rng))]
    leaf = pillow(0.07, 0.2, 0.006).moved(placed(y=0.1))
    leaf = replace(
        leaf, vertices=leaf.vertices * np.sin(leaf.vertices[:, 1:2] * np.pi / 0.2).clip(0.05) ** (1, 0, 0)
    )
    for _ in range(22):
        x, y = rng.normal(0, 0.03, 2)
        pose = placed(x, y, rng.uniform(0.35, 0.9), rng.uniform(0, 7), rng.uniform(-0.3, 1))
        pieces += [
            Piece(leaf.moved(pose), green),
            Piece(tube(np.array([(0, 0, 0.1), pose[:3, 3]]), 0.003, 4), green),
        ]
    return Body("plant", pieces)
