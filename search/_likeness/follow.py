"""`design` for classes that come with an embedding, a similarity or a hierarchy."""

from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from codebooks._bounds.rows import distinct_columns
from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._types import Array, Labels
from codebooks.search._design.dispatch import maximise_rows
from codebooks.search._design.refusals import checked_length, refuse_impossible, refuse_shortfall
from codebooks.search._design.shortest import (
    planned_distance,
    shortest,
    shortest_possible,
    usual_length,
)
from codebooks.search._engines import tabu
from codebooks.search._engines.run import Budget, Candidate, Run
from codebooks.search._interrupted import Interrupted
from codebooks.search._likeness.cuts import first_leanings, symbol_costs
from codebooks.search._likeness.dealing import deal
from codebooks.search._likeness.floor import is_affordable, meet_floor
from codebooks.search._likeness.points import class_points
from codebooks.search._likeness.rehearsal import rehearse
from codebooks.search._likeness.tables import labels_in

USUAL_SHARE = 0.5


def follow(
    space: Space,
    length: int | None,
    budget: Budget,
    labels: Labels | None,
    *,
    distance: int | None = None,
    column_distance: int = 1,
    embedding: Any = None,
    similarity: Any = None,
    hierarchy: Any = None,
    share: float = USUAL_SHARE,
) -> Codebook:
    """Return a trainable codebook that follows the classes, with rows `distance` or more apart.

    Without `distance`, the floor is `share` of the best distance known for the size. That floor
    is lowered if it cannot be had.
    """
    offered = {"embedding": embedding, "similarity": similarity, "hierarchy": hierarchy}
    source, *others = (name for name, value in offered.items() if value is not None)
    if others:
        raise ValueError(f"give only one of {' and '.join([source, *others])}")
    labels = labels or labels_in(offered[source], space.n_classes)
    if length is None:
        length = _roomy_length(space, distance, budget, labels)
    run = Run(space, checked_length(space, length), budget, column_distance)
    refuse_impossible(run, distance or 1)
    _refuse_too_large(run)
    # Sums must add up in one order, whatever the number of cores.
    with threadpool_limits(1, "blas"):
        points = class_points(space.n_classes, labels, source, offered[source], budget.rng)
        floor = distance or max(1, round(share * _best_known(run)))
        is_interrupted = False
        try:
            run.best = _search(run, points, floor)
        except KeyboardInterrupt:
            # No search meets the floor before its end, but a construction does at once.
            quick = replace(budget, effort=0, progress=None)
            run.best = deal(Run(space, run.length, quick, column_distance), points, floor)
            if not _meets(run, run.best, distance or 1):
                raise
            is_interrupted = True
    refuse_shortfall(run, distance or 1)
    record = {"follows": source, "distance_floor": min(floor, run.row_distance)}
    if is_interrupted:
        raise Interrupted(run.codebook("design", labels, **record, interrupted=True))
    return run.codebook("design", labels, **record)


def _roomy_length(space: Space, distance: int | None, budget: Budget, labels: Labels | None) -> int:
    """Return the usual length, or a longer one if the floor would leave it no freedom."""
    if space.kind == "ternary":
        # The bounds on ternary codes are too loose to say what can be had.
        usual = space.default_length(15)
        least = shortest(space, distance or 1, budget, 1, labels).length
    else:
        usual = usual_length(space) if space == Space(space.n_classes) else space.default_length()
        least = shortest_possible(space, distance) if distance else 0
    return max(usual, min(2 * least, space.most_columns, MAX_ENTRIES // space.n_classes))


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
    trial = Run(run.space, n, replace(run.budget, effort=effort, progress=None))
    maximise_rows(trial)
    return trial.row_distance


def _meets(run: Run, found: Candidate | None, floor: int) -> bool:
    return bool(found and found.row_distance >= floor and found.column_distance >= run.column_floor)


def _search(run: Run, points: Array, floor: int) -> Candidate | None:
    """Cut the columns freely if the floor allows it, and otherwise deal out a known code."""
    found = _cut(run, points, floor)
    return found if _meets(run, found, floor) else deal(run, points, floor)


def _cut(run: Run, points: Array, floor: int) -> Candidate | None:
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
