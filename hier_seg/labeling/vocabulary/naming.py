"""From a crop's embedding to the most specific label that it supports, or to none."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from hier_seg.arrays import Floats
from hier_seg.labeling.encoders.siglip import CHANNELS
from hier_seg.labeling.vocabulary import phrases
from hier_seg.labeling.vocabulary.hints import Hint
from hier_seg.labeling.vocabulary.scope import CATCH_ALLS, Scope

SURE = 0.5
# The next five were chosen on nyu/train and on rendered rooms. The last three are prior odds; an open label's
# are 1.
SHARPNESS = 150.0
"""Log odds per unit of cosine similarity."""
CLEAR_AREA = 2500
"""Pixels. A smaller crop's evidence counts in proportion to its side."""
HEAD_ODDS = 30.0
"""Added for a class of which the dense head is certain, and for its types."""
RULED_OUT = 0.05
"""For the head's classes of large things, where it does not suggest them."""
UNLISTED = 0.6
"""For a rival: what a user lists is likelier to be there."""
COLOUR_SLACK = 0.006
"""Of similarity, by which "red can" may beat "Coke": halfway between rendered Cokes and other red cans."""
PART_ODDS = 5.0
"""For an untrained part at its whole. The whole itself gets twice that, so a tie is no part."""
_CONFUSION = 0.4  # Of HEAD_ODDS, for what the head may have meant.
SYNONYM = 0.96
"""The similarity from which a rival is just another name for a label."""
# A second opinion's log odds: a logistic fit on nyu/train, to heads that had not seen the frames.
_PER_HEAD_LOGIT, _PER_LEAD, _EVEN = 0.7, 0.5, 1.8
_LEAD_SHARPNESS = 100.0


@dataclass(frozen=True)
class Verdict:
    """What a crop shows."""

    label: str
    confidences: dict[str, float]
    """For the label and for what it is a type of."""
    fit: float
    """The crop's cosine similarity to the label's best phrase."""

    @property
    def confidence(self) -> float:
        return self.confidences[self.label]


class Namer:
    """A softmax over every label and over rivals, which stand for "none of these"."""

    def __init__(self, scope: Scope, models_dir: Path | None) -> None:
        self._scope = scope
        hierarchy = scope.hierarchy
        described = {name: phrases.describe(hierarchy, name) for name in (*scope.wholes, *scope.open_parts)}
        self._names = [name for name, texts in described.items() if texts]
        self._index = {name: index for index, name in enumerate(self._names)}
        texts = phrases.every_phrase(hierarchy)
        vectors = dict(zip(texts, phrases.embed(texts, models_dir), strict=True))
        self._phrases = _rows(vectors, [text for own in described.values() for text in own])
        self._rivals = _rivals(
            vectors, [text for name in (*scope.open, *scope.open_parts) for text in described[name]]
        )
        self._large_rivals = _rows(vectors, phrases.rivals("large"))
        self._owners = [name for name, own in described.items() for _ in own]
        self._lookalikes = {
            name: (parent, _lookalike(_rows(vectors, described[name]), _rows(vectors, coloured)))
            for name in scope.open
            for parent in hierarchy[name].type_of
            if (coloured := phrases.in_colours(hierarchy, parent))
            and not {*name.split("_")} & {*phrases.COLOURS}
        }
        """For coke, its parent and "red can of soda". A red_mug has none: colour is all that it needs."""
        self._starts = np.cumsum([0, *(len(described[name]) for name in self._names)])[:-1]
        self._members: dict[str, list[int]] = {name: [] for name in hierarchy.names}
        for index, name in enumerate(self._names):
            for kind in scope.kinds[name]:
                self._members[kind].append(index)
        self._confusable = {
            name: [self._index[other] for other in _confusable(scope, described, name)]
            for name in scope.suggested
        }
        self._odds = np.array([1.0 if name in scope.open else RULED_OUT for name in self._names])
        self._parts = [self._index[name] for name in scope.open_parts]

    def name_object(self, embedding: Floats, area: int, hint: Hint) -> Verdict | None:
        """The open label that a crop of `area` pixels shows, with the head's hint as a prior."""
        odds = self._odds.copy()
        for label, share in hint.items():
            if label not in CATCH_ALLS:
                odds[self._members[label]] += HEAD_ODDS * share
                odds[self._confusable.get(label, [])] += HEAD_ODDS * share * _CONFUSION
        prior = np.log(odds)
        prior[self._parts] = -np.inf
        return self._verdict(embedding, area, prior, self._scope.open)

    def name_part(self, embedding: Floats, area: int, whole: str, parts: list[str]) -> Verdict | None:
        """Which of `parts` a piece of a `whole` is, if any."""
        prior = np.log(self._odds)
        prior[self._parts] = -np.inf
        prior[[self._index[part] for part in parts]] = np.log(PART_ODDS)
        prior[[self._index[whole]] if whole in self._index else []] = np.log(2 * PART_ODDS)
        return self._verdict(embedding, area, prior, set(parts))

    def second_opinion(self, embedding: Floats, label: str, share: float) -> float:
        """The confidence in a trained class, from the head's share and its lead in a crop over all else."""
        kinds, evidence = self._scope.kinds, _LEAD_SHARPNESS * embedding
        own = np.array([label in kinds[name] for name in self._owners])
        general = np.array([name in kinds[label] for name in self._owners])
        fits = self._phrases @ evidence
        others = [fits[~own & ~general], self._rivals @ evidence, self._large_rivals @ evidence]
        lead = fits[own].max() - logsumexp(np.concatenate(others))
        return float(expit(_PER_HEAD_LOGIT * logit(share) + _PER_LEAD * lead + _EVEN))

    def _verdict(self, embedding: Floats, area: int, prior: Floats, allowed: set[str]) -> Verdict | None:
        kinds = self._scope.kinds
        sharpness = SHARPNESS * min(area / CLEAR_AREA, 1) ** 0.5
        evidence = sharpness * embedding
        fits = np.maximum.reduceat(self._phrases @ evidence, self._starts)  # By the best phrase.
        shares = softmax(np.append(fits + prior, self._rivals @ evidence + np.log(UNLISTED)))[: len(fits)]
        # A label that holds half of the probability holds one of the likeliest few.
        likely = {kind for n in np.argsort(-shares)[:3] for kind in kinds[self._names[n]]}
        confidences = {name: float(shares[self._members[name]].sum()) for name in likely}
        # P(coke) = P(soda) P(coke | soda), and in the second factor "red can of soda" speaks for the parent.
        for subtype in likely & self._lookalikes.keys():
            parent, lookalike = self._lookalikes[subtype]
            own, total = self._index[parent], shares[self._members[parent]].sum() + 1e-12
            gain = max(float((lookalike @ evidence).max()) - fits[own] - sharpness * COLOUR_SLACK, 0)
            for name in likely:
                if subtype in kinds[name]:
                    confidences[name] *= float(total / (total + np.expm1(gain) * shares[own]))
        sure = [name for name in sorted(likely & allowed) if confidences[name] >= SURE]
        if not sure:
            return None
        label = max(sure, key=lambda name: len(kinds[name]))
        fit = float(fits[self._members[label]].max()) / sharpness
        return Verdict(label, {kind: confidences[kind] for kind in kinds[label]}, fit)


def _rows(vectors: dict[str, Floats], texts: list[str]) -> Floats:
    return np.array([vectors[text] for text in texts], np.float32).reshape(-1, CHANNELS)


def _confusable(scope: Scope, described: dict[str, list[str]], name: str) -> set[str]:
    """What else the head's class may mean: it has seen mugs labelled `cup`, and sodas labelled `bottle`."""
    families = {kind for kind in scope.hierarchy[name].type_of if scope.hierarchy[kind].interchangeable}
    roots = families | {other for other in scope.small if _mentions(described[other], name)}
    return {
        other
        for other in scope.small
        if roots.intersection(scope.kinds[other]) and name not in scope.kinds[other]
    }


def _mentions(texts: list[str], words: str) -> bool:
    return any(f" {words} " in f" {text} " for text in texts)


def _lookalike(subtype: Floats, coloured: Floats) -> Floats:
    """Of a parent's phrases in every colour, those in the colour that the subtype is known for."""
    by_colour = coloured.reshape(len(phrases.COLOURS), -1, CHANNELS)
    means = by_colour.mean(axis=1)
    # What sets the subtype and each colour apart from the parent at large.
    tints = means - means.mean(axis=0)
    return np.asarray(by_colour[np.argmax(tints @ (subtype.mean(axis=0) - means.mean(axis=0)))])


def _rivals(vectors: dict[str, Floats], covered: list[str]) -> Floats:
    """The rivals' embeddings, without those that a label covers, as "beer" covers "can of beer"."""
    texts = [text for text in phrases.rivals("small") if not any(_mentions([text], own) for own in covered)]
    rivals, labels = _rows(vectors, texts), _rows(vectors, covered)
    return np.asarray(rivals[(rivals @ labels.T).max(axis=1, initial=0) < SYNONYM])
