"""Get sample weights from the caller to the base estimator, with or without metadata routing."""

import inspect
from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object, process_routing
from sklearn.utils.validation import has_fit_parameter

from codebooks._learning.samples import check_weights
from codebooks._types import Array

_WRAPPED = ("estimator", "regressor", "final_estimator")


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
