"""Step 9 of Algorithm 1: solve the CRF with CP-SAT."""

from dataclasses import dataclass

import numpy as np
from ortools.sat.python import cp_model

from hier_seg.arrays import Ints
from hier_seg.labeling.crf.model import Crf
from hier_seg.labeling.crf.placements import all_placements, drop_dead_ends
from hier_seg.labeling.crf.program import Program

WORK_LIMIT = 0.2
"""In CP-SAT's deterministic seconds, so that the result does not depend on the machine or its load."""


@dataclass(frozen=True, eq=False)
class Solution:
    """A feasible set of options, and whether CP-SAT proved that none is better."""

    chosen: Ints
    optimal: bool


def solve(crf: Crf, work_limit: float = WORK_LIMIT) -> Solution:
    """The best labelling found within the limit. At worst, each leaf keeps its best label."""
    program = Program(crf, drop_dead_ends(crf, all_placements(crf)))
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
    status = solver.solve(program.model)
    values = np.zeros(len(program.placements), bool)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        values[:] = list(solver.response_proto.solution)[: len(values)]
    return Solution(program.chosen(values), optimal=status == cp_model.OPTIMAL)
