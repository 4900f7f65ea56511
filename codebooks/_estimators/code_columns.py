"""A codebook's columns as learning problems, and their scores in and out of fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import check_cv

from codebooks._checks.numbers import fingerprints
from codebooks._checks.validation import check_count
from codebooks._codebook.codebook import Codebook
from codebooks._estimators.columns import (
    Column,
    Problem,
    Response,
    Trainer,
    best_response,
    binary_scores,
    symbol_scores,
)
from codebooks._estimators.inputs.samples import LEFT_OUT, take
from codebooks._learning.choice import Trial
from codebooks._types import Array

Split: TypeAlias = tuple[Array, Array]

_FOLDS = 5
_ONE_IN = 3


def sides_of(book: Codebook) -> Array:
    """Return the side that each class takes in each column, as (columns, classes)."""
    entries = book.matrix.T
    sides = entries if book.kind == "q-ary" else np.where(entries == 0, LEFT_OUT, entries > 0)
    return np.ascontiguousarray(sides, dtype=np.int16)


def scores_of(book: Codebook, columns: list[Column], X: Any, response: Response) -> Array:
    """Return margins, 2p - 1 for a probability p, or a q-ary learner's probabilities."""
    if book.kind == "q-ary":
        return symbol_scores(columns, X, response, book.alphabet)
    scores = binary_scores(columns, X, response)
    return scores if response == "decision_function" else 2 * scores - 1


@dataclass(frozen=True)
class Training:
    """A trainer, and the row of each of its samples' classes."""

    trainer: Trainer
    y: Array
    weights: Array | None
    # The weights without those of the classes: how many copies each sample stands for.
    repeats: Array | None

    @property
    def counts(self) -> Array:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    def problems(self, sides: Array, rows: Array | None = None) -> Iterator[Problem]:
        """Yield each column's problem, on all the samples or on some."""
        is_kept = True if rows is None else np.isin(np.arange(len(self.y)), rows)
        for column in sides:
            yield Problem(np.where(is_kept, column[self.y], LEFT_OUT), self.weights, column)

    def scored(self, book: Codebook, columns: list[Column], rows: Array | None = None) -> Array:
        response = best_response(self.trainer.base, q_ary=book.kind == "q-ary")
        return scores_of(book, columns, take(self.trainer.X, rows), response)

    def out_of_fold(self, book: Codebook, cv: Any, groups: dict[str, Any]) -> tuple[Array, Array]:
        """Return some samples, and their scores from columns that were trained without them."""
        splits, parts = self.splits(cv, groups), []
        for number, (train, test) in enumerate(splits, 1):
            stage = f"fold {number} of {len(splits)} for the decoder"
            columns = self.trainer.fit(self.problems(sides_of(book), train), book.length, stage)
            parts.append(self.scored(book, columns, test))
        return np.concatenate([test for _, test in splits]), np.concatenate(parts)

    def trial(self, book: Codebook) -> Trial | None:
        """Train on most of the samples. Return None if none can be spared."""
        seen, unseen = self.splits(_ONE_IN, {})[0]
        seen = seen[self.counts[seen] > 0]
        unseen = unseen[(self.counts[unseen] > 0) & np.isin(self.y[unseen], self.y[seen])]
        if not len(unseen):
            return None
        try:
            columns = self.trainer.fit(self.problems(sides_of(book), seen), book.length, "trial")
            return Trial(self.scored(book, columns), seen, unseen)
        except Exception:
            # The base may need every sample, for folds of its own say.
            return None

    def novelty(self) -> Array:
        """Return 1 over the number of each sample's copies. All but one would have been seen."""
        return np.asarray(1 / np.bincount(self._ranks, self.repeats).clip(1)[self._ranks])

    @cached_property
    def _ranks(self) -> Array:
        """Number the samples class by class, in random order. Copies of one share its number."""
        rng = np.random.default_rng(self.trainer.seed or 0)
        keys = fingerprints(self.trainer.X, len(self.y), rng)
        order = np.lexsort((keys, self.y, self.counts == 0))
        is_new = (np.diff(keys[order]) != 0) | (np.diff(self.y[order]) != 0)
        ranks = np.empty_like(order)
        ranks[order] = np.append(0, is_new.cumsum())
        return ranks

    def splits(self, cv: Any, groups: dict[str, Any]) -> list[Split]:
        rows = np.arange(len(self.y))
        if not isinstance(cv, str | Integral):
            given = check_cv(cv).split(self.trainer.X, self.y, **groups)
            return [(rows[train], rows[test]) for train, test in given]
        # Unlike StratifiedKFold, this takes classes of any size, and weights equal copies.
        folds = self._ranks % (_FOLDS if isinstance(cv, str) else int(cv))
        return [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]


def check_folds(cv: Any) -> None:
    if isinstance(cv, Real):
        check_count("cv", cv, 2)
    elif isinstance(cv, str) and cv != "auto":
        raise ValueError(f"cv must be 'auto', None, a number of folds or a splitter, not {cv!r}")
