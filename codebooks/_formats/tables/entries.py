"""Read every row of a table, once its layout is known. A cell that does not fit is an error."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from codebooks._formats.options import FileFormatError
from codebooks._formats.tables.cells import Line, number_in, plain, symbols_in, trimmed
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.table import Table
from codebooks._types import Array

Reader: TypeAlias = Callable[[str], float | None]
# From a row's cells to its symbols.
Speller: TypeAlias = Callable[[Line, list[str]], Sequence[str]]

_BATCH_ENTRIES = 2**15
_PLAIN_SEPARATORS = (",", ";", "\t", " ")
_NO_ENTRIES = "the row has no entries: fill it in, or if it is a note, delete it"


def fault(line: Line, column: int, reason: str) -> FileFormatError:
    return FileFormatError(f"line {line.number}, column {column + 1}: {reason}")


def read_block(
    table: Table, columns: list[int], label: int | None, read: Reader | None = None
) -> tuple[Array, list[str]]:
    """Return the entries in these columns, and the cells in the column of labels."""

    def without_dash(cell: str) -> float | None:
        return None if plain(cell) == "-" else number_in(cell)

    # Unless some entry is written as +, a dash more likely means "none" than -1.
    has_signs = any(plain(cell) == "+" for column in table.columns for cell in {*column.cells})
    is_run = columns == list(range(columns[0], columns[-1] + 1))

    def spell(line: Line, cells: list[str]) -> list[str]:
        return cells[columns[0] : columns[-1] + 1] if is_run else [cells[at] for at in columns]

    if not read and (quick := _read_whole_numbers(table, columns, label)):
        return quick
    return _read(table, columns, label, spell, read or (number_in if has_signs else without_dash))


def _read_whole_numbers(
    table: Table, columns: list[int], label: int | None
) -> tuple[Array, list[str]] | None:
    """Let NumPy read a table of labels and whole numbers, which is quicker. None for any other."""
    mark, at, texts = table.dialect.separator, label or 0, [line.text for line in table.rows]
    n_marks = max(len(table.headings) - 1, columns[-1], at)
    if mark not in _PLAIN_SEPARATORS or any(text.count(mark) != n_marks for text in texts):
        return None
    labels = [text.split(mark, at + 1)[at].strip() for text in texts]
    numeric = str.maketrans("", "", "0123456789+- " + mark)
    letters = "".join(texts).translate(numeric)
    in_labels = "" if label is None else "".join(labels).translate(numeric)
    # Quotes and a closing semicolon are no part of a label.
    if letters != in_labels or '"' in letters or ";" in letters:
        return None
    try:
        block = np.loadtxt(texts, np.int32, None, mark, usecols=columns, ndmin=2)
    except ValueError:
        return None
    # Older NumPy wraps a number that is too large round, in place of refusing it.
    narrow = block.astype(np.int16)
    return (narrow, labels) if np.array_equal(narrow, block) else None


def read_words(
    table: Table, columns: list[Column], label: int | None, read: Reader
) -> tuple[Array, list[str]]:
    """Return the symbols of the words in these columns, and the labels."""

    def spell(line: Line, cells: list[str]) -> Sequence[str]:
        symbols: list[str] = []
        for column in columns:
            word, length = symbols_in(cells[column.at]), column.word_length
            if len(word) != length:
                cause = " (a spreadsheet drops leading zeros)" * cells[column.at].isdecimal()
                remedy = ". If it is a note, delete it" * (not table.dialect.places(cells))
                reason = f"this word has {len(word)} symbols, not {length}{cause}{remedy}"
                raise fault(line, column.at, reason)
            symbols += word
        return symbols

    places = [column.at for column in columns for _ in range(column.word_length)]
    return _read(table, places, label, spell, read)


def read_lists(table: Table, columns: list[int], label: int | None) -> tuple[Array, list[str]]:
    """Return lists of numbers that may differ in length, filled up with -1, and the labels."""
    rows = [table.dialect.cells(line.text) + [""] * len(table.columns) for line in table.rows]
    texts = (" ".join(row[at].strip("[](){}") for at in columns) for row in rows)
    lists = [text.replace(",", " ").split() for text in texts]
    for line, listed in zip(table.rows, lists, strict=True):
        if not listed:
            raise fault(line, columns[0], _NO_ENTRIES)
    width = max(map(len, lists))
    filled = [listed + ["-1"] * (width - len(listed)) for listed in lists]
    places = (columns + columns[-1:] * width)[:width]
    return _values(filled, number_in, table.rows, places), [row[label or 0] for row in rows]


def _read(
    table: Table, places: list[int], label: int | None, spell: Speller, read: Reader
) -> tuple[Array, list[str]]:
    """`places` has the column of each symbol."""
    # Every row reaches the last column of code, or a flag could take the place of an entry.
    full = [c for c in table.columns if c.is_mostly_filled and c.could_be_code]
    least = 1 + max(places + [column.at for column in full])
    # Past the usual row's end, text is a remark, but a number makes the row ragged.
    most = max(least, len(table.headings), 1 + (label or 0))
    blocks, labels, step = [], [], 1 + _BATCH_ENTRIES // len(places)
    for start in range(0, len(table.rows), step):
        batch, symbols = table.rows[start : start + step], []
        for line in batch:
            cells = table.dialect.cells(line.text)
            if len(cells) != most or not (cells[places[0]] and cells[places[-1]]):
                cells = _fitted(table, line, cells, places, least, most)
            symbols.append(spell(line, cells))
            labels.append(cells[label or 0])
        block = _values(symbols, read, batch, places)
        narrow = block.clip(-(2**15), 2**15 - 1).astype(np.int16)
        blocks.append(narrow if np.array_equal(narrow, block) else block)
    return np.concatenate(blocks), labels


def _fitted(
    table: Table, line: Line, cells: list[str], places: list[int], least: int, most: int
) -> list[str]:
    padded = cells + [""] * (most - len(cells))
    if not any(padded[at] for at in places) or not table.dialect.places(cells):
        raise fault(line, places[0], _NO_ENTRIES)
    numbers = (number for number in map(number_in, cells[most:]) if number is not None)
    if len(cells) < least or any(map(math.isfinite, numbers)):
        count = len(trimmed(cells))
        reason = f"the table is ragged: this row has {count} cells, not {most}"
        raise fault(line, min(count, most), f"{reason}. If it is a note, delete it")
    return padded


def _values(
    rows: Sequence[Sequence[str]], read: Reader, lines: list[Line], columns: list[int]
) -> Array:
    """Read rows of symbols, or say which symbol cannot be read."""
    symbols = list(itertools.chain.from_iterable(rows))
    known = {symbol: math.nan if (n := read(symbol)) is None else n for symbol in set(symbols)}
    values = np.fromiter(map(known.__getitem__, symbols), float, len(symbols))
    if not np.isfinite(values).all():
        row, at = divmod(int(np.isfinite(values).argmin()), len(columns))
        noun = "a number" if read("0") is not None else "one of the letters"
        reason = f"{rows[row][at][:40]!r} is not {noun}" if rows[row][at] else "the cell is empty"
        raise fault(lines[row], columns[at], reason)
    return values.reshape(len(rows), -1)
