"""The stage that follows the CRF: scores crops within a budget, and names what they show."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hier_seg.arrays import Floats
from hier_seg.frame import Frame
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.blobs import Box
from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.regions import Draft
from hier_seg.labeling.result import Labeling
from hier_seg.labeling.vocabulary.candidates import Candidate, find_objects, find_pieces
from hier_seg.labeling.vocabulary.crops import CONTEXTS, crop
from hier_seg.labeling.vocabulary.hints import Hint, Hinter, named_share, shortlist
from hier_seg.labeling.vocabulary.naming import SURE, Namer, Verdict
from hier_seg.labeling.vocabulary.overlaps import choose
from hier_seg.labeling.vocabulary.painting import paint, withhold_name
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
        self._tracks = Tracks()
        self._budget = 0
        """The crops that the present frame has left."""
        self._present: tuple[Frame, SegmentTree] | None = None
        self._embedded: dict[tuple[Box, bytes, int], Floats] = {}
        """The present frame's crops. An evaluation refines one frame for many questions."""

    def reset(self) -> None:
        """Forget earlier frames."""
        self._tracks, self._present = Tracks(), None

    def refine(
        self,
        frame: Frame,
        tree: SegmentTree,
        labeling: Labeling,
        *,
        hinter: Hinter,
        attention: Sequence[str] = (),
        budget: int | None = None,
        hedge: bool = True,
    ) -> Labeling:
        """Score at most `budget` new crops, first those that may be a label in `attention`.

        With no budget, all that bear on `attention` are scored. A small thing that fits no label becomes
        `unknown`, or without `hedge` keeps the class `otherprop`. `hinter` asks the head about candidates.
        """
        scope, timings = self._scope, dict(labeling.timings_ms)
        with timed(timings, "crops"):
            attention = [label for label in attention if label in scope.hierarchy]
            self._tracks.advance(frame.stamp)
            if self._present != (frame, tree):
                self._present, self._embedded = (frame, tree), {}
            self._budget = sys.maxsize if budget is None else budget
            wanted = any(map(scope.decides, attention))
            needed = (wanted or not attention) if budget is None else (budget > 0 or len(self._tracks) > 0)
            wide = not scope.added.isdisjoint(attention)
            found = find_objects(scope, frame, tree, labeling, every_region=wide) if needed else []
            hints = shortlist(scope, found, hinter(found) if found else [], attention)
            scored = self._score(frame, list(hints))
            verdicts = [self._name(frame, item, hints[item.candidate]) for item in scored]
            labeling = self._draw(labeling, scored, verdicts, hedge, wanted)
            if scope.open_parts:
                labeling = self._name_parts(frame, tree, labeling)
        return replace(labeling, timings_ms=timings)

    def _score(self, frame: Frame, candidates: list[Candidate]) -> list[_Scored]:
        """Spend the budget on new and nearer objects, in order, and what is left on refreshing old ones."""
        tracks = [self._tracks.match(frame.color, candidate) for candidate in candidates]
        pending = [not track or track.is_outgrown(now) for track, now in zip(tracks, candidates, strict=True)]
        due = [n for n, track in enumerate(tracks) if pending[n] or (track and self._tracks.is_old(track))]
        due = sorted(due, key=lambda n: not pending[n])[: self._budget]
        for n in due:
            embedding = self._embed(frame, candidates[n])
            tracks[n], pending[n] = self._tracks.add(frame.color, candidates[n], embedding, tracks[n]), False
        self._budget -= len(due)
        return list(map(_Scored, candidates, tracks, pending))

    def _embed(self, frame: Frame, candidate: Candidate, look: int = 0) -> Floats:
        key = candidate.box, candidate.mask.tobytes(), look
        if key not in self._embedded:
            self._embedded[key] = self._encoder(crop(frame.color, candidate, look))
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
        self._budget -= 1
        track.add_look(self._embed(frame, item.candidate, track.looks))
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
            for item in self._score(frame, find_pieces(tree, labeling, whole)) if parts else ():
                if item.pending:
                    draft.regions[whole.id] = replace(whole, pending=True)
                if item.track and (
                    verdict := self._namer.name_part(
                        item.track.embedding, item.track.area, whole.label, parts
                    )
                ):
                    paint(draft, item.candidate, verdict, whole_id=whole.id)
        return draft.finish()
