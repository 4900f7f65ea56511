"""Train one copy of the base estimator for each column, and collect the copies' scores."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_regressor
from sklearn.utils.parallel import Parallel, delayed

from codebooks._decoding.class_losses import softmax
from codebooks._estimators.inputs.samples import LEFT_OUT, count, is_pairwise, take, take_params
from codebooks._estimators.inputs.validation_sets import relabelled
from codebooks._estimators.inputs.weights import weight_parameter
from codebooks._types import Array

Response: TypeAlias = Literal["decision_function", "predict_proba", "predict"]

_MOST_COPIES = 100


@dataclass(frozen=True)
class Problem:
    """What one copy is to learn: a side from 0 up, or LEFT_OUT, for each sample.

    `class_sides` has one for each class, to label a validation set with.
    """

    sides: Array
    weights: Array | None = None
    class_sides: Array | None = None


@dataclass(frozen=True)
class Column:
    """A fitted copy of the base, or None if there were not two sides to tell apart.

    The learner's class i is ``sides[i]``, since some learners insist on classes 0, 1, 2...
    A pairwise learner reads only the columns of X that are its `training_rows`.
    """

    learner: Any
    sides: Array
    training_rows: Array | None = None

    def output(self, X: Any, response: Response) -> Array:
        return np.asarray(getattr(self.learner, response)(take(X, None, self.training_rows)))

    def binary_score(self, X: Any, response: Response) -> Array:
        """Return side 1's margin from ``decision_function``, or else its probability."""
        output = self.output(X, response)
        if response == "decision_function":
            return output.ravel()
        return _as_probabilities(output[:, 1] if response == "predict_proba" else output.ravel())

    def chances(self, X: Any, response: Response) -> Array:
        """Return the probability of each of `sides`."""
        output = self.output(X, response)
        if response == "predict":
            return np.asarray(output.reshape(-1, 1) == np.arange(len(self.sides)), dtype=float)
        if response == "predict_proba":
            return _as_probabilities(output)
        logits = output.reshape(len(output), -1).astype(float)
        return softmax(np.hstack([0 * logits, logits]) if logits.shape[1] == 1 else logits)


def _as_probabilities(output: Array) -> Array:
    """Cut off what rounding, or a regressor, puts outside 0 to 1."""
    clipped: Array = output.astype(float).clip(0, 1)
    return clipped


@dataclass(frozen=True)
class Trainer:
    """A base estimator, and what every copy of it is trained on."""

    base: Any
    X: Any
    params: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    n_jobs: int | None = None
    verbose: int = 0

    def fit(self, problems: Iterable[Problem], total: int, stage: str = "training") -> list[Column]:
        tasks = self._announced(self._fit_tasks(problems), total, stage)
        columns: list[Column] = Parallel(n_jobs=self.n_jobs)(tasks)
        return columns

    def partial_fit(self, problems: Iterable[Problem], columns: list[Column]) -> list[Column]:
        keyword = weight_parameter(self.base, "partial_fit")
        updated: list[Column] = Parallel(n_jobs=self.n_jobs)(
            delayed(_partial_fit)(column, learner, self.X, problem, self.params, keyword)
            for problem, column, learner in zip(problems, columns, self._copies(), strict=False)
        )
        return updated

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

    def _fit_tasks(self, problems: Iterable[Problem]) -> Iterator[Any]:
        keyword, pairwise = weight_parameter(self.base), is_pairwise(self.base)
        checked = False
        for problem, learner in zip(problems, self._copies(), strict=False):
            yield delayed(_fit)(learner, self.X, problem, self.params, keyword, pairwise, checked)
            # The copies share their settings, so only the first that is trained need check them.
            checked = checked or bool((problem.sides == 0).any() and (problem.sides > 0).any())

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


def _fit(
    learner: Any,
    X: Any,
    problem: Problem,
    params: dict[str, Any],
    keyword: str | None,
    pairwise: bool,
    checked: bool,
) -> Column:
    rows, sides, params = _select(problem, params, keyword, learner)
    present = np.flatnonzero(np.bincount(sides))
    if problem.weights is not None:
        counted = np.flatnonzero(np.bincount(sides, take(problem.weights, rows)))
        present = counted if len(counted) < 2 else present
    if len(present) < 2:
        return Column(None, present)
    training_rows = rows if pairwise else None
    targets = sides if present[-1] == len(present) - 1 else np.searchsorted(present, sides)
    if problem.class_sides is not None:
        is_taught = np.isin(problem.class_sides, present)
        class_targets = np.where(is_taught, np.searchsorted(present, problem.class_sides), LEFT_OUT)
        params = relabelled(params, class_targets.take)
    with config_context(skip_parameter_validation=checked or None):
        learner.fit(take(X, rows, training_rows), targets, **params)
    return Column(learner, present, training_rows)


def _partial_fit(
    column: Column,
    fresh: Any,
    X: Any,
    problem: Problem,
    params: dict[str, Any],
    keyword: str | None,
) -> Column:
    learner = fresh if column.learner is None else column.learner
    rows, sides, params = _select(problem, params, keyword, learner)
    weightless = problem.weights is not None and not take(problem.weights, rows).any()
    if len(column.sides) < 2 or not len(sides) or weightless:
        return column
    if not is_regressor(learner):
        params = {**params, "classes": np.arange(len(column.sides))}
    learner.partial_fit(take(X, rows), np.searchsorted(column.sides, sides), **params)
    return replace(column, learner=learner)


def _select(
    problem: Problem, params: dict[str, Any], keyword: str | None, learner: Any
) -> tuple[Array | None, Array, dict[str, Any]]:
    """Return the rows that take part (None for all), their sides and their fit parameters."""
    rows = np.flatnonzero(problem.sides != LEFT_OUT) if problem.sides.min() < 0 else None
    if (weights := problem.weights) is not None and keyword is not None:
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


def best_response(base: Any, *, q_ary: bool = False) -> Response:
    """Return the most telling output that the base has."""
    order: list[Response] = ["decision_function", "predict_proba"]
    if q_ary:
        # With "ovo" there is a score for each pair of classes, not for each class.
        by_pair = any(
            name.endswith("decision_function_shape") and value == "ovo"
            for name, value in base.get_params().items()
        )
        order = ["predict_proba"] if by_pair else order[::-1]
    return next((response for response in order if hasattr(base, response)), "predict")


def binary_scores(columns: Sequence[Column], X: Any, response: Response) -> Array:
    """Return (samples, columns) margins or probabilities. A column with no learner abstains."""
    scores = np.empty((len(columns), count(X)))
    checked = None
    for row, column in zip(scores, columns, strict=True):
        if column.learner is None:
            row[:] = 0 if response == "decision_function" else 0.5
            continue
        # For a linear model, looking for NaN costs as much as predicting: once is enough.
        with config_context(assume_finite=checked):
            row[:] = column.binary_score(X, response)
        checked = True if column.training_rows is None else None
    return scores.T


def symbol_scores(columns: Sequence[Column], X: Any, response: Response, alphabet: int) -> Array:
    """Return (samples, columns, alphabet) probabilities."""
    scores = np.zeros((count(X), len(columns), alphabet))
    for index, column in enumerate(columns):
        if column.learner is None:
            scores[:, index] = 1 / alphabet
        else:
            scores[:, index, column.sides] = column.chances(X, response)
    return scores
