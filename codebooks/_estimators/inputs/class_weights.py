"""Weights of the classes, which only the classifier can apply: its base sees sides."""

from typing import Any

import numpy as np
from sklearn.base import clone

from codebooks._estimators.inputs.samples import LEFT_OUT, positions
from codebooks._types import Array

# How scikit-learn, LightGBM, XGBoost and CatBoost are told to weigh their classes.
_WEIGHINGS = (
    "class_weight",
    "class_weights",
    "auto_class_weights",
    "is_unbalance",
    "scale_pos_weight",
    "priors",
    "class_prior",
)


def is_balanced(model: Any) -> bool:
    """Whether a classifier, its base or an estimator inside that was asked to balance classes."""
    return any(map(_is_balancing, _weighings(model).values()))


def without_class_weights(base: Any) -> Any:
    """Take "balanced" off the base, since the classifier does it. Refuse other weights."""
    weighings = _weighings(base)
    for name, value in weighings.items():
        if not _is_balancing(value):
            raise ValueError(
                f"the base's {name}={value!r} would weigh the sides of each column, not your "
                "classes: drop it, and set ECOCClassifier's class_weight"
            )
    return clone(base).set_params(**dict.fromkeys(weighings)) if weighings else base


def with_class_weights(model: Any, classes: Array, y: Array, weights: Array | None) -> Array | None:
    """Multiply in the weight of each sample's class; `y` holds positions in `classes`."""
    factors = np.ones(len(classes))
    is_named = model.class_weight is not None and not _is_balancing(model.class_weight)
    if balanced := is_balanced(model):
        totals = np.bincount(y, weights, len(classes))
        factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)
    if is_named:
        factors *= _named_factors(model.class_weight, classes)
    return factors[y] * (1 if weights is None else weights) if balanced or is_named else weights


def _weighings(estimator: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] in _WEIGHINGS and not _is_neutral(name, value)
    }


def _is_neutral(name: str, value: Any) -> bool:
    return value is None or value is False or (name.endswith("scale_pos_weight") and value == 1)


def _is_balancing(value: Any) -> bool:
    return isinstance(value, str) and value in ("balanced", "balanced_subsample")


def _named_factors(class_weight: Any, classes: Array) -> Array:
    if not isinstance(class_weight, dict):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}")
    rows = positions(class_weight, classes)
    unnamed = np.setdiff1d(np.arange(len(classes)), rows)
    # A weight for an absent class is ordinary in a cross-validation fold; both is a misprint.
    if LEFT_OUT in rows and len(unnamed):
        raise ValueError(
            f"class_weight names {list(class_weight)[rows.argmin()]!r}, which is not in y, "
            f"and leaves out {classes[unnamed].tolist()[0]!r}, which is"
        )
    factors = np.ones(len(classes))
    factors[rows[rows >= 0]] = np.array(list(class_weight.values()), dtype=float)[rows >= 0]
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.any()):
        raise ValueError(
            f"class_weight must be finite, not negative and not all zero, not {class_weight}"
        )
    return factors
