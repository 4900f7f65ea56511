"""Which classes the errors fall on."""

import math
from typing import Any

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import mean_distance
from codebooks._distance.packed import separates
from codebooks._reports.diagnosis.report import ConfusedPair, Diagnosis, HardClass
from codebooks._types import Array

_LISTED = 1000
_FEWEST_ERRORS = 5
# The chance that random errors would make any pair, or any class, look so bad.
_FALSE_ALARM = 0.001


def measure_classes(book: Codebook, rows: Array, decoded: Array) -> dict[str, Any]:
    """Return the fields of a `Diagnosis` that say where the errors fall."""
    true, given = rows[rows != decoded], decoded[rows != decoded]
    keys = np.minimum(true, given) * book.n_classes + np.maximum(true, given)
    keys, which, errors = np.unique(keys, return_inverse=True, return_counts=True)
    low, high = np.divmod(keys, book.n_classes)
    is_upward = 2 * np.bincount(which, true < given, len(keys)) >= errors
    sizes = np.bincount(rows, minlength=book.n_classes)
    shares = errors / (sizes[low] + sizes[high])
    labels, pairs = book.classes, []
    for index in np.lexsort((-shares, -errors))[:_LISTED]:
        first, second = (low[index], high[index]) if is_upward[index] else (high[index], low[index])
        distance = separates(book.matrix[first], book.matrix[second], book.kind).sum()
        figures = int(errors[index]), float(shares[index]), int(distance)
        pairs.append(ConfusedPair(labels[first], labels[second], *figures))
    return {
        "confused_pairs": pairs,
        "n_confused_pairs": len(keys),
        "mean_distance": mean_distance(book.matrix, book.kind),
        "hard_classes": _hard_classes(book, rows, decoded),
    }


def outstanding_pairs(report: Diagnosis) -> list[ConfusedPair]:
    """Keep the pairs with more errors than they would have if wrong samples went anywhere."""
    n_classes = report.codebook.n_classes
    to_each = report.error / (n_classes - 1)
    n_pairs = min(math.comb(n_classes, 2), report.n_samples * n_classes)
    return [
        pair
        for pair in report.confused_pairs
        if _is_surprising(pair.errors, round(pair.errors / pair.share), to_each, n_pairs)
    ]


def _hard_classes(book: Codebook, rows: Array, decoded: Array) -> list[HardClass]:
    """Return the classes that are wrong far more often than the others, worst first."""
    sizes = np.bincount(rows, minlength=book.n_classes)
    errors = np.bincount(rows[rows != decoded], minlength=book.n_classes)
    found = np.flatnonzero(errors >= _FEWEST_ERRORS)
    found = found[np.lexsort((-errors[found], -errors[found] / sizes[found]))]
    labels, usual, n_seen = book.classes, errors.sum() / len(rows), np.count_nonzero(sizes)
    return [
        HardClass(labels[row], int(errors[row]), int(sizes[row]))
        for row in found
        if _is_surprising(errors[row], sizes[row], usual, int(n_seen))
    ][:_LISTED]


def _is_surprising(errors: int, trials: int, rate: float, n_tried: int) -> bool:
    """Whether `errors` is at least twice what `rate` gives, and too many to be luck."""
    share = errors / trials
    if errors < _FEWEST_ERRORS or share < min(2 * rate, (1 + rate) / 2) or rate == 1:
        return False
    # Chernoff's bound on the binomial tail.
    nats = errors * math.log(share / rate)
    if errors < trials:
        nats += (trials - errors) * math.log((1 - share) / (1 - rate))
    return nats > math.log(n_tried / _FALSE_ALARM)
