"""Step 5 once more at full resolution: draws the leaves on the fine grid."""

import cv2
import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.segmentation.facets import Facets, neighbours
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.normals import Cloud

STRAY_COST = 0.7
"""The cost, in standard deviations of depth, of taking the leaf of a cell one cell away."""
BULGE = 0.3
"""How much of a cell's departure from its facet's plane is believed. Remaining points have no true plane."""


def draw_leaves(cloud: Cloud, facets: Facets, leaf_of_facet: Ints) -> Ints:
    """The leaf of each fine pixel, or -1."""
    depth, camera = cloud.depth, cloud.depth.camera
    coarse = np.append(leaf_of_facet, -1).astype(np.int16).take(facets.ids)
    contested = (
        cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0
    )
    leaves = resample_ids(coarse, *depth.fine.shape[::-1]).astype(np.int32)
    # Each facet's inverse depth as a linear function of the column and the row.
    a, b, c = -facets.planes[:, :3].T / facets.planes[:, 3]
    a, b = a / camera.fx, b / camera.fy
    models = np.stack(
        [a, b, c - a * camera.cx - b * camera.cy, np.where(facets.remaining, 1.0, BULGE)], axis=1
    )
    cells = np.flatnonzero(contested)
    settle_cells(leaves, cells, depth.fine, depth.sharp, depth.noise, facets.ids, coarse, models)
    np.putmask(leaves, depth.fine == 0, -1)
    return leaves


@kernel
def settle_cells(
    leaves: Ints, cells: Ints, fine: Floats, w: Floats, noise: Floats, ids: Ints, coarse: Ints, models: Floats
) -> None:
    """Give each fine pixel of the cells to the neighbouring cell whose facet predicts its depth best."""
    height, width = ids.shape
    sv, su = fine.shape[0] / height, fine.shape[1] / width
    # For each cell on offer: its predicted inverse depth as a x + b y + c, then its column and row.
    offers, owners = np.empty((5, 5)), np.empty(5, np.int32)
    for cell in cells:
        v, u = divmod(cell, width)
        count, scale = 0, 1 / noise[v, u]
        for r, s in ((v, u), *neighbours(v, u, height, width)):
            i = ids[r, s]
            if i >= 0:
                a, b, c, bulge = models[i, 0], models[i, 1], models[i, 2], models[i, 3]
                offers[count, 0], offers[count, 1] = a, b
                offers[count, 2] = c + bulge * (w[r, s] - a * s - b * r - c)
                offers[count, 3], offers[count, 4], owners[count] = s, r, coarse[r, s]
                count += 1
        for fv in range(int(v * sv + 0.5), int((v + 1) * sv + 0.5)):
            for fu in range(int(u * su + 0.5), int((u + 1) * su + 0.5)):
                # The cell was sampled at the fine pixel under its centre.
                y, x = v + (fv - int((v + 0.5) * sv)) / sv, u + (fu - int((u + 0.5) * su)) / su
                best, leaf, seen = 1e9, -1, fine[fv, fu]
                for k in range(count):
                    error = abs(offers[k, 0] * x + offers[k, 1] * y + offers[k, 2] - seen) * scale
                    cost = error + STRAY_COST * ((x - offers[k, 3]) ** 2 + (y - offers[k, 4]) ** 2)
                    best, leaf = min(cost, best), owners[k] if cost < best else leaf
                leaves[fv, fu] = leaf
