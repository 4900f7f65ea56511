"""Read the lines under the header. Each becomes a row, a note under the table, or an error."""

import contextlib
import math
import re
from collections.abc import Sequence

import numpy as np

from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.reading import check_shape
from codebooks._formats.text.cells import SIGNS, Line, plain, symbols_in
from codebooks._formats.text.header import could_be_a_row
from codebooks._formats.text.layout import TOTAL, Layout
from codebooks._formats.text.rows import row_of
from codebooks._types import Array

_BATCH_ENTRIES = 2**15
_CITATION = re.compile(r": \D+, (19|20)\d\d\W*\Z")  # its year is no word of four digits


def fault(line: Line, column: int, reason: str) -> FileFormatError:
    return FileFormatError(f"line {line.number}, column {column + 1}: {reason}")


def body_of(lines: Sequence[Line], layout: Layout) -> list[Line]:
    """Return the lines that must be rows: those between the header and any notes."""
    body, dialect = [line for line in lines if line.number >= layout.first_line], layout.dialect
    end = len(body)
    for at in reversed(range(1, len(body))):
        with contextlib.suppress(FileFormatError):
            _read_row(body[at], layout)
            if not _CITATION.search(body[at].text):
                break
        if could_be_a_row(row := row_of(body[at], dialect), layout.top, dialect.separator):
            break
        # A bare name straight under a row is more likely a class that lost its entries.
        name = row.cell(layout.label_column or layout.margin) or row.cell(layout.margin)
        is_class = body[at].number == body[at - 1].number + 1 and name and not TOTAL.match(name)
        if not (is_class and could_be_a_row(row, layout.top, dialect.separator, name_words=3)):
            end = at
    return body[:end]


def read_body(lines: list[Line], layout: Layout, options: ReadOptions) -> tuple[Array, list[str]]:
    """Return the entries, and the cells in the column of labels or else in the first."""
    length = layout.word_length or len(layout.entries)
    check_shape((len(lines), length), options)
    labels: list[str] = []
    blocks, step = [], 1 + _BATCH_ENTRIES // length
    for batch in (lines[start : start + step] for start in range(0, len(lines), step)):
        one_by_one = (_read_row(line, layout) for line in batch)
        rows, names = _read_quickly(batch, layout) or zip(*one_by_one, strict=True)
        narrow = (block := np.asarray(rows)).clip(-(2**15), 2**15 - 1).astype(np.int16)
        blocks.append(narrow if np.array_equal(narrow, block) else block)
        labels += names
    return np.concatenate(blocks), labels


def _read_quickly(batch: list[Line], layout: Layout) -> tuple[Array, list[str]] | None:
    """Parse rows that end in bare numbers at once; None if any is anything else."""
    mark, start = layout.dialect.separator, layout.entries.start
    rows = [text.split(mark, start) for _, text in batch if '"' not in text]
    texts = [row[start] for row in rows if len(row) > start and row[start].strip()]
    is_simple = layout.entries.stop == len(layout.headings) and len(texts) == len(batch)
    if not is_simple or layout.word_length or layout.dialect.letters:
        return None
    has_reals = "".join(texts).encode().translate(None, b"0123456789+- ,;\t")
    dtype, delimiter = float if has_reals else int, None if mark == " " else mark
    with contextlib.suppress(ValueError):
        block = np.loadtxt(texts, dtype, comments=None, delimiter=delimiter, ndmin=2)
        if block.shape == (len(batch), len(layout.entries)) and np.isfinite(block).all():
            return block, [row[layout.label_column or 0].strip() for row in rows]
    return None


def _read_row(line: Line, layout: Layout) -> tuple[list[float], str]:
    cells, columns, width = layout.dialect.cells(line.text), layout.entries, len(layout.headings)
    packed = layout.word_length
    # In a short row, a flag after the entries could take the place of one.
    may_be_short = packed or line.text.rstrip(" ").endswith(layout.dialect.separator)
    if not max(columns.stop, 0 if may_be_short else layout.top.reach) <= len(cells) <= width:
        reason = f"the table is ragged: this row has {len(cells)} cells, not {width}"
        raise fault(line, min(len(cells), width), reason)
    spelled = cells[columns.start : columns.stop]
    symbols = (symbols_in(spelled[0]) or spelled) if packed else spelled
    values = {symbol: _value(symbol, layout) for symbol in set(symbols)}
    row = list(map(values.__getitem__, symbols))
    if not math.isfinite(sum(row)):
        at = int(np.isfinite(row).argmin())
        reason = f"{symbols[at][:40]!r} is not {layout.dialect.letters or 'a number'}"
        reason = reason if symbols[at] else "the cell is empty (0 leaves a class out)"
        raise fault(line, columns[0 if packed else at], reason)
    if packed and len(row) != layout.word_length:
        reason = f"this word has {len(row)} symbols, not {layout.word_length}"
        raise fault(line, columns.start, f"{reason} (a spreadsheet drops leading zeros)")
    return row, "".join(cells[layout.label_column or 0 :][:1])


def _value(cell: str, layout: Layout) -> float:
    value = layout.dialect.value(cell)
    # Among numbers, a lone dash more likely means "none" than -1.
    is_dash = value in (-1, 1) and plain(cell) in SIGNS and not layout.signs
    return math.nan if value is None or is_dash else value
