"""The search for one size of codebook: its budget, its best so far, and its record."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from codebooks._bounds.rows import Bound
from codebooks._checks.validation import check_real, make_rng
from codebooks._codebook.codebook import Codebook
from codebooks._distance.columns import least_column_distance
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._runtime.threads import check_jobs
from codebooks._types import Array, Seed
from codebooks._version import __version__
from codebooks.search._request import Request, constraints_text

# A unit of work is about a nanosecond, but it is counted, never timed.
MILLISECOND = 1_000_000
_CHUNK = 20 * MILLISECOND
_MEASURED_WORDS = 2**29
# A codebook of up to this many entries is constructed in well under a second.
_QUICK_ENTRIES = 2**21


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search; ``codebook`` is the best trainable one that it had found."""

    __module__ = "codebooks"

    def __init__(self, codebook: Codebook) -> None:
        super().__init__(codebook)
        self.codebook = codebook


@dataclass
class Deadline:
    seconds: float
    started: float = field(default_factory=lambda: time.perf_counter())
    has_fired: bool = False

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.started


@dataclass(frozen=True)
class Budget:
    """The caller's settings. A copy with other settings shares the deadline."""

    effort: float
    deadline: Deadline
    seed: int | None
    rng: np.random.Generator
    n_jobs: int | None
    progress: ProgressCallback | None

    @classmethod
    def checked(
        cls,
        effort: float,
        time_limit: float | None,
        seed: Seed,
        n_jobs: int | None,
        progress: ProgressCallback | None,
    ) -> Self:
        check_jobs(n_jobs)
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function of one argument, not {progress!r}")
        effort, seconds = check_real("effort", effort, allow_zero=True), math.inf
        if time_limit is not None:
            seconds = check_real("time_limit", time_limit, allow_zero=True)
        rng = make_rng(seed)
        number = None if isinstance(seed, np.random.Generator) else int(seed)
        return cls(effort, Deadline(seconds), number, rng, n_jobs, progress)

    def has_time(self) -> bool:
        self.deadline.has_fired |= self.deadline.elapsed >= self.deadline.seconds
        return not self.deadline.has_fired

    def work(self, milliseconds: float) -> int:
        """Scale a stage's usual work by the effort. There is none once the time is up."""
        return int(min(2**62, self.effort * milliseconds * MILLISECOND)) if self.has_time() else 0

    def record(self) -> dict[str, Any]:
        """Return what a provenance needs for the call to be repeated."""
        settings = {"seed": self.seed, "effort": self.effort}
        return settings | {"time_limit_fired": self.deadline.has_fired, "version": __version__}

    def restarted(self) -> Self:
        """Draw again from the start of the seed's random stream."""
        return self if self.seed is None else replace(self, rng=make_rng(self.seed))


@dataclass(frozen=True)
class Candidate:
    """Measured entries, and the steps that made them."""

    entries: Array
    row_distance: int
    column_distance: int
    steps: tuple[str, ...]
    closest_pairs: int | None  # None if the row distance is known from the structure
    imbalance: int

    @property
    def is_even(self) -> bool:
        """Whether every column of a binary codebook splits the classes as evenly as can be."""
        return bool(self.imbalance == self.entries.shape[1] * (len(self.entries) % 2))


@dataclass(frozen=True)
class Strategy:
    """The stages that raise the row distance of some requests, and then their column distance.

    A stage offers the run what it finds. It calls `Run.report` several times a second, and
    returns when that says so.
    """

    serves: Callable[[Request], bool]
    rows: Sequence[Callable[["Run"], None]]
    columns: Sequence[Callable[["Run"], None]] = ()


class Reporter:
    """A search that tells its caller how it stands, and stops when the time is up."""

    budget: Budget
    bound: Bound

    @property
    def row_distance(self) -> int:
        raise NotImplementedError

    @property
    def has_gap(self) -> bool:
        return self.row_distance < self.bound.value

    def report(self, stage: str, fraction: float) -> bool:
        """Tell the caller where we are, and return whether there is time to go on."""
        if self.budget.progress is not None:
            update = Progress(stage, min(1.0, fraction), self.row_distance, self.bound.value)
            self.budget.progress(update)
        return self.budget.has_time()

    def chunks(self, stage: str, work: int, size: int = _CHUNK) -> Iterator[int]:
        """Split work into pieces that do not hold up Ctrl-C, and yield them while time lasts."""
        for spent in range(0, work, size):
            if not self.report(stage, spent / work):
                return
            yield min(size, work - spent)

    def relay(self, update: Progress) -> None:
        self.report(update.stage, update.fraction)


class Run(Reporter):
    """Follows the first of the strategies that serves a request of a known length.

    A run with a `goal` is a trial: it asks only whether that row distance can be reached.
    """

    def __init__(
        self,
        request: Request,
        budget: Budget,
        strategies: Sequence[Strategy] = (),
        goal: int | None = None,
    ) -> None:
        assert request.length is not None
        self.request, self.budget, self._strategies = request, budget, strategies
        self.space, self.length = request.space, request.length
        self.column_floor = request.column_distance
        # The numbers of rows and of columns whose common entries may not change.
        self.frozen = (request.base.n_classes, request.base.length) if request.base else (0, 0)
        self.trial_goal = goal
        self.bound: Bound = self.space.row_bound(self.length)
        self.best: Candidate | None = None
        self.starts: list[Candidate] = []
        self.notes: dict[str, Any] = {}
        if request.base:
            self.notes["extended_from"] = request.base.provenance

    def part(
        self, request: Request, *, effort: float | None = None, goal: int | None = None
    ) -> "Run":
        """Return a run for a code that this one builds on. Its distances are not reported."""
        effort = self.budget.effort if effort is None else effort
        budget = replace(self.budget, effort=effort, progress=self.relay)
        return Run(request, budget, self._strategies, goal)

    def raise_rows(self) -> None:
        for stage in self._strategy().rows:
            stage(self)
            if self.meets(self.goal) or (self.best and not self.budget.has_time()):
                return

    def raise_columns(self) -> None:
        for stage in self._strategy().columns:
            if self.best and self.budget.has_time():
                stage(self)

    def _strategy(self) -> Strategy:
        return next(strategy for strategy in self._strategies if strategy.serves(self.request))

    @property
    def row_distance(self) -> int:
        return self.best.row_distance if self.best else 0

    @property
    def column_distance(self) -> int:
        return self.best.column_distance if self.best else 0

    @property
    def column_bound(self) -> Bound:
        """The most column distance that a codebook with the best row distance can have."""
        return self.space.column_bound(self.length, self.row_distance)

    @property
    def goal(self) -> int:
        """The row distance at which to stop. Between rows of one weight, distances are even."""
        goal = self.trial_goal or self.length
        return min(self.bound.value, goal + goal % 2 if self.space.weight else goal)

    @property
    def has_column_gap(self) -> bool:
        return self.column_distance < self.column_bound.value

    @property
    def light_weight(self) -> int:
        """The weight, or that of the rows' complements if it is smaller; 0 if there is none."""
        weight = self.space.weight or 0
        return min(weight, self.length - weight)

    def meets(self, row_distance: int) -> bool:
        """Say whether the best codebook has this row distance, and keeps the column floor."""
        return self.row_distance >= row_distance and self.column_distance >= self.column_floor

    def measure(self, entries: Array, steps: tuple[str, ...], guaranteed: int = 0) -> Candidate:
        """Measure the entries; where all pairs would take seconds, trust their structure."""
        kind, n_jobs = self.space.kind, self.budget.n_jobs
        words = (
            len(entries) ** 2 // 2 * -(-self.length // 64) * (self.space.alphabet - 1).bit_length()
        )
        rows, closest = guaranteed, None
        if guaranteed <= 0 or words <= _MEASURED_WORDS:
            pairs = scan(Packed.of(entries, kind), histogram=True, n_jobs=n_jobs)
            rows, closest = pairs.minimum, int(pairs.histogram[pairs.minimum])
        # The groups of a q-ary column are kept even throughout.
        imbalance = 0 if kind == "q-ary" else int(np.abs(entries.sum(axis=0, dtype=np.int32)).sum())
        columns = least_column_distance(entries, kind, n_jobs)
        return Candidate(entries, rows, columns, steps, closest, imbalance)

    def mended(self, entries: Array, steps: tuple[str, ...], guaranteed: int = 0) -> Candidate:
        """Replace repeated and one-sided columns, in place, and measure the result."""
        replaced = make_trainable(entries, self.space, self.budget.rng)
        return self.measure(entries, steps, guaranteed - replaced)

    def offer(self, candidate: Candidate) -> bool:
        """Keep the candidate if it is trainable, meets the constraints, and is the best so far."""
        if not self.space.admits(candidate.entries):
            return False
        is_trainable = candidate.row_distance > 0 and candidate.column_distance > 0
        if is_trainable and (self.best is None or self._rank(candidate) > self._rank(self.best)):
            self.best = candidate
            return True
        return False

    def _rank(self, candidate: Candidate) -> tuple[int, ...]:
        floored = min(candidate.column_distance, self.column_floor)
        is_even = self.space.kind == "binary" and candidate.is_even
        ties = is_even, -(candidate.closest_pairs or 0), -candidate.imbalance
        return floored, candidate.row_distance, candidate.column_distance, *ties

    def add_start(self, candidate: Candidate) -> None:
        """Offer a candidate, and keep it for searches to start from even if it is refused."""
        self.offer(candidate)
        self.starts.append(candidate)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let Ctrl-C carry the best codebook so far, or else a construction if one is quick."""
        try:
            yield
        except KeyboardInterrupt:
            if self.best is None and self.space.n_classes * self.length <= _QUICK_ENTRIES:
                budget = replace(self.budget, deadline=Deadline(0), progress=None)
                quick = Run(self.request, budget, self._strategies)
                quick.raise_rows()
                self.request, self.best, self.notes = quick.request, quick.best, quick.notes
            if self.best is None:
                raise
            self.notes["interrupted"] = True
            raise Interrupted(self.codebook()) from None

    def refuse_shortfall(self) -> None:
        """Raise an error unless the best codebook has the distances that were asked for."""
        request, constraints = self.request, constraints_text(self.space, "and")
        more = "time_limit" if self.budget.deadline.has_fired else "effort"
        if self.best is None:
            raise ValueError(
                f"found no codebook for {self.space.n_classes:,} classes with length={self.length}"
                f"{constraints} whose rows and columns all differ: change the length"
                f"{', or the density' if self.space.support else ''}, or raise {more}"
            )
        for name, wanted, found in (
            ("column_distance", request.column_distance, self.column_distance),
            ("distance", request.distance or 1, self.row_distance),
        ):
            if found < wanted:
                raise ValueError(
                    f"found no codebook of length={self.length} with {name}={wanted}{constraints}: "
                    f"the best had {found}. Ask for that, change the length, or raise {more}"
                )

    def codebook(self) -> Codebook:
        assert self.best is not None
        entries, column_bound = self.best.entries, self.column_bound
        is_free = self.space.kind == "binary" and not self.space.weight and not self.request.base
        if is_free and not np.ptp(entries.sum(axis=1)):
            # `extend` would take a shared weight for a rule. A complement poses the same problem.
            entries = np.column_stack([-entries[:, 0], entries[:, 1:]])
        provenance = {
            "method": self.request.method,
            "steps": self.best.steps,
            "row_distance": self.row_distance,
            "row_distance_from": "all pairs" if self.best.closest_pairs else "structure",
            "column_distance": self.column_distance,
            "upper_bound": self.bound.value,
            "upper_bound_method": self.bound.method,
            "is_optimal": not self.has_gap,
            "column_bound": column_bound.value,
            "column_bound_method": column_bound.method,
            "is_jointly_optimal": not self.has_gap and self.column_distance == column_bound.value,
            **self.budget.record(),
            **self.space.constraints,
            **self.notes,
        }
        return Codebook(entries, self.request.labels, provenance=provenance)
