"""From labels to row numbers, and back."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from codebooks._types import Array, Labels

_LISTED = 8


def row_numbers(y: Any, classes: Labels, owner: str = "the codebook") -> Array:
    """Return the position in `classes` of each label in `y`."""
    if isinstance(y, str | bytes) or not isinstance(y, Iterable):
        raise TypeError(f"y must be a sequence of labels, not one label: pass [{y!r}]")
    labels, repeats = y, None
    if hasattr(y, "__array__"):
        labels = np.asarray(y)
        if labels.ndim != 1 and labels.shape[1:] != (1,):
            raise ValueError(f"y must hold one label for each sample, not the shape {labels.shape}")
        labels = labels.ravel()
        if labels.dtype.kind in "biufUS":
            distinct, repeats = np.unique(labels, return_inverse=True)
            labels = distinct.tolist()
    positions = {label: row for row, label in enumerate(classes)}
    try:
        rows = np.array([positions[label] for label in labels], dtype=np.intp)
    except KeyError as missing:
        raise ValueError(
            f"y holds the label {missing.args[0]!r}, which is not among the classes of {owner}: "
            f"{listed(classes)}"
        ) from None
    except TypeError as error:
        raise TypeError(f"y must hold one hashable label for each sample ({error})") from None
    return rows if repeats is None else rows[repeats]


def label_array(classes: Labels) -> Array:
    """Return labels as an array: of objects, unless NumPy has one type that keeps them all."""
    types = {type(label) for label in classes}
    if types in ({np.datetime64}, {np.timedelta64}):
        return np.array(classes)
    if types in ({int}, {float}, {bool}, {str}):
        plain = np.array(classes)
        if tuple(plain.tolist()) == classes:
            return plain
    return np.fromiter(classes, dtype=object, count=len(classes))


def listed(labels: Iterable[Hashable]) -> str:
    """Name some labels in a message."""
    every = list(labels)
    rest = f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else ""
    return ", ".join(map(repr, every[:_LISTED])) + rest


def plain_label(label: Hashable) -> object:
    """Return a label as a value that JSON can hold."""
    return label if isinstance(label, str | int | float | None) else str(label)
