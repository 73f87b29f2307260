"""Ray-casts a scene into a Kinect frame and its ground truth."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
import open3d as o3d
from numpy.random import Generator

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.sim import shading
from hier_seg.sim.kinect import FAR, KINECT, expose, measure_depth
from hier_seg.sim.materials import texels
from hier_seg.sim.mesh import Mesh, normalized
from hier_seg.sim.textures import SIZE
from hier_seg.sim.world import Scene, surface

_STRIDE = 4
"""Shadows are soft, so they are sampled at every fourth pixel."""
_LAMP_RADIUS = 0.45
_AMBIENT_REACH = 0.45
"""Things further away than this hide no ambient light."""


@dataclass(frozen=True, eq=False)
class Truth:
    """What each pixel really shows."""

    pieces: Ints
    """An index into `names` and `bodies` for each pixel."""
    names: tuple[str, ...]
    bodies: Ints

    def labels(self, hierarchy: Hierarchy) -> Ints:
        """uint16: the id of the most specific label."""
        return np.array([hierarchy.ids[name] for name in self.names], np.uint16)[self.pieces]

    def instances(self) -> Ints:
        """uint16: the index of the body in the scene, plus one."""
        return (self.bodies + 1).astype(np.uint16)[self.pieces]

    def mask(self, hierarchy: Hierarchy, label: str) -> Bools:
        """The pixels of a label, with its types and parts."""
        return np.asarray(hierarchy.closure[:, hierarchy.ids[label]][self.labels(hierarchy)])


def ray_caster(mesh: Mesh) -> Any:
    caster: Any = o3d.t.geometry.RaycastingScene(nthreads=1)
    caster.add_triangles(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))
    return caster


def camera_rays(pose: Floats) -> Floats:
    """The origin and the direction (pixels, 6) of each ray of a Kinect at `pose`."""
    rays = np.empty((KINECT.height * KINECT.width, 6), np.float32)
    rays[:, :3], rays[:, 3:] = pose[:3, 3], _directions() @ pose[:3, :3].T.astype(np.float32)
    return rays


class Renderer:
    """Renders one state of a scene from any pose."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        pieces = [piece for body in scene.bodies for piece in body.pieces]
        materials = [piece.material for piece in pieces]
        mesh = surface(scene.bodies)
        self._caster = ray_caster(mesh)
        self._faces = mesh.faces.astype(np.int32)
        self._names = tuple(piece.part or body.label for body in scene.bodies for piece in body.pieces)
        self._bodies = np.repeat(np.arange(len(scene.bodies)), [len(body.pieces) for body in scene.bodies])
        self._piece_of_face = np.repeat(
            np.arange(len(pieces), dtype=np.int32), [len(x.mesh.faces) for x in pieces]
        )
        uv = (
            mesh.uv
            * np.repeat([x.repeat for x in materials], [len(x.mesh.vertices) for x in pieces])[:, None]
        )
        self._attributes = np.column_stack([mesh.normals, uv]).astype(np.float32)
        self._texels_per_metre = np.array([_density(x.mesh) * x.material.repeat for x in pieces], np.float32)
        drawings = list(dict.fromkeys((x.texture, x.variant) for x in materials))
        self._textures = np.stack([texels(*drawing) for drawing in drawings])
        self._texture = np.array([drawings.index((x.texture, x.variant)) for x in materials])
        tint = scene.lighting.tint / 255
        self._table = np.array([(*(x.color * tint), x.gloss, x.metal, x.glow) for x in materials], np.float32)

    def render(
        self, pose: Floats, rng: Generator, name: str = "", stamp: float | None = None
    ) -> tuple[Frame, Truth]:
        """The view of an optical frame at `pose` in the room."""
        shape = (KINECT.height, KINECT.width)
        rays = camera_rays(pose)
        hits = self._caster.cast_rays(o3d.core.Tensor.from_numpy(rays), nthreads=1)
        depth = np.minimum(hits["t_hit"].numpy(), FAR)
        triangle = np.minimum(hits["primitive_ids"].numpy(), len(self._faces) - 1)
        piece = self._piece_of_face[triangle]
        hit = shading.interpolate(
            triangle, hits["primitive_uvs"].numpy(), self._faces, self._attributes, rays
        )
        footprint = self._texels_per_metre[piece] * depth / np.float32(KINECT.fx)
        color = shading.albedo(hit, footprint, piece, self._texture, self._textures)
        light: Any = np.asarray(cv2.merge([depth.reshape(shape), *self._shadows(rays, depth, hit)])).reshape(
            -1, 3
        )
        lighting = self.scene.lighting
        facing = shading.illuminate(
            color, rays, hit, light, piece, self._table, lighting.lamp, lighting.surroundings
        )
        measured = measure_depth(depth.reshape(shape), facing.reshape(shape), rng)
        frame = Frame(expose(color.reshape(*shape, 3), rng), measured, KINECT, name, stamp, pose)
        return frame, Truth(piece.reshape(shape), self._names, self._bodies)

    def _shadows(self, rays: Floats, depth: Floats, hit: Floats) -> list[Floats]:
        """How open each pixel is to ambient light, and how much of the lamp it sees."""
        sparse = np.s_[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE]
        rays, depth, hit = (x.reshape(KINECT.height, KINECT.width, -1)[sparse] for x in (rays, depth, hit))
        normals = np.ascontiguousarray(hit[..., :3])
        points = rays[..., :3] + rays[..., 3:] * depth + 0.004 * normals
        spread = np.tile(_sphere(), (len(points) // shading.PATTERN, points.shape[1] // shading.PATTERN, 1))
        to_lamp = self.scene.lighting.lamp + spread * (_LAMP_RADIUS, _LAMP_RADIUS, 0.1) - points
        maps: list[Any] = []
        for direction in (_AMBIENT_REACH * normalized(1.05 * normals + spread), to_lamp):
            probes = np.concatenate([points, direction], axis=-1, dtype=np.float32)
            blocked = self._caster.test_occlusions(o3d.core.Tensor.from_numpy(probes), tfar=1.0, nthreads=1)
            free = shading.average_on_surfaces((~blocked.numpy()).astype(np.float32), points, normals)
            maps.append(cv2.resize(cv2.GaussianBlur(free, (5, 5), 1.0), (KINECT.width, KINECT.height)))
        return maps


def _density(mesh: Mesh) -> float:
    """About how many texels cover a metre of the mesh."""
    return float(SIZE * np.ptp(mesh.uv, axis=0).min() / np.ptp(mesh.vertices, axis=0).max())


@cache
def _directions() -> Floats:
    """The ray through each pixel, scaled so that distance along it is depth."""
    ones = np.ones((KINECT.height, KINECT.width))
    return KINECT.backproject(np.arange(KINECT.width), np.arange(KINECT.height)[:, None], ones).reshape(-1, 3)


@cache
def _sphere() -> Floats:
    """Directions spread evenly by the golden angle, shuffled into the sampling pattern."""
    count = shading.PATTERN**2
    index = np.random.default_rng(0).permutation(count).reshape(shading.PATTERN, -1)
    z, angle = 1 - (2 * index + 1) / count, index * np.pi * (3 - np.sqrt(5))
    return np.stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z], -1)
