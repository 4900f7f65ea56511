"""Codebooks for classes that come with an embedding, a similarity or a hierarchy.

The row distance is only a floor here, so a codebook that follows the classes better replaces the
best so far, even if its rows are nearer.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from codebooks._bounds.rows import distinct_columns
from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.space import Space
from codebooks._runtime.blas import single_threaded_blas
from codebooks._types import Array
from codebooks.search._constructions.binary import planned_distance
from codebooks.search._engines import tabu
from codebooks.search._likeness.assignment import assigned_code, plain_code
from codebooks.search._likeness.descent import descend
from codebooks.search._likeness.floor import is_affordable, meet_floor
from codebooks.search._likeness.hyperplanes import first_margins
from codebooks.search._likeness.points import class_points
from codebooks.search._likeness.tables import OutOfTimeError, labels_in
from codebooks.search._request import Request
from codebooks.search._run import Candidate, Run, Strategy

# A larger codebook takes too long to construct once the time is up, so that is done first.
_QUICK_ENTRIES = 2**20


def _follow(run: Run) -> None:
    """Cut the columns freely if the floor allows it, and otherwise assign a known code.

    Without `distance`, the floor is a share of the best distance known for the size. That floor
    is lowered if it cannot be had.
    """
    likeness, k, n = run.request.likeness, run.space.n_classes, run.length
    assert likeness is not None
    _refuse_too_large(run)
    labels = run.request.labels or labels_in(likeness.data, k)
    run.request = replace(run.request, labels=labels)
    floor = run.request.distance or max(1, round(likeness.share * _best_known(run)))

    def take(found: Candidate | None) -> None:
        if found:
            run.best = found
            run.notes["follows"] = likeness.source
            run.notes["distance_floor"] = min(floor, found.row_distance)

    take(run.best)
    if is_large := k * n > _QUICK_ENTRIES:
        take(plain_code(run, n, floor, effort=0))
    with single_threaded_blas(), suppress(OutOfTimeError):
        points = class_points(likeness, k, labels, partial(run.report, "placing the classes"))
        if is_large and run.budget.has_time():
            take(assigned_code(run, points, floor, effort=0))
        found = _cut(run, points, floor)
        if not found and not (is_large and (run.meets(floor) or not run.budget.has_time())):
            found = assigned_code(run, points, floor, run.budget.effort)
        take(found)
    if run.best is None and not run.budget.has_time():
        take(plain_code(run, n, floor, effort=0))


def _refuse_too_large(run: Run) -> None:
    k, n, q = run.space.n_classes, run.length, run.space.alphabet
    if k * n * q > MAX_ENTRIES:
        raise ValueError(
            f"{k:,} classes x {n:,} columns x {q:,} symbols are too many to follow the classes: "
            f"the limit on their product is {MAX_ENTRIES:,}"
        )


def _best_known(run: Run) -> int:
    """Return the row distance that `design` reaches, or nearly so, without its long searches."""
    k, n = run.space.n_classes, run.length
    if run.space == Space(k):
        return min(planned_distance(k, n), distinct_columns(k, n))
    effort = min(run.budget.effort, 0.1 if run.space.kind == "ternary" else 0)
    trial = run.part(Request(run.space, n), effort=effort)
    trial.raise_rows()
    return trial.row_distance


def _cut(run: Run, points: Array, floor: int) -> Candidate | None:
    """Return columns cut through the points, if they can be made to keep both floors."""
    space, budget = run.space, run.budget
    # Cuts give rows no set weight, and need a class for each symbol.
    if space.weight or space.n_classes <= space.alphabet or not is_affordable(space, run.length):
        return None
    keep_going = partial(run.report, "turning hyperplanes")
    if not keep_going(0):
        return None
    margins = first_margins(space, points, run.length, budget.rng, keep_going)
    margins = descend(run, points, margins, floor)
    if (entries := meet_floor(run, points, margins, floor)) is None:
        return None
    found = run.measure(entries, ("cuts through the classes", "moved apart"), floor)
    if found.column_distance >= run.column_floor:
        return found
    if space.balanced or not tabu.fits(space, run.length, with_columns=True):
        return None
    # Tabu search heeds no costs, but it starts from the cuts and stops as soon as it can.
    search = tabu.Tabu(run, found)
    search.allow("tabu search on columns", budget.work(300))
    return search.reach(floor, run.column_floor)


STRATEGY = Strategy(serves=lambda request: request.likeness is not None, rows=[_follow])
