"""Measure any codebook against what is possible."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from codebooks._bounds.columns import column_bound
from codebooks._bounds.rows import (
    row_bound,
    trainable_bound,
    trainable_weight_bound,
    weight_bound,
)
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.defects import describe_defects
from codebooks._codebook.measures import occupied
from codebooks._codebook.space import side_sizes
from codebooks._distance.columns import least_column_distance
from codebooks._distance.packed import Packed
from codebooks._distance.pairs import scan
from codebooks._reports.audit_report import AuditReport
from codebooks._runtime.progress import ProgressCallback

_PAIRS_LISTED = 1000
_METRICS = {
    "binary": "columns that differ (Hamming)",
    "ternary": "columns with opposed signs",
    "q-ary": "columns with different symbols (Hamming)",
}


def measured_report(
    book: Codebook | ArrayLike,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> AuditReport:
    """Report every figure of the audit but `design_distance`, which only the searches know."""
    book = as_codebook(book)
    size, labels = (book.n_classes, book.length), book.classes
    rows = scan(Packed.of(book.matrix, book.kind), histogram=True, n_jobs=n_jobs, progress=progress)
    distance, problems = rows.minimum, describe_defects(book, rows)
    is_ternary = book.kind == "ternary"
    support = int(np.count_nonzero(book.matrix, axis=0).max()) if is_ternary else None
    # A matrix that repeats columns can pass the bound for those that do not.
    most_rows = (row_bound if problems else trainable_bound)(*size, book.alphabet, support)
    most_columns = column_bound(*size, book.kind, book.alphabet, distance)
    weights = _row_weights(book)
    weight = weights[0] if weights and 0 < weights[0] == weights[1] < book.length else None
    for_weight = weight_bound if problems else trainable_weight_bound
    most_for_weight = None if weight is None else for_weight(*size, weight)
    return AuditReport(
        n_classes=book.n_classes,
        length=book.length,
        kind=book.kind,
        alphabet=book.alphabet,
        metric=_METRICS[book.kind],
        row_distance=distance,
        row_bound=most_rows.value,
        row_bound_method=most_rows.method,
        is_optimal=distance == most_rows.value > 0,
        generalized_distance=generalized_distance(book) if is_ternary else None,
        correctable_errors=max(0, (distance - 1) // 2),
        column_distance=least_column_distance(book.matrix, book.kind, n_jobs, progress),
        column_bound=most_columns.value,
        column_bound_method=most_columns.method,
        n_closest_pairs=int(rows.histogram[distance]),
        closest_classes=[
            (labels[i], labels[j]) for i, j in islice(rows.pairs_at(distance), _PAIRS_LISTED)
        ],
        column_balance=_column_balance(book),
        histogram=occupied(rows.histogram),
        problems=problems,
        codebook=book,
        row_weights=weights,
        weight_bound=None if most_for_weight is None else most_for_weight.value,
        weight_bound_method=None if most_for_weight is None else most_for_weight.method,
    )


def _row_weights(book: Codebook) -> tuple[int, int] | None:
    if book.kind != "binary":
        return None
    weights = (book.matrix.sum(axis=1, dtype=np.int32) + book.length) // 2
    return int(weights.min()), int(weights.max())


def generalized_distance(book: Codebook) -> float:
    """Return the least (n - u.v)/2 (Allwein, Schapire and Singer, 2000)."""
    signs = book.matrix
    step = max(1, 2**22 // max(book.length, 2048))
    largest = -book.length
    for first in range(0, len(signs), step):
        block = signs[first : first + step].astype(np.float32)
        for start in range(first, len(signs), step):
            products = block @ signs[start : start + step].astype(np.float32).T
            if start == first:
                np.fill_diagonal(products, -book.length)
            largest = max(largest, int(products.max()))
    return (book.length - largest) / 2


def _column_balance(book: Codebook) -> tuple[float, float]:
    # An unused symbol 0 is no side.
    sides = side_sizes(book.matrix, book.kind, int(book.matrix.max()) + 1)[:, -book.alphabet :]
    ratios = sides.min(axis=1) / np.maximum(sides.max(axis=1), 1)
    return float(ratios.min()), float(ratios.max())
