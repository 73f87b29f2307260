"""Step 5 once more at full resolution: draws the leaves on the fine grid."""

import cv2
import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.segmentation.facets import Facets
from hier_seg.segmentation.kernel import kernel
from hier_seg.segmentation.normals import Cloud

STRAY_COST = 0.7
"""The cost, in standard deviations of depth, of taking the leaf of a cell one cell away."""


def draw_leaves(cloud: Cloud, facets: Facets, leaf_of_facet: Ints) -> Ints:
    """The leaf of each fine pixel, or -1."""
    depth, camera = cloud.depth, cloud.depth.camera
    coarse = np.append(leaf_of_facet, -1).astype(np.int16).take(facets.ids)
    contested = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
    leaves = resample_ids(coarse, *depth.fine.shape[::-1]).astype(np.int32)
    # Each facet's inverse depth as a linear function of the column and the row.
    a, b, c = -facets.planes[:, :3].T / facets.planes[:, 3]
    a, b = a / camera.fx, b / camera.fy
    models = np.stack([a, b, c - a * camera.cx - b * camera.cy, np.where(facets.remaining, 1.0, 0.3)], axis=1)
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
    for cell in cells:
        v, u = divmod(cell, width)
        for fv in range(int(v * sv + 0.5), int((v + 1) * sv + 0.5)):
            for fu in range(int(u * su + 0.5), int((u + 1) * su + 0.5)):
                y, x, best = (fv + 0.5) / sv - 0.5, (fu + 0.5) / su - 0.5, 1e9
                for r in range(max(v - 1, 0), min(v + 2, height)):
                    for s in range(max(u - 1, 0), min(u + 2, width)):
                        i = ids[r, s]
                        if i >= 0:
                            a, b, c, bulge = models[i, 0], models[i, 1], models[i, 2], models[i, 3]
                            expected = a * x + b * y + c + bulge * (w[r, s] - a * s - b * r - c)
                            stray = (y - r) ** 2 + (x - s) ** 2
                            cost = abs(fine[fv, fu] - expected) / noise[v, u] + STRAY_COST * stray
                            if cost < best:
                                best, leaves[fv, fu] = cost, coarse[r, s]
