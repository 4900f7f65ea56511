"""The inverse question: how few columns reach a distance."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

from codebooks._bounds.rows import distinct_columns
from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.space import Space
from codebooks._types import Labels
from codebooks.search._catalogue.store import MAX_LENGTH
from codebooks.search._design.building import binary
from codebooks.search._design.dispatch import maximise_rows
from codebooks.search._design.refusals import with_constraints
from codebooks.search._engines.run import Budget, Run
from codebooks.search._interrupted import Interrupted


def _longest(space: Space) -> int:
    return min(space.most_columns, MAX_ENTRIES // space.n_classes)


def _first_length(reaches: Callable[[int], bool], low: int, high: int) -> int | None:
    """Gallop up from `low`, then bisect. Any length but `low` has a predecessor seen to fail."""
    stride = 1
    while not reaches(probe := min(high, low + stride - 1)):
        if probe == high:
            return None
        low, stride = probe + 1, 2 * stride
    return low + bisect_left(range(low, probe), True, key=reaches)


def shortest_possible(space: Space, distance: int) -> int:
    """Return a length below which the bounds exclude this distance."""
    high = _longest(space)
    low = min(high, max(space.fewest_columns, distance))
    length = _first_length(lambda n: space.row_bound(n).value >= distance, low, high)
    if length is None:
        advice = ". Ask for that, or raise the weight" if space.weight else ""
        raise ValueError(
            f"distance={distance} is out of reach{with_constraints(space)}: {space.n_classes:,} "
            f"classes allow {high:,} columns, which give at most {space.row_bound(high).value}"
            f"{advice}"
        )
    return length


def planned_distance(n_classes: int, length: int) -> int:
    """Return the distance that binary constructions guarantee."""
    longest = max(MAX_LENGTH, 1 << (length - 1).bit_length())
    return binary.planner(n_classes, longest).distance(length)


def usual_length(space: Space) -> int:
    """Return a length near 10 log2 k that wastes no column: the one with the most distance each."""
    usual = space.default_length()
    nearby = range(usual - usual // 10, min(space.most_columns, usual + usual // 10) + 1)
    k = space.n_classes
    return max(nearby, key=lambda n: min(planned_distance(k, n), distinct_columns(k, n)) / n)


def usual_run(space: Space, budget: Budget, floor: int, labels: Labels | None) -> Run:
    """Where only search can tell which columns are wasted, drop them while the distance holds."""
    length = space.check_length(space.default_length(15 if space.support else 10))
    run = Run(space, length, budget, floor)
    with run.interruptible("design", labels):
        maximise_rows(run)
    return shortest(
        space, max(1, run.row_distance), budget, floor, labels, run if run.best else None
    )


def is_planned(space: Space) -> bool:
    """Say whether plans of binary blocks tell what distance to expect."""
    return space.kind == "binary" and space.weight is None


def shortest(
    space: Space,
    distance: int,
    budget: Budget,
    column_floor: int,
    labels: Labels | None,
    found: Run | None = None,
) -> Run:
    """Return the run of the shortest codebook found that reaches the distance.

    `found` is a run that already does.
    """
    hunt = _Hunt(space, distance, budget, column_floor, found)
    try:
        return hunt.shortest()
    except KeyboardInterrupt:
        # If no length has reached the distance yet, the nearest miss is better than nothing.
        if (kept := hunt.found or hunt.nearest) is None:
            raise
        raise Interrupted(kept.codebook("design", labels, interrupted=True)) from None


@dataclass
class _Hunt:
    """Tries lengths, and keeps the shortest run that reaches the distance and the nearest miss."""

    space: Space
    distance: int
    budget: Budget
    column_floor: int
    found: Run | None
    nearest: Run | None = None

    def shortest(self) -> Run:
        space, reaches = self.space, self._reaches
        low, high = shortest_possible(space, self.distance), _longest(space)
        if is_planned(space):
            planned = _first_length(
                lambda n: planned_distance(space.n_classes, n) >= self.distance, low, high
            )
            # Constructions say where to look, and search has only to try the next length down.
            if planned and not reaches(planned):
                low = min(high, planned + 1)
        elif self.found is None and self.column_floor == 1:
            # A search that fails spends its whole budget, so constructions find the region first.
            _first_length(lambda n: reaches(n, may_search=False), low, high)
        if self.found is None:
            _first_length(reaches, low, high)
        elif (longest := self.found.length) > low:
            # The same gallop, downwards: it looks for the first saving that fails.
            _first_length(lambda saving: not reaches(longest - saving), 1, longest - low)
        if self.found is None:
            raise self._failure()
        return self.found

    def _reaches(self, length: int, may_search: bool = True) -> bool:
        if self.found and not self.budget.has_time():
            return False
        if self.space.column_bound(length).value < self.column_floor:
            raise self._failure()
        budget = self.budget if may_search else replace(self.budget, effort=0)
        run = Run(self.space, length, budget, self.column_floor)
        try:
            maximise_rows(run, self.distance)
        finally:
            self._keep(run)
        return self.found is run

    def _keep(self, run: Run) -> None:
        if run.best is None:
            return
        self.budget.has_time()  # note a time limit that fired in a copy of the budget
        run.budget = self.budget
        if run.row_distance >= self.distance and run.best.column_distance >= self.column_floor:
            self.found = run
        elif self.nearest is None or run.row_distance > self.nearest.row_distance:
            self.nearest = run

    def _failure(self) -> ValueError:
        floor = f" and column_distance={self.column_floor}" if self.column_floor > 1 else ""
        return ValueError(
            f"found no codebook with distance={self.distance}{floor}"
            f"{with_constraints(self.space, 'and')}: ask for less, or raise effort"
        )
