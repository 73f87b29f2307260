"""Fitted cabinets and the appliances between them. Backs are at y = 0."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hier_seg.sim import materials as m
from hier_seg.sim.furniture import frame
from hier_seg.sim.mesh import Mesh, box, lathe, panel, placed, tube
from hier_seg.sim.world import Body, Piece

COUNTER_HEIGHT, COUNTER_DEPTH = 0.9, 0.62
_FRONT = -0.58
_GLASS = m.Material((0.1, 0.1, 0.11), gloss=0.9, metal=0.8)


@dataclass(frozen=True)
class Style:
    """What the cabinets of one room share."""

    wood: m.Material
    metal: m.Material
    framed: bool
    pull: float
    """The length of a handle; 0 for a knob."""

    @classmethod
    def random(cls, rng: Generator) -> "Style":
        return cls(m.joinery(rng), m.hardware(rng), rng.random() < 0.7, m.pick(rng, (0, 0.1, 0.13, 0.18)))


def _pull(x: float, y: float, z: float, length: float, upright: bool) -> Mesh:
    if length == 0:
        knob = lathe([(0.007, 0), (0.007, 0.014), (0.017, 0.02), (0.014, 0.03), (0, 0.032)], 12)
        return knob.moved(placed(x, y, z, tilt=np.pi / 2))
    bow = [(-0.5, 0), (-0.48, 0.022), (-0.38, 0.032), (0.38, 0.032), (0.48, 0.022), (0.5, 0)]
    return tube(
        [(x, y - out, z + t * length) if upright else (x + t * length, y - out, z) for t, out in bow],
        0.0065,
        8,
    )


def cabinet(style: Style, left: float, right: float, bottom: float, top: float, depth: float) -> Body:
    """A carcass with one or two doors. At counter height it also has a drawer."""
    pieces = [Piece(box((left, -depth, bottom), (right, 0, top)), style.wood)]
    pieces.append(
        Piece(panel(left + 0.002, right - 0.002, bottom + 0.004, top - 0.004, -depth - 0.006), m.GAP)
    )
    face = -depth - 0.018
    if 0.7 < top < COUNTER_HEIGHT:
        pieces.append(
            Piece(
                box((left + 0.008, face, top - 0.15), (right - 0.008, -depth, top - 0.01), 0.005), style.wood
            )
        )
        pieces.append(
            Piece(
                _pull((left + right) / 2, face, top - 0.08, style.pull, False), style.metal, "cabinet_handle"
            )
        )
        top -= 0.155
    edges = np.linspace(left, right, 3 if right - left > 0.58 else 2)
    for index, (a, b) in enumerate(itertools.pairwise(edges)):
        outline = (a + 0.006, b - 0.006, bottom + 0.01, top - 0.01)
        boards = [
            box((outline[0], face + 0.01 * style.framed, outline[2]), (outline[1], -depth, outline[3]), 0.004)
        ]
        boards += frame(*outline, 0.06, -depth, face) if style.framed else []
        pieces += [Piece(board, style.wood, "cabinet_door") for board in boards]
        inset = 0.06 + style.pull / 2
        pull = _pull(
            a + 0.04 if index else b - 0.04,
            face,
            bottom + inset if bottom > 1 else top - inset,
            style.pull,
            True,
        )
        pieces.append(Piece(pull, style.metal, "cabinet_handle"))
    return Body("cabinet", pieces)


def _appliance(skin: m.Material, left: float, right: float, top: float, bar: float) -> list[Piece]:
    """A cased machine with a control strip, and a bar across its door."""
    a, b = left + 0.07, right - 0.07
    grip = tube(
        [
            (a, _FRONT, bar),
            (a, _FRONT - 0.05, bar),
            (a + 0.02, _FRONT - 0.06, bar),
            (b - 0.02, _FRONT - 0.06, bar),
            (b, _FRONT - 0.05, bar),
            (b, _FRONT, bar),
        ],
        0.01,
    )
    return [
        Piece(box((left + 0.004, _FRONT - 0.02, 0.1), (right - 0.004, 0, top), 0.008), skin),
        Piece(panel(left + 0.02, right - 0.02, 0.78, 0.85, _FRONT - 0.021), m.BLACK),
        Piece(grip, m.CHROME),
    ]


def _stove(skin: m.Material, left: float, right: float) -> Body:
    middle, top = (left + right) / 2, COUNTER_HEIGHT + 0.005
    pieces = _appliance(skin, left, right, top, 0.72)
    pieces.append(Piece(panel(left + 0.1, right - 0.1, 0.33, 0.63, _FRONT - 0.021), _GLASS))
    pieces.append(Piece(box((left, -0.07, top), (right, 0, top + 0.16), 0.01), skin))
    ring = lathe([(0.095, 0), (0.085, 0.012), (0.06, 0.004), (0.04, 0.012), (0, 0.01)])
    pieces += [
        Piece(ring.moved(placed(middle + x, y, top)), m.BLACK) for x in (-0.15, 0.15) for y in (-0.21, -0.45)
    ]
    pieces += [
        Piece(_pull(middle + x, _FRONT - 0.02, 0.815, 0, True), m.CHROME) for x in (-0.2, -0.1, 0.1, 0.2)
    ]
    return Body("stove", pieces)


def _sink(middle: float) -> Body:
    """A shallow basin on the counter, and its tap."""
    z = COUNTER_HEIGHT
    rim = [
        x.moved(placed(middle, 0, z, tilt=np.pi / 2)) for x in frame(-0.26, 0.26, 0.12, 0.53, 0.025, 0, 0.012)
    ]
    spout = [(middle, -0.15 + 0.08 * np.cos(t), z + 0.2 + 0.08 * np.sin(t)) for t in np.linspace(0, np.pi, 7)]
    basin = Piece(
        box((middle - 0.25, -0.52, z), (middle + 0.25, -0.13, z + 0.002)),
        m.Material((0.45, 0.45, 0.47), "steel", metal=1),
    )
    return Body(
        "sink", [basin, *(Piece(x, m.CHROME) for x in (*rim, tube([(middle, -0.07, z), *spout], 0.012)))]
    )


def _microwave(skin: m.Material, middle: float) -> Body:
    z = COUNTER_HEIGHT
    return Body(
        "microwave",
        [
            Piece(box((middle - 0.24, -0.38, z + 0.01), (middle + 0.24, -0.04, z + 0.29), 0.01), skin),
            Piece(panel(middle - 0.21, middle + 0.1, z + 0.05, z + 0.25, -0.381), _GLASS),
            Piece(
                panel(middle + 0.13, middle + 0.22, z + 0.04, z + 0.26, -0.381),
                m.Material((0.3, 0.3, 0.3), "tiles"),
            ),
        ],
    )


def kitchen_run(rng: Generator, length: float) -> tuple[list[Body], list[tuple[float, float]]]:
    """A wall of units centred on x = 0, and the spots (x, y) on its counter where things may stand."""
    style, skin = (
        Style.random(rng),
        m.pick(rng, (m.WHITE, m.BLACK, m.Material((0.66, 0.66, 0.67), "steel", metal=0.8))),
    )
    stone = m.finish(rng, "granite", m.STONES, 2.5, gloss=0.4)
    edges = np.linspace(-length / 2, length / 2, round(length / 0.62) + 1)
    extras = list(rng.permutation(["stove", "sink", "microwave", "dishwasher"])[: len(edges) - 3])
    kinds = rng.permutation(extras + ["plain"] * 2)
    splash = Piece(
        box((edges[0], -0.008, COUNTER_HEIGHT), (edges[-1], 0, 1.45)),
        m.finish(rng, "tiles", m.PAINTS, 2.2, 0.5),
    )
    bodies = [
        Body("wall", [splash]),
        Body("cabinet", [Piece(box((edges[0], -0.52, 0), (edges[-1], 0, 0.1)), style.wood)]),
    ]
    slabs, spots = [], []
    for kind, left, right in zip(kinds, edges, edges[1:], strict=False):
        middle = (left + right) / 2
        if kind == "stove":
            bodies.append(_stove(skin, left, right))
            continue
        slabs.append(
            Piece(
                box((left - 0.004, -COUNTER_DEPTH, 0.862), (right + 0.004, 0, COUNTER_HEIGHT), 0.004), stone
            )
        )
        if kind == "dishwasher":
            bodies.append(Body("dishwasher", _appliance(skin, left, right, 0.86, 0.73)))
        else:
            bodies.append(cabinet(style, left, right, 0.1, 0.862, -_FRONT))
        if kind == "sink":
            bodies.append(_sink(middle))
            continue
        bodies.append(cabinet(style, left, right, 1.45, 2.15, 0.31))
        if kind == "microwave":
            bodies.append(_microwave(skin, middle))
        else:
            spots += [(middle + x, -rng.uniform(0.38, 0.49)) for x in (-0.15, 0.15)]
    return [*bodies, Body("counter", slabs)], spots
