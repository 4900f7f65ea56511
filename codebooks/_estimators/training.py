"""Train a codebook's columns on the samples, or on a part of them to see how the base does."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from codebooks._codebook.codebook import Codebook
from codebooks._estimators.inputs.samples import LEFT_OUT, take
from codebooks._estimators.learners import Column, Learners, best_response
from codebooks._estimators.linear import fit_ridges, solves_directly
from codebooks._estimators.trainer import Problem, Trainer
from codebooks._learning.held_out import Folds, Trial, with_repeats
from codebooks._learning.maker import USUAL_SHARE, distance_share
from codebooks._learning.samples import Samples, as_counts
from codebooks._types import Array

_FEWEST_IN_FIRST_BATCH = 3


@dataclass
class Training:
    """A trainer, the row of each sample's class, and the samples' weights.

    `weights` are `sample_weight` times the classes' weights.
    """

    trainer: Trainer
    n_classes: int
    y: Array
    sample_weight: Array | None
    weights: Array | None
    is_batch: bool
    trial_error: str | None = None

    @property
    def seed(self) -> int:
        return self.trainer.seed or 0

    @property
    def counts(self) -> Array:
        return as_counts(self.weights, len(self.y))

    @property
    def class_totals(self) -> Array:
        return np.bincount(self.y, self.weights, self.n_classes)

    def fit(self, book: Codebook, rows: Array | None = None, stage: str = "training") -> Learners:
        """Train every column, on all the samples or on some."""
        base, X = self.trainer.base, self.trainer.X
        if book.kind == "binary" and solves_directly(base, X) and not self.trainer.params:
            y, weights = take(self.y, rows), take(self.counts, rows)
            # Each column needs both of its sides.
            if np.ptp(book.matrix[np.unique(y[weights > 0])], axis=0).all():
                self.trainer.say(f"{stage}: {book.length} learners in one solve")
                weights = take(self.weights, rows) if self.weights is not None else None
                ridges = fit_ridges(base, take(X, rows), book.matrix[y], weights)
                return Learners(Column(ridge, np.arange(2)) for ridge in ridges)
        return self.trainer.fit(self._problems(book, rows), book.length, stage)

    def partial_fit(self, book: Codebook, learners: Learners | None) -> Learners:
        if learners is None:
            sides = (np.setdiff1d(column, LEFT_OUT) for column in _sides(book))
            learners = Learners(Column(None, column) for column in sides)
        return self.trainer.partial_fit(self._problems(book), learners)

    def scored(self, book: Codebook, learners: Learners) -> Samples:
        return Samples(self._scores(book, learners), self.y, self.counts)

    def distance_share(self) -> float:
        """Return the part of the best row distance that suits the base."""
        if self.is_batch:
            # No distance is given up for a class that has hardly been seen.
            fewest = np.bincount(self.y, minlength=self.n_classes).min()
            return USUAL_SHARE if fewest >= _FEWEST_IN_FIRST_BATCH else 1.0
        if best_response(self.trainer.base) == "decision_function":
            return USUAL_SHARE
        return distance_share(self.trial, self.y, self.counts, self.n_classes, self.seed)

    def trial(self, book: Codebook) -> Trial | None:
        """Train on most of the samples, the same each time; or None if none can be spared."""
        seen, unseen = self._folds.hold_out()
        if not len(unseen):
            return None
        try:
            return Trial(self._scores(book, self.fit(book, seen, "trial")), unseen, self._copies)
        except (ValueError, IndexError) as error:
            # This is how a base says that it needs every sample, as its neighbours or for folds of
            # its own. If it has another cause, training on all the samples will raise it again.
            self.trial_error = f"{type(error).__name__}: {error}"
            return None

    def out_of_fold(self, book: Codebook, own: Samples, cv: Any, groups: dict[str, Any]) -> Samples:
        """Return scores from columns that never saw their samples."""
        are_ours = isinstance(cv, Integral)
        if are_ours:
            splits = self._folds.splits(cv)
        else:
            every = np.arange(len(self.y))
            given = check_cv(cv).split(self.trainer.X, self.y, **groups)
            splits = [(every[train], every[test]) for train, test in given]
        parts = [
            self._scores(book, self.fit(book, train, f"fold {number} of {len(splits)}"), test)
            for number, (train, test) in enumerate(splits, 1)
        ]
        rows = np.concatenate([test for _, test in splits])
        # Our own folds keep the copies of a sample together.
        copies = self._copies[rows] if are_ours else np.ones(len(rows))
        return with_repeats(own.taken(rows), np.concatenate(parts), copies)

    @property
    def _copies(self) -> Array:
        return self._folds.copies(self.sample_weight)

    @cached_property
    def _folds(self) -> Folds:
        return Folds(self.trainer.X, self.y, self.counts, self.seed)

    def _scores(self, book: Codebook, learners: Learners, rows: Array | None = None) -> Array:
        response = best_response(self.trainer.base, q_ary=book.kind == "q-ary")
        return learners.scores(take(self.trainer.X, rows), response, book)

    def _problems(self, book: Codebook, rows: Array | None = None) -> Iterator[Problem]:
        is_kept = True if rows is None else np.isin(np.arange(len(self.y)), rows)
        for column in _sides(book):
            yield Problem(np.where(is_kept, column[self.y], LEFT_OUT), self.weights, column)


def _sides(book: Codebook) -> Array:
    """Return the side that each class takes in each column, as (columns, classes)."""
    entries = book.matrix.T
    sides = entries if book.kind == "q-ary" else np.where(entries == 0, LEFT_OUT, entries > 0)
    return np.ascontiguousarray(sides, dtype=np.int16)
