"""The state that one search call shares among its stages: budget, best so far and record."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from codebooks._bounds.rows import Bound
from codebooks._checks.validation import check_real, make_rng
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.columns import least_column_distance
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._runtime.progress import Progress, ProgressCallback
from codebooks._runtime.threads import check_jobs
from codebooks._types import Array, Labels, Seed
from codebooks._version import __version__
from codebooks.search._interrupted import Interrupted

# A unit of work is about a nanosecond, but it is counted, never timed.
MILLISECOND = 1_000_000
_MEASURED_WORDS = 2**29


@dataclass
class Budget:
    """The caller's settings, and the clock, which matters only if there is a time limit."""

    effort: float
    time_limit: float | None
    seed: int | None
    rng: np.random.Generator
    n_jobs: int | None
    progress: ProgressCallback | None
    timed_out: bool = False
    started: float = field(default_factory=time.perf_counter)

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
        limit = (
            None if time_limit is None else check_real("time_limit", time_limit, allow_zero=True)
        )
        rng = make_rng(seed)
        number = None if isinstance(seed, np.random.Generator) else int(seed)
        return cls(
            check_real("effort", effort, allow_zero=True), limit, number, rng, n_jobs, progress
        )

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    def work(self, milliseconds: float) -> int:
        return int(min(2**62, self.effort * milliseconds * MILLISECOND))

    def has_time(self) -> bool:
        if self.time_limit is not None and self.elapsed >= self.time_limit:
            self.timed_out = True
        return not self.timed_out


@dataclass(frozen=True)
class Candidate:
    """Trainable entries, and the steps that made them."""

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


class Run:
    """The search for one size of codebook."""

    def __init__(self, space: Space, length: int, budget: Budget, column_floor: int = 1) -> None:
        self.space, self.length, self.budget = space, length, budget
        self.column_floor = column_floor
        self.bound: Bound = space.row_bound(length)
        self.best: Candidate | None = None

    @property
    def row_distance(self) -> int:
        return self.best.row_distance if self.best else 0

    @property
    def light_weight(self) -> int | None:
        """The weight, or that of the rows' complements if it is smaller. Distances are the same."""
        weight = self.space.weight
        return None if weight is None else min(weight, self.length - weight)

    @property
    def has_gap(self) -> bool:
        return self.row_distance < self.bound.value

    def _rank(self, candidate: Candidate) -> tuple[int, ...]:
        floored = min(candidate.column_distance, self.column_floor)
        is_even = self.space.kind == "binary" and candidate.is_even
        ties = is_even, -(candidate.closest_pairs or 0), -candidate.imbalance
        return floored, candidate.row_distance, candidate.column_distance, *ties

    def measure(self, entries: Array, steps: tuple[str, ...], guaranteed: int = 0) -> Candidate:
        """Measure the entries; where all pairs would take seconds, trust their structure."""
        kind, n_jobs = self.space.kind, self.budget.n_jobs
        words = (
            len(entries) ** 2 // 2 * -(-self.length // 64) * (self.space.alphabet - 1).bit_length()
        )
        rows, closest = guaranteed, None
        if not guaranteed or words <= _MEASURED_WORDS:
            pairs = scan(Packed.of(entries, kind), histogram=True, n_jobs=n_jobs)
            rows, closest = pairs.minimum, int(pairs.histogram[pairs.minimum])
        # The groups of a q-ary column are kept even throughout.
        imbalance = 0 if kind == "q-ary" else int(np.abs(entries.sum(axis=0, dtype=np.int32)).sum())
        columns = least_column_distance(entries, kind, n_jobs)
        return Candidate(entries, rows, columns, steps, closest, imbalance)

    def offer(self, candidate: Candidate) -> bool:
        """Keep the candidate if it is trainable, meets the constraints, and is the best so far."""
        if not self.space.admits(candidate.entries):
            return False
        is_trainable = candidate.row_distance > 0 and candidate.column_distance > 0
        if is_trainable and (self.best is None or self._rank(candidate) > self._rank(self.best)):
            self.best = candidate
            return True
        return False

    def report(self, stage: str, fraction: float) -> bool:
        """Tell the caller where we are, and return whether there is time to go on."""
        if self.budget.progress is not None:
            update = Progress(stage, min(1.0, fraction), self.row_distance, self.bound.value)
            self.budget.progress(update)
        return self.budget.has_time()

    def codebook(self, method: str, labels: Labels | None, **extra: Any) -> Codebook:
        if self.best is None:
            raise ValueError(
                f"found no codebook of length={self.length} that separates all "
                f"{self.space.n_classes:,} classes: raise length, density or effort"
            )
        provenance = {
            "method": method,
            "steps": self.best.steps,
            "row_distance": self.best.row_distance,
            "row_distance_from": "all pairs" if self.best.closest_pairs else "structure",
            "column_distance": self.best.column_distance,
            "upper_bound": self.bound.value,
            "upper_bound_method": self.bound.method,
            "is_optimal": not self.has_gap,
            "seed": self.budget.seed,
            "effort": self.budget.effort,
            "time_limit_fired": self.budget.timed_out,
            "version": __version__,
        }
        provenance |= self.space.constraints
        return Codebook(self.best.entries, labels, provenance=provenance | extra)

    @contextmanager
    def interruptible(self, method: str, labels: Labels | None) -> Iterator[None]:
        """Let Ctrl-C carry the best codebook so far to whoever catches it."""
        try:
            yield
        except KeyboardInterrupt:
            if self.best is None:
                raise
            raise Interrupted(self.codebook(method, labels, interrupted=True)) from None
