"""Vectors for kernels. They are tuples, which stay in registers where arrays would be allocated."""

import math
from typing import TypeAlias

from hier_seg.arrays import Floats
from hier_seg.segmentation.kernel import kernel

Vector: TypeAlias = tuple[float, float, float]
Plane: TypeAlias = tuple[Vector, float]
"""A unit normal towards the camera, and the camera's distance."""


@kernel
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@kernel
def perpendiculars(unit: Vector) -> tuple[Vector, Vector]:
    """Two more that make an orthonormal basis: the x and y axes, turned as z is turned onto ±`unit`."""
    x, y, z = unit
    sign, k = math.copysign(1.0, z), 1 / (1 + abs(z))
    return (1 - k * x * x, -k * x * y, -sign * x), (-k * x * y, 1 - k * y * y, -sign * y)


@kernel
def vector_at(table: Floats, row: int, column: int) -> Vector:
    """Three entries of a row, from `column` on."""
    return table[row, column], table[row, column + 1], table[row, column + 2]


@kernel
def plane_at(planes: Floats, row: int) -> Plane:
    return vector_at(planes, row, 0), planes[row, 3]


@kernel
def height_above(plane: Plane, point: Vector) -> float:
    """How far a point lies in front of a plane."""
    return dot(plane[0], point) + plane[1]
