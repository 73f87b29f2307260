"""The doors of fridges and cabinets, and fridges that are known by their doors alone."""

from collections.abc import Collection, Iterator

import numpy as np

from hier_seg.arrays import Bools, Floats
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import UNKNOWN
from hier_seg.labeling.parts.kinds import kind_of
from hier_seg.labeling.parts.looks import Looks
from hier_seg.labeling.parts.masks import Divider, Piece, Window, pieces, shifted
from hier_seg.labeling.regions import Draft

DOOR_OF = {"fridge": "fridge_door", "cabinet": "cabinet_door"}
_DOOR = 0.3  # Inside its whole, a door is likelier than the head thinks, which sees whole rooms.
_SURE = 0.6
_MIN_PIXELS = 60
_MIN_FRIDGE_PIXELS = 300
_MISTAKEN_FOR = (UNKNOWN, "background", "furniture", "electronics")


def doors(whole: str, regions: Collection[int], looks: Looks) -> Divider:
    """How to find the doors of these fridges or cabinets. Doors that touch are one piece."""
    by_leaf = looks.by_leaf(looks.door(DOOR_OF[whole], regions))
    return lambda window, mask: _doors(whole, window, mask, by_leaf.take(looks.evidence.leaves.image[window]))


def _doors(whole: str, window: Window, mask: Bools, share: Floats) -> Iterator[Piece]:
    for place, piece in pieces(mask & (share > _DOOR), _MIN_PIXELS):
        confidence = np.interp(share[place][piece].mean(), (_DOOR, 1), (0.5, 1))
        yield Piece(DOOR_OF[whole], shifted(place, window), piece, float(confidence))


def add_fridges(draft: Draft, looks: Looks) -> None:
    """As in Wu's figure 4, a part overrules a poor score for its whole: a sure door makes a fridge."""
    doubtful = _doubtful(draft, blind=not looks.evidence.geometry.frame.depth.any())
    if not doubtful.any() or (grid := looks.door("fridge_door", np.flatnonzero(doubtful))).max() < _SURE:
        return
    share = looks.by_leaf(grid).take(looks.evidence.leaves.image)
    before = draft.instances.copy()
    ids = resample_ids(before, *share.shape[::-1])
    for window, piece in pieces(doubtful.take(ids) & (share > _DOOR), _MIN_FRIDGE_PIXELS):
        confidence = float(np.percentile(share[window][piece], 75))
        if confidence < _SURE:
            continue
        small = np.zeros(share.shape, np.uint8)
        small[window] = piece
        mask = resample_ids(small, *draft.instances.shape[::-1]).view(bool)
        mask &= doubtful.take(before)
        under = (draft.regions[number] for number in np.unique(ids[window][piece]))
        if known := next((region for region in under if region.label == "fridge"), None):
            draft.paint(known.id, mask)
            draft.name(known.id, "fridge", max(known.confidence, confidence))
        else:
            draft.add(mask, "fridge", confidence)


def _doubtful(draft: Draft, *, blind: bool) -> Bools:
    """By region id, what may become a fridge. With depth the CRF knows best, unless it has hedged."""
    hierarchy = draft.hierarchy
    doubtful = np.zeros(max(draft.regions, default=0) + 1, bool)
    if "fridge" in hierarchy:
        hedges = ("fridge", *hierarchy.ancestors("fridge"))
        for region in draft.regions.values():
            mistakable = blind and bool(kind_of(hierarchy, region.label, _MISTAKEN_FOR))
            doubtful[region.id] = region.label in hedges or mistakable
    return doubtful
