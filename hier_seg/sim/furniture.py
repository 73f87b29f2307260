"""Furniture and the fittings of a wall. Each is centred on x = 0, with its back at y = 0."""

import itertools

import numpy as np
from numpy.random import Generator

from hier_seg.sim import materials as m
from hier_seg.sim.items import cushion
from hier_seg.sim.mesh import Mesh, box, lathe, panel, placed, tube
from hier_seg.sim.world import Body, Piece

SEAT_HEIGHT = 0.45


def _legs(
    half_width: float, front: float, back: float, height: float, side: float, turned: bool
) -> list[Mesh]:
    leg = (
        lathe([(0.35 * side, 0), (0.55 * side, height)], 10)
        if turned
        else box((-side / 2, -side / 2, 0), (side / 2, side / 2, height), 0.004)
    )
    return [leg.moved(placed(x, y)) for x, y in itertools.product((-half_width, half_width), (front, back))]


def chair(rng: Generator) -> Body:
    half, depth, top = rng.uniform(0.21, 0.24), rng.uniform(0.45, 0.49), rng.uniform(0.4, 0.52)
    frame = m.timber(rng) if rng.random() < 0.75 else m.pick(rng, (m.BLACK, m.WHITE))
    padded = rng.random() < 0.5
    cover = m.cloth(rng) if padded else frame
    seat = box((-half, -depth, SEAT_HEIGHT - 0.05), (half, 0, SEAT_HEIGHT), 0.022 if padded else 0.008)
    back = [
        Piece(box((x - 0.018, -0.035, 0), (x + 0.018, 0, top), 0.005), frame)
        for x in (0.02 - half, half - 0.02)
    ]
    style = rng.integers(3)
    if style == 0:
        back.append(
            Piece(box((-half, -0.05, top * rng.uniform(0.1, 0.5)), (half, 0.002, top + 0.01), 0.02), cover)
        )
    else:
        rails = (0.2, 0.55, 0.9) if style == 1 else (0.15, 0.9)
        back += [
            Piece(box((-half, -0.028, top * z - 0.03), (half, -0.008, top * z + 0.04), 0.006), frame)
            for z in rails
        ]
    if style == 2:
        back += [
            Piece(box((x - 0.016, -0.025, 0.15 * top), (x + 0.016, -0.01, 0.9 * top)), frame)
            for x in np.linspace(-half, half, 6)[1:-1]
        ]
    lean = placed(z=SEAT_HEIGHT - 0.01, tilt=-rng.uniform(0.04, 0.16))
    legs = _legs(
        half - 0.025, 0.03 - depth, -0.022, SEAT_HEIGHT - 0.04, rng.uniform(0.03, 0.042), rng.random() < 0.4
    )
    return Body(
        "chair",
        [
            Piece(seat, cover, "chair_seat"),
            *(Piece(x.mesh.moved(lean), x.material, "chair_back") for x in back),
            *(Piece(leg, frame, "chair_leg") for leg in legs),
        ],
    )


def table(rng: Generator, width: float, depth: float, height: float) -> Body:
    wood, half = m.joinery(rng), width / 2
    legs = _legs(
        half - 0.08, 0.08 - depth, -0.08, height - 0.03, rng.uniform(0.045, 0.07), rng.random() < 0.4
    )
    return Body(
        "table",
        [
            Piece(box((-half, -depth, height - 0.035), (half, 0, height), 0.008), wood, "table_top"),
            Piece(
                box((0.08 - half, 0.08 - depth, height - 0.1), (half - 0.08, -0.08, height - 0.03)),
                wood,
                "table_top",
            ),
            *(Piece(leg, wood, "table_leg") for leg in legs),
        ],
    )


def sofa(rng: Generator) -> list[Body]:
    """A sofa, and the cushions that lean in its corners."""
    seats, depth, top = int(rng.integers(2, 4)), rng.uniform(0.88, 0.96), rng.uniform(0.8, 0.95)
    half, arm, arm_top = (
        seats * rng.uniform(0.28, 0.31) + 0.1,
        rng.uniform(0.14, 0.22),
        rng.uniform(0.57, 0.66),
    )
    cover, soft = m.cloth(rng, patterned=0.1), rng.uniform(0.04, 0.08)
    pieces = [
        Piece(box((-half, 0.03 - depth, 0.07), (half, -0.02, 0.3), 0.02), cover, "sofa_seat"),
        Piece(box((-half, -0.16, 0.07), (half, 0, top - 0.08), soft), cover, "sofa_back"),
        *(
            Piece(box((s * half, 0.02 - depth, 0.07), (s * (half + arm), 0, arm_top), soft), cover)
            for s in (-1, 1)
        ),
        *(Piece(leg, m.BLACK) for leg in _legs(half + arm - 0.07, 0.1 - depth, -0.08, 0.09, 0.05, True)),
    ]
    lean = placed(y=-0.17, z=SEAT_HEIGHT - 0.03, tilt=-0.2)
    for left, right in itertools.pairwise(np.linspace(-half, half, seats + 1)):
        pieces.append(Piece(box((left, -depth, 0.29), (right, -0.15, SEAT_HEIGHT), 0.05), cover, "sofa_seat"))
        pieces.append(
            Piece(box((left, -0.16, 0), (right, 0.03, top - 0.42), 0.08).moved(lean), cover, "sofa_back")
        )
    corners = [
        placed(s * (half - 0.2), -0.46, SEAT_HEIGHT + 0.13, -s * 0.25, 1.1)
        for s in (-1, 1)
        if rng.random() < 0.6
    ]
    return [Body("sofa", pieces), *(cushion(rng).moved(pose @ placed(z=-0.06)) for pose in corners)]


def bookshelf(rng: Generator) -> list[Body]:
    half, levels, wood = rng.uniform(0.35, 0.45), int(rng.integers(3, 6)), m.joinery(rng)
    top = 0.06 + 0.35 * levels
    boards = [box((-half, -0.02, 0), (half, 0, top))]
    boards += [box((s * half, -0.3, 0), (s * (half + 0.02), 0, top)) for s in (-1, 1)]
    boards += [box((-half, -0.3, z - 0.025), (half, 0, z)) for z in np.linspace(0.06, top, levels + 1)]
    covers, volumes = [m.finish(rng, "paint", m.CLOTHS + m.GLAZES) for _ in range(8)], []
    for z in np.linspace(0.06, top, levels + 1)[:-1]:
        edges = -half + np.cumsum([0, *rng.uniform(0.025, 0.05, rng.integers(6, 15))])
        volumes += [
            Piece(
                box((left, -rng.uniform(0.22, 0.27), z), (right, -0.05, z + rng.uniform(0.18, 0.28))),
                m.pick(rng, covers),
            )
            for left, right in itertools.pairwise(edges)
        ]
    return [Body("bookshelf", [Piece(board, wood) for board in boards]), Body("books", volumes)]


def television(rng: Generator) -> Body:
    half = rng.uniform(0.38, 0.52)
    return Body(
        "television",
        [
            Piece(box((-half, -0.04, 0.07), (half, 0, 0.07 + 1.2 * half), 0.008), m.BLACK),
            Piece(
                panel(0.025 - half, half - 0.025, 0.1, 0.045 + 1.2 * half, -0.041),
                m.Material((0.13, 0.14, 0.16), gloss=0.8, metal=0.9),
            ),
            Piece(box((-0.04, -0.03, 0), (0.04, 0, 0.1)), m.BLACK),
            Piece(box((-0.2, -0.12, 0), (0.2, 0.08, 0.015), 0.006), m.BLACK),
        ],
    )


def floor_lamp(rng: Generator) -> Body:
    top, metal = rng.uniform(1.45, 1.7), m.hardware(rng)
    return Body(
        "lamp",
        [
            Piece(lathe([(0.14, 0), (0.14, 0.02), (0.012, 0.035), (0.012, 0.06), (0.012, top - 0.1)]), metal),
            Piece(lathe([(0.2, top - 0.28), (0.12, top)]), m.Material((0.98, 0.9, 0.72), "fabric", glow=0.6)),
        ],
    )


def garbage_bin(rng: Generator) -> Body:
    height = rng.uniform(0.4, 0.62)
    return Body(
        "garbage_bin",
        [
            Piece(lathe([(0.135, 0), (0.15, height)]), m.pick(rng, (m.CHROME, m.WHITE, m.BLACK))),
            Piece(
                lathe(
                    [
                        (0.155, height - 0.02),
                        (0.155, height + 0.01),
                        (0.12, height + 0.03),
                        (0, height + 0.04),
                    ]
                ),
                m.BLACK,
            ),
        ],
    )


def frame(
    left: float, right: float, bottom: float, top: float, width: float, back: float, front: float
) -> list[Mesh]:
    """Four bars just inside an upright rectangle."""
    stiles = [box((x, front, bottom), (x + width, back, top), 0.004) for x in (left, right - width)]
    return stiles + [
        box((left + width, front, z), (right - width, back, z + width), 0.004) for z in (bottom, top - width)
    ]


def room_door(rng: Generator) -> Body:
    wood, metal, side = m.joinery(rng), m.hardware(rng), m.pick(rng, (-1, 1))
    boards = [
        box((-0.408, -0.015, 0.012), (0.408, 0, 2.028)),
        *frame(-0.49, 0.49, -0.075, 2.11, 0.075, 0, -0.02),
    ]
    if rng.random() < 0.65:
        for x, (low, high) in itertools.product((-0.3, 0.05), ((0.2, 0.85), (1.08, 1.88))):
            boards += frame(x, x + 0.25, low, high, 0.02, 0, -0.028)
    x, z = 0.34 * side, rng.uniform(0.95, 1.05)
    if rng.random() < 0.6:
        grip = tube(
            [(x, -0.015, z), (x, -0.055, z), (x - 0.015 * side, -0.068, z), (x - 0.13 * side, -0.068, z)],
            0.01,
        )
    else:
        grip = lathe([(0.012, 0), (0.012, 0.03), (0.028, 0.042), (0.026, 0.06), (0, 0.068)]).moved(
            placed(x, -0.015, z, tilt=np.pi / 2)
        )
    handle = [
        Piece(mesh, metal, "door_handle") for mesh in (grip, tube([(x, 0, z), (x, -0.024, z)], 0.03, 16))
    ]
    gap = Piece(panel(-0.494, 0.494, 0, 2.114, -0.0135), m.GAP)
    return Body("door", [*(Piece(board, wood) for board in boards), gap, *handle])


def picture(rng: Generator) -> Body:
    half, bottom, wood = (
        rng.uniform(0.2, 0.42),
        rng.uniform(1.25, 1.45),
        m.pick(rng, (m.timber(rng), m.BLACK)),
    )
    top = bottom + rng.uniform(0.35, 0.6)
    canvas = Piece(panel(-half, half, bottom, top, -0.012), m.printed(rng, "landscape"))
    return Body(
        "picture", [canvas, *(Piece(x, wood) for x in frame(-half, half, bottom, top, 0.035, 0, -0.025))]
    )


def window(rng: Generator) -> list[Body]:
    """A window, with curtains or without."""
    half, bottom, top = rng.uniform(0.4, 0.6), rng.uniform(0.95, 1.1), 2.1
    bars = frame(-half, 0.02, bottom, top, 0.05, 0, -0.03) + frame(-0.02, half, bottom, top, 0.05, 0, -0.031)
    view = Piece(panel(-half, half, bottom, top, -0.005), m.printed(rng, "landscape", glow=0.9))
    bodies = [Body("window", [view, *(Piece(bar, m.WHITE) for bar in bars)])]
    if rng.random() < 0.6:
        folds, cloth = [s * (half + x) for s in (-1, 1) for x in np.arange(-0.08, 0.2, 0.05)], m.cloth(rng)
        bodies.append(
            Body("curtain", [Piece(tube([(x, -0.05, 0.6), (x, -0.05, 2.2)], 0.03), cloth) for x in folds])
        )
    return bodies
