"""Things on a table, as a Kinect sees them close up: the scenes on which segmentation is trained and tested.

The rooms' renderer is made for looks. This one is quick, and adds the faults of real depth that decide
whether two touching objects can be told apart: rounded creases, fattened outlines, waves and holes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import open3d as o3d
from numpy.random import Generator

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.sim.kinect import KINECT, expose, measure_depth
from hier_seg.sim.mesh import Mesh, box, join, normalized
from hier_seg.sim.render import camera_rays, ray_caster

_SHAPE = (KINECT.height, KINECT.width)
_PRINT_SIZE = 64
_TEXELS_PER_METRE = 200


@dataclass(frozen=True, eq=False)
class Thing:
    """A mesh in the table's frame, whose top is z = 0."""

    mesh: Mesh
    color: tuple[float, ...] = (0.7, 0.7, 0.7)
    printed: float = 0.0
    """From 0 to 1, how much of the colour a random print replaces."""
    rough: float = 0.0
    """Metres of embossing, or of the ripple that a shiny surface causes."""


def table(width: float = 1.0, depth: float = 1.1, color: tuple[float, ...] = (0.8, 0.7, 0.6)) -> Thing:
    return Thing(box((-width / 2, -depth / 2, -0.002), (width / 2, depth / 2, 0)), color)


def photograph(
    things: Sequence[Thing], pose: Floats, rng: Generator, wear: float = 1.0
) -> tuple[Frame, Ints]:
    """The view from `pose`, and the index of the thing at each pixel, or -1. `wear` scales the faults."""
    mesh = join(thing.mesh for thing in things)
    rays = camera_rays(pose).reshape(*_SHAPE, 6)
    hits = ray_caster(mesh).cast_rays(o3d.core.Tensor.from_numpy(rays), nthreads=1)
    owners = np.repeat(np.arange(len(things)), [len(thing.mesh.faces) for thing in things])
    ids = np.append(owners, -1).astype(np.int16).take(np.minimum(hits["primitive_ids"].numpy(), len(owners)))
    depth, normals = np.minimum(hits["t_hit"].numpy(), 20), hits["primitive_normals"].numpy()
    facing = -np.einsum("vuk,vuk->vu", normals, rays[..., 3:])
    points = rays[..., :3] + rays[..., 3:] * depth[..., None]
    radiance = _paint(things, ids, points, normals, np.sign(facing), rng)
    shift = np.array([[1, 0, rng.normal(0, 2 * wear)], [0, 1, rng.normal(0, 2 * wear)]])  # Poor registration.
    radiance = np.asarray(cv2.warpAffine(radiance, shift, _SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE))
    color = expose(radiance, rng)
    depth += np.array([*(thing.rough for thing in things), 0], np.float32).take(ids) * _blobs(rng, 7)
    depth, ids, lost = _wear(depth, ids, rng, wear)
    measured = measure_depth(depth, cv2.dilate(np.abs(facing), np.ones((3, 3))) * ~lost, rng)
    # Close up, a real Kinect is calmer on slopes than `measure_depth` makes it.
    calm = np.abs(measured - depth) < 0.012 * depth
    measured = np.round(measured + calm * (depth - measured) * rng.uniform(0.2, 0.7), 3)
    return Frame(color, measured, KINECT), np.where(measured > 0, ids, -1)


def _blobs(rng: Generator, size: int) -> Floats:
    noise = rng.standard_normal((KINECT.height // size, KINECT.width // size), np.float32)
    return np.asarray(cv2.resize(noise, _SHAPE[::-1], interpolation=cv2.INTER_CUBIC))


def _wear(depth: Floats, ids: Ints, rng: Generator, wear: float) -> tuple[Floats, Ints, Bools]:
    """What matching a window of the pattern does to true depth. Also returns where the match fails."""
    for _ in range(round(wear * rng.uniform(0.5, 2))):  # The nearer surface claims a pixel more.
        nearest = cv2.erode(depth, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
        claimed, before = depth > 1.02 * nearest, ids
        for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
            ids = np.where(
                claimed & (np.roll(depth, shift, axis) == nearest), np.roll(before, shift, axis), ids
            )
        depth = np.where(claimed, nearest, depth)
    w = np.asarray(
        cv2.bilateralFilter(1 / depth, 7, 0.012 * rng.uniform(0.7, 1.8) * wear + 1e-4, 3), np.float32
    )
    jumps = cv2.morphologyEx(w, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0.05
    near_jumps = cv2.GaussianBlur(jumps.astype(np.float32), (0, 0), 2)
    lost = (
        wear * (rng.uniform(0, 2.5) * near_jumps * (1 + _blobs(rng, 8)) + 0.45 * _blobs(rng, 16) * (ids > 0))
        > 1
    )
    w += wear * rng.uniform(0.0002, 0.001) * (_blobs(rng, 6) * (1 + 4 * near_jumps) + _blobs(rng, 60))
    pits = np.maximum(_blobs(rng, 10) + 0.7 * _blobs(rng, 40) - 2, 0) * (ids > 0)  # As over glossy print.
    return 1 / (w + wear * rng.normal(0, 0.02) * pits * (1 + _blobs(rng, 4))), ids, lost


def _paint(
    things: Sequence[Thing], ids: Ints, points: Floats, normals: Floats, side: Floats, rng: Generator
) -> Floats:
    """Prints are projected along a slanted axis, so they differ from face to face."""
    atlas = np.stack([*(_print(thing, rng) for thing in things), np.full((_PRINT_SIZE, _PRINT_SIZE, 3), 0.3)])
    axes = normalized([(1, 0.3, 0.6), (-0.3, 1, -0.7)]).astype(np.float32)
    texel = (points @ axes.T * _TEXELS_PER_METRE).astype(np.int32) % _PRINT_SIZE
    index = (ids.astype(np.int32) * _PRINT_SIZE + texel[..., 0]) * _PRINT_SIZE + texel[..., 1]
    lamp = normalized(np.array([0, -0.3, 1]) + rng.normal(0, 0.4, 3)).astype(np.float32)
    shade = 0.55 + rng.uniform(0.15, 0.5) * (normals @ lamp * side)
    return np.asarray(atlas.reshape(-1, 3).astype(np.float32).take(index, axis=0) * shade[..., None])


def _print(thing: Thing, rng: Generator) -> Floats:
    image = np.full((_PRINT_SIZE, _PRINT_SIZE, 3), thing.color)
    inks = np.vstack([rng.uniform(0.05, 1, (3, 3)), np.ones(3), np.full(3, 0.15)])
    for scale in np.repeat([25, 4, 1], np.round(thing.printed * np.array([10, 100, 150])).astype(int)):
        (top, left), (height, width) = (
            rng.integers(_PRINT_SIZE, size=2),
            1 + rng.exponential(scale, 2).astype(int),
        )
        image[top : top + height, left : left + width] = inks[rng.integers(len(inks))]
    return image
