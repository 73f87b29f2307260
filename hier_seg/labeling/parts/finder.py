"""The last stage of labelling: find each whole's parts inside it, and link them to it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hier_seg.arrays import Ints
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.model_folder import PARTS, SHIPPED
from hier_seg.labeling.parts.boxes import HANDLE_OF
from hier_seg.labeling.parts.doors import DOOR_OF, add_fridges, doors
from hier_seg.labeling.parts.furniture import SPANS, furniture_parts
from hier_seg.labeling.parts.handles import HandleFinder, Pixels
from hier_seg.labeling.parts.heads import PartHeads
from hier_seg.labeling.parts.kinds import belongs, kind_of
from hier_seg.labeling.parts.looks import Looks
from hier_seg.labeling.parts.masks import Piece
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling, Region
from hier_seg.timing import timed

PART_LABELS = (
    *DOOR_OF.values(),
    *HANDLE_OF.values(),
    *(part for whole, parts in SPANS.items() for part in parts if part != whole),
    "mug_handle",
)
_WHOLES = (*DOOR_OF, *SPANS)
_MIN_WHOLE_PIXELS = 200  # At 320x240. Two tokens: anything smaller shows no parts.


class Parts:
    """Adds the parts that both the hierarchy and the heads know. It keeps nothing between frames."""

    def __init__(self, hierarchy: Hierarchy, folder: Path = SHIPPED / PARTS) -> None:
        """`folder` holds heads from `hier-seg train --parts`."""
        self._hierarchy = hierarchy
        self._heads = PartHeads.load(folder)

    def add_wholes(self, evidence: Evidence, labeling: Labeling) -> Labeling:
        """The labelling with the wholes that are known by their parts alone."""
        timings = dict(labeling.timings_ms)
        with timed(timings, "wholes"):
            draft = Draft.of(self._hierarchy, labeling)
            add_fridges(draft, Looks(self._heads, evidence, draft))
            if tuple(draft.regions.values()) != labeling.regions:
                labeling = draft.finish()
        return replace(labeling, timings_ms=timings)

    def refine(self, evidence: Evidence, labeling: Labeling) -> Labeling:
        """The labelling with parts. A whole that has parts already is left as it is."""
        timings = dict(labeling.timings_ms)
        with timed(timings, "parts"):
            draft = Draft.of(self._hierarchy, labeling)
            looks = Looks(self._heads, evidence, draft)
            divided = {region.whole_id for region in labeling.regions}
            _add_pieces(draft, looks, divided)
            handles = HandleFinder(draft, looks, divided)
            pixels = handles.on_doors() | handles.on_mugs()
            if tuple(draft.regions.values()) != labeling.regions:
                finished = draft.finish()
                regions = tuple(_pointed(region, pixels, finished.instances) for region in finished.regions)
                labeling = replace(finished, regions=regions)
        return replace(labeling, timings_ms=timings)


def _add_pieces(draft: Draft, looks: Looks, skipped: Collection[int]) -> None:
    """A piece takes pixels from its own whole alone, so it never changes a pixel's class."""
    by_kind = defaultdict(list)
    for region in draft.regions.values():
        if region.id not in skipped and (kind := kind_of(draft.hierarchy, region.label, _WHOLES)):
            by_kind[kind].append(region.id)
    if not by_kind:
        return
    wholes = resample_ids(draft.instances, *looks.evidence.leaves.image.shape[::-1])
    parts = np.zeros_like(wholes)
    for whole_id, piece in _pieces(by_kind, wholes, looks):
        whole = draft.regions[whole_id]
        if belongs(draft.hierarchy, piece.label, whole.label):
            number = max(draft.regions) + 1
            draft.name(number, piece.label, min(piece.confidence, whole.confidence), whole_id=whole_id)
            parts[piece.window][piece.mask] = number
    wholes, parts = (resample_ids(ids, *draft.instances.shape[::-1]) for ids in (wholes, parts))
    np.copyto(draft.instances, parts, where=(wholes == draft.instances) & (parts > 0))


def _pieces(by_kind: Mapping[str, list[int]], ids: Ints, looks: Looks) -> Iterator[tuple[int, Piece]]:
    """The large parts of some regions, each with its whole's id."""
    for kind, numbers in by_kind.items():
        masks = {n: mask for n in numbers if np.count_nonzero(mask := ids == n) >= _MIN_WHOLE_PIXELS}
        if masks:
            divide = (doors if kind in DOOR_OF else furniture_parts)(kind, masks, looks)
            for number, mask in masks.items():
                left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
                window = slice(top, top + height), slice(left, left + width)
                yield from ((number, piece) for piece in divide(window, mask[window]))


def _pointed(region: Region, pixels: Pixels, instances: Ints) -> Region:
    """A handle is pointed at where it is surest, which need not be where it is widest."""
    u, v = pixels.get(region.id, region.pixel)
    return replace(region, pixel=(u, v)) if region.id in pixels and instances[v, u] == region.id else region
