"""What each step of distance costs in columns."""

from dataclasses import dataclass, replace

from codebooks._checks.validation import check_count
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._types import Classes, Seed
from codebooks.search._driver import STRATEGIES
from codebooks.search._lengths import Trials, shortest_possible
from codebooks.search._request import Request
from codebooks.search._run import Budget


@dataclass(frozen=True)
class FrontierPoint:
    """For one row distance, the shortest length found and the shortest that the bounds allow."""

    __module__ = "codebooks"

    distance: int
    length: int
    shortest_possible: int

    @property
    def is_optimal(self) -> bool:
        return self.length == self.shortest_possible


def frontier(
    classes: Classes,
    max_distance: int | None = None,
    *,
    alphabet: int = 2,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> list[FrontierPoint]:
    """List, for each distance from 1, the length that ``design(classes, distance=...)`` gives.

    `max_distance` defaults to the most that the usual length, about 10 log2 k, could reach. The
    other arguments are those of `design`. If `time_limit` fires, the list ends early.

    See Also
    --------
    plot_frontier : Draw the result.
    upper_bound : The most distance that a length can have.

    Examples
    --------
    >>> [(point.distance, point.length) for point in frontier(10, 4)]
    [(1, 4), (2, 5), (3, 7), (4, 8)]
    """
    budget = replace(Budget.checked(effort, time_limit, seed, n_jobs, progress), progress=None)
    request = Request.checked(classes, alphabet=alphabet)
    space = request.space
    if max_distance is None:
        max_distance = space.row_bound(space.default_length()).value
    max_distance = check_count("max_distance", max_distance)
    shortest_possible(space, max_distance)  # refuses a distance out of reach before any work
    points = []
    for distance in range(1, max_distance + 1):
        run = Trials(request, budget.restarted(), STRATEGIES).shortest(distance)
        points.append(FrontierPoint(distance, run.length, shortest_possible(space, distance)))
        if progress is not None:
            progress(Progress("finding lengths", distance / max_distance))
        if not budget.has_time():
            break
    return points
