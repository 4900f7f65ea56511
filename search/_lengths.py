"""Choose a length: the fewest columns that reach a distance, or else the usual number."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from codebooks._checks.validation import MAX_ENTRIES
from codebooks._codebook.space import Space
from codebooks.search._constructions.binary import planned_distance, usual_length
from codebooks.search._request import Request, constraints_text
from codebooks.search._run import Budget, Run, Strategy

_MOST_GROWTH = 8


def run_of_chosen_length(request: Request, budget: Budget, strategies: Sequence[Strategy]) -> Run:
    """Return a fresh run, or the trial whose rows decided the length."""
    space, distance = request.space, request.distance
    trials = Trials(replace(request, likeness=None), budget, strategies)
    if distance and not request.likeness:
        run = trials.shortest(distance)
        if _is_planned(space):
            run.trial_goal = None  # a trial spends little on a construction's columns
        return run
    length = space.default_length(15 if space.support else 10)
    length = usual_length(space) if _is_planned(space) else length
    if request.likeness:
        # The bounds on ternary codes are too loose to say what can be had.
        least = shortest_possible(space, distance or 1)
        least = trials.shortest(distance or 1).length if space.support else least
        # At the least length, the floor would leave no freedom to follow the classes.
        length = max(length, min(2 * least, _longest(space)))
    if request.column_distance > 1 or (distance and space != Space(space.n_classes)):
        length = trials.longest(distance or 1, length).length
    run = Run(request.with_length(length), budget, strategies)
    if trials.found and trials.found.best and trials.found.length == length:
        run.offer(trials.found.best)
    if request.likeness or _is_planned(space):
        return run
    # Only a search can tell which columns are wasted here. Drop them while the distance holds.
    with run.interruptible():
        run.raise_rows()
    run.trial_goal, trials.found = max(1, run.row_distance), run if run.meets(1) else None
    return trials.shortest(run.trial_goal)


def shortest_possible(space: Space, distance: int) -> int:
    """Return a length below which the bounds exclude this distance."""
    high = _longest(space)
    low = min(high, max(space.fewest_columns, distance))
    length = _first_length(lambda n: space.row_bound(n).value >= distance, low, high)
    if length is None:
        advice = ". Ask for that, or raise the weight" if space.weight else ""
        raise ValueError(
            f"distance={distance} is out of reach{constraints_text(space, 'with')}: "
            f"{space.n_classes:,} classes allow {high:,} columns, which give at most "
            f"{space.row_bound(high).value}{advice}"
        )
    return length


def _is_planned(space: Space) -> bool:
    """Say whether plans of binary blocks tell what distance to expect."""
    return space.kind == "binary" and space.weight is None


def _longest(space: Space, column_floor: int = 1, limit: int = MAX_ENTRIES) -> int:
    """Return the most columns, up to a limit, that the bounds allow to keep this far apart."""
    most = min(limit, space.most_columns, MAX_ENTRIES // space.n_classes)
    if column_floor == 1 or most <= space.fewest_columns:
        return most
    low = space.fewest_columns + 1
    too_many = _first_length(lambda n: space.column_bound(n).value < column_floor, low, most)
    return too_many - 1 if too_many else most


def _first_length(reaches: Callable[[int], bool], low: int, high: int) -> int | None:
    """Gallop up from `low`, then bisect. Any length but `low` has a predecessor seen to fail."""
    stride = 1
    while not reaches(probe := min(high, low + stride - 1)):
        if probe == high:
            return None
        low, stride = probe + 1, 2 * stride
    return low + bisect_left(range(low, probe), True, key=reaches)


@dataclass
class Trials:
    """Tries lengths, and keeps the last run that had the distances and the nearest miss."""

    request: Request
    budget: Budget
    strategies: Sequence[Strategy]
    found: Run | None = None
    nearest: Run | None = None

    def shortest(self, distance: int) -> Run:
        space, floor = self.request.space, self.request.column_distance
        low, high = shortest_possible(space, distance), _longest(space, floor)
        if floor > 1:  # more columns only come nearer, long before the bounds say so
            high = min(high, _MOST_GROWTH * low)
        reaches = partial(self._reaches, distance)
        if low > high:
            raise self._failure(distance)
        if _is_planned(space):
            k = space.n_classes
            planned = _first_length(lambda n: planned_distance(k, n) >= distance, low, high)
            # Constructions say where to look, and search has only to try the next length down.
            if planned and not reaches(planned):
                low = min(high, planned + 1)
        elif self.found is None and floor == 1:
            # A search that fails spends its whole budget, so constructions find the region first.
            _first_length(partial(reaches, effort=0), low, high)
        if self.found is None:
            _first_length(reaches, low, high)
        elif (longest := self.found.length) > low:
            # The same gallop, downwards: it looks for the first saving that fails.
            _first_length(lambda saving: not reaches(longest - saving), 1, longest - low)
        if self.found is None:
            raise self._failure(distance)
        return self.found

    def longest(self, distance: int, limit: int) -> Run:
        """Return the trial of the most columns, up to a limit, that keep the column floor."""
        high = _longest(self.request.space, self.request.column_distance, limit)
        if not self._reaches(distance, high):
            # Too few columns fail on the rows' account, so first find a length that works.
            spare = high - self.shortest(distance).length - 1
            if spare > 0:
                _first_length(lambda saving: self._reaches(distance, high - saving), 1, spare)
        assert self.found is not None
        return self.found

    def _reaches(self, distance: int, length: int, effort: float | None = None) -> bool:
        # Once the time is up, constructions can still reach a row distance, but not a column floor.
        is_worth_finishing = self.request.column_distance == 1 or self.nearest is None
        if (self.found or not is_worth_finishing) and not self.budget.has_time():
            return False
        budget = self.budget if effort is None else replace(self.budget, effort=effort)
        run = Run(replace(self.request, length=length), budget, self.strategies, distance)
        try:
            run.raise_rows()
        except KeyboardInterrupt:
            # If no length has reached the distance yet, the nearest miss is better than nothing.
            self._keep(run, distance)
            with (self.found or self.nearest or run).interruptible():
                raise
        self._keep(run, distance)
        return self.found is run

    def _keep(self, run: Run, distance: int) -> None:
        run.budget = self.budget
        if run.meets(distance):
            self.found = run
        elif self.nearest is None or run.row_distance > self.nearest.row_distance:
            self.nearest = run

    def _failure(self, distance: int) -> ValueError:
        columns = self.request.column_distance
        floor = f" and column_distance={columns}" if columns > 1 else ""
        more = "time_limit" if self.budget.deadline.has_fired else "effort"
        return ValueError(
            f"found no codebook with distance={distance}{floor}"
            f"{constraints_text(self.request.space, 'and')}: ask for less, or raise {more}"
        )
