"""Putting every scorer on one scale, on NYU's training frames, each scored by heads that have not seen it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from corpus import BLOCK, Entry
from folds import halves
from scipy.optimize import minimize
from scipy.special import expit

from hier_seg.arrays import Floats, Image
from hier_seg.datasets.folder import FrameFolder
from hier_seg.datasets.truth import class_names
from hier_seg.errors import UnknownLabelError
from hier_seg.hierarchy import Hierarchy, Label
from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.crf.options import object_options
from hier_seg.labeling.crf.solver import solve
from hier_seg.labeling.crops.cutting import crop, wide_crop
from hier_seg.labeling.encoders.siglip import CropEncoder
from hier_seg.labeling.evidence import gather_evidence
from hier_seg.labeling.head import Head
from hier_seg.labeling.proposals.trees import TREES
from hier_seg.labeling.scorers.candidates import Candidates
from hier_seg.labeling.scorers.dense import dense_cues
from hier_seg.labeling.scorers.naming import Namer
from hier_seg.labeling.scorers.opinions import doubts, opinion_cues
from hier_seg.labeling.scorers.phrases import is_kind_of
from hier_seg.labeling.scorers.scorer import Scored, Scorers
from hier_seg.labeling.scorers.taught import appearances_of, likeness_cues
from hier_seg.labeling.scorers.text import naming_cues
from hier_seg.labeling.training.examples import count_in_leaves
from hier_seg.segmentation.appearance import Appearances
from hier_seg.segmentation.segmenter import Segmenter

_CROPS_PER_FRAME = 3
_CLEAR_AREA = (
    250  # Working pixels. NYU's small things are mostly far smaller than those that a robot works on.
)
_DOUBTS_PER_CLASS = 30
_VAGUE = (
    "unknown",
    "container",
    "toy",
    "vessel",
    "kitchen_items",
    "utensil",
    "toiletries",
    "decoration_item",
)
"""Fine classes that do not say what a thing is."""
_MIN_CROPS = 4  # Of a fine class, for its name to be asked for.
_OTHERS_PER_SIGHTING = 40  # Candidates in use, for each that is the taught object.

Rows = list[tuple[Floats, bool]]


@dataclass(frozen=True, eq=False)
class Thing:
    """A candidate for a crop, and its truth."""

    frame: int
    embedding: Floats
    area: int
    wholeness: float
    appearance: Appearances
    name: str
    overlap: float
    alone: bool
    """Whether the frame shows no other thing of its name."""


@dataclass(frozen=True, eq=False)
class Doubt:
    label: str
    embedding: Floats
    cues: Floats
    right: bool


class Embedder:
    """The crop model, with a cache on disk."""

    def __init__(self, work: Path) -> None:
        self._encoder, self._folder = CropEncoder(), work / "crops"
        self._folder.mkdir(exist_ok=True)

    def __call__(self, picture: Image) -> Floats:
        file = self._folder / f"{hashlib.sha1(picture.tobytes()).hexdigest()}.npy"
        if not file.exists():
            np.save(file, self._encoder(picture))
        return np.load(file)


def observe(
    entries: Sequence[Entry], folder: FrameFolder, work: Path
) -> tuple[Rows, list[Doubt], list[Thing]]:
    """The chosen objects' labels, the doubts about classes and the small things of NYU's plain views."""
    hierarchy, embed, rng = load_hierarchy(), Embedder(work), np.random.default_rng(0)
    scorers, fine_names = (
        [Scorers(hierarchy, x, None) for x in halves(work)],
        class_names(folder.path, "fine"),
    )
    dense, doubted, things, asked = [], [], [], Counter()
    for entry in (entries[n] for n in rng.permutation(len(entries))):
        view, own = entry.read(), scorers[entry.fold % 2]
        evidence = gather_evidence(view.frame, Segmenter().segment(view.frame), lambda _, x=view: x.tokens)
        scored, space = own.by_features(evidence, TREES, ()), own.space
        proposals, scores = scored.scores.proposals, space.scores(scored.scores.shares)
        ids, counts = count_in_leaves(evidence.leaves.image, view.labels)
        known = proposals.sum(counts.sum(axis=1))
        under = hierarchy.closure[np.ix_(ids, [hierarchy.ids[name] for name in space.names])]
        right, labelled = 2 * proposals.sum(counts @ under) > known[:, None], 2 * known > proposals.areas

        chosen = solve(object_options(scored.scores, scored.affinity.bonds, space, np.inf).crf).chosen
        chosen = chosen[labelled[chosen] & (proposals.wholeness[chosen] > 0.2)]
        likely = scores[chosen] > 0.05
        dense += zip(
            dense_cues(proposals, chosen, scores[chosen])[likely], right[chosen][likely], strict=True
        )

        for label in sorted({x for x in space.objects if not space.small_kind(x) and not hierarchy[x].role}):
            column = space.names.index(label)
            rows = doubts(proposals, scores[:, column])
            quota = asked[label] < _DOUBTS_PER_CLASS * (8 if label == "fridge" else 1)
            for row in rows[labelled[rows]] if quota and scores[rows, column].max(initial=0) < 0.95 else ():
                embedding = embed(wide_crop(view.frame.color, proposals.mask(row, view.labels.shape)))
                cues = dense_cues(proposals, np.array([row]), scores[[row], column])[0]
                doubted.append(Doubt(label, embedding, cues, bool(right[row, column])))
                asked[label] += 1

        rows = Candidates(space).choose(scored.scores, scored.shapes, ())
        rows = rows[labelled[rows] & (proposals.areas[rows] >= _CLEAR_AREA * (entry.index % 4 > 0))]
        fine = folder.label(view.frame.name, "fine")
        things += _things(
            entry.index, scored, rows[:_CROPS_PER_FRAME], view.instances, fine, fine_names, embed
        )
    return dense, doubted, things


def _things(index, scored: Scored, rows, instances, fine, fine_names, embed: Embedder) -> Iterator[Thing]:
    evidence, proposals = scored.evidence, scored.scores.proposals
    ids, counts = count_in_leaves(evidence.leaves.image, instances)
    for row in rows:
        shared = proposals.members[row] @ counts
        best, mask = shared.argmax(), proposals.mask(row, fine.shape)
        overlap = shared[best] / (shared.sum() + counts[:, best].sum() - shared[best])
        name = int(np.bincount(fine[instances == ids[best]]).argmax())
        alone = np.count_nonzero(fine == name) < 1.2 * np.count_nonzero(instances == ids[best])
        appearance = appearances_of(evidence, proposals.members[[row]])
        embedding = embed(crop(evidence.frame.color, mask))
        yield Thing(
            index,
            embedding,
            mask.area,
            proposals.wholeness[row],
            appearance,
            fine_names.get(name, "unknown"),
            overlap,
            alone,
        )


def opinion_rows(doubted: Sequence[Doubt]) -> Rows:
    hierarchy = load_hierarchy()
    namer = Namer(hierarchy, (), None)
    return [
        (opinion_cues(namer, x.embedding, x.label, hierarchy.types(x.label), x.cues), x.right)
        for x in doubted
    ]


def naming_rows(things: Sequence[Thing]) -> Rows:
    """Add a third of the fine names at a time to the hierarchy, so that most things are unlisted."""
    shipped, rows = load_hierarchy(), []
    things = [thing for thing in things if thing.name not in _VAGUE]
    common = sorted(
        name for name, count in Counter(thing.name for thing in things).items() if count >= _MIN_CROPS
    )
    new = [name for name in common if not _resolved(shipped, name)]
    small = [x for name in common if "otherprop" in shipped.types(x := _resolved(shipped, name) or "object")]
    for third in range(3):
        hierarchy, listed = shipped.extended(map(Label, new[third::3])), {*small, *new[third::3]}
        namer = Namer(hierarchy, listed, None)
        for thing in things:
            reading = namer.read(thing.embedding)
            for label in listed.intersection(namer.likely(reading)):
                same = _resolved(hierarchy, thing.name) == label or is_kind_of(
                    *(x.replace("_", " ") for x in (thing.name, label))
                )
                rows.append(
                    (
                        naming_cues(namer, reading, label, thing.area, thing.wholeness),
                        same and thing.overlap > 0.3,
                    )
                )
    return rows


def _resolved(hierarchy: Hierarchy, name: str) -> str:
    try:
        return hierarchy.resolve(name)
    except UnknownLabelError:
        return ""


def taught_rows(things: Sequence[Thing]) -> Rows:
    """Neighbouring frames show one room, so lone things of one name in both count as one object."""
    by_name, rng = defaultdict(list), np.random.default_rng(0)
    for thing in things:
        if thing.alone and thing.overlap > 0.5 and thing.name not in _VAGUE:
            by_name[thing.name].append(thing)
    same = [
        pair
        for group in by_name.values()
        for pair in combinations(group, 2)
        if 0 < abs(pair[0].frame - pair[1].frame) <= 2
    ]
    drawn = (
        (things[a], things[b])
        for a, b in rng.integers(len(things), size=(_OTHERS_PER_SIGHTING * len(same), 2))
    )
    others = [(a, b) for a, b in drawn if abs(a.frame - b.frame) > BLOCK]
    return [
        (likeness_cues(a.embedding[None], a.appearance, b.embedding[None], b.appearance)[0, 0], right)
        for pairs, right in ((same, True), (others, False))
        for a, b in pairs
    ]


def fit_logistic(rows: Rows, *, noisy: bool = False) -> Head:
    """Maximum likelihood. With `noisy`, a fitted share of the right answers is taken to be marked wrong.

    That is so of NYU's fine classes, which have several names for one thing, such as cup, mug and tumbler.
    """
    cues, right = map(np.array, zip(*rows, strict=True))
    mean, scale = cues.mean(axis=0), cues.std(axis=0)

    def cost(x: Floats) -> float:
        marked = expit((cues - mean) / scale @ x[2:] + x[1]) * (expit(x[0]) if noisy else 1)
        return 0.05 * x[2:] @ x[2:] - np.log(np.where(right, marked, 1 - marked) + 1e-12).sum()

    fit = minimize(cost, np.append(2.0, np.zeros(1 + len(mean))), method="L-BFGS-B").x
    # A head's file holds its weights in half precision, so the bias is made to fit the rounded ones.
    weights = (fit[2:] / scale).astype(np.float16).astype(np.float32)
    return Head(("right",), (weights[:, None],), (np.float32([fit[1] - mean @ weights]),))
