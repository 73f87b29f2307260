"""From the chosen objects, as sets of leaves, to their outlines at the frame's own resolution."""

import numpy as np

from hier_seg.arrays import Bools, Floats, Image, Ints
from hier_seg.frame import Frame, resample_ids
from hier_seg.labeling.leaves import Leaves
from hier_seg.segmentation.kernel import kernel

_PER_DEPTH = 1500.0  # Levels of 8-bit colour that a relative difference in depth of 1 counts as.
_MAX_DEPTH_COST = 90.0
_PER_PIXEL = 12.0  # Likewise for each working pixel of distance.


def absorb_scraps(owners: Ints, scraps: Bools, leaves: Leaves, bonds: Floats) -> Ints:
    """Give each leaf in `scraps` that borders on an object to the one that it is most bound to."""
    scrap, other = np.vstack([leaves.pairs, leaves.pairs[:, ::-1]]).T
    ends = np.flatnonzero(scraps[scrap] & ~scraps[other] & (np.bincount(owners)[owners[other]] > 1))
    ends = ends[np.argsort(np.tile(bonds * np.sqrt(leaves.lengths), 2)[ends], kind="stable")]
    absorbed = owners.copy()
    absorbed[scrap[ends]] = owners[other[ends]]  # Of repeated indices, the last is kept.
    return absorbed


def redraw(ids: Ints, working: Frame, frame: Frame) -> Ints:
    """Enlarge an image of ids. Along an outline, a pixel follows the working pixel that is most like it."""
    height, width = frame.depth.shape
    large = resample_ids(ids, width, height).copy()
    if width > ids.shape[1]:
        color, depth = np.ascontiguousarray(frame.color), np.ascontiguousarray(frame.depth)
        _follow(large, ids, color, depth, working.color, working.depth)
    return large


@kernel
def _follow(
    large: Ints, ids: Ints, color: Image, depth: Floats, small_color: Image, small_depth: Floats
) -> None:
    (height, width), (rows, columns) = large.shape, ids.shape
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            own = ids[row, column]
            across = (ids[row, column - 1] != own) | (ids[row, column + 1] != own)
            if not (across | (ids[row - 1, column] != own) | (ids[row + 1, column] != own)):
                continue
            for v in range(row * height // rows, (row + 1) * height // rows):
                for u in range(column * width // columns, (column + 1) * width // columns):
                    least = 1e30
                    for y in range(row - 1, row + 2):
                        for x in range(column - 1, column + 2):
                            cost = _PER_PIXEL * (abs(y - row) + abs(x - column))
                            for channel in range(3):
                                cost += abs(float(color[v, u, channel]) - float(small_color[y, x, channel]))
                            if min(depth[v, u], small_depth[y, x]) > 0:
                                step = abs(depth[v, u] - small_depth[y, x]) / depth[v, u]
                                cost += min(_PER_DEPTH * step, _MAX_DEPTH_COST)
                            if cost < least:
                                least, large[v, u] = cost, ids[y, x]
