"""The one path from a request to a codebook."""

import math
from dataclasses import replace

from codebooks._codebook.codebook import Codebook
from codebooks.search._lengths import run_of_chosen_length
from codebooks.search._request import Request
from codebooks.search._run import Budget, Run
from codebooks.search._strategies import (
    balanced,
    binary,
    extension,
    q_ary,
    similar,
    ternary,
    weight,
    wide_alphabet,
)

# The first strategy that serves a request takes it, so the most particular come first.
STRATEGIES = [
    extension.AIMED_STRATEGY,
    extension.STRATEGY,
    similar.STRATEGY,
    weight.STRATEGY,
    balanced.STRATEGY,
    ternary.STRATEGY,
    wide_alphabet.STRATEGY,
    q_ary.STRATEGY,
    binary.STRATEGY,
]


def solve(request: Request, budget: Budget) -> Codebook:
    if request.length is None:
        run = run_of_chosen_length(request, budget, STRATEGIES)
    else:
        run = Run(request, budget, STRATEGIES)
    with run.interruptible():
        for effort in _efforts(request, budget.effort):
            run.budget, run.starts = replace(budget, effort=effort), []
            if run.trial_goal is None:  # the trial that chose a length has its rows already
                run.raise_rows()
            run.raise_columns()
            if not (run.has_gap or run.has_column_gap) or not budget.has_time():
                break
    run.budget = budget
    run.refuse_shortfall()
    return run.codebook()


def _efforts(request: Request, effort: float) -> list[float]:
    """Split a large effort into rising shares, or its first stage would use all the time."""
    if request.likeness or effort < 10:  # a run cannot say which codebook follows better
        return [effort]
    shares = [10.0**power for power in range(int(math.log10(effort)))]
    return [*shares, effort - sum(shares)]
