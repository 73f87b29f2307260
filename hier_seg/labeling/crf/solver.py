"""Step 9 of Algorithm 1: solve the CRF with CP-SAT."""

from dataclasses import dataclass

import numpy as np
from ortools.sat.python import cp_model

from hier_seg.arrays import Ints, distinct_rows
from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.crf.parsimony import contenders

WORK_LIMIT = 0.2
"""In CP-SAT's deterministic seconds, so that the result does not depend on the machine or its load."""
SCALE = 16
"""CP-SAT takes integers. The objective is rounded to a sixteenth of a pixel."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Options that cover each leaf once, and whether CP-SAT proved that no others are better."""

    chosen: Ints
    optimal: bool


def solve(crf: Crf, work_limit: float = WORK_LIMIT) -> Solution:
    """The best labelling found within the limit. At worst, it is the greedy one."""
    options, greedy = contenders(crf)
    solver = cp_model.CpSolver()
    parameters = solver.parameters
    parameters.num_workers = 1
    parameters.max_deterministic_time = work_limit
    parameters.catch_sigint_signal = False  # Ctrl-C belongs to the program that calls us.
    # The linear relaxation is nearly always integral, so go straight to it.
    parameters.cp_model_presolve = False
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    parameters.linearization_level = 2
    parameters.add_lp_constraints_lazily = False
    status = solver.solve(_program(crf, options))
    chosen = greedy
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        found = options[np.array(solver.response_proto.solution, bool)]
        chosen = max(found, greedy, key=lambda some: crf.gains[some].sum())
    return Solution(completed(crf, chosen), optimal=status == cp_model.OPTIMAL)


def completed(crf: Crf, chosen: Ints) -> Ints:
    """CM-CT: a leaf that no chosen option covers takes its own."""
    return np.concatenate([chosen, np.flatnonzero(~crf.members[chosen].any(axis=0))])


def _program(crf: Crf, options: Ints) -> cp_model.CpModel:
    """Equation 5. It goes straight into CP-SAT's message, as the expression classes are slow."""
    model = cp_model.CpModel()
    proto = model.proto
    for _ in options:
        proto.variables.add().domain.extend((0, 1))
    proto.objective.vars.extend(range(len(options)))
    proto.objective.coeffs.extend(np.rint(-SCALE * crf.gains[options]).astype(int).tolist())  # It minimises.
    covers = crf.members[options].T
    covers = covers[covers.sum(axis=1) > 1]
    for rivals in covers[distinct_rows(covers)[0]] if len(covers) else ():
        proto.constraints.add().at_most_one.literals.extend(np.flatnonzero(rivals).tolist())  # NO-CT.
    return model
