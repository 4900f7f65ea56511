"""Codebooks for classes that come with an embedding, a similarity or a hierarchy."""

from dataclasses import replace

from codebooks._bounds.rows import distinct_columns
from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.space import Space
from codebooks._runtime.blas import single_threaded_blas
from codebooks._types import Array
from codebooks.search._constructions.binary import planned_distance
from codebooks.search._engines import tabu
from codebooks.search._request import Request
from codebooks.search._run import Candidate, Run, Strategy


def _follow(run: Run) -> None:
    """Follow the classes, with rows `distance` or more apart.

    Without `distance`, the floor is a share of the best distance known for the size. That floor
    is lowered if it cannot be had.
    """
    from codebooks.search._likeness.points import class_points
    from codebooks.search._likeness.tables import labels_in

    likeness, k = run.request.likeness, run.space.n_classes
    assert likeness is not None
    labels = run.request.labels or labels_in(likeness.data, k)
    run.request = replace(run.request, labels=labels)
    _refuse_too_large(run)
    with single_threaded_blas():
        points = class_points(k, labels, likeness.source, likeness.data)
        floor = run.request.distance or max(1, round(likeness.share * _best_known(run)))
        run.best = _search(run, points, floor)
    run.notes |= {"follows": likeness.source, "distance_floor": min(floor, run.row_distance)}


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


def _meets(run: Run, found: Candidate | None, floor: int) -> bool:
    return bool(found and found.row_distance >= floor and found.column_distance >= run.column_floor)


def _search(run: Run, points: Array, floor: int) -> Candidate | None:
    """Cut the columns freely if the floor allows it, and otherwise deal out a known code."""
    from codebooks.search._likeness.dealing import deal

    found = _cut(run, points, floor)
    return found if _meets(run, found, floor) else deal(run, points, floor)


def _cut(run: Run, points: Array, floor: int) -> Candidate | None:
    from codebooks.search._likeness.cuts import first_leanings, symbol_costs
    from codebooks.search._likeness.floor import is_affordable, meet_floor
    from codebooks.search._likeness.rehearsal import rehearse

    space, budget = run.space, run.budget
    # Cuts give rows no set weight, and need a class for each symbol.
    if space.weight or space.n_classes <= space.alphabet or not is_affordable(space, run.length):
        return None
    leanings = first_leanings(space, points, run.length, budget.rng)
    leanings = rehearse(run, points, leanings, floor)
    entries = meet_floor(run, points, symbol_costs(space, leanings, budget.rng), floor)
    if entries is None:
        return None
    found = run.measure(entries, ("cuts through the classes", "moved apart"), floor)
    if _meets(run, found, floor) or space.balanced:
        return found
    if not tabu.fits(space, run.length, with_columns=True):
        return None
    # Tabu search heeds no costs, but it starts from the cuts and stops as soon as it can.
    search = tabu.Tabu(run, found)
    search.allow("tabu search on columns", budget.work(300))
    return search.reach(floor, run.column_floor)


STRATEGY = Strategy(serves=lambda request: request.likeness is not None, rows=[_follow])
