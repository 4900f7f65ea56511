"""Targets in which a sample may have several right labels, and how they are scored."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import check_array, check_consistent_length

from codebooks._checks.labels import label_array
from codebooks._checks.validation import check_labels
from codebooks._estimators.inputs.samples import LEFT_OUT, class_labels, positions
from codebooks._learning.samples import check_weights
from codebooks._types import Array


@dataclass(frozen=True)
class LabelSets:
    """Which of `classes` are right for each sample, as a sparse boolean table."""

    classes: Array
    table: Any
    is_multilabel: bool = True

    def over(self, classes: Array) -> Any:
        """Return the table with a column for each of other `classes`."""
        # LEFT_OUT picks the last column, which is empty.
        empty = sparse.csc_array((self.table.shape[0], 1), dtype=bool)
        return sparse.hstack([self.table, empty], format="csc")[:, positions(classes, self.classes)]

    def contain(self, labels: Array) -> Array:
        """Return whether each sample's label is among its right ones."""
        columns = positions(labels, self.classes)
        hits = self.table.tocsr()[np.arange(len(labels)), columns % len(self.classes)]
        return np.asarray(hits & (columns != LEFT_OUT))


def read_label_sets(y: Any, columns: Any = None) -> LabelSets:
    """Read one label for each sample, a collection of labels for each, or an indicator table.

    A table's classes are a data frame's column names, else `columns`, else numbers from 0.
    """
    if y is not None and not sparse.issparse(y):
        rows = y if isinstance(y, list | tuple) else np.asarray(y)
        if _holds_collections(rows):
            binarizer = MultiLabelBinarizer(sparse_output=True)
            table = sparse.csc_array(binarizer.fit_transform(rows), dtype=bool)
            return LabelSets(label_array(check_labels(binarizer.classes_)), table)
    shape = y.shape if sparse.issparse(y) else np.asarray(y).shape
    if len(shape) == 2 and shape[1] > 1:
        return _from_table(y, columns)
    classes, numbers = np.unique(class_labels(y), return_inverse=True)
    entries = np.ones(len(numbers), dtype=bool), (np.arange(len(numbers)), numbers)
    return LabelSets(classes, sparse.csc_array(entries), is_multilabel=False)


def _holds_collections(rows: Any) -> bool:
    if isinstance(rows, np.ndarray) and (rows.ndim != 1 or rows.dtype != object):
        return False
    if not len(rows) or not all(isinstance(row, Set | list | tuple | np.ndarray) for row in rows):
        return False
    if any(isinstance(row, Set) for row in rows) or len({len(row) for row in rows}) > 1:
        return True
    # Rows of one length are a column of labels, or a table if they hold only 0 and 1.
    is_table = len(rows[0]) == 1 or all(entry in (0, 1) for row in rows for entry in row)
    return isinstance(rows, np.ndarray) or not is_table


def _from_table(y: Any, columns: Any) -> LabelSets:
    table = sparse.coo_array(check_array(y, accept_sparse=True, input_name="y"))
    wrong = np.flatnonzero((table.data != 0) & (table.data != 1))
    if len(wrong):
        raise ValueError(
            f"y[{table.row[wrong[0]]}, {table.col[wrong[0]]}] is {table.data[wrong[0]]}, but a "
            "table of labels holds only 0 and 1: to list each sample's labels, give a set for each"
        )
    width = table.shape[1]
    names = y.columns if hasattr(y, "columns") else range(width) if columns is None else columns
    labels = check_labels(names)
    if len(labels) != width:
        raise ValueError(f"y has {width} columns, but there are {len(labels)} classes")
    indicator = sparse.csc_array(table, dtype=bool)
    indicator.eliminate_zeros()
    return LabelSets(label_array(labels), indicator)


def label_set_accuracy(
    y_true: Any, y_pred: Any, *, classes: Any = None, sample_weight: Any = None
) -> float:
    """Return the share of samples whose one predicted label is among their right ones.

    Parameters
    ----------
    y_true : array-like
        For each sample a label, a set of labels, or a row of an indicator table.
    y_pred : array-like of shape (n_samples,)
    classes : array-like, optional
        The label of each column of an indicator table that is not a data frame; 0, 1, ... if
        not given.
    sample_weight : array-like of shape (n_samples,), optional

    See Also
    --------
    label_set_scorer : The same, for `scoring=`.

    References
    ----------
    .. [1] A. Beygelzimer, J. Langford and B. Zadrozny, "Weighted One-Against-All", 2005.

    Examples
    --------
    >>> label_set_accuracy([{"calm", "sad"}, {"happy"}], ["sad", "calm"])
    0.5
    """
    truth, predicted = read_label_sets(y_true, classes), np.asarray(y_pred)
    if predicted.ndim != 1:
        raise ValueError(
            f"y_pred must be one label for each sample, not the shape {predicted.shape}"
        )
    check_consistent_length(truth.table, predicted)
    weights = check_weights(sample_weight, len(predicted))
    return float(np.average(truth.contain(predicted), weights=weights))


def label_set_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Score a fitted classifier by `label_set_accuracy`. Pass it as ``scoring=``."""
    classes = estimator.classes_
    return label_set_accuracy(y, estimator.predict(X), classes=classes, sample_weight=sample_weight)
