"""Collisions. Points on whatever moves are swept through the room as rays, so nothing tunnels."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
import open3d as o3d

from hier_seg.arrays import Floats, Ints
from hier_seg.scene.shapes import transform
from hier_seg.sim.floor import Floor
from hier_seg.sim.mesh import normalized
from hier_seg.sim.render import ray_caster
from hier_seg.sim.state import Hand, State, opened
from hier_seg.sim.world import Body, Scene, surface
from hier_seg.tasks.robot import Arm

PALM = (-0.18, -0.05, -0.03), (-0.075, 0.05, 0.03)
FINGER = (-0.075, 0, -0.011), (0.015, 0.015, 0.011)
"""Opposite corners in the gripper's frame. The finger is the one towards +y, with the gripper closed."""
_SPACING = 0.011
_GIVE, _CUSHION_GIVE = 0.005, 0.02
"""How far a held thing may be pressed into another."""


def lattice(low: Sequence[float], high: Sequence[float], spacing: float = _SPACING) -> Floats:
    """Points on the faces of a box."""
    axes = [np.linspace(a, b, int(np.ceil((b - a) / spacing)) + 1) for a, b in zip(low, high, strict=True)]
    points = np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)
    return np.asarray(points[((points == low) | (points == high)).any(axis=1)])


_PALM, _FINGER = lattice(*PALM), lattice(*FINGER)


def gripper_points(hand: Hand) -> Floats:
    finger = _FINGER + np.array([0, hand.gap / 2, 0])
    return transform(hand.pose, np.concatenate([_PALM, finger, finger * (1, -1, 1)]))


def moving_points(state: State, arm: Arm) -> Floats:
    """A gripper and what it carries, in the room."""
    hand, grip = state.hands[arm], state.carried().get(arm)
    if grip is None:
        return gripper_points(hand)
    return np.concatenate(
        [gripper_points(hand), transform(hand.pose @ grip.offset, _core(state.scene.bodies[grip.body]))]
    )


@lru_cache(4)
def _core(body: Body) -> Floats:
    """The body's vertices, drawn in by as much as it gives."""
    centre, half = body.bounds.mean(axis=0), np.ptp(body.bounds, axis=0) / 2
    give = _CUSHION_GIVE if body.label == "cushion" else _GIVE
    return np.asarray(centre + (body.mesh.vertices - centre) * (1 - give / half))


class Obstacles:
    """The bodies of a scene, without some."""

    def __init__(self, scene: Scene, without: Collection[int]) -> None:
        self._bodies = {index: body for index, body in enumerate(scene.bodies) if index not in without}
        self._caster = ray_caster(surface(self._bodies.values()))
        self._pieces = [
            (index, x.part or body.label) for index, body in self._bodies.items() for x in body.pieces
        ]
        self._ends = np.cumsum([len(x.mesh.faces) for body in self._bodies.values() for x in body.pieces])

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints]:
        """How far each ray gets, and the triangle that stops it."""
        rays = np.concatenate(np.broadcast_arrays(origins, directions), axis=-1, dtype=np.float32)
        hits = self._caster.cast_rays(o3d.core.Tensor.from_numpy(rays), nthreads=1)
        return hits["t_hit"].numpy(), hits["primitive_ids"].numpy()

    def owner(self, triangle: int) -> tuple[int, str]:
        """The index of a triangle's body, and its most specific label."""
        return self._pieces[np.searchsorted(self._ends, triangle, side="right")]

    def first_contact(self, sweep: Floats) -> tuple[int, str]:
        """Of points at successive instants (n, points, 3): how many instants are reached, and what is hit."""
        steps = np.diff(sweep, axis=0)
        if not steps.any():
            return len(sweep), ""
        distances, triangles = self.cast(sweep[:-1], normalized(steps))
        hits = np.argwhere((distances <= np.linalg.norm(steps, axis=-1)) & steps.any(axis=-1))
        if not len(hits):
            return len(sweep), ""
        return int(hits[0, 0]) + 1, self.owner(triangles[tuple(hits[0])])[1]


def obstacles(state: State, *without: int) -> Obstacles:
    """All that is not being carried."""
    return _obstacles(opened(state.scene, state.door_angle), _carried(state) | set(without))


def floor(state: State) -> Floor:
    return _floor(opened(state.scene, state.door_angle), _carried(state))


def _carried(state: State) -> frozenset[int]:
    return frozenset(grip.body for grip in state.carried().values())


_obstacles = lru_cache(2)(Obstacles)


@lru_cache(2)
def _floor(scene: Scene, without: frozenset[int]) -> Floor:
    return Floor(body for index, body in enumerate(scene.bodies) if index not in without)
