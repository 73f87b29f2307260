"""Embeddings of the objects in recent frames, so that each is scored once and not in every frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.labeling.vocabulary.candidates import Candidate

LIFETIME = 10.0
"""Seconds for which an unseen track is kept, and after which a seen one is due to be scored again."""
CLOSER = 1.3
"""An object that looks this many times larger may now be legible."""
MAX_CHANGE = 14.0
"""The root mean square difference of 8-bit thumbnails beyond which it is another thing, or another side."""
MAX_SHIFT = 0.15
"""Of the image's width, from one sighting to the next."""
CAPACITY = 512
_CELLS = 5


@dataclass(frozen=True, eq=False)
class Sighting:
    """Where a candidate is and roughly how it looks."""

    centre: Floats
    """In image widths."""
    size: Floats
    area: int
    thumbnail: Floats

    @classmethod
    def of(cls, frame: Frame, candidate: Candidate) -> "Sighting":
        low, high = np.reshape(candidate.box, (2, 2))
        cells = cv2.resize(frame.color[candidate.window], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        return cls(
            (low + high) / 2 / frame.intrinsics.width,
            high - low,
            candidate.area,
            cells.ravel().astype(np.float32),
        )


@dataclass(eq=False)
class Track:
    """One scored object. It is compared with the view that was scored, so slow change adds up."""

    scored: Sighting
    embedding: Floats
    scored_at: float
    centre: Floats
    seen_at: float
    looks: int = 1

    def add_look(self, embedding: Floats) -> None:
        """Average in another crop of the same view."""
        total = self.looks * self.embedding + embedding
        self.embedding, self.looks = total / np.linalg.norm(total), self.looks + 1

    def is_outgrown(self, sighting: Sighting) -> bool:
        return bool((sighting.size > CLOSER * self.scored.size).any())


class Tracks:
    """Follows objects by place and looks through related frames."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._now: float | None = None

    def advance(self, stamp: float | None) -> None:
        """Go on to a frame. One that is unrelated, or earlier than the last, starts afresh."""
        if stamp is None or self._now is None or stamp < self._now:
            self._tracks = []
        self._tracks = [track for track in self._tracks if (stamp or 0) - track.seen_at <= LIFETIME]
        self._now = stamp

    def match(self, sightings: list[Sighting]) -> list[Track | None]:
        """The track of each sighting, or None for something new."""
        if not self._tracks:
            return [None] * len(sightings)
        centres = np.array([track.centre for track in self._tracks])
        sizes = np.array([track.scored.size for track in self._tracks])
        thumbnails = np.array([track.scored.thumbnail for track in self._tracks])
        matches: list[Track | None] = []
        for sighting in sightings:
            change = np.sqrt(np.mean((thumbnails - sighting.thumbnail) ** 2, axis=1)) / MAX_CHANGE
            shift = np.linalg.norm(centres - sighting.centre, axis=1) / MAX_SHIFT
            growth = np.log(sighting.size / sizes) / np.log(CLOSER)
            cost = np.max([change, shift, np.ptp(growth, axis=1), np.abs(growth).max(axis=1) / 2], axis=0)
            best = int(np.argmin(np.where(cost < 1, cost + shift, np.inf)))
            track = self._tracks[best] if cost[best] < 1 else None
            if track:
                track.centre, track.seen_at = sighting.centre, self._now or 0
            matches.append(track)
        return matches

    def is_old(self, track: Track) -> bool:
        return (self._now or 0) - track.scored_at > LIFETIME

    def add(self, sighting: Sighting, embedding: Floats, replaces: Track | None) -> Track:
        """Remember a newly scored object."""
        track = Track(sighting, embedding, self._now or 0, sighting.centre, self._now or 0)
        self._tracks = [*(old for old in self._tracks[1 - CAPACITY :] if old is not replaces), track]
        return track
