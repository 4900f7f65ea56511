"""Turn whatever a user calls a matrix into validated entries of one kind, and their labels."""

import numbers
import os
from collections.abc import Sized
from typing import Any

import numpy as np

from codebooks._checks.labels import listed
from codebooks._checks.validation import MAX_ALPHABET, check_labels, check_size
from codebooks._types import Array, Kind, Labels

# What pandas calls the labels of a saved file, if it is not told that they are the index.
_LABEL_HEADINGS = ("Unnamed: 0", "class")


def normalise(matrix: Any) -> tuple[Array, Kind]:
    """Return a fresh C-ordered copy (int8, or int16 if q-ary) and its kind."""
    values = _as_numbers(matrix)
    if values.dtype.kind == "f":
        _refuse(values, np.isnan(values), "NaN is not an entry")
        _refuse(values, values != np.floor(values), "entries are whole numbers, not fractions")
    lowest, highest = values.min(), values.max()
    if lowest < -1 or highest >= MAX_ALPHABET:
        outside = (values < -1) | (values > MAX_ALPHABET - 1)
        _refuse(values, outside, f"entries are -1, 0 and +1, or symbols 0 to {MAX_ALPHABET - 1}")
    if highest > 1:
        if lowest < 0:
            _refuse(values, values > 1, "a codebook that uses -1 holds only -1, 0 and +1")
        return values.astype(np.int16, order="C"), "q-ary"
    signs = values.astype(np.int8, order="C")
    if lowest >= 0:
        signs *= 2
        signs -= 1
    return signs, "binary" if signs.all() else "ternary"


def symbols_of(entries: Array) -> range:
    """Return the symbols of a q-ary matrix. Where none is 0, they are counted from 1."""
    return range(min(1, int(entries.min())), int(entries.max()) + 1)


def _as_numbers(matrix: Any) -> Array:
    if hasattr(matrix, "toarray"):
        check_size(*matrix.shape)
        matrix = matrix.toarray()
    if isinstance(matrix, list | tuple):
        _check_rows(matrix)
    values = np.asarray(matrix)
    if values.ndim == 0:
        given = f"not the {type(matrix).__name__} given{_hint(matrix)}"
        raise TypeError(f"matrix must be a table of numbers, {given}")
    if values.ndim != 2:
        raise ValueError(f"matrix must have 2 dimensions (classes x columns), not {values.ndim}")
    if values.shape[0] < 2:
        raise ValueError(f"a codebook needs at least 2 classes (rows), not {values.shape[0]}")
    if values.shape[1] < 1:
        raise ValueError("a codebook needs at least 1 column, not 0")
    check_size(*values.shape)
    if values.dtype.kind in "biuf":
        return values
    for (row, column), entry in np.ndenumerate(np.asarray(matrix, dtype=object)):
        if not isinstance(entry, numbers.Real | np.bool_):
            raise TypeError(f"matrix[{row}, {column}] is {entry!r}, which is not a real number")
    return values.astype(float)


def _hint(given: Any) -> str:
    if isinstance(given, str | os.PathLike):
        return ": codebooks.load reads a file"
    if isinstance(given, int):
        return ": design(classes, length) makes a codebook, and a classifier takes length="
    if hasattr(given, "coefficients"):
        return ": a decoder has a .codebook, and save_decoder writes all of it"
    return ": a fitted classifier has a .codebook_" if hasattr(given, "fit") else ""


def _check_rows(rows: list[Any] | tuple[Any, ...]) -> None:
    lengths = [len(row) if isinstance(row, Sized) else 1 for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            raise ValueError(
                f"matrix is ragged: row {index} has {length} entries and row 0 has {lengths[0]}"
            )
    check_size(len(lengths), max(lengths, default=0))


def _refuse(values: Array, wrong: Array, rule: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise ValueError(f"matrix[{row}, {column}] is {values[row, column]}: {rule}")


def is_frame(matrix: Any) -> bool:
    return hasattr(matrix, "columns") and hasattr(matrix, "index")


def index_labels(frame: Any) -> Labels | None:
    """Return the frame's index, or None if that only numbers the rows."""
    for heading, values in frame.items():
        if heading in _LABEL_HEADINGS or (len(values) and isinstance(values.iloc[0], str)):
            raise TypeError(
                f"the frame's column {heading!r} does not hold entries: if it names the classes, "
                f"pass frame.set_index({heading!r}). codebooks.load reads a file as it is"
            )
    index = frame.index
    if index.is_unique:
        labels = check_labels(index.tolist())
        return None if labels == tuple(range(len(labels))) else labels
    # Joining numbered frames repeats their numbers.
    if index.dtype.kind in "iu":
        return None
    raise ValueError(
        f"the frame's index repeats {listed(index[index.duplicated()].unique())}: name each class "
        "once, or pass frame.to_numpy() to number the rows"
    )


def check_same_order(frame: Any, labels: Labels) -> None:
    """Refuse to give a frame's own labels to other rows than those that carry them."""
    index = tuple(frame.index.tolist())
    if index not in (labels, tuple(range(len(index)))) and set(index) == set(labels):
        raise ValueError(
            "classes has the labels of the frame's index in another order: pass "
            "frame.loc[classes] to reorder the rows, or frame.to_numpy() to rename them"
        )
