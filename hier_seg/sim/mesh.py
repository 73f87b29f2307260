"""Smooth-shaded, textured primitives. Lengths are in metres and z points up."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from hier_seg.arrays import Floats, Ints
from hier_seg.scene.shapes import transform


def placed(x: float = 0.0, y: float = 0.0, z: float = 0.0, yaw: float = 0.0, tilt: float = 0.0) -> Floats:
    """The 4x4 pose that tilts about x, turns about z and then moves."""
    cy, sy, ct, st = math.cos(yaw), math.sin(yaw), math.cos(tilt), math.sin(tilt)
    return np.array([[cy, -sy * ct, sy * st, x], [sy, cy * ct, -cy * st, y], [0, st, ct, z], [0, 0, 0, 1]])


def normalized(vectors: ArrayLike) -> Floats:
    return np.asarray(np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    normals: Floats
    uv: Floats
    """Metres along the surface for a box; 0 to 1 across the other shapes."""
    faces: Ints

    def bounds(self) -> Floats:
        """The low and the high corner."""
        return np.stack([self.vertices.min(axis=0), self.vertices.max(axis=0)])

    def moved(self, pose: Floats) -> Mesh:
        return replace(self, vertices=transform(pose, self.vertices), normals=self.normals @ pose[:3, :3].T)


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.uv for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)]),
    )


def box(low: ArrayLike, high: ArrayLike, radius: float = 0.002) -> Mesh:
    """A box between two opposite corners, with rounded edges."""
    centre, half = np.add(low, high) / 2, np.abs(np.subtract(high, low)) / 2
    radius = min(radius, half.min())
    cube = _cube(1 if radius < 0.015 else 3)
    vertices = centre + cube.vertices * (half - radius) + cube.normals * radius
    return Mesh(vertices, cube.normals, np.take_along_axis(vertices, cube.uv.astype(int), 1), cube.faces)


def panel(left: float, right: float, bottom: float, top: float, y: float) -> Mesh:
    """An upright rectangle that shows one whole texture to a viewer on its -y side."""
    return _sheet(np.array([[[left, y, z], [right, y, z]] for z in (top, bottom)]))


def lathe(profile: ArrayLike, sides: int = 20) -> Mesh:
    """A profile of (radius, z) turned about z. Its texture stands upright, with the seam at +y."""
    radius, z = np.asarray(profile, float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    points = np.stack(np.broadcast_arrays(-radius * np.sin(angle), radius * np.cos(angle), z), -1)
    mesh = _sheet(points)
    height = (z.max() - mesh.vertices[:, 2]) / max(np.ptp(z), 1e-9)
    return replace(mesh, uv=np.column_stack([mesh.uv[:, 0], height]))


def tube(path: ArrayLike, radius: float, sides: int = 10) -> Mesh:
    """A closed round bar along a polyline that lies in one plane."""
    centres = np.asarray(path, float)
    along = normalized(np.gradient(centres, axis=0))
    across = np.linalg.svd(centres - centres[0])[2][-1]
    angle = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    rings = centres[:, None] + radius * (
        np.cos(angle) * across + np.sin(angle) * np.cross(along, across)[:, None]
    )
    caps = np.broadcast_to(centres[[0, -1], None], (2, sides + 1, 3))
    return join(map(_sheet, (rings, np.stack([caps[0], rings[0]]), np.stack([caps[1], rings[-1]]))))


def pillow(width: float, depth: float, height: float) -> Mesh:
    """A stuffed rectangle, sewn along its edges, lying on z = 0."""
    x, y = np.meshgrid(*[np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13))] * 2)
    bulge = ((1 - x**2) * (1 - y**2)).clip(0) ** 0.4
    outline = x * (0.93 + 0.07 * y**2), y * (0.93 + 0.07 * x**2)
    halves = (np.stack([*outline, 1 + side * bulge], -1) * (width, depth, height) / 2 for side in (1, -1))
    mesh = join(map(_sheet, halves))
    return replace(mesh, uv=mesh.vertices[:, :2])


def _sheet(points: Floats) -> Mesh:
    """The surface through a grid of points. The renderer turns normals towards the viewer."""
    rows, columns = points.shape[:2]
    normals = normalized(
        np.cross(normalized(np.gradient(points, axis=0)), normalized(np.gradient(points, axis=1)))
    )
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uv.reshape(-1, 2), _grid_faces(rows, columns))


@cache
def _grid_faces(rows: int, columns: int) -> Ints:
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.asarray(corner + np.array([0, 1, columns, 1, columns + 1, columns])).reshape(-1, 3)


@cache
def _cube(steps: int) -> Mesh:
    """The pattern of a rounded box: the corner of each vertex, its normal, and its two texture axes."""
    bend = np.tan(np.linspace(0, np.pi / 4, steps + 1))
    corners = np.meshgrid(*[np.repeat([-1.0, 1.0], steps + 1)] * 2)
    bends = np.meshgrid(*[np.r_[-bend[::-1], bend]] * 2)
    sides = []
    for axis, uv in enumerate([(1, 2), (0, 2), (1, 0)]):
        for sign in (-1.0, 1.0):
            corner, normal = (np.insert(np.reshape(x, (2, -1)), axis, sign, 0).T for x in (corners, bends))
            faces = _grid_faces(2 * steps + 2, 2 * steps + 2)
            sides.append(Mesh(corner, normalized(normal), np.tile(uv, (len(corner), 1)), faces))
    return join(sides)
