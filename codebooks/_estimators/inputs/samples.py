"""Count and select samples in whatever container the base estimator reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets

from codebooks._decoding.ranking import slices
from codebooks._types import Array

LEFT_OUT = -1
_SCORES_AT_ONCE = 2**23
_VALIDATION = ("X_val", "y_val", "sample_weight_val", "eval_set")


def is_pairwise(estimator: Any) -> bool:
    """Whether X is a kernel or distance matrix, whose columns are the training samples."""
    return bool(get_tags(estimator).input_tags.pairwise)


def as_samples(X: Any) -> Any:
    """Make the rows of X selectable. Checking its values is left to the base estimator."""
    if X is None or np.isscalar(X):
        raise ValueError(f"X must hold one entry for each sample, not be {X!r}")
    return X if sparse.issparse(X) and X.format == "csc" else indexable(X)[0]


def training_samples(estimator: Any, X: Any, n_labelled: int) -> Any:
    X = as_samples(X)
    if count(X) != n_labelled:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {count(X)} and {n_labelled}"
        )
    if is_pairwise(estimator):
        X = check_array(X, accept_sparse=("csr", "csc"), ensure_all_finite=False)
        if X.shape[0] != X.shape[1]:
            raise ValueError(f"a precomputed X must be a square matrix, not the shape {X.shape}")
    return X


def count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take(X: Any, rows: Array | slice | None, columns: Array | None = None) -> Any:
    """Select samples, and of a pairwise X the training samples too. None selects all."""
    X = X if rows is None else _safe_indexing(X, rows)
    return X if columns is None else X[:, columns]


def take_params(params: dict[str, Any], rows: Array | None, n_samples: int) -> dict[str, Any]:
    """Select from those fit parameters that have an entry for each sample."""

    def per_sample(name: str, value: Any) -> bool:
        is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
        return is_array and count(value) == n_samples and not name.endswith(_VALIDATION)

    return {name: take(v, rows) if per_sample(name, v) else v for name, v in params.items()}


def class_labels(y: Any) -> Array:
    """Return y as one class label for each sample."""
    if y is None:
        raise ValueError("a classifier requires y to be passed, but the target y is None")
    y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
    labels: Array = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    return labels


def check_class_count(classes: Array) -> None:
    if len(classes) < 2:
        raise ValueError(f"y must have at least 2 classes, not 1 class: {classes.tolist()}")


def batches(X: Any, width: int) -> Iterator[Any]:
    """Cut X so that `width` numbers for each sample of a batch take bounded memory."""
    step = max(1, _SCORES_AT_ONCE // width)
    if count(X) <= step:
        return iter([X])
    return (take(X, rows) for rows in slices(count(X), step))
