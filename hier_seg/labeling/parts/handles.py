"""Handles: outlined near whatever can hold one, then linked to the door or mug that they touch most."""

from collections.abc import Collection, Mapping
from functools import cached_property

import cv2
import numpy as np

from hier_seg.arrays import Bools, Floats, Ints
from hier_seg.frame import Frame, resample_ids
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.evidence import Evidence
from hier_seg.labeling.head import Head
from hier_seg.labeling.parts.boxes import DOOR_HANDLES, HANDLE_OF
from hier_seg.labeling.parts.heads import PartHeads, predict_grid, share_of
from hier_seg.labeling.parts.masks import Window, grown
from hier_seg.labeling.parts.outline import Outline, outlines, working_frame
from hier_seg.labeling.regions import Draft

_PROTRUDING = ("fridge_handle", "mug_handle")  # Often seen against the background, beside their whole.
_REACH = 12  # Pixels from a protruding handle to its whole, at the working size.
_AROUND = np.ones((3, 3), np.uint8)

Pixels = dict[int, tuple[int, int]]
"""For each new region, the pixel to point at."""


def belongs(hierarchy: Hierarchy, part: str, whole: str) -> bool:
    """Whether a hierarchy has a part, and has it on this kind of whole."""
    return part in hierarchy and any(hierarchy.is_a(whole, kind) for kind in hierarchy.wholes(part))


class HandleFinder:
    """Adds one frame's handles to a draft, but for the regions in `skipped`."""

    def __init__(self, draft: Draft, evidence: Evidence, heads: PartHeads, skipped: Collection[int]) -> None:
        self._draft, self._evidence, self._heads, self._skipped = draft, evidence, heads, skipped

    def on_doors(self, shares: Floats) -> Pixels:
        """`shares` is the door head's output on the token grid."""
        holders, head = self._holders(HANDLE_OF), self._heads.doors
        if not holders:
            return {}
        grid = share_of(head, shares, DOOR_HANDLES)
        # The handle of the oven next to a fridge touches the fridge's door too, but does not look the part.
        kinds = {"fridge_handle": np.sqrt(share_of(head, shares, ("fridge_handle",)) / grid)}
        return self._add(holders, self._heads.door_outline, grid, kinds)

    def on_mugs(self) -> Pixels:
        holders, head = self._holders({"mug": "mug_handle"}), self._heads.mugs
        if not holders:
            return {}
        grid = share_of(head, predict_grid(head, self._evidence.tokens), ("mug_handle",))
        return self._add(holders, self._heads.mug_outline, grid, {})

    @cached_property
    def _frame(self) -> Frame:
        return working_frame(self._evidence.frame)

    def _holders(self, handle_of: Mapping[str, str]) -> dict[int, str]:
        """The regions that can hold a handle, with that handle's label."""
        hierarchy = self._draft.hierarchy
        return {
            region.id: handle
            for region in self._draft.regions.values()
            for holder, handle in handle_of.items()
            if hierarchy.is_a(region.label, holder) and region.id not in self._skipped
            if belongs(hierarchy, handle, region.label)
        }

    def _add(self, holders: dict[int, str], head: Head, grid: Floats, kinds: Mapping[str, Floats]) -> Pixels:
        draft = self._draft
        ids = resample_ids(draft.instances, *self._frame.depth.shape[::-1]).copy()
        holds = np.zeros(max(draft.regions) + 1, np.uint8)
        holds[list(holders)] = 1
        sampled = holds.take(resample_ids(ids, 4 * grid.shape[1], 4 * grid.shape[0]))
        near = cv2.dilate(sampled.reshape(len(grid), 4, -1, 4).max(axis=(1, 3)), _AROUND) > 0
        pixels = {}
        for outline in outlines(head, self._frame, grid, near):
            if not (holder := _holder(outline, ids, holds)):
                continue
            label, (u, v) = holders[holder], outline.pixel
            mask = outline.mask if label in _PROTRUDING else outline.mask & (ids[outline.window] == holder)
            token = v * len(grid) // len(ids), u * grid.shape[1] // ids.shape[1]
            confidence = outline.confidence * (float(kinds[label][token]) if label in kinds else 1.0)
            if confidence >= 0.5 and mask.any():
                origin, mask = self._at_frame_size(outline.window, mask)
                confidence = _below(confidence, draft.regions[holder].confidence)
                number = draft.add(mask, label, confidence, origin=origin, whole_id=holder)
                pixels[number] = self._frame_pixel(u + 0.5, v + 0.5)
        return pixels

    def _frame_pixel(self, u: float, v: float) -> tuple[int, int]:
        (height, width), (rows, columns) = self._draft.instances.shape, self._frame.depth.shape
        return int(u * width / columns), int(v * height / rows)

    def _at_frame_size(self, window: Window, mask: Bools) -> tuple[tuple[int, int], Bools]:
        left, top = self._frame_pixel(window[1].start, window[0].start)
        right, bottom = self._frame_pixel(window[1].stop, window[0].stop)
        resized = resample_ids(mask.view(np.uint8), max(right - left, 1), max(bottom - top, 1))
        return (left, top), resized.view(bool)


def _holder(outline: Outline, ids: Ints, holds: Ints) -> int:
    """The holder with the most pixels under a handle, else around it; 0 if there is none."""
    for around in (ids[outline.window][outline.mask], ids[grown(outline.window, _REACH)].ravel()):
        votes = np.bincount(around, minlength=len(holds)) * holds
        if votes.any():
            return int(votes.argmax())
    return 0


def _below(own: float, whole: float) -> float:
    """A handle's confidence: under its whole's, yet still ordered by its own, and found if its whole is."""
    return min(whole, 0.5 + 2 * (own - 0.5) * max(whole - 0.5, 0))
