"""Equation 5: the CRF as a linear program in booleans, for CP-SAT.

Each leaf starts with its best label as a default, and a variable says that a placement departs from that.
So all variables at zero is a valid labelling, completeness holds by construction, and a leaf that nothing
contests costs nothing.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from ortools.sat.python import cp_model

from hier_seg.arrays import Bools, Floats, Ints, distinct_rows
from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.crf.placements import OUTERMOST

SCALE = 16
"""CP-SAT takes integers. The objective is rounded to a sixteenth of a pixel."""


class Program:
    """The model for a set of placements that leaves each leaf an outermost one of its own.

    Variable p stands for `placements[p]`, and those of the edge terms follow. They go straight into CP-SAT's
    message, since its expression classes take longer to build this model than the solver does to solve it.
    """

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
        self._add_constraint = self.model.proto.constraints.add

        # Leaves with the same default label and the same variables always share a label.
        labels = options.label[self.defaults]
        first, group_of = distinct_rows(np.column_stack([np.packbits(self.covers, axis=0).T, labels]))
        covers = self.covers[:, first]
        self._constrain(covers)
        indicators, indicator_of = self._indicators(covers, labels[first])
        gains = self._edge_terms(indicators, indicator_of, group_of)
        gains[: len(self.placements)] += self._unary_terms()
        proto = self.model.proto
        for _ in gains:
            proto.variables.add().domain.extend((0, 1))
        proto.objective.vars.extend(range(len(gains)))
        proto.objective.coeffs.extend(np.rint(-SCALE * gains).astype(int).tolist())  # CP-SAT minimises.

    def chosen(self, values: Bools) -> Ints:
        """The options of a solution, given the value of each placement's variable."""
        free = ~self.covers[values].any(axis=0)
        return np.concatenate([self.placements[values, 0], self.defaults[free]])

    def _unary_terms(self) -> Floats:
        """What each placement adds, less what its pixels were worth before: the overlap correction."""
        value, areas = self.crf.options.value, self.crf.areas
        option, outer = self.placements.T
        area = self.covers @ areas
        before = np.where(
            outer == OUTERMOST, self.covers @ (value[self.defaults] * areas), area * value[outer]
        )
        return np.asarray(area * value[option] - before)

    def _constrain(self, covers: Bools) -> None:
        """NO-CT and HR-CT: over a leaf, only a chosen option holds a placement, and at most one directly."""
        options, outers = self.placements.T.tolist()
        placed, slots = defaultdict(list), defaultdict(list)
        for p, option in enumerate(options):
            placed[option].append(p)
        for group, p in np.argwhere(covers.T).tolist():
            slots[group, outers[p]].append(p)
        for rivals, outer in {tuple(rivals): outer for (_, outer), rivals in slots.items()}.items():
            if outer != OUTERMOST:
                self._at_most([*rivals, *placed[outer]], [1] * len(rivals) + [-1] * len(placed[outer]), 0)
            elif len(rivals) > 1:
                self._add_constraint().at_most_one.literals.extend(rivals)

    def _indicators(self, covers: Bools, defaults: Ints) -> tuple[Ints, Ints]:
        """That a group of leaves has a label, as a linear function of the variables.

        Gives the distinct functions, as rows of coefficients that end in the constant, and the row for each
        group and label, which is -1 for a label that the group cannot take.
        """
        labels, (p, group) = self.crf.options.label, np.nonzero(covers)
        option, outer = self.placements[p].T
        old, new = np.where(outer == OUTERMOST, defaults[group], labels[outer]), labels[option]
        groups = np.arange(len(defaults))
        possible = np.zeros((len(defaults), labels.max() + 1), bool)
        possible[groups, defaults] = possible[group, old] = possible[group, new] = True
        row = np.cumsum(possible).reshape(possible.shape) - 1
        functions = np.zeros((row.max() + 1, len(covers) + 1), np.int8)
        functions[row[groups, defaults], -1] = 1
        functions[row[group, new], p] += 1
        functions[row[group, old], p] -= 1
        first, same = distinct_rows(functions)
        return functions[first], np.where(possible, same[row], -1)

    def _edge_terms(self, indicators: Ints, indicator_of: Ints, group_of: Ints) -> Floats:
        """Reward neighbours for each label that both can take. Gives what each variable gains by that.

        A reward is for a product of two indicators, which is linear if they are the same or one is always 1.
        Any other gets a variable xi. The reward pulls xi up by itself, so it needs no bound from below.
        """
        ends = group_of[self.crf.pairs]
        between = np.flatnonzero(ends[:, 0] != ends[:, 1])
        first, second = indicator_of[ends[between].T]
        pair, label = np.nonzero((first >= 0) & (second >= 0))
        factors = np.sort([first[pair, label], second[pair, label]], axis=0).T
        distinct, same = distinct_rows(factors)
        rewards, (a, b) = np.bincount(same, self.crf.affinity[between[pair]]), factors[distinct].T

        coefficients, constants = indicators[:, :-1], indicators[:, -1].tolist()
        fixed = ~coefficients.any(axis=1)
        linear = fixed[a] | fixed[b] | (a == b)
        gains = rewards[linear] @ coefficients[np.where(fixed[a], b, a)[linear]]
        terms: list[tuple[list[int], list[int]]] = [([], []) for _ in constants]
        for n, p in np.argwhere(coefficients).tolist():
            terms[n][0].append(p)
            terms[n][1].append(-coefficients.item(n, p))
        for xi, product in enumerate(factors[distinct[~linear]].tolist(), len(gains)):
            for n in product:
                self._at_most([*terms[n][0], xi], [*terms[n][1], 1], constants[n])
        return np.concatenate([gains, rewards[~linear]], dtype=float)

    def _at_most(self, variables: Sequence[int], coefficients: Sequence[int], bound: int) -> None:
        linear = self._add_constraint().linear
        linear.vars.extend(variables)
        linear.coeffs.extend(coefficients)
        linear.domain.extend((-len(variables), bound))
