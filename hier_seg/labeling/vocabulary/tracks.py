"""Embeddings of the objects in recent frames, so that each is scored once and not in every frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats, Image, Ints
from hier_seg.labeling.vocabulary.candidates import Candidate

LIFETIME = 10.0
"""Seconds for which an unseen track is kept, and after which a seen one is due to be scored again."""
CLOSER = 1.3
"""An object that looks this many times wider and taller may now be legible."""
MAX_CHANGE = 14.0
"""The root mean square difference of 8-bit thumbnails beyond which it is another thing, or another side."""
MAX_SHIFT = 0.15
"""Of the image's width, from one sighting to the next."""
MIN_OVERLAP = 0.5
"""Of two boxes, as intersection over union, that outline the same thing in a still image."""
CAPACITY = 512
_CELLS = 5


@dataclass(eq=False)
class Track:
    """One scored object. It is compared with the view that was scored, so slow change adds up."""

    box: Ints
    area: int
    thumbnail: Floats
    embedding: Floats
    scored_at: float
    last_box: Ints
    seen_at: float
    looks: int = 1

    def add_look(self, embedding: Floats) -> None:
        """Average in another crop of the same view."""
        total = self.looks * self.embedding + embedding
        self.embedding, self.looks = total / np.linalg.norm(total), self.looks + 1

    def is_outgrown(self, candidate: Candidate) -> bool:
        return candidate.area > CLOSER**2 * self.area


class Tracks:
    """Follows objects by place and looks through related frames."""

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

    def match(self, color: Image, candidate: Candidate) -> Track | None:
        """The track that a candidate continues, or None for something new."""
        if not self._tracks:
            return None
        box = np.array(candidate.box)
        track = self._moved(color, box) or self._redrawn(color, box)
        if track:
            track.last_box, track.seen_at = box, self._now
        return track

    def is_old(self, track: Track) -> bool:
        return self._now - track.scored_at > LIFETIME

    def add(self, color: Image, candidate: Candidate, embedding: Floats, replaces: Track | None) -> Track:
        """Remember a newly scored object."""
        box = np.array(candidate.box)
        track = Track(box, candidate.area, _thumbnail(color, box), embedding, self._now, box, self._now)
        self._tracks = [*(old for old in self._tracks[1 - CAPACITY :] if old is not replaces), track]
        return track

    def _moved(self, color: Image, box: Ints) -> Track | None:
        """The best track nearby that looks the same and has the same proportions."""
        scored, last, thumbnails = map(
            np.array, zip(*((t.box, t.last_box, t.thumbnail) for t in self._tracks), strict=True)
        )
        shift = np.abs(last - box).max(axis=1) / (MAX_SHIFT * color.shape[1])
        growth = np.log(_size(box) / _size(scored)) / np.log(CLOSER)
        change = _change(thumbnails, _thumbnail(color, box))
        cost = np.max([change, shift, np.ptp(growth, axis=1), np.abs(growth).max(axis=1) / 2], axis=0)
        best = int(np.argmin(np.where(cost < 1, cost + shift, np.inf)))
        return self._tracks[best] if cost[best] < 1 else None

    def _redrawn(self, color: Image, box: Ints) -> Track | None:
        """A track whose pixels are as they were, around which noise has drawn another outline."""
        boxes = np.array([track.box for track in self._tracks])
        common = np.hstack([np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:], box[2:])])
        shared = _size(common).clip(0).prod(axis=1)
        overlap = shared / (_size(boxes).prod(axis=1) + _size(box).prod() - shared)
        track = self._tracks[int(overlap.argmax())]
        return (
            track
            if overlap.max() > MIN_OVERLAP and _change(track.thumbnail, _thumbnail(color, track.box)) < 1
            else None
        )


def _size(boxes: Ints) -> Ints:
    return boxes[..., 2:] - boxes[..., :2]


def _thumbnail(color: Image, box: Ints) -> Floats:
    left, top, right, bottom = box
    cells = cv2.resize(color[top:bottom, left:right], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    return cells.ravel().astype(np.float32)


def _change(before: Floats, after: Floats) -> Floats:
    """In units of `MAX_CHANGE`."""
    return np.asarray(np.sqrt(np.mean((before - after) ** 2, axis=-1)) / MAX_CHANGE)
