"""Read every row of a table, once its layout is known. A cell that does not fit is an error."""

import contextlib
import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from codebooks._formats.options import FileFormatError
from codebooks._formats.tables.cells import Line, trimmed
from codebooks._formats.tables.table import Table
from codebooks._types import Array

_BATCH_ENTRIES = 2**15


def fault(line: Line, column: int, reason: str) -> FileFormatError:
    return FileFormatError(f"line {line.number}, column {column + 1}: {reason}")


def cells_of(table: Table, line: Line, used: Sequence[int], at_least: int) -> list[str]:
    """Return a cell for each column of the table."""
    cells, width = table.pattern.dialect.cells(line.text), len(table.headings)
    count = len(trimmed(cells))
    is_ragged = len(cells) < at_least or count > width
    cells += [""] * (width - len(cells))
    if not any(cells[at] for at in used) or (is_ragged and not table.pattern.dialect.places(cells)):
        raise fault(
            line, used[0], "the row has no entries: fill it in, or if it is a note, delete it"
        )
    if is_ragged:
        reason = f"the table is ragged: this row has {count} cells, not {width}"
        raise fault(line, min(count, width), reason)
    return cells


def values_of(
    symbols: Sequence[str], read: Callable[[str], float | None], line: Line, at: Sequence[int]
) -> list[float]:
    """Read each symbol, or say which cannot be read. `at` gives their columns."""
    known = {symbol: math.nan if (n := read(symbol)) is None else n for symbol in set(symbols)}
    row = list(map(known.__getitem__, symbols))
    if not all(map(math.isfinite, known.values())):
        noun = "a number" if read("0") is not None else "one of the letters"
        bad = int(np.isfinite(row).argmin())
        reason = f"{symbols[bad][:40]!r} is not {noun}" if symbols[bad] else "the cell is empty"
        raise fault(line, at[bad], reason)
    return row


def read_block(table: Table, columns: Sequence[int], label: int | None) -> tuple[Array, list[str]]:
    """Return the numbers in these columns, and the cells in the column of labels."""
    # In a short row, a flag after the entries could take the place of one.
    at_least = max(max(columns) + 1, table.pattern.reach)

    def read_row(line: Line) -> tuple[list[float], str]:
        cells = cells_of(table, line, columns, at_least)
        entries = list(map(cells.__getitem__, columns))
        return values_of(entries, table.pattern.dialect.entry, line, columns), cells[label or 0]

    is_tail = list(columns) == list(range(columns[0], len(table.headings)))
    labels: list[str] = []
    blocks, step = [], 1 + _BATCH_ENTRIES // len(columns)
    for batch in (table.rows[at : at + step] for at in range(0, len(table.rows), step)):
        quick = _read_quickly(table, batch, columns[0], label or 0) if is_tail else None
        rows, names = quick or zip(*map(read_row, batch), strict=True)
        blocks.append(narrowed(np.asarray(rows)))
        labels += names
    return np.concatenate(blocks), labels


def narrowed(block: Array) -> Array:
    narrow = block.clip(-(2**15), 2**15 - 1).astype(np.int16)
    return narrow if np.array_equal(narrow, block) else block


def _read_quickly(
    table: Table, batch: list[Line], start: int, label: int
) -> tuple[Array, list[str]] | None:
    """Parse rows that end in bare numbers at once; None if any holds anything else."""
    dialect = table.pattern.dialect
    mark = None if dialect.separator == " " else dialect.separator
    rows = [text.split(mark, start) for _, text in batch if not re.search(r'["(\[{]', text)]
    texts = [row[start] for row in rows if len(row) > start and row[start].strip()]
    if len(texts) < len(batch) or dialect.has_bases or dialect.joins or mark == ":":
        return None
    has_reals = "".join(texts).encode().translate(None, b"0123456789+- ,;\t")
    with contextlib.suppress(ValueError):
        block = np.loadtxt(texts, float if has_reals else int, None, mark, ndmin=2)
        if block.shape == (len(batch), len(table.headings) - start) and np.isfinite(block).all():
            return block, [row[label].strip() for row in rows]
    return None
