"""Get sample weights, validation sets and other fit parameters to each copy of the base."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing
from sklearn.utils.validation import has_fit_parameter

from codebooks._estimators.inputs.samples import LEFT_OUT, count, take
from codebooks._learning.samples import check_weights
from codebooks._types import Array

_WRAPPED = ("estimator", "regressor", "final_estimator")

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


def is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def weight_parameter(estimator: Any, method: str = "fit") -> str | None:
    """Return the keyword by which an estimator takes sample weights, if it has one."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = weight_parameter(last, method)
        return inner and ("sample_weight" if is_routing() else f"{step}__{inner}")
    parameters = inspect.signature(getattr(estimator, method)).parameters
    if "sample_weight" in parameters and not hasattr(estimator, "named_estimators"):
        return "sample_weight"
    if is_routing() and get_routing_for_object(estimator).consumes(method, ["sample_weight"]):
        return "sample_weight"
    # A wrapper such as GridSearchCV or VotingClassifier hands its keywords on.
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    members = [getattr(estimator, name, None) for name in _WRAPPED]
    ensemble = [pair[1] for pair in getattr(estimator, "estimators", ()) if isinstance(pair, tuple)]
    keywords = {weight_parameter(one, method) for one in members + ensemble if hasattr(one, method)}
    # An ensemble hands on no other keyword, such as the one that a pipeline would need.
    keywords |= {"sample_weight"} if ensemble else set()
    return keywords.pop() if len(keywords) == 1 else None


def route(
    owner: Any, base: Any, method: str, n_samples: int, sample_weight: Any, params: dict[str, Any]
) -> tuple[Array | None, dict[str, Any]]:
    """Return the caller's sample weights, and the other parameters meant for the base."""
    given = params if sample_weight is None else {**params, "sample_weight": sample_weight}
    if not given:
        return None, {}
    if is_routing():
        given = process_routing(owner, method, **given).estimator[method]
    others = dict(given)
    weights = others.pop("sample_weight", None)
    if weights is None:
        weights = others.pop(weight_parameter(base, method) or "sample_weight", None)
    return check_weights(weights, n_samples), others


def route_groups(owner: Any, params: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the parameters for the owner's splitter, and those that `route` is to have."""
    if not is_splitter(owner.cv) or not params:
        return {}, params
    if is_routing():
        return dict(process_routing(owner, "fit", **params).splitter.split), params
    groups = {name: value for name, value in params.items() if name == "groups"}
    is_shared = hasattr(owner.estimator, "cv") or has_fit_parameter(owner.estimator, "groups")
    return groups, {name: params[name] for name in params if is_shared or name not in groups}


def is_splitter(cv: Any) -> bool:
    return hasattr(cv, "get_n_splits")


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
