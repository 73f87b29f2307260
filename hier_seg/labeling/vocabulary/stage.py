"""The stage that follows the CRF: scores crops within a budget, and names what they show."""

import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hier_seg.arrays import Floats, Image
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.vocabulary.candidates import Candidate, find_objects, find_pieces
from hier_seg.labeling.vocabulary.crops import CONTEXTS, crop, wide_crop
from hier_seg.labeling.vocabulary.doubts import Doubt, Doubter
from hier_seg.labeling.vocabulary.hints import Hint, Hinter, named_share, shortlist
from hier_seg.labeling.vocabulary.naming import SURE, Namer, Verdict
from hier_seg.labeling.vocabulary.overlaps import choose
from hier_seg.labeling.vocabulary.pacing import Pace
from hier_seg.labeling.vocabulary.painting import paint, settle, withhold_name
from hier_seg.labeling.vocabulary.phrases import telling
from hier_seg.labeling.vocabulary.scope import OBJECT, Scope
from hier_seg.labeling.vocabulary.tracks import Track, Tracks
from hier_seg.segmentation.tree import SegmentTree
from hier_seg.timing import timed


@dataclass(frozen=True, eq=False)
class _Scored:
    candidate: Candidate
    track: Track | None
    pending: bool


class Vocabulary:
    """Names things from text. It follows the frames of one camera, from one thread."""

    def __init__(
        self, hierarchy: Hierarchy, trained: Collection[str], models_dir: Path | None = None
    ) -> None:
        """`trained` holds the labels that other stages know, parts included."""
        self._scope = Scope(hierarchy, trained)
        self._namer = Namer(self._scope, models_dir)
        self._encoder = CropEncoder(models_dir)
        self._doubtable = telling(hierarchy, self._scope.large)
        self._budget = 0
        """The crops that the present frame has left."""
        self._embedded: dict[bytes, Floats] = {}
        """The present frame's crops. An evaluation refines one frame for many questions."""
        self.reset()

    def reset(self) -> None:
        """Forget earlier frames."""
        self._tracks, self._wide_tracks, self._pace = Tracks(), Tracks(), Pace()
        self._present: tuple[Frame, SegmentTree] | None = None

    def refine(
        self,
        frame: Frame,
        tree: SegmentTree,
        labeling: Labeling,
        *,
        hinter: Hinter,
        doubter: Doubter,
        attention: Sequence[str] = (),
        budget: int | None = None,
        hedge: bool = True,
        hurried: bool = False,
    ) -> Labeling:
        """Score at most `budget` new crops, first those that may be a label in `attention`.

        With no budget, all that bear on `attention` are scored. A small thing that fits no label becomes
        `unknown`, or without `hedge` keeps the class `otherprop`. `hinter` and `doubter` ask the head.
        A `hurried` frame gets few crops, unless only crops can tell a label in `attention`.
        """
        scope, timings = self._scope, dict(labeling.timings_ms)
        with timed(timings, "crops"):
            wanted = not scope.decided.isdisjoint(attention)
            self._advance(frame, tree, budget, paced=hurried and not wanted)
            attention = [label for label in attention if label in scope.hierarchy]
            if doubts := self._doubts(labeling, doubter, attention):
                labeling = self._review(frame, labeling, doubts)
            needed = (wanted or not attention) if budget is None else (budget > 0 or len(self._tracks) > 0)
            wide = not scope.added.isdisjoint(attention)
            found = find_objects(scope, frame, tree, labeling, every_region=wide) if needed else []
            hints = shortlist(scope, found, hinter(found) if found else [], attention)
            scored = self._score(frame, list(hints), self._tracks, crop)
            verdicts = [self._name(frame, item, hints[item.candidate]) for item in scored]
            labeling = self._draw(labeling, scored, verdicts, hedge, wanted)
            if scope.open_parts:
                labeling = self._name_parts(frame, tree, labeling)
        return replace(labeling, timings_ms=timings)

    def _advance(self, frame: Frame, tree: SegmentTree, budget: int | None, *, paced: bool) -> None:
        self._budget = sys.maxsize if budget is None else budget
        if paced and budget and frame.stamp is not None:
            self._budget = self._pace.grant(frame.stamp, budget)
        self._tracks.advance(frame.stamp)
        self._wide_tracks.advance(frame.stamp)
        if self._present != (frame, tree):
            self._present, self._embedded = (frame, tree), {}

    def _doubts(self, labeling: Labeling, doubter: Doubter, attention: list[str]) -> list[Doubt]:
        labels = [label for label in attention if label in self._doubtable]
        return doubter(labeling, labels) if labels and (self._budget or self._wide_tracks) else []

    def _review(self, frame: Frame, labeling: Labeling, doubts: list[Doubt]) -> Labeling:
        """Settle the head's doubts with a second opinion. One that the budget does not reach stands."""
        draft = Draft.of(self._scope.hierarchy, labeling)
        scored = self._score(frame, [doubt.candidate for doubt in doubts], self._wide_tracks, wide_crop)
        for doubt, item in zip(doubts[::-1], scored[::-1], strict=True):  # The likeliest is painted last.
            if item.track:
                confidence = self._namer.second_opinion(item.track.embedding, doubt.label, doubt.share)
                settle(draft, doubt, confidence)
        return draft.finish()

    def _score(
        self,
        frame: Frame,
        candidates: list[Candidate],
        known: Tracks,
        cut: Callable[[Image, Candidate], Image],
    ) -> list[_Scored]:
        """Spend the budget on new and nearer objects, in order, and what is left on refreshing old ones."""
        tracks = [known.match(frame.color, candidate) for candidate in candidates]
        pending = [not track or track.is_outgrown(now) for track, now in zip(tracks, candidates, strict=True)]
        due = [n for n, track in enumerate(tracks) if pending[n] or (track and known.is_old(track))]
        for n in sorted(due, key=lambda n: not pending[n])[: self._budget]:
            embedding = self._embed(cut(frame.color, candidates[n]))
            tracks[n], pending[n] = known.add(frame.color, candidates[n], embedding, tracks[n]), False
        return list(map(_Scored, candidates, tracks, pending))

    def _embed(self, picture: Image) -> Floats:
        self._budget -= 1
        if (key := picture.tobytes()) not in self._embedded:
            self._embedded[key] = self._encoder(picture)
        return self._embedded[key]

    def _name(self, frame: Frame, item: _Scored, hint: Hint) -> Verdict | None:
        """Where the head sees a small thing but its crop fits nothing, spare budget buys a second look."""
        if not (track := item.track):
            return None
        verdict = self._namer.name_object(track.embedding, track.area, hint)
        if (
            verdict
            or track.looks == len(CONTEXTS)
            or self._budget < 1
            or named_share(self._scope, hint) < SURE
        ):
            return verdict
        track.add_look(self._embed(crop(frame.color, item.candidate, track.looks)))
        return self._name(frame, item, hint)

    def _draw(
        self,
        labeling: Labeling,
        scored: list[_Scored],
        verdicts: list[Verdict | None],
        hedge: bool,
        wanted: bool,
    ) -> Labeling:
        draft = Draft.of(self._scope.hierarchy, labeling)
        pending = {item.candidate for item in scored if item.pending}
        waiting = {candidate.host.id for candidate in pending}
        settled = {item.candidate.host.id for item in scored} - waiting
        for region in labeling.regions:
            # A pending `object` would hold up every search, so it waits only for one that crops decide.
            waits = region.id in waiting and (wanted or region.label != OBJECT)
            withhold_name(
                draft, self._scope, region, pending=waits, fits_nothing=hedge and region.id in settled
            )
        named = [(item.candidate, verdict) for item, verdict in zip(scored, verdicts, strict=True) if verdict]
        # A small thing may stand on a large one, so the two kinds do not compete for pixels.
        large = [pair for pair in named if pair[1].label in self._scope.added]
        for candidate, verdict in choose(large) + choose([pair for pair in named if pair not in large]):
            paint(draft, candidate, verdict, pending=candidate in pending)
        return draft.finish() if tuple(draft.regions.values()) != labeling.regions else labeling

    def _name_parts(self, frame: Frame, tree: SegmentTree, labeling: Labeling) -> Labeling:
        """Look for untrained parts among the patches of their wholes."""
        hierarchy, draft = self._scope.hierarchy, Draft.of(self._scope.hierarchy, labeling)
        for whole in labeling.regions:
            kinds = set(self._scope.kinds[whole.label])
            parts = [part for part in self._scope.open_parts if kinds.intersection(hierarchy.wholes(part))]
            pieces = find_pieces(tree, labeling, whole) if parts else []
            for item in self._score(frame, pieces, self._tracks, crop):
                if item.pending:
                    draft.regions[whole.id] = replace(whole, pending=True)
                track = item.track
                if verdict := track and self._namer.name_part(
                    track.embedding, track.area, whole.label, parts
                ):
                    paint(draft, item.candidate, verdict, whole_id=whole.id)
        return draft.finish()
