"""Linear learners as one matrix: to train them at once, to score them at once, and to export."""

import copy
import pickle
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import validate_data

from codebooks._estimators.inputs.samples import take
from codebooks._learning.base import Decoder
from codebooks._types import Array


class LinearColumns(NamedTuple):
    """Learners whose margins are ``features @ weights + intercepts``.

    The `transformers` make the features, and `example` is a learner that says which it takes.
    """

    transformers: list[Any]
    example: Any
    weights: Array
    intercepts: Array

    def margins(self, X: Any) -> Array:
        for transformer in self.transformers:
            X = transformer.transform(X)
        X = validate_data(self.example, X, accept_sparse="csr", reset=False)
        margins: Array = X @ self.weights + self.intercepts
        return margins


def as_linear(learners: list[Any]) -> LinearColumns | None:
    """Stack learners of two classes, if they are known to be linear in the same features."""
    trained = {place: _steps(one) for place, one in enumerate(learners) if one is not None}
    if not trained or not all(_is_linear(steps[-1]) for steps in trained.values()):
        return None
    if not _are_equal([steps[:-1] for steps in trained.values()]):
        return None
    *transformers, example = next(iter(trained.values()))
    # In this order of its axes, a sparse sample reads only the rows of its own features.
    weights = np.zeros((example.coef_.shape[-1], len(learners)), example.coef_.dtype)
    intercepts = np.zeros(len(learners))
    for place, (*_, last) in trained.items():
        weights[:, place] = last.coef_.toarray() if sparse.issparse(last.coef_) else last.coef_
        intercepts[place] = np.squeeze(last.intercept_)
    return LinearColumns(transformers, example, weights, intercepts)


def exported(learners: list[Any], decoder: Decoder, classes: Array) -> Pipeline:
    """Return a pipeline of scikit-learn's classes that gives the decoder's logits."""
    if decoder.codebook.kind == "q-ary":
        raise ValueError("export needs a binary or ternary codebook, and this one is q-ary")
    if (linear := as_linear(learners)) is None:
        raise ValueError(
            "export needs one of scikit-learn's linear classifiers as the base, such as LinearSVC, "
            "LogisticRegression or RidgeClassifier. Put transformers before ECOCClassifier in a "
            "Pipeline, unless every column's come out the same. Any model can be pickled"
        )
    if (affine := affine_form(decoder)) is None:
        raise ValueError(
            f"export needs a decoder that is linear in the scores, and {decoder!r} is not: "
            "call refit_decoder('learned', X, y) or refit_decoder('linear') first"
        )
    slopes, offsets = affine[0], affine[1] + linear.intercepts @ affine[0]
    if len(classes) == 2:
        slopes, offsets = np.diff(slopes), np.diff(offsets)

    first, second = TruncatedSVD(len(learners)), LogisticRegression()
    first.components_, first.n_features_in_ = linear.weights.T, len(linear.weights)
    if hasattr(linear.example, "feature_names_in_"):
        first.feature_names_in_ = linear.example.feature_names_in_
    second.coef_, second.intercept_ = slopes.T, offsets
    second.classes_, second.n_features_in_ = classes, len(learners)
    return make_pipeline(*copy.deepcopy(linear.transformers), first, second)


def _steps(estimator: Any) -> list[Any]:
    """Return the fitted estimators that a sample passes through."""
    if type(estimator) in (GridSearchCV, RandomizedSearchCV):
        return _steps(estimator.best_estimator_)
    if type(estimator) is not Pipeline:
        return [estimator]
    *transformers, last = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return transformers + _steps(last)


def _is_linear(learner: Any) -> bool:
    # Having coefficients proves nothing of a method that someone else wrote.
    home = getattr(getattr(learner, "decision_function", None), "__module__", "")
    return home.startswith("sklearn.") and hasattr(learner, "coef_")


def _are_equal(fitted: list[list[Any]]) -> bool:
    try:
        first = pickle.dumps(fitted[0])
        return all(pickle.dumps(other) == first for other in fitted[1:])
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


def solves_directly(base: Any, X: Any) -> bool:
    """Whether the base factorises X, which is the same work whatever its targets."""
    is_ridge = type(base) is RidgeClassifier and not base.positive
    return is_ridge and base.solver in ("auto", "cholesky", "svd") and not sparse.issparse(X)


def fit_ridges(base: Any, X: Any, signs: Array, weights: Array | None) -> list[Any]:
    """Return the copies of the base that each column of `signs` would have trained."""
    joint = Ridge(base.alpha, fit_intercept=base.fit_intercept, solver=base.solver)
    joint.fit(X, signs, weights)
    # One sample on both sides gives a copy its other fitted attributes, at no cost.
    template = RidgeClassifier().fit(take(X, np.zeros(2, int)), [0, 1])
    template.set_params(**base.get_params())
    template.solver_ = joint.solver_
    learners = [copy.copy(template) for _ in signs.T]
    intercepts = np.broadcast_to(joint.intercept_, len(learners))
    for learner, row, bias in zip(learners, np.atleast_2d(joint.coef_), intercepts, strict=True):
        learner.coef_ = np.array(row).reshape(template.coef_.shape)
        learner.intercept_ = np.array([bias])
    return learners


def affine_form(decoder: Decoder) -> tuple[Array, Array] | None:
    """Return slopes and offsets such that the logits are ``margins @ slopes + offsets``; or None.

    A learned decoder has this form, and so have a few of the losses.
    """
    length = decoder.codebook.length
    offsets = decoder.logits(np.zeros((1, length)), scale="margin")[0]
    slopes = decoder.logits(np.eye(length), scale="margin") - offsets
    # Every other decoder bends somewhere between these sizes of score.
    margins = (
        np.random.default_rng(0).normal(size=(32, length)) * np.geomspace(0.1, 100, 32)[:, None]
    )
    misfit = decoder.logits(margins, scale="margin") - (margins @ slopes + offsets)
    scale = np.abs(margins) @ (np.abs(slopes) + np.abs(offsets))
    return (slopes, offsets) if (np.abs(misfit) <= 1e-9 * scale).all() else None
