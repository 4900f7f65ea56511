"""Many plans tie on row distance. Race them for the best columns.

Each plan's words are arranged for a while, and the better half go on with twice the work
(successive halving: Karnin, Koren and Somekh, 2013).
"""

import math
from collections.abc import Iterable

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.arrange import Arrangement
from codebooks._generators.assembly.assemble import arrangement, can_arrange
from codebooks._generators.assembly.plan import Block, Plan
from codebooks._runtime.blas import single_threaded_blas
from codebooks.search._constructions.binary import planner
from codebooks.search._run import Run

_MILLISECONDS = 300
_ENTRANTS = 24
_ROUNDS = 4
_MOST_ENTRIES = 400_000  # in the words and Gram matrices of all the entrants together


def count_entrants(run: Run) -> int:
    k, n = run.space.n_classes, run.length
    return max(1, min(_ENTRANTS, _MOST_ENTRIES // (n * (k + n // 4))))


def race_plans(run: Run) -> None:
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    is_planned = planner(k, n).distance(n) >= run.row_distance
    if not (is_planned and run.has_column_gap and count_entrants(run) > 1 and can_arrange(k, n)):
        return
    # More effort buys both more races and longer ones. A small codebook needs less.
    races = math.ceil(math.sqrt(run.budget.effort))
    with single_threaded_blas():
        for _ in range(races):
            goal = run.column_bound.value
            entrants = ((plan, arrangement(plan, k, goal, rng)) for plan in _plans(run))
            if not _race(
                run, entrants, run.budget.work(min(_MILLISECONDS, k * n / 2) / races / _ROUNDS)
            ):
                return


def _race(run: Run, entrants: Iterable[tuple[Plan[Block], Arrangement]], work: int) -> bool:
    """Spend this work on each round, and return whether there is reason to go on."""
    count = count_entrants(run)
    for _ in range(_ROUNDS):
        finished = []
        for plan, words in entrants:
            for share in run.chunks("choosing codewords", work // count):
                if words.improve(share):
                    break
            run.offer(run.mended(words.signs, (str(plan),), plan.distance))
            if not (run.has_column_gap and run.budget.has_time()):
                return False
            finished.append((plan, words))
        count = max(1, count // 2)
        entrants = sorted(finished, key=lambda entrant: entrant[1].score)[:count]
    return True


def _plans(run: Run) -> list[Plan[Block]]:
    """List the plans of one block, which have the best columns as a rule, and draw others."""
    k, n, rng = run.space.n_classes, run.length, run.budget.rng
    plans, count = planner(k, n), count_entrants(run)
    singles = sorted(plans.single_plans(n, run.row_distance), key=lambda plan: abs(plan.surplus))
    chosen = (2 * singles)[: count * 3 // 4]
    chosen += [plans.plan(n, rng) for _ in range(count - len(chosen))]
    return [_with_free_columns(plan, k) if rng.random() < 0.5 else plan for plan in chosen]


def _with_free_columns(plan: Plan[Block], n_classes: int) -> Plan[Block]:
    """Pad with blocks of one column, whose entries can then be arranged at will."""

    def build(rng: np.random.Generator) -> Code:
        return Code.of_words(rng.integers(2, size=(2 * n_classes, 1)))

    free = Block("free column", 1, 2 * n_classes, 0, build)
    return Plan(plan.blocks + (free,) * -plan.surplus, plan.length)
