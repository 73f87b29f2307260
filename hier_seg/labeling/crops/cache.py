"""The one owner of crops: their budget, their pace and their reuse between frames."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

from hier_seg.arrays import Floats, Image
from hier_seg.frame import Frame
from hier_seg.labeling.crops.cutting import crop, wide_crop
from hier_seg.labeling.crops.tracks import Tracks
from hier_seg.labeling.masks import Mask

CROPS_PER_SECOND = 2.0
"""What a live stream can afford while its picture keeps changing: a seventh to a third of two cores."""


@dataclass(frozen=True, eq=False)
class Crop:
    """What is known of one mask's looks."""

    embedding: Floats | None
    area: int
    """The pixels of the view that was embedded."""
    pending: bool
    """Whether it still waits for a crop, either its first or one from nearer by."""


class CropCache:
    """Embeds masks of the frames of one camera, from one thread."""

    def __init__(self, encoder: Callable[[Image], Floats]) -> None:
        self._encoder = encoder
        self._tracks = {crop: Tracks(), wide_crop: Tracks()}
        self._paced_at = -math.inf
        self._frame: Frame | None = None
        self._embedded: dict[bytes, Floats] = {}
        self._budget = 0
        self.active = False
        """Whether the present frame can get any embedding, new or remembered."""

    def advance(self, frame: Frame, budget: int | None, *, paced: bool = False) -> None:
        """Go on to a frame, which gets at most `budget` new crops; None sets no limit.

        A `paced` frame gets only those that have come due by its stamp, so a replay is the same anywhere.
        """
        self._budget = sys.maxsize if budget is None else budget
        if paced and budget and frame.stamp is not None:
            self._budget = int(min(abs(frame.stamp - self._paced_at) * CROPS_PER_SECOND, budget))
            self._paced_at = frame.stamp if self._budget else self._paced_at
        for tracks in self._tracks.values():
            tracks.advance(frame.stamp)
        if frame is not self._frame:  # An evaluation labels one frame for many questions.
            self._frame, self._embedded = frame, {}
        self.active = budget != 0 or any(self._tracks.values())

    def embed(self, masks: list[Mask], *, wide: bool = False) -> list[Crop]:
        """Spend the budget on new and nearer objects, in order, and what is left on refreshing old ones."""
        frame, cut = self._frame, wide_crop if wide else crop
        assert frame, "call advance first"
        known = self._tracks[cut]
        tracks = known.match(frame, masks)
        pending = [not track or track.is_outgrown(mask) for track, mask in zip(tracks, masks, strict=True)]
        due = [n for n, track in enumerate(tracks) if pending[n] or (track and known.is_old(track))]
        for n in sorted(due, key=lambda n: not pending[n])[: self._budget]:
            picture = cut(frame.color, masks[n])
            if (key := picture.tobytes()) not in self._embedded:
                self._embedded[key] = self._encoder(picture)
            tracks[n], pending[n] = known.add(frame, masks[n], self._embedded[key], tracks[n]), False
            self._budget -= 1
        return [
            Crop(track.embedding, track.area, waits) if track else Crop(None, 0, waits)
            for track, waits in zip(tracks, pending, strict=True)
        ]
