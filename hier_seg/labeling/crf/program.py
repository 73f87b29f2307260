"""Equation 5: the CRF as a linear program in booleans, for CP-SAT.

Each leaf starts with its best label as a default, and a variable says that a placement departs from that.
So all variables at zero is a valid labelling, completeness holds by construction, and a leaf that nothing
contests costs nothing.
"""

from collections import defaultdict

import numpy as np
from ortools.sat.python import cp_model

from hier_seg.arrays import Bools, Ints
from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.crf.placements import OUTERMOST

SCALE = 16
"""CP-SAT takes integers. The objective is rounded to a sixteenth of a pixel."""

Indicator = tuple[bool, tuple[int, ...], tuple[int, ...]]
"""That a leaf has a label: whether it does by default, the variables that give it, and those that take it."""


class Program:
    """The model for a set of placements that leaves each leaf an outermost one of its own."""

    def __init__(self, crf: Crf, placements: Ints) -> None:
        self.crf = crf
        options = crf.options
        own = placements[(placements[:, 1] == OUTERMOST), 0]
        own = own[options.segment[own] < len(crf.areas)]
        own = own[np.lexsort((-options.value[own], options.segment[own]))]
        self.defaults = own[np.unique(options.segment[own], return_index=True)[1]]
        self.placements = placements[
            (placements[:, 1] != OUTERMOST) | ~np.isin(placements[:, 0], self.defaults)
        ]
        self.covers = crf.members[options.segment[self.placements[:, 0]]]

        self.model = cp_model.CpModel()
        self.variables = [self.model.new_bool_var("") for _ in self.placements]
        self._gains = self._unary_terms()
        # Leaves with the same default label and the same variables always share a label.
        signatures = np.column_stack([np.packbits(self.covers, axis=0).T, options.label[self.defaults]])
        groups: dict[bytes, int] = {}
        group_of = np.array([groups.setdefault(row.tobytes(), leaf) for leaf, row in enumerate(signatures)])
        over = {leaf: np.flatnonzero(self.covers[:, leaf]).tolist() for leaf in groups.values()}
        self._constrain(list(over.values()))
        self._edge_terms(group_of, over)
        gains = [round(SCALE * gain) for gain in self._gains]
        self.model.maximize(cp_model.LinearExpr.weighted_sum(self.variables, gains))

    def chosen(self, values: Bools) -> Ints:
        """The options of a solution, given the value of each placement's variable."""
        free = ~self.covers[values].any(axis=0)
        return np.concatenate([self.placements[values, 0], self.defaults[free]])

    def _unary_terms(self) -> list[float]:
        """What each placement adds, less what its pixels were worth before: the overlap correction."""
        value, areas = self.crf.options.value, self.crf.areas
        option, outer = self.placements.T
        area = self.covers @ areas
        before = np.where(
            outer == OUTERMOST, self.covers @ (value[self.defaults] * areas), area * value[outer]
        )
        return list((area * value[option] - before).tolist())

    def _constrain(self, over_leaves: list[list[int]]) -> None:
        """NO-CT and HR-CT: over a leaf, only a chosen option holds a placement, and at most one directly."""
        outers = self.placements[:, 1].tolist()
        placed = defaultdict(list)
        for option, variable in zip(self.placements[:, 0].tolist(), self.variables, strict=True):
            placed[option].append(variable)
        slots: dict[tuple[int, ...], int] = {}
        for over in over_leaves:
            for outer in {outers[p] for p in over}:
                slots[tuple(p for p in over if outers[p] == outer)] = outer
        for slot, outer in slots.items():
            rivals = [self.variables[p] for p in slot]
            if outer != OUTERMOST:
                self.model.add(cp_model.LinearExpr.sum(rivals) <= cp_model.LinearExpr.sum(placed[outer]))
            elif len(rivals) > 1:
                self.model.add_at_most_one(rivals)

    def _edge_terms(self, group_of: Ints, over: dict[int, list[int]]) -> None:
        """Reward neighbours for each label that both can take."""
        count = len(group_of)
        ends = np.sort(group_of[self.crf.pairs], axis=1)
        between = ends[:, 0] != ends[:, 1]
        keys, border = np.unique(ends[between] @ (count, 1), return_inverse=True)
        totals = np.bincount(border, self.crf.affinity[between])
        labels, placements = self.crf.options.label.tolist(), self.placements.tolist()
        indicators = {
            leaf: _indicators(labels[self.defaults[leaf]], variables, placements, labels)
            for leaf, variables in over.items()
        }
        rewards: dict[tuple[Indicator, Indicator], float] = defaultdict(float)
        for key, affinity in zip(keys.tolist(), totals.tolist(), strict=True):
            first, second = indicators[key // count], indicators[key % count]
            for label in first.keys() & second.keys():
                a, b = sorted((first[label], second[label]))
                rewards[a, b] += affinity
        for (a, b), reward in rewards.items():
            self._reward_both(a, b, reward)

    def _reward_both(self, a: Indicator, b: Indicator, reward: float) -> None:
        """Linearise a product. A reward pulls xi up by itself, so it needs no bound from below."""
        factors = {a, b} - {(True, (), ())}
        if len(factors) == 2:
            xi = self.model.new_bool_var("")
            for default, gives, takes in factors:
                terms = [xi, *(self.variables[p] for p in takes + gives)]
                signs = [1] * (1 + len(takes)) + [-1] * len(gives)
                self.model.add(cp_model.LinearExpr.weighted_sum(terms, signs) <= int(default))
            self.variables.append(xi)
            self._gains.append(reward)
            return
        for _, gives, takes in factors:
            for p in gives:
                self._gains[p] += reward
            for p in takes:
                self._gains[p] -= reward


def _indicators(
    default: int, variables: list[int], placements: list[list[int]], labels: list[int]
) -> dict[int, Indicator]:
    """An indicator for each label that a leaf can take."""
    changes: dict[int, tuple[list[int], list[int]]] = {default: ([], [])}
    for p in variables:
        option, outer = placements[p]
        old, new = default if outer == OUTERMOST else labels[outer], labels[option]
        if old != new:
            changes.setdefault(new, ([], []))[0].append(p)
            changes.setdefault(old, ([], []))[1].append(p)
    return {
        label: (label == default, tuple(gives), tuple(takes)) for label, (gives, takes) in changes.items()
    }
