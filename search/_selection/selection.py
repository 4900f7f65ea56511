"""A choice of rows or of columns as it improves, and its record."""

from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from codebooks._bounds.rows import Bound, row_bound, tightest, weight_bound
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.letters import letters_of
from codebooks._distance.pairs import least_distance
from codebooks._types import Array, Labels
from codebooks.search._run import Budget, Reporter

_MEASURED_ENTRIES = 2**36

Part: TypeAlias = Literal["rows", "columns"]


class Selection(Reporter):
    """`kept` numbers rows or columns of the pool. Their row distance is at least `row_distance`.

    `bound` holds for every choice of as many from this pool.
    """

    def __init__(self, pool: Codebook, part: Part, budget: Budget, names: Labels | None) -> None:
        self.pool, self.budget, self._part, self._names = pool, budget, part, names
        self.kept: Array = np.zeros(0, dtype=np.int64)
        self.bound = Bound(pool.length, "length")
        self.notes: dict[str, Any] = {}
        self._distance, self._step = 0, ""

    @property
    def row_distance(self) -> int:
        return self._distance

    def keep(self, kept: Array, row_distance: int, step: str) -> None:
        self.kept, self._distance, self._step = np.sort(kept), row_distance, step

    def limit(self, bound: Bound) -> None:
        self.bound = tightest(self.bound, bound)

    def bound_for(self, n_rows: int) -> Bound:
        """Bound the row distance of so many of the pool's rows, from their shape alone."""
        pool = self.pool
        if pool.kind == "binary" and 0 < (weight := self._shared_weight) < pool.length:
            return weight_bound(n_rows, pool.length, weight)
        return row_bound(n_rows, pool.length, pool.alphabet)

    @cached_property
    def _shared_weight(self) -> int:
        weights = (self.pool.matrix > 0).sum(axis=1)
        return 0 if np.ptp(weights) else int(weights[0])

    def _entries(self) -> Array:
        return self.pool.matrix.take(self.kept, axis=0 if self._part == "rows" else 1)

    def measure(self) -> bool:
        """Find the exact row distance, unless all the pairs would take seconds."""
        entries = self._entries()
        if is_quick := len(entries) * entries.size <= _MEASURED_ENTRIES:
            self._distance = least_distance(entries, self.pool.kind, self.budget.n_jobs)
        return is_quick

    def codebook(self) -> Codebook:
        pool, labels, is_measured = self.pool, self._names, self.measure()
        if labels is None and pool.is_labelled:
            labels = pool.classes
            labels = tuple(labels[row] for row in self.kept) if self._part == "rows" else labels
        # With rows still to be added, a distance at its bound would prove nothing.
        is_full = len(self.kept) == self.notes.get("most_classes", len(self.kept))
        provenance = {
            "method": "select",
            "steps": [self._step],
            self._part: self.kept.tolist(),
            "row_distance": self.row_distance,
            "row_distance_from": "all pairs" if is_measured else "structure",
            "upper_bound": self.bound.value,
            "upper_bound_method": self.bound.method,
            "is_optimal": is_full and self.row_distance == self.bound.value,
            **self.budget.record(),
            **self.notes,
            "selected_from": pool.provenance,
        }
        if letters := letters_of(pool.provenance):
            provenance["symbols"] = letters
        return Codebook(self._entries(), labels, provenance=provenance)
