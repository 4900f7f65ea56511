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


def is_balanced(base: Any) -> bool:
    """Whether the base, or an estimator inside it, was asked to balance its classes."""
    return any(map(_is_balancing, _weighings(base).values()))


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


def _weighings(base: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in base.get_params().items()
        if name.rpartition("__")[2] in _WEIGHINGS and not _is_neutral(name, value)
    }


def _is_neutral(name: str, value: Any) -> bool:
    return value is None or value is False or (name.endswith("scale_pos_weight") and value == 1)


def _is_balancing(value: Any) -> bool:
    return isinstance(value, str) and value in ("balanced", "balanced_subsample")


def class_factors(class_weight: Any, classes: Array, totals: Array) -> Array:
    """Return each class's weight. `totals` has the weight of its samples."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        mean = totals.sum() / np.count_nonzero(totals)
        return np.asarray(mean / np.where(totals > 0, totals, np.inf))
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
