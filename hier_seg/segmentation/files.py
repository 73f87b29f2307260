"""The files that `hier-seg segment` writes. docs/segmentation.md describes them."""

import json
from pathlib import Path

import numpy as np

from hier_seg.datasets.images import write_image
from hier_seg.drawing import draw_ids
from hier_seg.frame import Frame, resample_ids
from hier_seg.segmentation.tree import SegmentTree


def write_tree(folder: Path, frame: Frame, tree: SegmentTree) -> None:
    """Write a frame's object image, leaf image, tree and picture."""
    size = frame.intrinsics.width, frame.intrinsics.height
    objects, leaves = tree.object_image(*size), resample_ids((tree.leaves + 1).astype(np.uint16), *size)
    write_image(folder / f"{frame.name}.objects.png", objects)
    write_image(folder / f"{frame.name}.leaves.png", leaves)
    write_image(folder / f"{frame.name}.segmented.jpg", draw_ids(frame.color, objects))
    description = {
        "frame": frame.name,
        "stamp": frame.stamp,
        "timings_ms": {stage: round(ms, 2) for stage, ms in tree.timings_ms.items()},
        "object_count": int(tree.objects.max(initial=0)),
        "objects": tree.objects.tolist(),
        "parent": tree.parent.tolist(),
        "cut_cost": [float(f"{cost:.4g}") for cost in tree.cut_cost.tolist()],
        "adjacency": tree.adjacency.tolist(),
    }
    (folder / f"{frame.name}.json").write_text(json.dumps(description) + "\n")
