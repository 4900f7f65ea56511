"""What a reader found in a file, and the checks that turn it into a codebook."""

import collections
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from codebooks._checks.validation import MAX_ALPHABET, MAX_NARROW_ALPHABET, check_size
from codebooks._codebook.codebook import Codebook
from codebooks._formats.options import FileFormatError, ReadOptions, parsing
from codebooks._types import Array, Labels

# Room for the most entries that a codebook may have, as text with labels.
MAX_FILE_BYTES = 2**32

_FOR_REALS = "to take the signs of real numbers, pass signs=True (--signs)"
_FOR_IDS = "if it is an id or a packed word, name the entries with column= (--column)"
_FOR_SYMBOLS = "for a q-ary codebook pass kind='q-ary' (--kind q-ary)"


@dataclass
class Reading:
    matrix: Array  # oriented as in the file
    classes: Labels | int | None = None
    entries_from: str = "entries from the array"
    labels_from: str = ""
    ignored: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()  # of a table's rows
    first_column: int = 0  # of a table's entries
    may_have_strays: bool = False  # it was typed, and nothing in it says that it is q-ary
    is_ours: bool = False  # `save` wrote it, so nothing was guessed
    symbols: str = ""  # the letters that 0, 1, 2, ... stand for
    kind: str | None = None  # as stored in the file, like the provenance
    provenance: dict[str, Any] | None = None

    def account(self) -> str:
        labels = f"labels from {self.labels_from}" if type(self.classes) is tuple else "no labels"
        return f"{labels}, {self.entries_from}; ignored {' and '.join(self.ignored) or 'nothing'}"

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {row + 1}"

    def refuse(self, wrong: Array, reason: str) -> None:
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), wrong.shape[1])
            place = f"{self.place(row)}, column {self.first_column + column + 1}"
            raise FileFormatError(f"{place}: {self.matrix[row, column]:g} {reason}")


def check_file_size(n_bytes: int) -> None:
    if n_bytes > MAX_FILE_BYTES:
        raise FileFormatError(f"the file is too large: the limit is {MAX_FILE_BYTES:,} bytes")


def check_shape(shape: Sequence[int], options: ReadOptions) -> None:
    with parsing():
        check_size(*(shape[::-1] if options.transpose else shape))


def build(reading: Reading, options: ReadOptions) -> Codebook:
    if options.signs and (reading.matrix < 0).any():
        reading.matrix = np.sign(reading.matrix)
        reading.entries_from += ", by their signs"
    _check_entries(reading, options)
    if isinstance(reading.classes, tuple) and len(set(reading.classes)) < len(reading.classes):
        _settle_repeats(reading, reading.classes, options)
    matrix, classes = reading.matrix.T if options.transpose else reading.matrix, reading.classes
    count = len(classes) if isinstance(classes, tuple) else classes
    if count == matrix.shape[1] != len(matrix):
        change = f"{'drop' if options.transpose else 'pass'} transpose=True (--transpose)"
        raise FileFormatError(f"its {count} classes lie the other way: {change}")
    record = {"read": reading.account()} | ({"symbols": reading.symbols} if reading.symbols else {})
    with parsing():
        book = Codebook(matrix, classes, provenance=reading.provenance or record)
    if unmet := [kind for kind in (reading.kind, options.kind) if kind not in (None, book.kind)]:
        raise FileFormatError(f"the matrix is {book.kind}, not {unmet[0]}")
    return book


def _check_entries(reading: Reading, options: ReadOptions) -> None:
    """Refuse what is no entry, and what would quietly make a codebook of another kind."""
    matrix, refuse = reading.matrix, reading.refuse
    if matrix.dtype.kind == "f":
        refuse(np.isnan(matrix), "is not a number")
        hint = "there are no negative ones to take signs of" if options.signs else _FOR_REALS
        refuse(matrix != np.floor(matrix), f"is a fraction, and entries are whole numbers; {hint}")
    lowest, highest = float(matrix.min(initial=0)), float(matrix.max(initial=0))
    if lowest < -1 or (lowest < 0 and highest > 1):
        wrong = matrix < -1 if lowest < -1 else min(matrix > 1, matrix < 0, key=np.count_nonzero)
        refuse(wrong, f"does not fit: entries are -1, 0 and +1, or symbols from 0; {_FOR_REALS}")
    if highest >= MAX_ALPHABET:
        refuse(matrix == highest, f"is no symbol from 0 to {MAX_ALPHABET - 1}; {_FOR_IDS}")
    if highest > 1 and reading.may_have_strays and options.kind != "q-ary":
        # No code needs more symbols than it has classes.
        is_wide = np.count_nonzero(matrix.max(axis=0) > 1) > 1  # not one column beside flags
        least = MAX_NARROW_ALPHABET if is_wide else 10 if matrix.min() > 9 else 100
        if highest >= max(*matrix.shape, least):
            refuse(matrix == highest, f"is a strangely large symbol; {_FOR_IDS}; {_FOR_SYMBOLS}")
        wrong = matrix > 1
        spread = min(np.count_nonzero(wrong.any(axis)) for axis in (0, 1))
        is_confined = spread == 1 and min(matrix.shape) >= 3 and matrix.size >= 12
        if options.kind or is_confined or 20 * np.count_nonzero(wrong) < wrong.size:
            refuse(wrong, f"stands among 0s and 1s; {_FOR_IDS}; {_FOR_SYMBOLS}")


def _settle_repeats(reading: Reading, labels: Labels, options: ReadOptions) -> None:
    counts = collections.Counter(labels)
    serials = {label: itertools.count(1) for label, count in counts.items() if count > 1}
    if options.repeated_labels == "number":
        reading.classes = tuple(f"{x}_{next(serials[x])}" if x in serials else x for x in labels)
        reading.labels_from += " with repeats numbered"
    elif options.repeated_labels == "drop":
        reading.classes = len(labels)
        reading.ignored.append(f"the labels in {reading.labels_from}, which repeat")
    else:
        row = labels.index(label := next(iter(serials)), labels.index(label) + 1)
        place = "" if options.transpose else f"{reading.place(row)}, {reading.labels_from}: "
        raise FileFormatError(
            f"{place}duplicate class label {label!r:.40}: pass repeated_labels='number' or 'drop' "
            "(--repeated-labels number, --repeated-labels drop)"
        )
