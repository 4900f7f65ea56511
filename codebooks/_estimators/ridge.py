"""Train all the columns of a ridge classifier in one solve."""

import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge, RidgeClassifier

from codebooks._estimators.inputs.samples import take
from codebooks._types import Array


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
