"""How far the learners err together.

A code corrects errors that are spread over the samples. The same errors, heaped on a few samples,
defeat it (Dietterich and Bakiri, 1995).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._reports.diagnosis.learners import CLEAR
from codebooks._types import Array

# Above this, the correlations are those of evenly spaced columns.
_MOST_CORRELATED = 1024
NOTABLE_RATIO = 1.5
_NOTABLE_CORRELATION = 0.3
_FEWEST_SHARED_ERRORS = 5
_PAIRS_LISTED = 100


class CorrelatedColumns(NamedTuple):
    """Two columns, and the correlation between their learners' errors."""

    first: int
    second: int
    correlation: float


@dataclass(frozen=True)
class Together:
    """The errors as they fell, beside the same errors dealt out independently.

    `counts` and `independent_counts` are the samples by their number of wrong learners.
    `correlations` is the matrix for `columns`.
    """

    variance: float
    independent_variance: float
    is_heaped: bool
    mean_correlation: float
    pairs: list[CorrelatedColumns]
    independent_error: float
    counts: Array
    independent_counts: Array
    columns: Array
    correlations: Array


def measure_together(
    book: Codebook, rows: Array, outputs: Array, rng: np.random.Generator
) -> Together:
    """Measure from the learners' hard `outputs`, for an unlabelled codebook and the true rows."""
    targets = book.matrix[rows]
    covered = targets != 0 if book.kind == "ternary" else np.ones(targets.shape, dtype=bool)
    wrong = (outputs != targets) & covered
    n_covered = covered.sum(axis=0)
    rates = wrong.sum(axis=0) / np.maximum(n_covered, 1)
    # Each column's rate is taken off where it applies, so a ternary code's zeros add no variance.
    surprises = np.subtract(wrong, rates, dtype=np.float32) * covered
    squares = surprises.sum(axis=1, dtype=float) ** 2
    variances = rates * (1 - rates) * n_covered / len(rows)
    variance, independent = float(squares.mean()), float(variances.sum())
    is_clear = variance - independent > CLEAR * squares.std() / math.sqrt(len(rows))
    # What the variance would gain if every two learners' errors had a correlation of 1.
    room = np.sqrt(variances).sum() ** 2 - independent
    mean_correlation = float((variance - independent) / room) if room > 1e-12 else 0.0

    columns = (
        np.linspace(0, book.length - 1, min(book.length, _MOST_CORRELATED)).round().astype(int)
    )
    correlations = _correlations(surprises[:, columns])
    dealt = (rng.random(targets.shape, dtype=np.float32) < rates) & covered
    decoded = book.decode(_with_errors(book, targets, dealt, rng), "hamming", scale="margin")
    return Together(
        variance=variance,
        independent_variance=independent,
        is_heaped=bool(is_clear and variance > NOTABLE_RATIO * independent),
        mean_correlation=mean_correlation,
        pairs=_notable_pairs(correlations, wrong[:, columns], columns, mean_correlation),
        independent_error=float(np.mean(decoded != rows)),
        counts=np.bincount(wrong.sum(axis=1)),
        independent_counts=np.bincount(dealt.sum(axis=1)),
        columns=columns,
        correlations=correlations,
    )


def _correlations(surprises: Array) -> Array:
    products = (surprises.T @ surprises).astype(float)
    sizes = np.sqrt(products.diagonal())
    sizes[sizes == 0] = np.inf
    correlations: Array = (products / sizes / sizes[:, None]).clip(-1, 1)
    return correlations


def _notable_pairs(
    correlations: Array, wrong: Array, columns: Array, usual: float
) -> list[CorrelatedColumns]:
    """List the pairs of columns that err together far more than the usual pair does."""
    marks = wrong.astype(np.float32)
    # The largest of many correlations is large by chance alone.
    chance = (CLEAR + math.sqrt(2 * math.log(correlations.size))) / math.sqrt(len(wrong))
    is_notable = correlations > max(usual, 0) + max(_NOTABLE_CORRELATION, chance)
    is_notable &= marks.T @ marks >= _FEWEST_SHARED_ERRORS
    pairs = np.argwhere(np.triu(is_notable, 1))
    order = np.argsort(-correlations[*pairs.T], kind="stable")[:_PAIRS_LISTED]
    return [
        CorrelatedColumns(int(columns[i]), int(columns[j]), float(correlations[i, j]))
        for i, j in pairs[order]
    ]


def _with_errors(book: Codebook, targets: Array, wrong: Array, rng: np.random.Generator) -> Array:
    """Return hard outputs that are wrong at these places, and random where a class is left out."""
    if book.kind == "q-ary":
        shifts = rng.integers(1, book.alphabet, targets.shape, dtype=np.int32)
        return np.where(wrong, (targets + shifts) % book.alphabet, targets)
    guesses = rng.integers(2, size=targets.shape, dtype=np.int8) * 2 - 1
    return np.where(targets == 0, guesses, np.where(wrong, -targets, targets))
