import numpy as np
import pytest
from scipy import ndimage

from hier_seg.labeling.result import Labeling, Region

MIN_PIXELS = 60


def true_labeling(truth, hierarchy):
    """A region for each body, and one for each kind of part on it. A fridge's door belongs to the fridge."""
    regions, ids, members = [], {}, {}
    boxes = ndimage.find_objects(truth.pieces + 1, len(truth.names))
    sizes = np.bincount(truth.pieces.ravel(), minlength=len(truth.names))
    chains = [[*hierarchy.wholes(name)[::-1], name] for name in truth.names]
    owners = [0 if chain[0] == "fridge" else body for chain, body in zip(chains, truth.bodies, strict=True)]
    for piece in np.flatnonzero(sizes):
        for depth in range(len(chains[piece])):
            members.setdefault((owners[piece], *chains[piece][: depth + 1]), []).append(piece)
    innermost = np.zeros(len(truth.names), np.uint16)
    for key, pieces in members.items():
        if sizes[pieces].sum() >= MIN_PIXELS:
            ids[key] = innermost[pieces] = len(ids) + 1
            rows, columns = boxes[max(pieces, key=sizes.__getitem__)]
            v, u = np.nonzero(truth.pieces[rows, columns] == max(pieces, key=sizes.__getitem__))
            pixel = (int(columns.start + u[len(u) // 2]), int(rows.start + v[len(v) // 2]))
            edges = np.array(
                [[boxes[p][1].start, boxes[p][0].start, boxes[p][1].stop, boxes[p][0].stop] for p in pieces]
            )
            box = (*edges[:, :2].min(axis=0), *edges[:, 2:].max(axis=0))
            ancestors = dict.fromkeys(hierarchy.ancestors(key[-1]), 1.0)
            regions.append(Region(ids[key], ids.get(key[:-1], 0), key[-1], 0.95, ancestors, box, pixel))
    return Labeling(truth.labels(hierarchy), innermost[truth.pieces], tuple(regions))


@pytest.fixture
def labeler():
    """Stands in for perception, so that only the task logic is on trial."""
    return true_labeling
