"""Match a codebook's rows to the classes that a data set has."""

import warnings
from typing import Any

import numpy as np

from codebooks._checks.labels import listed, row_numbers
from codebooks._codebook.codebook import Codebook
from codebooks._types import Array, Labels


def matched(book: Codebook, labels: Labels) -> Codebook:
    """Return a row for each of `labels`: by name if the codebook has names, else in order."""
    matrix = book.matrix[_rows(book, labels)]
    _check_separates(matrix, book, labels)
    return Codebook(matrix, labels, provenance=book.provenance)


def _rows(book: Codebook, labels: Labels) -> Array:
    if book.is_labelled:
        return row_numbers(labels, book.classes)
    sizes = f"the codebook has {book.n_classes} rows, but y has {len(labels)} classes"
    if book.n_classes < len(labels):
        raise ValueError(
            f"{sizes}: a codebook needs a row for each class, and a column per learner"
        )
    if book.n_classes == len(labels):
        return np.arange(len(labels))
    numbered = set(labels) <= set(range(book.n_classes))
    warnings.warn(
        f"{sizes}; they take "
        + ("the rows of their numbers" if numbered else "the first rows, in sorted order")
        + ". Codebook(matrix, classes) matches rows by label",
        stacklevel=6,
    )
    return np.array(labels, dtype=np.intp) if numbered else np.arange(len(labels))


def _check_separates(matrix: Array, book: Codebook, labels: Labels) -> None:
    if book.kind == "q-ary":
        separates = (matrix != matrix[0]).any()
    else:
        separates = ((matrix.min(axis=0) < 0) & (matrix.max(axis=0) > 0)).any()
    if not separates:
        raise ValueError(f"no column of the codebook separates any of the classes {listed(labels)}")
    owners: dict[bytes, Any] = {}
    for label, word in zip(labels, matrix, strict=True):
        first = owners.setdefault(word.tobytes(), label)
        if first != label:
            warnings.warn(
                f"classes {first!r} and {label!r} have the same codeword, so no learner tells "
                "them apart; codebooks.audit lists a codebook's problems",
                stacklevel=6,
            )
            return
