"""Count and select samples in whatever container the base estimator reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets

from codebooks._checks.labels import listed
from codebooks._checks.validation import check_labels
from codebooks._types import Array

LEFT_OUT = -1
_SCORES_AT_ONCE = 2**23


def is_pairwise(estimator: Any) -> bool:
    """Whether X is a kernel or distance matrix, whose columns are the training samples."""
    return bool(get_tags(estimator).input_tags.pairwise)


def as_samples(X: Any) -> Any:
    """Make the rows of X selectable. Checking its values is left to the base estimator."""
    if X is None or np.isscalar(X):
        raise ValueError(f"X must hold one entry for each sample, not be {X!r}")
    is_ready = isinstance(X, np.ndarray) or (sparse.issparse(X) and X.format in ("csr", "csc"))
    return X if is_ready else indexable(X)[0]


def count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take(X: Any, rows: Array | slice | None, columns: Array | None = None) -> Any:
    """Select samples, and of a pairwise X the training samples too. None selects all."""
    X = X if rows is None else _safe_indexing(X, rows)
    return X if columns is None else X[:, columns]


def class_labels(y: Any) -> Array:
    """Return y as one class label for each sample."""
    if y is None:
        raise ValueError("a classifier requires y to be passed, but the target y is None")
    y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
    labels: Array = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    return labels


def positions(labels: Any, classes: Array) -> Array:
    """Return each label's position in `classes`, or LEFT_OUT."""
    if classes.dtype.kind in "mM":
        # Equal times compare equal only in one unit.
        labels = np.array(list(labels), dtype=classes.dtype.kind + "8")
        unit = np.result_type(labels, classes)
        labels, classes = labels.astype(unit), classes.astype(unit)
    known = {label: row for row, label in enumerate(classes.tolist())}
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return np.array([known.get(label, LEFT_OUT) for label in labels], dtype=np.intp)


def class_rows(y: Any, classes: Array) -> Array:
    """Return the position of each sample's class, which must be among `classes`."""
    rows = positions(y := class_labels(y), classes)
    if LEFT_OUT in rows:
        raise ValueError(
            f"y holds the label {listed(check_labels(y[rows == LEFT_OUT][:1]))}, which is not "
            f"among the model's classes: {listed(check_labels(classes))}"
        )
    return rows


def batches(X: Any, width: int) -> Iterator[Any]:
    """Cut X so that `width` numbers for each sample of a batch take bounded memory."""
    step = max(1, _SCORES_AT_ONCE // width)
    if count(X) <= step:
        return iter([X])
    return (take(X, slice(start, start + step)) for start in range(0, count(X), step))
