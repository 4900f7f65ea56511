"""What every estimator that trains copies of a base estimator has in common."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, check_consistent_length, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.validation import check_is_fitted, validate_data

from codebooks._checks.validation import check_count
from codebooks._estimators.inputs.fit_params import relabelled
from codebooks._estimators.inputs.samples import (
    as_samples,
    class_labels,
    count,
    is_pairwise,
    positions,
)
from codebooks._estimators.learners import Column, Learners
from codebooks._estimators.trainer import Trainer
from codebooks._types import Array


class Reduction(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    estimator: Any
    classes_: Array
    _columns: Learners
    # For models that were pickled before there was this parameter.
    verbose: int = 0

    @property
    def estimators_(self) -> list[Any]:
        """The fitted copies of the base; None where the data left a copy nothing to learn."""
        return [column.learner for column in self._columns]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_columns")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__") and not isinstance(self.estimator, type):
            base = get_tags(self.estimator)
            tags.input_tags = base.input_tags
            tags.non_deterministic, tags.no_validation = base.non_deterministic, base.no_validation
            if base.classifier_tags:
                tags.classifier_tags.poor_score = base.classifier_tags.poor_score
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_columns" in state:
            state["_columns"] = [tuple(column) for column in self._columns]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_columns" in state:
            self._columns = Learners(Column(*column) for column in state["_columns"])

    def _router(self, base: Any, *methods: str, keeps_weights: bool = False) -> Any:
        """Route `methods` to the base, whose requests alone decide on their weights."""
        mapping, own = MethodMapping(), BaseEstimator.get_metadata_routing(self)
        for method in methods:
            mapping.add(caller=method, callee=method)
            if not keeps_weights:
                getattr(own, method).requests.pop("sample_weight", None)
        router = MetadataRouter(owner=type(self).__name__).add_self_request(own)
        return router.add(estimator=base, method_mapping=mapping)

    def _training_samples(self, X: Any, n_labelled: int, classes: Array) -> Any:
        """Check the base, and that there is something for it to learn."""
        _check_base(self.estimator)
        if len(classes) < 2:
            raise ValueError(f"y must have at least 2 classes, not 1 class: {classes.tolist()}")
        X = self._samples(X)
        if count(X) != n_labelled:
            raise ValueError(
                f"X and y have inconsistent numbers of samples: {count(X)} and {n_labelled}"
            )
        if is_pairwise(self.estimator) and X.shape[0] != X.shape[1]:
            raise ValueError(f"a precomputed X must be a square matrix, not the shape {X.shape}")
        return X

    def _samples(self, X: Any) -> Any:
        if is_pairwise(self.estimator):
            return check_array(X, accept_sparse=("csr", "csc"), ensure_all_finite=False)
        return as_samples(X)

    def _trainer(
        self, base: Any, X: Any, params: dict[str, Any], classes: Array, seed: int | None
    ) -> Trainer:
        verbose = check_count("verbose", int(self.verbose), 0)
        params = relabelled(params, lambda y: positions(class_labels(y), classes))
        return Trainer(base, X, params, seed, self.n_jobs, verbose)

    def _forget(self) -> None:
        """Drop an earlier fit, so that a failed one cannot leave halves of two."""
        for name in ("_columns", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)

    def _keep(self, columns: Learners, X: Any, *, own_features: bool = False) -> None:
        """Store the fitted columns. Unless the base saw other features, it describes X."""
        self._columns = columns
        learners = [learner for learner in self.estimators_ if learner is not None]
        self._checks_features = own_features or not learners or is_pairwise(self.estimator)
        if self._checks_features:
            validate_data(self, X, skip_check_array=True)
            return
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(learners[0], name):
                setattr(self, name, getattr(learners[0], name))

    def _test_samples(self, X: Any) -> Any:
        # Unless it is to fail, the check would take longer than a linear model's prediction.
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if not self._checks_features:
            return as_samples(X)
        return validate_data(self, self._samples(X), skip_check_array=True, reset=False)

    @staticmethod
    def _known_rows(X: Any, is_known: Array) -> Array:
        """Return the held-out samples that a guarantee speaks of: those of a trained class."""
        check_consistent_length(X, is_known)
        if not is_known.any():
            raise ValueError("y holds none of the classes that were seen in training")
        return np.flatnonzero(is_known)


def _check_base(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise TypeError(f"estimator must be an instance: write {estimator.__name__}()")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "__sklearn_tags__")):
        raise TypeError(
            "estimator must be a scikit-learn estimator (a BaseEstimator with fit), "
            f"not {estimator!r}"
        )
    inner = estimator
    while inner is not None:
        if isinstance(inner, FrozenEstimator):
            raise TypeError(
                "estimator is frozen, but every copy must learn a problem of its own: "
                "pass the estimator that the FrozenEstimator wraps"
            )
        inner = inner[-1] if isinstance(inner, Pipeline) else getattr(inner, "estimator", None)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def seed_of(random_state: Any) -> int | None:
    """Reduce any of scikit-learn's or NumPy's ways to give a seed to an int, or None."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    return None if random_state is None else check_count("random_state", random_state, 0)


def fresh_seed(seed: int | None) -> int:
    """Fall back on NumPy's global stream, as scikit-learn does when there is no seed."""
    return int(np.random.randint(2**31 - 1)) if seed is None else seed  # noqa: NPY002
