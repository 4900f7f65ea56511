"""The one path from a request to a codebook."""

from codebooks._codebook.codebook import Codebook
from codebooks.search._lengths import run_of_chosen_length
from codebooks.search._request import Request
from codebooks.search._run import Budget, Run
from codebooks.search._strategies import (
    balanced,
    binary,
    extension,
    few_classes,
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
    few_classes.STRATEGY,
    binary.STRATEGY,
]


def solve(request: Request, budget: Budget) -> Codebook:
    if request.length is None:
        run = run_of_chosen_length(request, budget, STRATEGIES)
    else:
        run = Run(request, budget, STRATEGIES)
    with run.interruptible():
        if run.trial_goal is None:  # the trial that chose a length has its rows already
            run.raise_rows()
        run.raise_columns()
    run.refuse_shortfall()
    return run.codebook()
