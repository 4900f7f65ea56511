"""Class labels as JSON, which keeps their types, and as table cells, which only imply them."""

import datetime
import decimal
import fractions
import math
import re
import uuid
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from codebooks._formats.options import FileFormatError
from codebooks._types import Labels

# What the first cell of a header says about the names under it.
CORNERS = CORNER_LABELS, CORNER_TEXT, CORNER_COUNT = "class", "class (text)", "index"

# What a spreadsheet would run as a formula, or take for an empty cell.
_GUARDED = re.compile(r"['\s]*+(?:[-=+@\uff1d\uff0b\uff0d\uff20]|\Z)")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,300}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
_SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]+)?[eE][-+][0-9]{2,3}")

# tag: (type, to JSON, from JSON). A datetime is also a date, so it comes first.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Hashable]]] = {
    "float": (float, str, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "tuple": (
        tuple,
        lambda label: [label_to_json(part) for part in label],
        lambda parts: tuple(label_from_json(part) for part in parts),
    ),
    "frozenset": (
        frozenset,
        lambda label: sorted((label_to_json(part) for part in label), key=repr),
        lambda parts: frozenset(label_from_json(part) for part in parts),
    ),
    "datetime": (datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
    "timedelta": (
        datetime.timedelta,
        lambda label: [label.days, label.seconds, label.microseconds],
        lambda parts: datetime.timedelta(*parts),
    ),
    "datetime64": (np.datetime64, str, np.datetime64),
    "timedelta64": (
        np.timedelta64,
        lambda label: [int(label.astype(np.int64)), np.datetime_data(label.dtype)[0]],
        lambda parts: np.timedelta64(*parts),
    ),
    "decimal": (decimal.Decimal, str, decimal.Decimal),
    "fraction": (fractions.Fraction, str, fractions.Fraction),
    "uuid": (uuid.UUID, str, uuid.UUID),
}


def label_to_json(label: Hashable) -> Any:
    if isinstance(label, np.number | np.bool_) and not isinstance(label, np.timedelta64):
        label = label.item()
    if label is None or isinstance(label, str | int):
        return label
    if isinstance(label, float) and math.isfinite(label):
        return label
    for tag, (label_type, write, read) in _TAGGED.items():
        if isinstance(label, label_type) and read(write(label)) == label:
            return {"type": tag, "value": write(label)}
    raise TypeError(
        f"the class label {label!r}, a {type(label).__name__}, cannot be saved as it is: "
        "use strings, numbers, dates or tuples of them"
    )


def label_from_json(stored: Any) -> Hashable:
    if stored is None or isinstance(stored, str | int | float):
        return stored
    try:
        return _TAGGED[stored["type"]][2](stored["value"])
    except (ArithmeticError, KeyError, TypeError, ValueError):
        raise FileFormatError(f"{stored!r:.60} is not a class label") from None


def labels_as_text(labels: Labels) -> list[str]:
    """Spell each label, for a format that would lose its type."""
    names = [str(label) for label in labels]
    if len(set(names)) < len(names):
        raise ValueError("two class labels differ only in type, as 1 and '1' do: save as .json")
    if found := _UNWRITABLE.search("".join(names)):
        raise ValueError(f"a class label holds the character {found[0]!r}: save as .json")
    return names


def labels_to_cells(labels: Labels) -> tuple[str, list[str]]:
    """Return the header's first cell and the text of each label."""
    names = labels_as_text(labels)
    typed = _typed(names)
    if typed is not None and not any(isinstance(label, str) for label in labels):
        return CORNER_LABELS, names
    cells = ["'" + name if _GUARDED.match(name) else name for name in names]
    return CORNER_LABELS if typed is None else CORNER_TEXT, cells


def labels_from_cells(corner: str | None, cells: Sequence[str]) -> Labels | None:
    """Undo `labels_to_cells`; None where the cells only number the rows."""
    typed = None if corner == CORNER_TEXT else _typed(cells)
    if typed is None:
        return tuple(cell.removeprefix("'") if _GUARDED.match(cell) else cell for cell in cells)
    is_count = corner in (CORNER_COUNT, "", "unnamed: 0") and typed == tuple(range(len(typed)))
    return None if is_count else typed


def _typed(cells: Sequence[str]) -> Labels | None:
    """Read the cells as numbers or booleans, unless that would lose something: 007, 1.10."""
    if sorted(cells[:3]) == ["False", "True"]:
        return tuple(cell == "True" for cell in cells)
    if all(map(_INTEGER.fullmatch, cells)):
        return tuple(map(int, cells))
    numbers: list[float] = []
    for cell in cells:
        if _INTEGER.fullmatch(cell):
            numbers.append(int(cell))
        elif _SCIENTIFIC.fullmatch(cell) or (_DECIMAL.fullmatch(cell) and cell == str(float(cell))):
            numbers.append(float(cell))
        else:
            return None
    return tuple(numbers) if len(set(numbers)) == len(set(cells)) else None
