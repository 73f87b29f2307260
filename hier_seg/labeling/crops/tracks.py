"""Embeddings of the objects in recent frames, so that each is embedded once and not in every frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.frame import Frame
from hier_seg.labeling.masks import Mask

LIFETIME = 10.0
"""Seconds for which an unseen track is kept, and after which a seen one is due to be embedded again."""
CLOSER = 1.3
"""An object that looks this many times wider and taller may now be legible."""
MAX_CHANGE = 14.0
"""The root mean square difference of 8-bit thumbnails beyond which it is another thing, or another side."""
MIN_OVERLAP = 0.4
"""The intersection over union of two boxes of one thing. Those of two things side by side have far less."""
CAPACITY = 512
_CELLS = 7


@dataclass(eq=False)
class Track:
    """One embedded object. It is compared with the view that was embedded, so slow change adds up."""

    box: Ints
    area: int
    thumbnail: Floats
    embedding: Floats
    embedded_at: float
    seen_at: float
    corners: Floats
    """Of its last box, (2, 3) at its depth: in the fixed frame if `fixed`, else in the camera's."""
    fixed: bool

    def is_outgrown(self, mask: Mask) -> bool:
        return mask.area > CLOSER**2 * self.area


class Tracks:
    """Follows objects through related frames. A track continues only where its object is expected to be."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._now = 0.0
        self._related = False

    def __len__(self) -> int:
        return len(self._tracks)

    def advance(self, stamp: float | None) -> None:
        """Go on to a frame. One that is unrelated, or earlier than the last, starts afresh."""
        carries_over = self._related and stamp is not None and stamp >= self._now
        self._now, self._related = stamp or 0.0, stamp is not None
        self._tracks = [t for t in self._tracks if carries_over and self._now - t.seen_at <= LIFETIME]

    def match(self, frame: Frame, masks: list[Mask]) -> list[Track | None]:
        """The track that each mask continues, or None for something new."""
        if not self._tracks:
            return [None] * len(masks)
        expected = self._expected_boxes(frame)
        return [self._continued(frame, mask, _overlaps(expected, np.array(mask.box))) for mask in masks]

    def is_old(self, track: Track) -> bool:
        return self._now - track.embedded_at > LIFETIME

    def add(self, frame: Frame, mask: Mask, embedding: Floats, replaces: Track | None) -> Track:
        """Remember a newly embedded object."""
        box, now = np.array(mask.box), self._now
        track = Track(box, mask.area, _thumbnail(frame.color, box), embedding, now, now, *_place(frame, mask))
        self._tracks = [*(old for old in self._tracks[1 - CAPACITY :] if old is not replaces), track]
        return track

    def _expected_boxes(self, frame: Frame) -> Floats:
        corners = np.array([track.corners for track in self._tracks])
        if frame.pose is not None:
            fixed = [track.fixed for track in self._tracks]
            corners[fixed] = (corners[fixed] - frame.pose[:3, 3]) @ frame.pose[:3, :3]
        corners[..., 2] = np.maximum(corners[..., 2], 1e-3)  # What is behind the camera goes far out of view.
        return frame.intrinsics.project(corners).reshape(-1, 4)

    def _continued(self, frame: Frame, mask: Mask, overlaps: Floats) -> Track | None:
        for index in np.argsort(-overlaps)[: np.count_nonzero(overlaps > MIN_OVERLAP)]:
            track = self._tracks[index]
            # Noise can draw another outline round pixels that are as they were.
            boxes = [mask.box, track.box] if _overlaps(track.box, np.array(mask.box)) > 0.6 else [mask.box]
            changes = (
                np.sqrt(np.mean((track.thumbnail - _thumbnail(frame.color, box)) ** 2)) for box in boxes
            )
            if min(changes) < MAX_CHANGE:
                track.seen_at, (track.corners, track.fixed) = self._now, _place(frame, mask)
                return track
        return None


def _place(frame: Frame, mask: Mask) -> tuple[Floats, bool]:
    depths = mask.under(frame.depth)
    depths = depths[depths > 0]
    depth = float(np.median(depths[:: len(depths) // 200 + 1])) if len(depths) else 1.0
    corners = frame.intrinsics.backproject(mask.box[::2], mask.box[1::2], [depth, depth])
    if frame.pose is None or not len(depths):
        return corners, False
    return corners @ frame.pose[:3, :3].T + frame.pose[:3, 3], True


def _overlaps(boxes: Floats | Ints, box: Ints) -> Floats:
    low, high = np.maximum(boxes[..., :2], box[:2]), np.minimum(boxes[..., 2:], box[2:])
    shared = (high - low).clip(0).prod(axis=-1)
    areas = (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1)
    return np.asarray(shared / (areas + (box[2:] - box[:2]).prod() - shared))


def _thumbnail(color: Image, box: Ints | tuple[int, ...]) -> Floats:
    left, top, right, bottom = box
    cells = cv2.resize(color[top:bottom, left:right], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    return cells.ravel().astype(np.float32)
