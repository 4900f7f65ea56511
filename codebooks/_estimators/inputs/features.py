"""Find numbers in whatever X the base estimator reads, to see which classes are alike."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from codebooks._checks.numbers import as_numbers
from codebooks._estimators.inputs.samples import count, is_pairwise, take
from codebooks._types import Array

_LANDMARKS = 256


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
