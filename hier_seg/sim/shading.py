"""Compiled per-pixel work of the renderer."""

import numpy as np
from numba import njit

from hier_seg.arrays import Floats, Image, Ints

PATTERN = 4
"""Light is sampled in a repeating square of this many directions a side, then averaged over it."""


@njit(cache=True, fastmath=True, nogil=True)
def interpolate(triangle: Ints, barycentric: Floats, faces: Ints, attributes: Floats, rays: Floats) -> Floats:
    """Each pixel's unit normal, turned to the viewer, and texture coordinates, from those of the vertices."""
    out = np.empty((len(triangle), 5), np.float32)
    for i in range(len(triangle)):
        a, b, c = faces[triangle[i], 0], faces[triangle[i], 1], faces[triangle[i], 2]
        u, v = barycentric[i, 0], barycentric[i, 1]
        for k in range(5):
            out[i, k] = (
                attributes[a, k]
                + u * (attributes[b, k] - attributes[a, k])
                + v * (attributes[c, k] - attributes[a, k])
            )
        scale = np.float32(1) / np.sqrt(out[i, 0] ** 2 + out[i, 1] ** 2 + out[i, 2] ** 2 + np.float32(1e-12))
        if out[i, 0] * rays[i, 3] + out[i, 1] * rays[i, 4] + out[i, 2] * rays[i, 5] > 0:
            scale = -scale
        for k in range(3):
            out[i, k] *= scale
    return out


@njit(cache=True, fastmath=True, nogil=True)
def average_on_surfaces(values: Floats, points: Floats, normals: Floats) -> Floats:
    """The mean over each pixel's sampling pattern, among neighbours that lie on its own surface."""
    height, width = values.shape
    out = np.empty_like(values)
    for y in range(height):
        for x in range(width):
            total, count = 0.0, 0
            for v in range(max(y - PATTERN // 2, 0), min(y + PATTERN // 2, height)):
                for u in range(max(x - PATTERN // 2, 0), min(x + PATTERN // 2, width)):
                    offset = 0.0
                    for k in range(3):
                        offset += (points[v, u, k] - points[y, x, k]) * normals[y, x, k]
                    if abs(offset) < 0.03:
                        total += values[v, u]
                        count += 1
            out[y, x] = total / count
    return out


@njit(cache=True, fastmath=True, nogil=True)
def albedo(surface: Floats, footprint: Floats, material: Ints, texture: Ints, textures: Image) -> Floats:
    """The texel under each pixel, from the copy whose blur suits the pixel's footprint in texels."""
    size, blurs = textures.shape[2], textures.shape[1]
    out = np.empty((len(material), 3), np.float32)
    for i in range(len(material)):
        level = 0
        while level < blurs - 1 and footprint[i] > 1.4 * (1 << level):
            level += 1
        u = int(np.floor(surface[i, 3] * size)) & (size - 1)
        v = int(np.floor(surface[i, 4] * size)) & (size - 1)
        for k in range(3):
            out[i, k] = textures[texture[material[i]], level, v, u, k]
    return out


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def illuminate(
    color: Floats,
    rays: Floats,
    surface: Floats,
    light: Floats,
    material: Ints,
    table: Floats,
    lamp: Floats,
    surroundings: Floats,
) -> Floats:
    """Light `color` in place and return each pixel's cosine of view.

    `light` holds depth, openness to ambient light and visibility of the lamp; `table` holds each
    material's colour, gloss, metal and glow.
    """
    facing = np.empty(len(material), np.float32)
    rows, columns = surroundings.shape
    for i in range(len(material)):
        nx, ny, nz, j = surface[i, 0], surface[i, 1], surface[i, 2], material[i]
        dx, dy, dz, depth = rays[i, 3], rays[i, 4], rays[i, 5], light[i, 0]
        lx, ly, lz = (
            lamp[0] - rays[i, 0] - depth * dx,
            lamp[1] - rays[i, 1] - depth * dy,
            lamp[2] - rays[i, 2] - depth * dz,
        )
        near, inverse = 1 / np.sqrt(lx * lx + ly * ly + lz * lz), 1 / np.sqrt(dx * dx + dy * dy + dz * dz)
        cosine = -(nx * dx + ny * dy + nz * dz) * inverse
        rx, ry, rz = (
            dx * inverse + 2 * cosine * nx,
            dy * inverse + 2 * cosine * ny,
            dz * inverse + 2 * cosine * nz,
        )
        direct = max((nx * lx + ny * ly + nz * lz) * near, 0) * light[i, 2] * min(0.5 + near, 1.3)
        shade = (
            (0.14 + 0.5 * light[i, 1]) * (0.8 + 0.32 * cosine + 0.12 * nz + 0.06 * nx)
            + 0.36 * direct
            + table[j, 5]
        )
        azimuth = 0.25 + 0.25 * rx / (abs(rx) + abs(ry) + 1e-6)
        azimuth = azimuth if ry > 0 else 1 - azimuth
        mirrored = surroundings[int((0.5 - 0.49 * rz) * rows), int(azimuth * (columns - 1))]
        highlight = max((rx * lx + ry * ly + rz * lz) * near, 0) ** 32 * light[i, 2]
        sheen = table[j, 3] * (0.6 * highlight + mirrored**2 * (0.04 + 0.3 * (1 - cosine) ** 4))
        shade *= 1 + table[j, 4] * (mirrored - 1)
        for k in range(3):
            color[i, k] = color[i, k] * table[j, k] * shade + sheen
        facing[i] = cosine
    return facing
