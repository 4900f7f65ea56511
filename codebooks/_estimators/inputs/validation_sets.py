"""Give each copy of the base the validation set of its own problem, for early stopping."""

from typing import Any

import numpy as np

from codebooks._estimators.inputs.samples import LEFT_OUT, class_labels, take
from codebooks._types import Array


def numbered(params: dict[str, Any], classes: Array) -> dict[str, Any]:
    """Turn validation labels into positions in `classes`. Samples of other classes are dropped."""
    positions = {label: row for row, label in enumerate(classes.tolist())}

    def number(y: Any) -> Array:
        return np.array([positions.get(label, LEFT_OUT) for label in class_labels(y).tolist()])

    return relabelled(params, number)


def relabelled(params: dict[str, Any], relabel: Any) -> dict[str, Any]:
    """Map scikit-learn's ``y_val``, and the labels in XGBoost's and LightGBM's ``eval_set``."""
    changed = dict(params)
    for name, value in params.items():
        step, _, keyword = name.rpartition("__")
        if keyword == "y_val" and value is not None:
            changed[name] = labels = relabel(value)
            for other in ("X_val", "y_val", "sample_weight_val"):
                key = f"{step}__{other}" if step else other
                if changed.get(key) is not None:
                    changed[key] = take(changed[key], np.flatnonzero(labels != LEFT_OUT))
        elif keyword == "eval_set" and value is not None:
            sets = [value] if isinstance(value, tuple) else value
            pairs = (relabelled({"X_val": X, "y_val": y}, relabel) for X, y in sets)
            changed[name] = [(pair["X_val"], pair["y_val"]) for pair in pairs]
    return changed
