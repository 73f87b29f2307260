"""How well a crop's embedding shows each label.

A label must hold more of the probability than all other labels and a lexicon of common things together, so a
thing does not take a name merely for being the best on a short list.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import softmax

from hier_seg.arrays import Floats
from hier_seg.hierarchy import Hierarchy
from hier_seg.labeling.encoders.siglip import CHANNELS
from hier_seg.labeling.scorers import phrases
from hier_seg.labeling.scorers.scores import log_odds

SHARPNESS = 120.0
"""Log odds per unit of cosine similarity."""
LISTED_ODDS = 4.0
"""How much likelier a thing is to be there if the hierarchy lists it."""
EXPECTED_ODDS = 8.0
"""How much likelier again if a user has added it: people name what their robot is going to meet."""
COLOUR_SLACK = 0.006
"""Of similarity, by which "red can" may beat "Coke": halfway between rendered Cokes and other red cans."""
GENERIC_ODDS = 0.5
"""What a parent's own phrase counts against its subtypes."""
SYNONYM = 0.96
"""The similarity from which an entry of the lexicon is just another name for a label."""
_LIKELIEST = 3  # A label that holds half of the probability holds one of this many likeliest.


@dataclass(frozen=True, eq=False)
class Reading:
    """One crop against every phrase."""

    embedding: Floats
    similarities: Floats
    shares: Floats
    """A softmax. Both have an entry for each described label, and then for the rest of the lexicon."""


class Namer:
    """Compares crops with the labels of a hierarchy."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        listed: Collection[str],
        models_dir: Path | None,
        added: Collection[str] = (),
    ) -> None:
        """`listed` holds the labels that only text can tell, and `added` those that a user has added."""
        texts = phrases.every_phrase(hierarchy)
        vectors = dict(zip(texts, phrases.embed(texts, models_dir), strict=True))

        def rows(some: Collection[str]) -> Floats:
            return np.array([vectors[text] for text in some], np.float32).reshape(-1, CHANNELS)

        described = {name: own for name in hierarchy.names if (own := phrases.describe(hierarchy, name))}
        self._lookalikes = {
            name: (parent, _lookalike(rows(described[name]), rows(coloured)))
            for name in described.keys() & set(listed)
            for parent in hierarchy[name].type_of
            if (coloured := phrases.in_colours(hierarchy, parent))
            and not {*name.split("_")} & {*phrases.COLOURS}
        }
        """For coke, its parent and "red can of soda". A red_mug has none: colour is all that it needs."""
        owners = {text: name for name, own in described.items() for text in own}
        similar = rows(phrases.lexicon()) @ rows(owners).T
        others = []
        for entry, text in zip(phrases.lexicon(), _covering(list(owners), similar), strict=True):
            described[owners[text]].append(entry) if text else others.append([entry])
        groups = [*described.values(), *others]
        self._phrases = rows([text for group in groups for text in group])
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]
        self._names, self._hierarchy = list(described), hierarchy
        self._members = defaultdict(list)
        for index, name in enumerate(self._names):
            for kind in (name, *hierarchy.types(name)):
                self._members[kind].append(index)
        self._prior = np.zeros(len(groups))
        self._prior[: len(described)] = np.log(LISTED_ODDS) * np.array([name in listed for name in described])
        for index, name in enumerate(described):
            # A new kind of drink gets no such trust. It must be shown as the shipped ones are.
            if name in added and described.keys().isdisjoint(set(listed).intersection(hierarchy.types(name))):
                self._prior[index] += np.log(EXPECTED_ODDS)
        self._parts = [index for index, name in enumerate(self._names) if hierarchy.wholes(name)]

    def read(self, embedding: Floats, parts: Collection[str] = (), ignored: Collection[str] = ()) -> Reading:
        """Parts count only if they are among `parts`. The labels in `ignored` do not count."""
        similarities = np.maximum.reduceat(self._phrases @ embedding, self._starts)
        odds = SHARPNESS * similarities + self._prior
        odds[[index for index in self._parts if self._names[index] not in parts]] = -np.inf
        odds[[self._names.index(name) for name in ignored if name in self._names]] = -np.inf
        return Reading(embedding, similarities, softmax(odds))

    def likely(self, reading: Reading) -> list[str]:
        """The labels that may hold half of the probability, most specific first."""
        best = (self._names[n] for n in np.argsort(-reading.shares)[:_LIKELIEST] if n < len(self._names))
        kinds = dict.fromkeys(kind for name in best for kind in (name, *self._hierarchy.types(name)))
        return sorted(kinds, key=lambda name: -len(self._hierarchy.types(name)))

    def cues(self, reading: Reading, label: str) -> tuple[float, float]:
        """The log odds of a label and its types against all else, and their best phrase's similarity."""
        members = self._members[label]
        return float(log_odds(reading.shares[members].sum())), float(reading.similarities[members].max())

    def refinement(self, reading: Reading, label: str) -> tuple[str, float] | None:
        """For a label such as coke, whose parent has phrases of its own: that parent, and P(coke | soda).

        The brand must beat "red can of soda". Plain "can of soda" is true of a Coke too, so it counts less.
        """
        if label not in self._lookalikes:
            return None
        parent, lookalike = self._lookalikes[label]
        own = self._names.index(parent)
        by_colour = (lookalike @ reading.embedding).max() - reading.similarities[own] - COLOUR_SLACK
        unbranded = reading.shares[own] * max(GENERIC_ODDS, np.exp(SHARPNESS * by_colour))
        total = reading.shares[self._members[parent]].sum() - reading.shares[own] + unbranded
        return parent, float(reading.shares[self._members[label]].sum() / (total + 1e-12))


def _covering(texts: list[str], similarities: Floats) -> list[str]:
    """For each entry of the lexicon, the one of `texts` that covers it most closely, or an empty string."""
    by_word = defaultdict(list)
    for index, text in enumerate(texts):
        by_word[text.rpartition(" ")[2]].append(index)
    covering = []
    for entry, similar in zip(phrases.lexicon(), similarities, strict=True):
        fitting = [n for word in entry.split() for n in by_word[word] if phrases.is_kind_of(entry, texts[n])]
        fitting += np.flatnonzero(similar > SYNONYM).tolist()
        covering.append(texts[fitting[similar[fitting].argmax()]] if fitting else "")
    return covering


def _lookalike(subtype: Floats, coloured: Floats) -> Floats:
    """Of a parent's phrases in every colour, those in the colour that the subtype is known for."""
    by_colour = coloured.reshape(len(phrases.COLOURS), -1, CHANNELS)
    means = by_colour.mean(axis=1)
    # What sets the subtype and each colour apart from the parent at large.
    tints = means - means.mean(axis=0)
    return np.asarray(by_colour[np.argmax(tints @ (subtype.mean(axis=0) - means.mean(axis=0)))])
