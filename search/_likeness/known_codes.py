"""Assign the words of a known code, for the floors that only its structure reaches."""

from bisect import bisect_left
from dataclasses import replace
from functools import partial

import numpy as np

from codebooks._codebook.measures import distance_matrix
from codebooks._codebook.space import Space
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._types import Array
from codebooks.search._constructions.binary import planned_distance
from codebooks.search._likeness.assignment import best_order, order_by_splits
from codebooks.search._likeness.hyperplanes import hyperplane_margins
from codebooks.search._likeness.points import directions_of
from codebooks.search._run import Candidate, Run

_MOST_ANNEALED = 2048


def plain_code(run: Run, length: int, floor: int, effort: float) -> Candidate | None:
    """Search as `design` does without the classes, from the same seed."""
    plain = run.part(replace(run.request, length=length, likeness=None), effort=effort, goal=floor)
    plain.budget = plain.budget.restarted()
    if run.best and length == run.length:  # such as the trial that chose the length
        plain.offer(run.best)
    if not plain.meets(floor):
        plain.raise_rows()
    plain.raise_columns()
    return plain.best


def assigned_code(run: Run, points: Array, floor: int, effort: float) -> Candidate | None:
    """Return a known code, assigned. It misses the floor only if the best code found does."""
    rng, keep_going = run.budget.rng, partial(run.report, "assigning codewords")
    code = plain_code(run, _holding_length(run, floor), floor, effort)
    if code is None or (run.best and not keep_going(0)):
        return None
    margins = hyperplane_margins(points, run.length, rng, keep_going)
    words = code.entries[order_by_splits(code.entries, margins, keep_going)]
    if run.best and not keep_going(0):
        return None
    if len(words) <= _MOST_ANNEALED and effort and keep_going(0):
        directions = directions_of(points)
        similarity = directions @ directions.T
        words = words[best_order(similarity, distance_matrix(words), effort, rng, keep_going)]
    if not (free := run.length - words.shape[1]):
        return replace(code, entries=words, steps=(*code.steps, "assigned"))
    entries = np.hstack([words, np.where(margins[:, -free:] > 0, np.int8(1), np.int8(-1))])
    make_trainable(entries, run.space, rng)  # of equal columns it keeps the first, the code's
    steps = (*code.steps, f"assigned, beside {free} free columns")
    return run.measure(entries, steps, code.row_distance)


def _holding_length(run: Run, floor: int) -> int:
    """Among many classes, the shortest code that meets the floor holds it. The rest is free."""
    k, lengths = run.space.n_classes, range(run.space.fewest_columns, run.length)
    if run.space != Space(k) or k <= _MOST_ANNEALED or run.column_floor > 1:
        return run.length
    return lengths.start + bisect_left(lengths, True, key=lambda n: planned_distance(k, n) >= floor)
