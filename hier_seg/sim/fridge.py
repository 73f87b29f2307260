"""A fridge with a hinged door, a bar handle and stocked shelves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats
from hier_seg.sim import items
from hier_seg.sim import materials as m
from hier_seg.sim.mesh import Mesh, box, panel, placed, tube
from hier_seg.sim.world import Body, FridgeDoor, Piece

_DEPTH, _WALL, _DOOR, _PLINTH = 0.62, 0.035, 0.055, 0.08
_LAMP = 0.3
"""The glow that stands in for the fridge's own light."""
_LINER = m.Material((0.92, 0.93, 0.94), gloss=0.3, glow=_LAMP)
_SKINS = (
    m.WHITE,
    m.WHITE,
    m.Material((0.9, 0.87, 0.76), gloss=0.3),
    m.Material((0.66, 0.66, 0.67), "steel", gloss=0.5, metal=0.8),
    m.Material((0.56, 0.56, 0.57), "steel", gloss=0.5, metal=0.8),
    m.Material((0.16, 0.16, 0.17), gloss=0.6, metal=0.5),
)
_GROCERIES = (items.drink_carton, items.drink_carton, items.water_bottle, items.jar, items.fruit)


def fridge(rng: Generator, sodas: Sequence[str]) -> list[Body]:
    """The cabinet, its door and its contents. A freezer above or below has no handle and stays shut."""
    half, height, skin = rng.uniform(0.32, 0.39), rng.uniform(1.68, 1.85), m.pick(rng, _SKINS)
    bottom, top = m.pick(rng, ((_PLINTH, height), (_PLINTH, height - 0.36), (0.55, height)))
    shell = [box((s * half, -_DEPTH, 0.02), (s * (half - _WALL + 0.003), 0, height), 0.006) for s in (-1, 1)]
    shell += [
        box((0.005 - half, -_DEPTH, a), (half - 0.005, 0, b))
        for a, b in ((0, bottom + _WALL), (top - _WALL, height))
    ]
    pieces = [Piece(mesh, skin) for mesh in shell]
    pieces.append(
        Piece(box((0.02 - half, -_DEPTH - 0.01, 0.005), (half - 0.02, -_DEPTH, _PLINTH - 0.01)), m.BLACK)
    )
    for low, high in ((_PLINTH, bottom - 0.012), (top + 0.012, height)):
        if high > low:
            slab = box((-half, -_DEPTH - _DOOR - 0.008, low), (half, -_DEPTH - 0.008, high), 0.016)
            pieces.append(Piece(slab, skin, "fridge_door"))
    inner = half - _WALL
    main = rng.uniform(0.86, 0.98)
    shelves = [z for z in (main - 0.58, main - 0.29, main, main + 0.4) if bottom + 0.03 < z < top - 0.26]
    liner = [box((-inner, -0.06, bottom), (inner, -0.01, top))]
    liner += [box((s * inner, 0.004 - _DEPTH, bottom), (s * (inner + 0.004), -0.02, top)) for s in (-1, 1)]
    pieces += [Piece(mesh, _LINER) for mesh in liner]
    for z in shelves:
        glass = m.Material((0.76, 0.84, 0.84), gloss=0.6, glow=_LAMP)
        pieces.append(Piece(box((-inner, 0.04 - _DEPTH, z - 0.008), (inner, -0.05, z)), glass))
        pieces.append(Piece(box((-inner, 0.03 - _DEPTH, z - 0.02), (inner, 0.045 - _DEPTH, z)), _LINER))
    stock = [body for z in shelves for body in _stock(rng, inner, z, sodas if z == main else ())]
    return [Body("fridge", pieces), _door(rng, half, bottom, top, skin), *stock]


def _door(rng: Generator, half: float, bottom: float, top: float, skin: m.Material) -> FridgeDoor:
    """Built in the cabinet's frame, then moved so that its origin is the hinge."""
    swing = m.pick(rng, (-1, 1))
    back = -_DEPTH - 0.008
    front = back - _DOOR
    handle, bar = _handle(rng, -swing * (half - rng.uniform(0.05, 0.08)), front, top, half)
    grip = m.pick(rng, (skin, m.CHROME, m.CHROME, m.BLACK))
    pieces = [
        Piece(box((-half, front, bottom), (half, back, top), 0.016), skin),
        Piece(box((0.012 - half, back, bottom + 0.012), (half - 0.012, back + 0.006, top - 0.012)), _LINER),
        Piece(box((swing * 0.1, front - 0.002, top - 0.1), (swing * 0.19, front, top - 0.082)), m.CHROME),
        *(Piece(mesh, grip, "fridge_handle") for mesh in handle),
    ]
    for z in np.arange(bottom + 0.15, top - 0.15, 0.37):
        pieces.append(Piece(box((0.09 - half, back, z), (half - 0.09, back + 0.03, z + 0.08), 0.008), _LINER))
    for _ in range(rng.integers(4)):
        x, z = rng.uniform(-0.15, 0.05), rng.uniform(1.22, top - 0.02) - 0.1
        note = panel(x, x + 0.09, z, z + 0.11, front - rng.uniform(0.0005, 0.0015))
        pieces.append(Piece(note, m.printed(rng, m.pick(rng, ("landscape", "paint")))))
    hinge = placed(swing * (half - 0.01), front + 0.02)
    inverse = np.linalg.inv(hinge)
    pieces = [replace(piece, mesh=piece.mesh.moved(inverse)) for piece in pieces]
    return FridgeDoor("fridge_door", pieces, hinge, swing=swing, bar=bar - hinge[:3, 3])


def _handle(rng: Generator, x: float, face: float, top: float, half: float) -> tuple[list[Mesh], Floats]:
    """A bar at the door's free edge, and the stretch of its axis between the posts."""
    radius, out = rng.uniform(0.011, 0.015), np.array([0, -rng.uniform(0.05, 0.065), 0])
    if rng.random() < 0.6:
        length = rng.uniform(0.3, 0.55)
        start = np.array([x, face, min(rng.uniform(0.95, 1.15) + length / 2, top - 0.06)])
        along = np.array([0.0, 0, -1])
    else:
        length = rng.uniform(0.8, 1.15) * half
        start, along = np.array([x, face, rng.uniform(0.92, 1.1)]), np.array([-np.sign(x), 0, 0])
    end = start + length * along
    if rng.random() < 0.5:
        meshes = [tube([start + out - 0.025 * along, end + out + 0.025 * along], radius, 12)]
        meshes += [tube([post, post + out], 0.7 * radius) for post in (start, end)]
    else:
        bend = [(0, 0), (0.002, 0.6), (0.012, 0.9), (0.03, 1), (0.04, 1)]
        path = [start + a * along + b * out for a, b in bend] + [
            end - a * along + b * out for a, b in bend[::-1]
        ]
        meshes = [tube(path, radius, 12)]
    return meshes, np.stack([start + out + 0.03 * along, end + out - 0.03 * along])


def _stock(rng: Generator, half: float, z: float, sodas: Sequence[str]) -> list[Body]:
    """A row at the front with room for fingers, its print roughly facing out, and a row behind."""
    front = [items.can(rng, brand) for brand in sodas]
    front += [m.pick(rng, _GROCERIES)(rng) for _ in range(rng.integers(3 - len(front), 5 - len(front)))]
    behind = [m.pick(rng, _GROCERIES)(rng) for _ in range(rng.integers(3))]
    bodies = []
    for row, y in ((front, 0.12 - _DEPTH), (behind, 0.36 - _DEPTH)):
        for body, x in zip(row, rng.permutation(np.linspace(0.09 - half, half - 0.09, 4)), strict=False):
            pose = placed(
                x + rng.uniform(-0.008, 0.008), y + rng.uniform(-0.02, 0.03), z, rng.uniform(-0.4, 0.4)
            )
            lit = [replace(piece, material=replace(piece.material, glow=_LAMP)) for piece in body.pieces]
            bodies.append(Body(body.label, lit, pose))
    return bodies
