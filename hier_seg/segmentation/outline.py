"""Step 5 once more at full resolution: draws the leaves on the fine grid."""

import cv2
import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import Intrinsics, resample_ids
from hier_seg.segmentation.facets import CROSS, Facets, neighbours
from hier_seg.segmentation.kernel import f32, kernel, u32
from hier_seg.segmentation.normals import Cloud
from hier_seg.segmentation.vectors import vector_at

STRAY_COST = 0.7
"""The cost, in standard deviations of depth, of taking the leaf of a cell one cell away."""
BULGE = 0.3
"""How much of a cell's departure from its facet's plane is believed. Remaining points have no true plane."""
FAR_OFF = f32(1e6)
"""The inverse depth that a cell without a facet predicts, so that it never wins against one with a facet."""
DOWN, RIGHT = np.array([0, 0, 1, 0, -1], np.float32), np.array([0, 1, 0, -1, 0], np.float32)
"""Where the cells on offer lie: a pixel's own, then its `neighbours`."""


def draw_leaves(cloud: Cloud, facets: Facets, leaf_of_facet: Ints) -> Ints:
    """The leaf of each fine pixel, or -1."""
    depth = cloud.depth
    coarse = np.append(leaf_of_facet, -1).astype(np.int16).take(facets.ids)
    cells = np.flatnonzero(cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, CROSS) > 0)
    leaves = resample_ids(coarse, *depth.fine.shape[::-1]).copy()
    offers, owners = _offers(cells, facets.ids, depth.sharp, coarse, _models(facets, depth.camera))
    rows, columns = map(_subdivide, coarse.shape, leaves.shape)
    _settle(leaves, cells, offers, owners, depth.fine, depth.noise, rows, columns)
    return _where_measured(leaves, depth.fine)


def _models(facets: Facets, camera: Intrinsics) -> Floats:
    """Each facet's inverse depth as a linear function of the column, the row and 1; then its `BULGE`."""
    a, b, c = -facets.planes[:, :3].T / facets.planes[:, 3]
    a, b, bulges = a / camera.fx, b / camera.fy, np.where(facets.remaining, 1.0, BULGE)
    return np.stack([a, b, c - a * camera.cx - b * camera.cy, bulges], axis=1, dtype=np.float32)


@kernel
def _offers(cells: Ints, ids: Ints, w: Floats, coarse: Ints, models: Floats) -> tuple[Floats, Ints]:
    """For each cell on offer: the a x + b y + c that it predicts at (x, y) from the cell, and its leaf."""
    offers, owners = np.empty((len(cells), 5, 3), np.float32), np.empty((len(cells), 5), np.int16)
    facets, seen, leaves, width = ids.ravel(), w.ravel(), coarse.ravel(), u32(ids.shape[1])
    for i in range(len(cells)):
        cell = u32(cells[i])
        v, u, around = f32(cell // width), f32(cell % width), neighbours(cell, width, ids.size)
        for k in range(5):
            at = u32(around[k - 1] if k else cell)
            facet = u32(max(facets[at], 0))
            a, b, c = vector_at(models, facet, 0)
            here = a * u + b * v + c
            bulge = models[facet, 3] * (seen[at] - here - a * RIGHT[k] - b * DOWN[k])
            offers[i, k, 0], offers[i, k, 1], owners[i, k] = a, b, leaves[at]
            offers[i, k, 2] = here + bulge + FAR_OFF * f32(facets[at] < 0)
    return offers, owners


@kernel
def _subdivide(cells: int, pixels: int) -> tuple[Ints, Floats]:
    """Along one axis: each cell's first pixel, and each pixel's offset from where its cell was sampled."""
    starts, offsets, scale = np.empty(cells + 1, np.uint32), np.empty(pixels, np.float32), pixels / cells
    for cell in range(cells + 1):
        starts[cell] = int(cell * scale + 0.5)
    for cell in range(cells):
        for pixel in range(starts[cell], starts[cell + 1]):
            offsets[pixel] = (pixel - int((cell + 0.5) * scale)) / scale
    return starts, offsets


@kernel
def _settle(
    leaves: Ints, cells: Ints, offers: Floats, owners: Ints, fine: Floats, noise: Floats,
    rows: tuple[Ints, Floats], columns: tuple[Ints, Floats],
) -> None:  # fmt: skip
    """Give each fine pixel of the cells the leaf of the offer that predicts its depth best."""
    width, (first_row, ys), (first_column, xs) = u32(noise.shape[1]), rows, columns
    for i in range(len(cells)):
        v, u = u32(cells[i]) // width, u32(cells[i]) % width
        stray = f32(STRAY_COST) * noise[v, u]
        for fv in range(first_row[v], first_row[v + 1]):
            for fu in range(first_column[u], first_column[u + 1]):
                x, y, best, chosen = xs[fu], ys[fv], f32(1e9), 0
                for k in range(5):
                    error = abs(offers[i, k, 0] * x + offers[i, k, 1] * y + offers[i, k, 2] - fine[fv, fu])
                    cost = error + stray * ((x - RIGHT[k]) ** 2 + (y - DOWN[k]) ** 2)
                    best, chosen = min(cost, best), chosen + (cost < best) * (k - chosen)
                leaves[fv, fu] = owners[i, chosen]


@kernel
def _where_measured(leaves: Ints, w: Floats) -> Ints:
    measured = np.empty(w.shape, np.int32)
    for v in range(w.shape[0]):
        for u in range(w.shape[1]):
            measured[v, u] = leaves[v, u] if w[v, u] > 0 else -1
    return measured
