"""Handles: outlined near whatever can hold one, and attached to the holder that they touch most."""

from collections.abc import Iterator, Sequence

import numpy as np

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Label, Role
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head
from hier_seg.labeling.masks import Mask
from hier_seg.labeling.parts.grids import near, stretched, token_shares
from hier_seg.labeling.parts.heads import share_of
from hier_seg.labeling.parts.outline import lies_flat, outlines, working_frame
from hier_seg.labeling.scorers.scores import SURE, Part

_CARE = 0.3  # For a handle that is not raised. There are many, so faint ones are not worth the time.
_REACH = 12  # Pixels from a raised handle to its whole, at the size for outlining.
_CONTEXT = 3  # Tokens around a holder that bear on the cues of its handle.


def find_handles(
    evidence: Evidence,
    heads: tuple[Head, Head],
    classes: Sequence[str],
    owners: Ints,
    handles: Sequence[Label],
) -> Iterator[Part]:
    """The handles on some wholes.

    `heads` are a token head and an outline head, and `classes` the first one's kinds of handle. `owners`
    holds each leaf's whole, from 1, or 0; and `handles` the label of each whole's handle.
    """
    (coarse, fine), frame = heads, working_frame(evidence.frame)
    shares = token_shares(coarse, evidence, owners > 0, _CONTEXT)
    grid = share_of(coarse, shares, classes)
    raised = np.array([False, *(handle.role == Role.RAISED_HANDLE for handle in handles)])
    care = (np.where(raised[owners], 1, _CARE) * (owners > 0)).astype(np.float32)
    leaves = resample_ids(evidence.leaves.image, *frame.depth.shape[::-1])
    for outline in outlines(fine, frame, grid, near(evidence.leaves.image, care, grid.shape, 1)):
        anchor = _anchor(outline.mask, leaves, owners)
        if not anchor.any():
            continue
        owner = owners[anchor.argmax()]
        label, likeness = handles[owner - 1].name, np.ones_like(grid)
        if raised[owner] and len(classes) > 1:
            if lies_flat(outline.mask, frame):
                continue
            # The handle of the oven next to a fridge touches its door too, but does not look the part.
            likeness = np.sqrt(share_of(coarse, shares, [label]) / grid)
        confidence, (u, v) = outline.judged(stretched(likeness, leaves.shape, outline.mask.window))
        if confidence >= SURE:
            (height, width), (rows, columns) = evidence.frame.depth.shape, leaves.shape
            pixel = int((u + 0.5) * width / columns), int((v + 0.5) * height / rows)
            mask = outline.mask.resized(leaves.shape, (height, width))
            yield Part(label, confidence, mask, anchor / anchor.sum(), bool(raised[owner]), pixel)


def _anchor(mask: Mask, leaves: Ints, owners: Ints) -> Floats:
    """The pixels, by leaf, of the whole that has most of them under a handle, or else around it."""
    for around in (mask.under(leaves), leaves[mask.around(_REACH)].ravel()):
        counts = np.bincount(around, minlength=len(owners)) * (owners > 0)
        if counts.any():
            break
    return np.asarray(counts * (owners == np.bincount(owners, counts).argmax()), np.float32)
