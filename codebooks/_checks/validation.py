"""Limits, and the argument checks that every public function shares."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, KeysView, Set, Sized
from typing import Any

import numpy as np

from codebooks._types import Classes, Labels, Seed

MAX_CLASSES = 2**22
MAX_LENGTH = 2**20
MAX_ENTRIES = 2**29
MAX_ALPHABET = 2**15
MAX_NARROW_ALPHABET = 256  # the most symbols that fit in a byte, as the searches need


def check_count(name: str, value: Any, minimum: int = 1, maximum: int | None = None) -> int:
    """Return a Python or NumPy integer as an int, or say what is wrong with it."""
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be an integer, not the boolean {value}")
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not the {type(value).__name__} {value!r}")
    count = int(value)
    if count < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {count}")
    if maximum is not None and count > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, not {count:,}")
    return count


def check_real(name: str, value: Any, *, allow_zero: bool = False) -> float:
    """Return a finite, positive number as a float."""
    if isinstance(value, bool | np.bool_) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not the {type(value).__name__} {value!r}")
    number = float(value)
    if not math.isfinite(number) or number < 0 or (number == 0 and not allow_zero):
        floor = "at least 0" if allow_zero else "above 0"
        raise ValueError(f"{name} must be finite and {floor}, not {value}")
    return number


def check_alphabet(alphabet: Any) -> int:
    return check_count("alphabet", alphabet, 2, MAX_ALPHABET)


def check_size(n_classes: int, length: int) -> None:
    """Refuse a codebook past the limits, before anything is allocated."""
    for amount, limit, unit in (
        (n_classes, MAX_CLASSES, "classes"),
        (length, MAX_LENGTH, "columns"),
        (n_classes * length, MAX_ENTRIES, "entries"),
    ):
        if amount > limit:
            raise ValueError(
                f"a codebook of {n_classes:,} classes and {length:,} columns is too large: "
                f"the limit is {limit:,} {unit}"
            )


def check_labels(classes: Any) -> Labels:
    """Return class labels as a tuple of distinct, hashable Python values."""
    if isinstance(classes, str | bytes) or not isinstance(classes, Iterable):
        raise TypeError(
            "classes must be a count or a sequence of labels, "
            f"not the {type(classes).__name__} {classes!r}"
        )
    if hasattr(classes, "columns"):
        raise TypeError("classes must be one column of labels, such as frame['name'], not a table")
    if isinstance(classes, Set) and not isinstance(classes, KeysView):
        raise TypeError("classes must have an order, and a set has none: pass sorted(classes)")
    if isinstance(classes, Sized) and len(classes) > MAX_CLASSES:
        raise ValueError(f"{len(classes):,} classes are too many: the limit is {MAX_CLASSES:,}")
    labels = tuple(_python_value(label) for label in classes)
    seen = set()
    for label in labels:
        try:
            repeated = label in seen
        except TypeError:
            raise TypeError(f"class labels must be hashable, and {label!r} is not") from None
        if repeated:
            raise ValueError(f"duplicate class label {label!r}: name each class once")
        if isinstance(label, float) and math.isnan(label):
            raise ValueError("a class label is NaN: drop or rename that class")
        seen.add(label)
    return labels


def _python_value(label: Any) -> Any:
    # item() would turn a nanosecond timestamp into a bare integer.
    is_time = isinstance(label, np.datetime64 | np.timedelta64)
    return label.item() if isinstance(label, np.generic) and not is_time else label


def resolve_classes(classes: Classes) -> tuple[int, Labels | None]:
    """Return the number of classes and their labels, or None where only a count was given."""
    if isinstance(classes, numbers.Number | np.bool_):
        return check_count("classes", classes, 2, MAX_CLASSES), None
    labels = check_labels(classes)
    if len(labels) < 2:
        raise ValueError(f"a codebook needs at least 2 classes, not {len(labels)}")
    return len(labels), labels


def make_rng(seed: Seed) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(check_count("seed", seed, 0))


def column_support(n_classes: int, density: Any, alphabet: int) -> int | None:
    """Return the most non-zero entries that `density` allows in a column, or None if dense."""
    share = check_real("density", density)
    if share > 1:
        raise ValueError(f"density must be at most 1, not {density}")
    if share == 1:
        return None
    if alphabet != 2:
        raise ValueError(f"density={density} needs alphabet=2, not {alphabet}: q-ary is dense")
    # The tolerance keeps 0.29 * 100 from rounding down to 28.
    support = min(n_classes - 1, math.floor(share * n_classes + 1e-9))
    if support < 2:
        raise ValueError(
            f"density={density} leaves {support} of {n_classes} classes in a column, and a "
            f"learner needs 2: the minimum is {math.ceil(2e7 / n_classes) / 1e7:.7g}"
        )
    return support
