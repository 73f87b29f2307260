"""What is kept of each view: its evidence without the images, and the truth of each leaf."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from corpus import Entry

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import Frame
from hier_seg.labeling.evidence import Evidence, gather_evidence
from hier_seg.labeling.training.examples import count_in_leaves
from hier_seg.segmentation.segmenter import Segmenter

BLIND, HOLED = 0.25, 0.35
"""The shares of NYU's and the rooms' extra views that lose all depth, and that get a real sensor's holes."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One view. `evidence` lacks the frame, the geometry and the tokens."""

    source: str
    index: int
    view: int
    fold: int
    evidence: Evidence
    instances: Floats
    """(leaves, true objects): pixels."""
    label_ids: Ints
    labels: Floats
    """(leaves, `label_ids`): pixels."""


def sample_of(entry: Entry) -> Sample:
    """Segment a view, cut its leaves and count the truth in them."""
    view = entry.read()
    frame, rng = view.frame, np.random.default_rng([entry.index, entry.view, 1])
    if entry.view or entry.source != "nyu":
        luck = rng.random()
        if luck < BLIND:
            frame = replace(frame, depth=np.zeros_like(frame.depth))
        elif luck < BLIND + HOLED and entry.source == "nyu":
            frame = _with_holes(frame, view.instances, rng)
    evidence = gather_evidence(frame, Segmenter().segment(frame), lambda _: view.tokens)
    image = evidence.leaves.image
    (_, instances), (label_ids, labels) = (
        count_in_leaves(image, ids) for ids in (view.instances, view.labels)
    )
    leaves = replace(evidence.leaves, image=image.astype(np.int16))
    tree = replace(evidence.tree, leaves=None)
    slim = replace(evidence, frame=None, geometry=None, tokens=None, tree=tree, leaves=leaves)
    return Sample(entry.source, entry.index, entry.view, entry.fold, slim, instances, label_ids, labels)


def _with_holes(frame: Frame, instances: Ints, rng: np.random.Generator) -> Frame:
    """NYU's depth is in-painted. A sensor loses it along edges, on some materials and in blotches."""
    depth = frame.depth
    noise = cv2.resize(
        rng.standard_normal((24, 32), np.float32), depth.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    steps = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0.03 * depth
    dull = (rng.random(instances.max() + 1) < 0.1)[instances]
    lost = noise + 2.2 * steps + 2.5 * dull > rng.uniform(1.9, 2.6)
    return replace(frame, depth=depth * ~lost)
