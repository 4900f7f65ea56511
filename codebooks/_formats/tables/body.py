"""Read every row of a table, once its layout is known. A cell that does not fit is an error."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from codebooks._formats.options import FileFormatError
from codebooks._formats.tables.cells import Line, split, symbols_in, trimmed
from codebooks._formats.tables.table import Table
from codebooks._types import Array

Reader: TypeAlias = Callable[[str], float | None]

_BATCH_ENTRIES = 2**15


def fault(line: Line, column: int, reason: str) -> FileFormatError:
    return FileFormatError(f"line {line.number}, column {column + 1}: {reason}")


def read_block(table: Table, columns: list[int], label: int | None) -> tuple[Array, list[str]]:
    """Return the numbers in these columns, and the cells in the column of labels."""
    is_run = columns == list(range(columns[0], columns[-1] + 1))
    is_tail = is_run and columns[-1] + 1 == len(table.headings)
    # In a short row, a flag after the entries could take the place of one.
    at_least = max(max(columns) + 1, table.pattern.reach)
    blocks, labels = [], []
    for batch in _batches(table, len(columns)):
        if quick := is_tail and _read_quickly(table, batch, columns[0], label or 0):
            block, names = quick
        else:
            rows = [_cells(table, line, columns, at_least) for line in batch]
            entries = [
                row[columns[0] : columns[-1] + 1] if is_run else [row[c] for c in columns]
                for row in rows
            ]
            block = _values(entries, table.pattern.dialect.entry, batch, columns)
            names = [row[label or 0] for row in rows]
        blocks.append(_narrowed(block))
        labels.extend(names)
    return np.concatenate(blocks), labels


def read_words(
    table: Table, lengths: dict[int, int], label: int | None, read: Reader
) -> tuple[Array, list[str]]:
    """Return the symbols of the words, whose lengths are given by column, and the labels."""
    labels: list[str] = []
    blocks, columns = [], list(lengths)
    for batch in _batches(table, sum(lengths.values())):
        rows, parts = [_cells(table, line, columns, 0) for line in batch], []
        for at, length in lengths.items():
            words = [symbols_in(row[at]) for row in rows]
            for line, row, word in zip(batch, rows, words, strict=True):
                if len(word) != length:
                    cause = " (a spreadsheet drops leading zeros)" * row[at].isdecimal()
                    raise fault(line, at, f"this word has {len(word)} symbols, not {length}{cause}")
            parts.append(_values(words, read, batch, [at] * length))
        blocks.append(_narrowed(np.hstack(parts)))
        labels.extend(row[label or 0] for row in rows)
    return np.concatenate(blocks), labels


def read_lists(table: Table, columns: list[int], label: int | None) -> tuple[Array, list[str]]:
    """Return lists of numbers that may differ in length, filled up with -1, and the labels."""
    rows = [_cells(table, line, columns, 0) for line in table.rows]
    lists = [" ".join(row[at].strip("[](){}") for at in columns).replace(",", " ") for row in rows]
    width = max(len(text.split()) for text in lists)
    filled = [(text.split() + ["-1"] * width)[:width] for text in lists]
    places = (columns + columns[-1:] * width)[:width]
    return _values(filled, table.pattern.dialect.entry, table.rows, places), [
        r[label or 0] for r in rows
    ]


def _batches(table: Table, length: int) -> Iterator[list[Line]]:
    step = 1 + _BATCH_ENTRIES // length
    return (table.rows[start : start + step] for start in range(0, len(table.rows), step))


def _cells(table: Table, line: Line, used: list[int], at_least: int) -> list[str]:
    """Return a cell for each column of the table."""
    dialect, width = table.pattern.dialect, len(table.headings)
    cells = dialect.cells(line.text)
    is_ragged = len(cells) < at_least or any(cells[width:])
    cells += [""] * (width - len(cells))
    has_gaps = is_ragged or ("" in cells and not all(cells[at] for at in used))
    if has_gaps and not (any(cells[at] for at in used) and dialect.places(cells)):
        reason = "the row has no entries: fill it in, or if it is a note, delete it"
        raise fault(line, used[0], reason)
    if is_ragged:
        count = len(trimmed(cells))
        reason = f"the table is ragged: this row has {count} cells, not {width}"
        raise fault(line, min(count, width), reason)
    return cells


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


def _narrowed(block: Array) -> Array:
    narrow = block.clip(-(2**15), 2**15 - 1).astype(np.int16)
    return narrow if np.array_equal(narrow, block) else block


def _read_quickly(
    table: Table, batch: list[Line], start: int, label: int
) -> tuple[Array, list[str]] | None:
    """Parse rows that end in bare numbers at once; None if any holds anything else."""
    dialect = table.pattern.dialect
    mark = None if dialect.separator == " " else dialect.separator
    rows = [text.split(mark, start) for _, text in batch]
    texts = [row[start] for row in rows if len(row) > start and row[start].strip()]
    if len(texts) < len(batch) or dialect.has_bases or dialect.joins or mark == ":":
        return None
    block = _numbers(texts, dialect.separator, len(table.headings) - start)
    # A separator inside quotes would have left a quote among the numbers.
    names = (row[label].strip() for row in rows)
    return (
        None
        if block is None
        else (block, [split(n, "\0")[0] if n[:1] == '"' else n for n in names])
    )


def _numbers(texts: list[str], mark: str, length: int) -> Array | None:
    # Most files have one character for each entry, once -1 is spelled as the one before 0.
    text = "\n".join([*texts, ""])
    spelled = text.replace("-1", "/").encode()
    if "/" not in text and spelled[1::2] == (mark * (length - 1) + "\n").encode() * len(texts):
        block = np.frombuffer(spelled[::2], np.uint8).astype(np.int16) - ord("0")
        if block.min() >= -1 and block.max() <= 9:
            return block.reshape(len(texts), length)
    with contextlib.suppress(ValueError):
        dtype = float if spelled.translate(None, b"0123456789+-/ ,;\t\n") else np.int16
        block = np.loadtxt(texts, dtype, None, None if mark == " " else mark, ndmin=2)
        if block.shape == (len(texts), length) and np.isfinite(block).all():
            return block
    return None
