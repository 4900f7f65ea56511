"""Give each copy of the base the validation sets of its own problem, for early stopping."""

from collections.abc import Callable
from typing import Any

import numpy as np

from codebooks._estimators.inputs.samples import LEFT_OUT, count, take
from codebooks._types import Array

# The fit parameters of scikit-learn, LightGBM, XGBoost and CatBoost that have an entry for each
# validation sample: those that hold the labels, and those that go with them.
_LABELS = ("y_val", "eval_y", "eval_set")
_OTHERS = (
    "X_val",
    "sample_weight_val",
    "eval_X",
    "eval_sample_weight",
    "eval_init_score",
    "sample_weight_eval_set",
    "base_margin_eval_set",
)


def take_params(params: dict[str, Any], rows: Array | None, n_samples: int) -> dict[str, Any]:
    """Select from those fit parameters that have an entry for each training sample."""

    def per_sample(name: str, value: Any) -> bool:
        is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
        return is_array and count(value) == n_samples and not name.endswith(_LABELS + _OTHERS)

    return {name: take(v, rows) if per_sample(name, v) else v for name, v in params.items()}


def relabelled(params: dict[str, Any], relabel: Callable[[Any], Array]) -> dict[str, Any]:
    """Map the validation labels. Samples that become LEFT_OUT are dropped from their set."""
    given = {name: value for name, value in params.items() if value is not None}
    if any(name.endswith("eval_class_weight") for name in given):
        raise ValueError(
            "eval_class_weight would weigh the sides of each column, not your classes: "
            "pass eval_sample_weight"
        )
    changed = dict(params)
    for name in (name for name in given if name.rpartition("__")[2] in _LABELS):
        step = name.removesuffix(name.rpartition("__")[2])
        if name.endswith("eval_set"):
            pairs = _pairs(given[name])
            labels = [relabel(y) for _, y in pairs]
            changed[name] = [
                (_kept(X, y), _kept(y, y)) for (X, _), y in zip(pairs, labels, strict=True)
            ]
        else:
            labels = [relabel(y) for y in _sets(name, given[name])]
            changed[name] = _like(name, given[name], [_kept(y, y) for y in labels])
        for other in given.keys() & {step + keyword for keyword in _OTHERS}:
            changed[other] = _like(
                other, given[other], list(map(_kept, _sets(other, given[other]), labels))
            )
    return changed


def _pairs(eval_set: Any) -> list[Any]:
    match eval_set:
        case tuple((first, _)) if not isinstance(first, tuple):
            pairs = [eval_set]
        case _:
            pairs = list(eval_set) if isinstance(eval_set, list | tuple) else [eval_set]
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise TypeError(
                "each column needs labels of its own, so eval_set must be (X, y) or a list of "
                f"such pairs, not a {type(pair).__name__}"
            )
    return pairs


def _is_one_set(name: str, value: Any) -> bool:
    if name.endswith(("eval_X", "eval_y")):
        return not isinstance(value, tuple)
    return name.endswith("_val")


def _sets(name: str, value: Any) -> Any:
    return [value] if _is_one_set(name, value) else value


def _like(name: str, value: Any, sets: list[Any]) -> Any:
    """Put a value for each set back in the form in which they came."""
    return sets[0] if _is_one_set(name, value) else type(value)(sets)


def _kept(values: Any, labels: Array) -> Any:
    if values is None or LEFT_OUT not in labels:
        return values
    return take(values, np.flatnonzero(labels != LEFT_OUT))
