"""How the learners' mean error bounds the multi-class error.

The theorems are those of Beygelzimer, Langford and Zadrozny, "Weighted One-Against-All" (2005).
A bound above 1 is returned as it is: true, and of no use. A report says that it is empty.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.validation import check_count, check_real
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.measures import row_distance
from codebooks._reports.audit import generalized_distance
from codebooks._types import Array


@dataclass(frozen=True)
class GuaranteeReport:
    """What a classifier's guarantee comes to on held-out data.

    Attributes
    ----------
    column_errors : tuple of float
        Each learner's error on the samples that its column covers (NaN if none), weighted by
        importance in Weighted One-Against-All.
    mean_error : float
        The error over all columns, as the theorem counts it.
    bound : float
        The most that `hard_error` can be. From 1 upwards it says nothing.
    hard_error : float
        The multi-class error from the learners' hard labels: Hamming decoding, or the expected
        error of one-against-all with random tie-breaking.
    error : float
        The error of the classifier's own ``predict``, which may use soft scores.
    n_samples : int
        The samples counted: those of a class that was seen in training.
    """

    __module__ = "codebooks"

    column_errors: tuple[float, ...]
    mean_error: float
    bound: float
    hard_error: float
    error: float
    n_samples: int

    def __str__(self) -> str:
        known = [error for error in self.column_errors if not math.isnan(error)] or [math.nan]
        return (
            f"column error  {self.mean_error:.1%} ({min(known):.1%} to {max(known):.1%})\n"
            f"bound         {describe_bound(self.bound)}\n"
            f"hard error    {self.hard_error:.1%}\n"
            f"error         {self.error:.1%} of {self.n_samples:,} samples"
        )


def describe_bound(bound: float) -> str:
    if bound < 1:
        return f"{bound:.1%}"
    figure = f"{bound:.1%}" if math.isfinite(bound) else "infinite"
    return f"{figure}, which is empty: no error can pass 100%"


def one_against_all_bound(n_classes: int, error: float) -> float:
    """Bound the error of one-against-all by ``(n - 1) e`` (Theorem 1).

    See Also
    --------
    weighted_one_against_all_bound : About half of this.

    References
    ----------
    .. [1] A. Beygelzimer, J. Langford and B. Zadrozny, "Weighted One-Against-All", 2005.

    Examples
    --------
    >>> one_against_all_bound(11, 0.02)
    0.2
    """
    return (check_count("n_classes", n_classes, 2) - 1) * _check_error(error)


def weighted_one_against_all_bound(n_classes: int, error: float, n_labels: ArrayLike = 1) -> float:
    """Bound the error of Weighted One-Against-All by ``c(n, k) e`` (Theorem 4).

    ``c(n, k)`` is ``n / (k + 1)`` if ``n <= k * k + k``, else ``(n + 1) / (k + 1) - k / n``.

    Parameters
    ----------
    n_classes : int
    error : float
        The learners' error, with each example counted in proportion to its importance.
    n_labels : int or array-like of int, default=1
        The number k of right labels. Given each sample's, ``c(n, k)`` is averaged.

    See Also
    --------
    WeightedOneAgainstAll : The classifier that it bounds.

    References
    ----------
    .. [1] A. Beygelzimer, J. Langford and B. Zadrozny, "Weighted One-Against-All", 2005.

    Examples
    --------
    >>> round(weighted_one_against_all_bound(11, 0.02), 3)
    0.118
    """
    no, yes = importance_weights(n_classes, n_labels)
    share = np.asarray(n_labels) / n_classes
    # c(n, k) is the mean importance of a sample's n binary examples.
    return float(np.mean(share * yes + (1 - share) * no)) * _check_error(error)


def importance_weights(n_classes: int, n_labels: ArrayLike = 1) -> tuple[Any, Any]:
    """Return w0 and w1, the importance of a "no" and of a "yes" for a sample with k labels.

    Among n classes, w0 = n / (k + 1). If n <= k**2 + k then w1 = w0, and otherwise (n - k) / k.

    See Also
    --------
    WeightedOneAgainstAll : The classifier that trains with them.

    References
    ----------
    .. [1] A. Beygelzimer, J. Langford and B. Zadrozny, "Weighted One-Against-All", 2005.

    Examples
    --------
    >>> importance_weights(10)
    (5.0, 9.0)
    """
    n, k = check_count("n_classes", n_classes, 2), np.asarray(n_labels)
    if k.dtype.kind not in "iu":
        raise TypeError(f"n_labels must be an integer, or one for each sample, not {n_labels!r}")
    if k.size == 0 or k.min() < 1 or k.max() > n:
        raise ValueError(f"n_labels must lie from 1 to n_classes={n}, not {k}")
    k = k.astype(float)
    no = n / (k + 1)
    yes = np.where(n <= k * k + k, no, (n - k) / k)
    return (no, yes) if k.ndim else (float(no), float(yes))


def hamming_decoding_bound(book: Codebook | ArrayLike, error: float) -> float:
    """Bound the error of Hamming decoding by ``2 * length * e / distance``.

    A sample is lost only if at least half of the row distance is wrong. For a ternary codebook
    the distance is the generalized one, and `error` must count each zero in a sample's codeword
    as half an error (Allwein, Schapire and Singer, 2000). The bound is then seldom below 1. At
    distance 0 it is infinite.

    See Also
    --------
    diagnose : Measure a trained model, and say why it errs.

    References
    ----------
    .. [1] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", 2000.

    Examples
    --------
    >>> hamming_decoding_bound([[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1]], 0.05)
    0.2
    """
    book, error = as_codebook(book), _check_error(error)
    distance = generalized_distance(book) if book.kind == "ternary" else row_distance(book)
    return 2 * book.length * error / distance if distance else math.inf


def code_report(book: Codebook, rows: Array, outputs: Array, error: float) -> GuaranteeReport:
    """Report on signs or symbols from the learners, for samples whose true rows are given."""
    column_errors, mean_error = learner_errors(book, book.matrix[rows], outputs)
    decoded = Codebook(book.matrix).decode(outputs, "hamming", scale="margin")
    return GuaranteeReport(
        column_errors=column_errors,
        mean_error=mean_error,
        bound=hamming_decoding_bound(book, mean_error),
        hard_error=float(np.mean(decoded != rows)),
        error=error,
        n_samples=len(rows),
    )


def learner_errors(
    book: Codebook, targets: Array, outputs: Array
) -> tuple[tuple[float, ...], float]:
    """Return each learner's error where it applies, and the mean error as the bound counts it."""
    if book.kind == "q-ary":
        wrong, covered = (outputs != targets).astype(float), np.ones(targets.shape, dtype=bool)
    else:
        wrong, covered = (1 - outputs * targets) / 2, targets != 0
    with np.errstate(invalid="ignore"):
        column_errors = wrong.sum(axis=0, where=covered) / covered.sum(axis=0)
    return tuple(column_errors.tolist()), float(wrong.mean())


def one_against_all_report(
    truth: Array, votes: Array, weighted: bool, error: float
) -> GuaranteeReport:
    """Report on boolean tables (samples, classes) of the right labels and the learners' votes."""
    n_samples, n_classes = truth.shape
    n_labels = truth.sum(axis=1)
    no, yes = importance_weights(n_classes, n_labels) if weighted else np.ones((2, n_samples))
    importance = np.where(truth, yes[:, None], no[:, None])
    lost = importance.sum(axis=0, where=truth != votes)
    totals = importance.sum(axis=0)
    mean_error = min(1.0, float(lost.sum() / totals.sum()))
    candidates = votes | ~votes.any(axis=1, keepdims=True)
    return GuaranteeReport(
        column_errors=tuple((lost / totals).tolist()),
        mean_error=mean_error,
        bound=weighted_one_against_all_bound(n_classes, mean_error, n_labels)
        if weighted
        else one_against_all_bound(n_classes, mean_error),
        hard_error=float(np.mean((candidates & ~truth).sum(axis=1) / candidates.sum(axis=1))),
        error=error,
        n_samples=n_samples,
    )


def _check_error(error: float) -> float:
    share = check_real("error", error, allow_zero=True)
    if share > 1:
        raise ValueError(f"error must be a share from 0 to 1, not {error}")
    return share
