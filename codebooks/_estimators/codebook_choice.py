"""Turn a classifier's settings into the codebook that it trains with."""

import functools
import inspect
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from codebooks._checks.numbers import as_numbers
from codebooks._checks.validation import check_count, check_labels
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.matching import matched
from codebooks._codebook.space import Space
from codebooks._estimators.inputs.samples import LEFT_OUT, count, is_pairwise, positions, take
from codebooks._estimators.training import Training
from codebooks._learning.class_means import ClassMeans, class_means
from codebooks._types import Array, Labels
from codebooks.search._assign import assign
from codebooks.search._constructions.binary import usual_length
from codebooks.search._driver import solve
from codebooks.search._request import Likeness, Request
from codebooks.search._run import Budget

_LANDMARKS = 256


def means_to_follow(model: Any, training: Training) -> ClassMeans | None:
    """Return where the classes lie, if they may shape the codebook and X can be had as numbers."""
    is_wanted = model.codebook is None if model.assign == "auto" else model.assign
    if not is_wanted or training.n_classes == 2:
        return None
    features = numeric_features(model.estimator, training.trainer.X, training.y, training.seed)
    if features is not None and training.class_totals.any():
        return class_means(features, training.y, training.n_classes, training.weights)
    if model.assign != "auto":
        raise ValueError(
            "assign=True needs X as numbers, or a Pipeline that makes them as the estimator; "
            "otherwise call codebooks.assign with a confusion matrix"
        )
    return None


def choose_codebook(
    model: Any, classes: Array, training: Training, means: ClassMeans | None
) -> tuple[Codebook, str]:
    """Return a codebook whose rows are the `classes`, and a word for its origin."""
    labels, seed, threads = check_labels(classes), training.seed, effective_n_jobs(model.n_jobs)
    length = None if model.length is None else check_count("length", model.length)
    if model.codebook is not None:
        given = _given(model, classes, length, seed=training.trainer.seed, n_jobs=threads)
        book = matched(given, labels)
        if means is None:
            return book, "given"
        return assign(book, means.confusions(), seed=seed), "assigned"

    # The length shrinks to the number of columns that exist. Two classes have just one.
    options = {name: getattr(model, name) for name in ("distance", "alphabet", "density")}
    request = Request.checked(len(labels), **(options if len(labels) > 2 else {}))
    request = request.with_length(min(length, request.space.most_columns)) if length else request
    if means is None or _takes_every_column(request):
        return Codebook(_remembered_design(request, seed, threads), labels), "designed"
    share = 1.0 if model.distance else training.distance_share()
    request = replace(request, likeness=Likeness("embedding", means.points, share))
    return Codebook(_design(request, seed, threads), labels), "followed"


def _takes_every_column(request: Request) -> bool:
    """Whether there is only one such code, so that the data have nothing to choose."""
    space = Space(request.space.n_classes)
    return request.space == space and (request.length or usual_length(space)) == space.most_columns


def _design(request: Request, seed: int, threads: int) -> Codebook:
    return solve(request, Budget.checked(1.0, None, seed, threads, None))


# A grid search asks for the same design in every fit.
_remembered_design = functools.lru_cache(maxsize=8)(_design)


def _given(model: Any, classes: Array, length: int | None, **offered: Any) -> Codebook:
    given = model.codebook
    if (model.alphabet, model.density, model.distance) != (2, 1, None):
        raise ValueError(
            "alphabet, density and distance say what to design: drop them, or the codebook"
        )
    if isinstance(given, str):
        raise TypeError(
            "codebook must be a Codebook, a matrix, a function such as codebooks.hadamard, "
            f"or None, not the text {given!r}; codebooks.load reads a file"
        )
    if callable(given):
        length = 1 if length and len(classes) == 2 else length
        return as_codebook(_generated(given, check_labels(classes), length, **offered))
    book = as_codebook(given)
    if length not in (None, book.length):
        raise ValueError(f"length is {length}, but the codebook has {book.length} columns")
    if book.is_labelled and classes.dtype.kind in "mM":
        # The codebook may hold its times in another type or unit.
        found = zip(positions(book.classes, classes), book.classes, strict=True)
        return Codebook(book, [label if row == LEFT_OUT else classes[row] for row, label in found])
    return book


def _generated(generator: Any, labels: Labels, length: int | None, **offered: Any) -> Any:
    """Call a function such as `hadamard`, with those `offered` keywords that it leaves open."""
    signature = inspect.signature(generator)
    unbound = signature.parameters.keys() - getattr(generator, "keywords", ())
    options = {name: offered[name] for name in unbound if offered.get(name) is not None}
    arguments = [labels] if length is None else [labels, length]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        call = "codebook(classes)" if length is None else "codebook(classes, length)"
        advice = "set length" if length is None else "leave length as None"
        raise TypeError(f"cannot call {call}: {error}; {advice}") from None
    return generator(*arguments, **options)


def numeric_features(base: Any, X: Any, y: Array, seed: int) -> Any:
    """Return a finite table, dense or sparse, with a row for each sample; or None."""
    if is_pairwise(base):
        # Kernel values or distances to some of the samples serve as features.
        X = take(X, None, np.random.default_rng(seed).permutation(count(X))[:_LANDMARKS])
    features = as_numbers(X)
    if features is None and isinstance(base, Pipeline) and len(base) > 1:
        features = as_numbers(clone(base[:-1]).fit_transform(X, y))
    if features is None and hasattr(X, "select_dtypes"):
        features = as_numbers(_one_hot(X))
    return features


def _one_hot(frame: Any) -> Any:
    import pandas  # type: ignore[import-untyped, import-not-found, unused-ignore]

    return pandas.get_dummies(frame.select_dtypes(["number", "bool", "category"])).astype(float)
