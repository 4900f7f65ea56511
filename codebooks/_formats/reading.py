"""What a reader found in a file, and the checks that turn it into a codebook."""

import collections
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from codebooks._checks.validation import MAX_ALPHABET, MAX_NARROW_ALPHABET, check_size
from codebooks._codebook.codebook import Codebook
from codebooks._formats.options import FileFormatError, ReadOptions, option, parsing
from codebooks._types import Array, Labels

# Room for the most entries that a codebook may have, as text with labels.
MAX_FILE_BYTES = 2**32

_FOR_REALS = f"to take the signs of real numbers, pass {option(signs=True)}"
_FOR_SYMBOLS = f"{option(kind='q-ary')} for a q-ary codebook"


@dataclass
class Reading:
    matrix: Array  # oriented as in the file
    classes: Labels | int | None = None
    entries_from: str = "entries from the array"
    labels_from: str = ""
    origin: str = ""  # the sheet, or an encoding other than UTF-8
    ignored: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()  # of a table's rows
    columns: Sequence[int] = ()  # of a table's entries
    learners: Sequence[str] = ()  # their names in the file
    is_typed: bool = False  # a person may have written it, and nothing says that it is q-ary
    is_ours: bool = False  # `save` wrote it, so nothing was guessed
    symbols: str = ""  # the letters that 0, 1, 2, ... stand for
    kind: str | None = None  # as stored in the file, like the provenance
    provenance: dict[str, Any] | None = None

    def account(self) -> str:
        labels = f"labels from {self.labels_from}" if type(self.classes) is tuple else "no labels"
        ignored = " and ".join(self.ignored) or "nothing"
        return f"{labels}, {self.entries_from}{self.origin}; ignored {ignored}"

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {row + 1}"

    def refuse(self, wrong: Array, reason: str) -> None:
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), wrong.shape[1])
            at = self.columns[column] if self.columns else column
            place = f"{self.place(row)}, column {at + 1}"
            raise FileFormatError(f"{place}: {self.matrix[row, column]:g} {reason}")


def check_file_size(n_bytes: int) -> None:
    if n_bytes > MAX_FILE_BYTES:
        raise FileFormatError(f"the file is too large: the limit is {MAX_FILE_BYTES:,} bytes")


def check_shape(shape: Sequence[int], options: ReadOptions) -> None:
    with parsing():
        check_size(*(shape[::-1] if options.transpose else shape))


def matrix_of(rows: Any, options: ReadOptions) -> Array:
    """Make a matrix of lists of numbers. Lists of positions are filled up with -1."""
    with parsing("matrix: it is ragged"):
        if options.positions:
            width = max(map(len, rows))
            rows = [[*row, *[-1] * (width - len(row))] for row in rows]
        matrix = np.array(rows)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise FileFormatError("the matrix must be a list of rows of numbers")
    return matrix


def build(reading: Reading, options: ReadOptions) -> Codebook:
    if options.positions:
        _mark_positions(reading, options)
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
    if highest > 1 and reading.is_typed and options.kind != "q-ary":
        _check_symbols(reading, options)
    if highest >= MAX_ALPHABET:
        refuse(matrix == highest, f"is no symbol from 0 to {MAX_ALPHABET - 1}")


def _check_symbols(reading: Reading, options: ReadOptions) -> None:
    """Refuse numbers above 1 that are more likely positions, ids or typing errors."""
    matrix = reading.matrix
    if not options.kind and _could_be_positions(matrix.T if options.transpose else matrix):
        raise FileFormatError(
            "each row could list the positions of a word's ones, or hold q-ary symbols: pass "
            f"{option(positions=True)} or {option(kind='q-ary')}"
        )
    # No code needs more symbols than it has classes.
    could_be_words = matrix.shape[1] == 1 and matrix.min() > 9 and bool(reading.columns)
    limit = 10 if could_be_words else max(*matrix.shape, MAX_NARROW_ALPHABET)
    wrong, reason = matrix >= limit, "is a very large symbol"
    if not wrong.any():
        wrong, reason = matrix > 1, "stands among 0s and 1s"
        # A code uses its symbols throughout, whereas counts stand in a column or a row or two.
        is_confined = _is_confined(wrong) or _is_confined(wrong.T)
        if not (options.kind or is_confined or 20 * np.count_nonzero(wrong) < wrong.size):
            return
    advice, sound = _FOR_SYMBOLS, np.flatnonzero(~wrong.any(axis=0))
    if could_be_words:
        advice += f", or {option(column=reading.columns[0] + 1)} for words"
    # An odd column at either end may be no part of the code.
    if len(set(reading.columns)) > len(sound) > 1 and np.ptp(sound) < len(sound):
        span = f"{reading.columns[sound[0]] + 1}:{reading.columns[sound[-1]] + 1}"
        advice += f", or {option(column=span)} to leave that column out"
    reading.refuse(wrong, f"{reason}. If it is no typing error, and no total: pass {advice}")


def _is_confined(marks: Array) -> bool:
    """Whether the marks lie in one or two rows, beside too many others for that to be chance."""
    n_marked = np.count_nonzero(marks.any(axis=1))
    n_others = len(marks) - n_marked
    return bool(n_marked <= 2 and n_others > n_marked and n_others * marks.shape[1] >= 8 * n_marked)


def _could_be_positions(matrix: Array) -> bool:
    """Whether every row rises, or none repeats a number where chance would repeat many."""
    (n_rows, length), n_symbols = matrix.shape, np.ptp(matrix) + 1.0
    if length < 2 or n_symbols <= length or not np.diff(np.sort(matrix), axis=1).all():
        return False
    expected_repeats = n_rows * length * (length - 1) / 2 / n_symbols
    return bool((np.diff(matrix, axis=1) > 0).all() or expected_repeats > 7)


def _mark_positions(reading: Reading, options: ReadOptions) -> None:
    """Turn lists of positions into rows of bits. They count from 1 unless there is a 0."""
    listed = reading.matrix
    reading.refuse((listed != np.floor(listed)) | (listed < -1), "is not a position")
    listed = listed.T if options.transpose else listed
    first = int(not (listed == 0).any())
    shape = len(listed), max(1, int(listed.max(initial=0)) + 1 - first)
    check_shape(shape, ReadOptions())
    rows, places = np.nonzero(listed >= 0)
    bits = np.zeros(shape, np.int8)
    bits[rows, listed[rows, places].astype(np.intp) - first] = 1
    if (repeats := bits.sum(axis=1) < (listed >= 0).sum(axis=1)).any():
        raise FileFormatError(f"word {repeats.argmax() + 1} lists a position twice")
    reading.matrix = bits.T if options.transpose else bits
    reading.entries_from += f", as the positions of ones from {first}"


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
            f"{place}duplicate class label {label!r:.40}: pass "
            f"{option(repeated_labels='number')} or {option(repeated_labels='drop')}. "
            "label_column= takes the labels from another column"
        )
