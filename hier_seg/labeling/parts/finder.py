"""The last stage of labelling: find each whole's parts inside it, and link them to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from hier_seg.arrays import Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.hierarchy import UNKNOWN, Hierarchy
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.parts.doors import DOOR_OF, door_shares, doors, fridges
from hier_seg.labeling.parts.furniture import SPANS, furniture_parts
from hier_seg.labeling.parts.handles import HandleFinder, belongs
from hier_seg.labeling.parts.heads import DEFAULT_PART_HEADS, PartHeads, predict_grid
from hier_seg.labeling.parts.masks import Piece
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling, Region
from hier_seg.timing import timed

_BULKY = ("structure", "furniture", "electronics", "hanging")  # What a photo of a fridge is mistaken for.


class Parts:
    """Adds the parts that both the hierarchy and the heads know. It keeps nothing between frames."""

    def __init__(self, hierarchy: Hierarchy, folder: Path | None = None) -> None:
        """`folder` holds heads from `hier-seg train --parts`."""
        self._hierarchy = hierarchy
        self._heads = PartHeads.load(folder or DEFAULT_PART_HEADS)

    def refine(self, evidence: Evidence, labeling: Labeling) -> Labeling:
        """The labelling with parts. A whole that has parts already is left as it is."""
        timings = dict(labeling.timings_ms)
        with timed(timings, "parts"):
            draft = Draft.of(self._hierarchy, labeling)
            shares = predict_grid(self._heads.doors, evidence.tokens)
            by_leaf = door_shares(self._heads.doors, shares, evidence)
            if "fridge" in self._hierarchy:
                self._add_fridges(draft, evidence, by_leaf["fridge"])
            divided = {region.whole_id for region in labeling.regions}
            undivided = [region for region in draft.regions.values() if region.id not in divided]
            self._add_pieces(draft, evidence, undivided, by_leaf)
            handles = HandleFinder(draft, evidence, self._heads, divided)
            pixels = handles.on_doors(shares) | handles.on_mugs()
            finished = draft.finish()
            regions = tuple(_pointed(region, pixels, finished.instances) for region in finished.regions)
        return replace(
            labeling,
            labels=finished.labels,
            instances=finished.instances,
            regions=regions,
            timings_ms=timings,
        )

    def _add_fridges(self, draft: Draft, evidence: Evidence, by_leaf: Floats) -> None:
        """With depth, the CRF knows better than the door head, which then only settles what it hedged on."""
        hierarchy, blind = self._hierarchy, not evidence.geometry.frame.depth.any()
        doubtful = np.zeros(max(draft.regions, default=0) + 1, bool)
        for region in draft.regions.values():
            mistakable = region.label == UNKNOWN or any(hierarchy.is_a(region.label, k) for k in _BULKY)
            doubtful[region.id] = hierarchy.is_a("fridge", region.label) or (blind and mistakable)
        small = _small(draft, evidence)
        for piece in fridges(doubtful.take(small), by_leaf, evidence):
            under = (draft.regions[n] for n in np.unique(small[piece.window][piece.mask]))
            known = next((region for region in under if region.label == "fridge"), None)
            image = np.zeros(small.shape, np.uint8)
            image[piece.window] = piece.mask
            mask = resample_ids(image, *draft.instances.shape[::-1]).view(bool)
            if known:
                draft.paint(known.id, mask)
                draft.name(known.id, "fridge", max(known.confidence, piece.confidence))
            else:
                draft.add(mask, "fridge", piece.confidence)

    def _add_pieces(
        self, draft: Draft, evidence: Evidence, wholes: list[Region], by_leaf: Mapping[str, Floats]
    ) -> None:
        """A piece takes pixels from its own whole alone, so it never changes a pixel's class."""
        small = _small(draft, evidence)
        ids = np.zeros_like(small)
        for whole, piece in self._pieces(small, evidence, wholes, by_leaf):
            if belongs(self._hierarchy, piece.label, whole.label):
                number = max(draft.regions) + 1
                # The whole was weighed by the CRF, and a part cannot be surer than that.
                draft.name(number, piece.label, min(piece.confidence, whole.confidence), whole_id=whole.id)
                ids[piece.window][piece.mask] = number
        if ids.any():
            size = draft.instances.shape[::-1]
            same = (resample_ids(small, *size) == draft.instances) & ((large := resample_ids(ids, *size)) > 0)
            np.copyto(draft.instances, large, where=same)

    def _pieces(
        self, small: Ints, evidence: Evidence, wholes: list[Region], by_leaf: Mapping[str, Floats]
    ) -> Iterator[tuple[Region, Piece]]:
        windows = dict(enumerate(ndimage.find_objects(small), start=1))
        head, shares = self._heads.furniture, None
        for whole in wholes:
            kind = next((k for k in (*DOOR_OF, *SPANS) if self._hierarchy.is_a(whole.label, k)), None)
            if kind is None or not (window := windows.get(whole.id)):
                continue
            mask = small[window] == whole.id
            if kind in DOOR_OF:
                found = doors(kind, window, mask, by_leaf[kind], evidence)
            else:
                shares = predict_grid(head, evidence.tokens) if shares is None else shares
                found = furniture_parts(kind, window, mask, head, shares, evidence.geometry)
            yield from ((whole, piece) for piece in found)


def _small(draft: Draft, evidence: Evidence) -> Ints:
    return resample_ids(draft.instances, *evidence.leaves.image.shape[::-1])


def _pointed(region: Region, pixels: Mapping[int, tuple[int, int]], instances: Ints) -> Region:
    """A handle is pointed at where it is surest, which need not be where it is widest."""
    u, v = pixels.get(region.id, region.pixel)
    return replace(region, pixel=(u, v)) if region.id in pixels and instances[v, u] == region.id else region
