"""Places furniture in a rectangular room so that nothing overlaps and each front stays reachable."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from hier_seg.arrays import Floats
from hier_seg.scene.shapes import transform
from hier_seg.sim import materials as m
from hier_seg.sim.mesh import box, placed
from hier_seg.sim.textures import surroundings
from hier_seg.sim.world import Body, Lighting, Piece, Scene, surface

_TRIES = 60
_START_CLEARANCE = 0.65


class CrowdedError(Exception):
    """Something that the room needs does not fit."""


class Room:
    """A room being furnished. Boxes in it are (low corner, high corner), aligned with its walls."""

    def __init__(self, rng: Generator, floor: m.Material) -> None:
        self.rng = rng
        self._half = np.array([rng.uniform(2.4, 3.0), rng.uniform(2.2, 2.7)])
        self._height = rng.uniform(2.4, 2.7)
        self._solids: list[Floats] = []
        self._aisles: list[Floats] = []
        self._bodies = self._shell(floor)

    def against_wall(
        self, bodies: Sequence[Body], aisle: float = 0.0, sides: float = 0.03, needed: bool = False
    ) -> None:
        """Back a group against a wall, keeping `aisle` free in front of it and `sides` beside it."""

        def propose(bounds: Floats) -> Floats:
            wall = int(self.rng.integers(4))
            along, out = self._half[:: -1 if wall % 2 else 1]
            return placed(yaw=wall * np.pi / 2) @ placed(
                self.rng.uniform(-along, along), out - bounds[1, 1] - 0.002
            )

        self._place(bodies, propose, np.array([[-sides, -aisle, 0], [sides, 0, 0]]), needed)

    def in_the_open(self, bodies: Sequence[Body], aisle: float = 0.0, needed: bool = False) -> None:
        """Stand a group anywhere, keeping `aisle` free in front of it."""

        def propose(_: Floats) -> Floats:
            x, y = self.rng.uniform(-self._half, self._half)
            return placed(x, y, yaw=self.rng.integers(4) * np.pi / 2)

        self._place(bodies, propose, np.array([[0, -aisle, 0], [0, 0, 0]]), needed)

    def lay(self, body: Body) -> None:
        """Add something that the robot may drive over."""
        self._bodies.append(body)

    def finish(self) -> Scene:
        """Choose the robot's start and the light, and turn the room so that no wall follows an axis."""
        rng = self.rng
        spots = rng.uniform(_START_CLEARANCE - self._half, self._half - _START_CLEARANCE, (_TRIES, 2))
        reach = np.array([[-_START_CLEARANCE, -_START_CLEARANCE, 0], [_START_CLEARANCE, _START_CLEARANCE, 2]])
        free = [spot for spot in spots if not _overlaps(reach + np.r_[spot, 0], self._solids)]
        if not free:
            raise CrowdedError
        turn = placed(yaw=rng.uniform(-np.pi, np.pi))
        lamp = transform(turn, np.r_[rng.uniform(-0.4, 0.4, 2) * self._half, self._height - 0.3])
        warmth = rng.uniform(-0.03, 0.1)
        lighting = Lighting(lamp, np.array([1 + warmth, 1, 1 - 1.4 * warmth]), surroundings(rng))
        start = np.r_[transform(turn, np.r_[free[0], 0])[:2], rng.uniform(-np.pi, np.pi)]
        return Scene(tuple(body.moved(turn) for body in self._bodies), lighting, start)

    def _place(
        self, bodies: Sequence[Body], propose: Callable[[Floats], Floats], margin: Floats, needed: bool
    ) -> None:
        bounds = surface(bodies).bounds()
        for _ in range(_TRIES):
            pose = propose(bounds)
            solid, aisle = (
                np.sort(transform(pose, corners), axis=0) for corners in (bounds, bounds + margin)
            )
            inside = (np.abs(aisle[:, :2]) <= self._half).all()
            if inside and not _overlaps(aisle, self._solids) and not _overlaps(solid, self._aisles):
                self._solids.append(solid)
                self._aisles.append(aisle)
                self._bodies += [body.moved(pose) for body in bodies]
                return
        if needed:
            raise CrowdedError

    def _shell(self, floor: m.Material) -> list[Body]:
        (x, y), z = self._half, self._height
        paint = m.finish(self.rng, "paint", m.PAINTS, gloss=0.03)
        bodies = [
            Body("floor", [Piece(box((-x - 0.1, -y - 0.1, -0.1), (x + 0.1, y + 0.1, 0)), floor)]),
            Body(
                "ceiling",
                [
                    Piece(
                        box((-x - 0.1, -y - 0.1, z), (x + 0.1, y + 0.1, z + 0.1)),
                        m.Material(gloss=0, glow=0.15),
                    )
                ],
            ),
        ]
        for wall, (along, out) in enumerate([(x, y), (y, x)] * 2):
            slab = Piece(box((-along - 0.1, out, -0.05), (along + 0.1, out + 0.1, z + 0.05)), paint)
            skirting = Piece(box((-along, out - 0.012, 0), (along, out, 0.09), 0.004), m.WHITE)
            bodies.append(Body("wall", [slab, skirting], placed(yaw=wall * np.pi / 2)))
        return bodies


def _overlaps(corners: Floats, others: list[Floats]) -> bool:
    return any((corners[0] < other[1]).all() and (other[0] < corners[1]).all() for other in others)
