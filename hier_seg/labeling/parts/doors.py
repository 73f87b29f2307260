"""The doors of fridges and cabinets, and fridges that are known by their doors alone."""

from collections.abc import Iterator

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.features import sum_tokens
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.boxes import HANDLE_OF
from hier_seg.labeling.parts.heads import share_of
from hier_seg.labeling.parts.masks import Piece, Window, pieces, shifted

DOOR_OF = {"fridge": "fridge_door", "cabinet": "cabinet_door"}
_DOOR = 0.3  # Inside its whole, a door is likelier than the head thinks, which sees whole rooms.
_SURE = 0.6
_MIN_PIXELS = 60
_MIN_FRIDGE_PIXELS = 300


def door_shares(head: Head, shares: Floats, evidence: Evidence) -> dict[str, Floats]:
    """For each kind of whole, how much each leaf looks like its door, handle included."""
    leaves = evidence.leaves
    by_leaf = sum_tokens(leaves.image, len(leaves), shares) / leaves.areas[:, None]
    return {whole: share_of(head, by_leaf, (door, HANDLE_OF[door])) for whole, door in DOOR_OF.items()}


def doors(whole: str, window: Window, mask: Bools, by_leaf: Floats, evidence: Evidence) -> Iterator[Piece]:
    """The doors of one fridge or cabinet. Doors that touch are one piece."""
    share = by_leaf.take(evidence.leaves.image[window])
    for place, piece in pieces(mask & (share > _DOOR), _MIN_PIXELS):
        confidence = np.interp(share[place][piece].mean(), (_DOOR, 1), (0.5, 1))
        yield Piece(DOOR_OF[whole], shifted(place, window), piece, float(confidence))


def fridges(doubtful: Bools, by_leaf: Floats, evidence: Evidence) -> Iterator[Piece]:
    """Wu's figure 4 the other way round: a sure fridge door makes a fridge of pixels that were in doubt."""
    if by_leaf.max() < _SURE:
        return
    share = by_leaf.take(evidence.leaves.image)
    for window, piece in pieces(doubtful & (share > _DOOR), _MIN_FRIDGE_PIXELS):
        confidence = float(np.percentile(share[window][piece], 75))
        if confidence > _SURE:
            yield Piece("fridge", window, piece, confidence)
