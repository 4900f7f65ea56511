"""Train one copy of the base estimator for each of some problems."""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.utils.parallel import Parallel, delayed

from codebooks._estimators.inputs.fit_params import relabelled, take_params, weight_parameter
from codebooks._estimators.inputs.samples import LEFT_OUT, is_pairwise, take
from codebooks._estimators.learners import Column, Learners
from codebooks._types import Array

_MOST_COPIES = 100


class Problem(NamedTuple):
    """What one copy is to learn: a side from 0 up, or LEFT_OUT, for each sample.

    `class_sides` has one for each class, to label a validation set with.
    """

    sides: Array
    weights: Array | None = None
    class_sides: Array | None = None


@dataclass(frozen=True)
class Trainer:
    """A base estimator, and what every copy of it is trained on."""

    base: Any
    X: Any
    params: dict[str, Any]
    seed: int | None
    n_jobs: int | None
    verbose: int

    def fit(self, problems: Iterable[Problem], total: int, stage: str = "training") -> Learners:
        tasks = (
            delayed(_fit)(learner, self.X, problem, self.params)
            for problem, learner in zip(problems, self._copies(), strict=False)
        )
        return Learners(Parallel(n_jobs=self.n_jobs)(self._announced(tasks, total, stage)))

    def partial_fit(self, problems: Iterable[Problem], columns: Learners) -> Learners:
        tasks = (
            delayed(_partial_fit)(column, fresh, self.X, problem, self.params)
            for problem, column, fresh in zip(problems, columns, self._copies(), strict=False)
        )
        return Learners(Parallel(n_jobs=self.n_jobs)(tasks))

    def say(self, news: str) -> None:
        if self.verbose:
            print(f"[codebooks] {news}", file=sys.stderr, flush=True)

    def _announced(self, tasks: Iterable[Any], total: int, stage: str) -> Iterator[Any]:
        """Say which learner joblib starts: at most once a second, unless `verbose` is above 1."""
        start, next_due = time.monotonic(), 0.0
        for number, task in enumerate(tasks, 1):
            elapsed = time.monotonic() - start
            if elapsed >= next_due or number == total or self.verbose > 1:
                self.say(f"{stage}: learner {number} of {total}, after {elapsed:.0f} s")
                next_due = elapsed + 1
            yield task

    def _copies(self) -> Iterator[Any]:
        """Yield clones. With a seed, each gets its own wherever the base has none."""
        settings = {} if self.seed is None else self.base.get_params()
        unseeded = [
            name
            for name, value in settings.items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        rng = np.random.default_rng(self.seed)
        while True:
            seeds = {name: int(rng.integers(2**31 - 1)) for name in unseeded}
            yield clone(self.base).set_params(**seeds) if seeds else clone(self.base)


def _fit(learner: Any, X: Any, problem: Problem, params: dict[str, Any]) -> Column:
    rows, sides, params = _select(problem, params, learner, "fit")
    present = np.flatnonzero(np.bincount(sides))
    if problem.weights is not None:
        counted = np.flatnonzero(np.bincount(sides, take(problem.weights, rows)))
        present = counted if len(counted) < 2 else present
    if len(present) < 2:
        return Column(None, present)
    training_rows = rows if is_pairwise(learner) else None
    targets = np.searchsorted(present, sides)
    if problem.class_sides is not None:
        is_taught = np.isin(problem.class_sides, present)
        class_targets = np.where(is_taught, np.searchsorted(present, problem.class_sides), LEFT_OUT)
        params = relabelled(params, class_targets.take)
    learner.fit(take(X, rows, training_rows), targets, **params)
    return Column(learner, present, training_rows)


def _partial_fit(
    column: Column, fresh: Any, X: Any, problem: Problem, params: dict[str, Any]
) -> Column:
    learner = fresh if column.learner is None else column.learner
    rows, sides, params = _select(problem, params, learner, "partial_fit")
    weightless = problem.weights is not None and not take(problem.weights, rows).any()
    if len(column.sides) < 2 or not len(sides) or weightless:
        return column
    if not is_regressor(learner):
        params = {**params, "classes": np.arange(len(column.sides))}
    learner.partial_fit(take(X, rows), np.searchsorted(column.sides, sides), **params)
    return column._replace(learner=learner)


def _select(
    problem: Problem, params: dict[str, Any], learner: Any, method: str
) -> tuple[Array | None, Array, dict[str, Any]]:
    """Return the rows that take part (None for all), their sides and their fit parameters."""
    rows = np.flatnonzero(problem.sides != LEFT_OUT) if problem.sides.min() < 0 else None
    if (weights := problem.weights) is not None and (keyword := weight_parameter(learner, method)):
        params = {**params, keyword: weights}
    elif weights is not None:
        # Bagging gives its draws as weights to any estimator that has the argument, as ours do.
        if (weights % 1).any() or weights.mean() > _MOST_COPIES:
            raise TypeError(
                f"{type(learner).__name__} takes no sample_weight, which sample_weight and "
                "class_weight need unless they are small whole numbers: "
                "wrap it in codebooks.Costing"
            )
        copies = np.where(problem.sides == LEFT_OUT, 0, weights).astype(np.intp)
        rows = np.repeat(np.arange(len(weights)), copies)
    sides = (problem.sides if rows is None else problem.sides[rows]).astype(np.intp)
    return rows, sides, take_params(params, rows, len(problem.sides))
