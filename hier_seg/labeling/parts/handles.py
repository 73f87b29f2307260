"""Handles: outlined near whatever can hold one, then linked to the door or mug that they touch most."""

from collections.abc import Collection, Mapping

import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import resample_ids
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.boxes import DOOR_HANDLES, HANDLE_OF
from hier_seg.labeling.parts.heads import share_of
from hier_seg.labeling.parts.kinds import belongs, kind_of
from hier_seg.labeling.parts.looks import Looks
from hier_seg.labeling.parts.masks import Window, grown, near, stretched
from hier_seg.labeling.parts.outline import Outline, lies_flat, outlines
from hier_seg.labeling.regions import Draft

_PROTRUDING = ("fridge_handle", "mug_handle")  # Often seen against the background, beside their whole.
_CARE = {"cabinet_handle": 0.3, "door_handle": 0.3}  # There are many, so faint ones are not worth the time.
_REACH = 12  # Pixels from a protruding handle to its whole, at the working size.
_SURE = 0.5  # A weaker handle is left out. One on a weaker whole is only as sure as that.
_CONTEXT = 3  # Tokens around a holder that bear on the cues of its handle.

Pixels = dict[int, tuple[int, int]]
"""For each new region, the pixel to point at."""


class HandleFinder:
    """Adds one frame's handles to a draft, but not to the regions in `skipped`."""

    def __init__(self, draft: Draft, looks: Looks, skipped: Collection[int]) -> None:
        self._draft, self._looks, self._skipped = draft, looks, skipped

    def on_doors(self) -> Pixels:
        looks = self._looks
        if not (holders := self._holders(HANDLE_OF)):
            return {}
        shares = looks.shares(looks.heads.doors, holders, _CONTEXT)
        grid = share_of(looks.heads.doors, shares, DOOR_HANDLES)
        # The handle of the oven next to a fridge touches the fridge's door too, but does not look the part.
        likeness = np.sqrt(share_of(looks.heads.doors, shares, ("fridge_handle",)) / grid)
        return self._add(holders, looks.heads.door_outline, grid, {"fridge_handle": likeness})

    def on_mugs(self) -> Pixels:
        looks = self._looks
        if not (holders := self._holders({"mug": "mug_handle"})):
            return {}
        grid = share_of(looks.heads.mugs, looks.shares(looks.heads.mugs, holders, _CONTEXT), ("mug_handle",))
        return self._add(holders, looks.heads.mug_outline, grid, {})

    def _holders(self, handle_of: Mapping[str, str]) -> dict[int, str]:
        """The regions that can hold a handle, with that handle's label."""
        hierarchy, kinds = self._draft.hierarchy, tuple(handle_of)
        return {
            region.id: handle_of[kind]
            for region in self._draft.regions.values()
            if (kind := kind_of(hierarchy, region.label, kinds)) and region.id not in self._skipped
            if belongs(hierarchy, handle_of[kind], region.label)
        }

    def _add(self, holders: dict[int, str], head: Head, grid: Floats, kinds: Mapping[str, Floats]) -> Pixels:
        draft = self._draft
        ids = resample_ids(draft.instances, *self._looks.frame.depth.shape[::-1]).copy()
        care = np.zeros(max(draft.regions) + 1, np.float32)
        care[list(holders)] = [_CARE.get(label, 1.0) for label in holders.values()]
        pixels = {}
        for outline in outlines(head, self._looks.frame, grid, near(ids, care, grid.shape, 1)):
            if not (holder := _holder(outline, ids, care > 0)):
                continue
            label = holders[holder]
            if label == "fridge_handle" and lies_flat(outline, self._looks.frame):
                continue
            mask = outline.mask if label in _PROTRUDING else outline.mask & (ids[outline.window] == holder)
            likeness = stretched(kinds[label], ids.shape, outline.window) if label in kinds else 1.0
            confidence, (u, v) = outline.judged(likeness)
            if confidence >= _SURE and mask.any():
                origin, mask = self._at_frame_size(outline.window, mask)
                if draft.regions[holder].confidence < _SURE:
                    confidence = draft.regions[holder].confidence
                number = draft.add(mask, label, confidence, origin=origin, whole_id=holder)
                pixels[number] = self._frame_pixel(u + 0.5, v + 0.5)
        return pixels

    def _frame_pixel(self, u: float, v: float) -> tuple[int, int]:
        (height, width), (rows, columns) = self._draft.instances.shape, self._looks.frame.depth.shape
        return int(u * width / columns), int(v * height / rows)

    def _at_frame_size(self, window: Window, mask: Bools) -> tuple[tuple[int, int], Bools]:
        left, top = self._frame_pixel(window[1].start, window[0].start)
        right, bottom = self._frame_pixel(window[1].stop, window[0].stop)
        resized = resample_ids(mask.view(np.uint8), max(right - left, 1), max(bottom - top, 1))
        return (left, top), resized.view(bool)


def _holder(outline: Outline, ids: Ints, holds: Bools) -> int:
    """The holder with the most pixels under a handle, else around it; 0 if there is none."""
    for around in (ids[outline.window][outline.mask], ids[grown(outline.window, _REACH)].ravel()):
        votes = np.bincount(around, minlength=len(holds)) * holds
        if votes.any():
            return int(votes.argmax())
    return 0
