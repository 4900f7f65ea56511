"""Read a codebook from a table, and account for every line and column."""

import re
import statistics
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from codebooks._formats.labels import CORNERS, labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.reading import Reading, check_shape
from codebooks._formats.tables.body import fault, read_block, read_lists, read_words
from codebooks._formats.tables.cells import Line, plain, split, symbols_in, trimmed
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.headings import Heading, is_learner, meaning_of
from codebooks._formats.tables.layouts import Layout, find_labels, find_layout
from codebooks._formats.tables.table import Table, find_table, spans
from codebooks._formats.text_writers import WORDS_HEADING, declared_classes, learner_names
from codebooks._types import Labels

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+?[1-9]\d+")


def read_table(lines: list[Line], options: ReadOptions) -> Reading:
    if sum(text.startswith("# type: ") and "matrix" in text for _, text in lines[:9999]) > 1:
        raise FileFormatError("Octave wrote several matrices here: save one, or save with -v7")
    declared = declared_classes(lines[0].text)
    lines = lines if declared is None else lines[1:]
    if options.transpose and lines and (corner := lines[0].text.partition(",")[0]) in CORNERS:
        # This header holds labels. A quote stops two such as (1 and 0) being taken for one list.
        lines = [
            lines[0]._replace(text=lines[0].text.replace(corner, f'"{corner}"', 1)),
            *lines[1:],
        ]
    separator, options = _as_saved(lines, declared is not None, options) or (None, options)
    table = find_table(lines, options, separator)
    _check_nothing_is_lost(table, [] if options.column or options.signs else table.columns)
    layout = find_layout(table, options)
    _check_nothing_is_lost(table, layout.columns if layout.are_words else [])
    label = None if options.transpose and not separator else find_labels(table, layout, options)
    if table.pattern.dialect.separator == " " and options.label_column is None:
        _check_spaces_suffice(table, label)
    try:
        reading, names = _read_entries(table, layout, label, options)
    except FileFormatError as error:
        is_first = str(error).startswith(f"line {table.rows[0].number},")
        if is_first and not table.header and not options.signs:
            error.args = (f"{error}. If that line is a header: pass {option(header=True)}",)
        raise
    reading.is_ours = bool(separator)
    learners = names if options.transpose else [column.heading for column in layout.columns]
    is_q_ary = declared or reading.symbols or plain(learners[0]) == "q0"
    reading.learners, reading.is_typed = learners, not is_q_ary

    if declared is not None:
        reading.classes, reading.labels_from = declared, "line 1"
    elif options.transpose and table.header and not layout.are_words:
        corner = "" if table.columns[0] in layout.columns[:1] else table.columns[0].heading
        reading.classes = _labels(table, corner, [column.heading for column in layout.columns])
        reading.labels_from = "the header"
    elif label is not None and not options.transpose:
        _check_labels(table, layout, label, names, options)
        reading.classes = _labels(table, table.headings[label] if table.header else None, names)
        reading.labels_from = table.describe([label])
    account_for(reading, table, layout.positions, label if reading.classes or separator else None)
    return reading


def account_for(reading: Reading, table: Table, used: list[int], label: int | None) -> None:
    """Record what became of every line and column."""
    under = f" under the header on line {table.header.number}" if table.header else ""
    reading.entries_from += f" from {table.describe(used)}{under}"
    unused = sorted({column.at for column in table.columns} - {*used, label})
    reading.ignored += filter(None, [spans("line", table.ignored), table.describe(unused)])


def _as_saved(
    lines: list[Line], is_plain: bool, options: ReadOptions
) -> tuple[str, ReadOptions] | None:
    """If `save` wrote this table, return its separator and the options that lay it out exactly."""
    rows = [text for _, text in lines if text and text[0] != "#"]
    is_free = options.column is None and options.label_column is None and not options.signs
    if not rows or not is_free or False in (options.header, options.labels):
        return None
    if is_plain and re.fullmatch("[-0-9 ]+|[A-Z]+", rows[0]):
        column = "1" if rows[0].isalpha() else f"1:{len(rows[0].split())}"
        return " ", replace(options, header=False, column=column)
    mark = "\t" if re.match(r"[^,]*\t", rows[0]) else ","
    corner, *names = header = trimmed(split(rows[0], mark)) or [""]
    learners = [text.partition(mark)[0] for text in rows[1:]] if options.transpose else names
    is_lettered = names == [WORDS_HEADING] and rows[-1][-1].isupper()
    is_numbered = learners in (learner_names(stem, len(learners)) for stem in "fq")
    is_full = rows[1:] and len(trimmed(split(rows[1], mark))) == len(header) > 1
    if corner in CORNERS and is_full and (is_lettered or is_numbered):
        column = "2" if is_lettered else f"2:{len(header)}"
        return mark, replace(options, header=True, column=column, label_column=1)
    return None


def _check_nothing_is_lost(table: Table, columns: list[Column]) -> None:
    for column in columns:
        if {*column.cells} == {"..."}:
            raise FileFormatError("'...' stands for entries that were not printed")
        rounded = [cell for cell in column.cells if _ROUNDED.fullmatch(cell)]
        if rounded and column.meaning in (None, Heading.WORD):
            raise FileFormatError(
                f"{table.describe([column.at])} holds {rounded[0]}: a spreadsheet has rounded the "
                "words, and their digits are lost. Import the original with that column as text"
            )


def _read_entries(
    table: Table, layout: Layout, label: int | None, options: ReadOptions
) -> tuple[Reading, list[str]]:
    columns, first, dialect = layout.positions, layout.columns[0], table.pattern.dialect
    is_lettered = dialect.has_bases
    if options.positions:
        (matrix, names), columns = read_lists(table, columns, label), []
    elif layout.are_words:
        is_lettered = bool(first.words) and first.sort_of_word == "letters"
        codes = {c.lower(): ord(c) for c in (ascii_uppercase if options.column else "ACGTU")}
        lengths = {column.at: _usual_length(column) for column in layout.columns}
        columns = [at for at, length in lengths.items() for _ in range(length)]
        check_shape((len(table.rows), len(columns)), options)
        matrix, names = read_words(
            table, lengths, label, codes.get if is_lettered else dialect.entry
        )
    else:
        check_shape((len(table.rows), len(columns)), options)
        matrix, names = read_block(table, columns, label)
    reading = Reading(matrix, entries_from="words" if layout.are_words else "entries")
    reading.lines, reading.columns = [line.number for line in table.rows], columns
    if is_lettered:
        letters = "".join(map(chr, np.flatnonzero(np.bincount(matrix.ravel()))))
        # DNA has four letters, whichever of them a file uses.
        reading.symbols = next(abc for abc in ("ACGT", "ACGU", letters) if {*letters} <= {*abc})
        reading.matrix = np.searchsorted(list(map(ord, reading.symbols)), matrix)
    return reading, names


def _usual_length(column: Column) -> int:
    lengths = [len(symbols_in(word)) for word in column.words or column.cells]
    return max(statistics.multimode(lengths)) or 1


def _check_labels(
    table: Table, layout: Layout, label: int, names: list[str], options: ReadOptions
) -> None:
    if "" in names and not options.repeated_labels:
        remedy = f"add it, or to keep the row: pass {option(repeated_labels='number')}"
        raise fault(table.rows[names.index("")], label, f"the class label is missing; {remedy}")
    are_learners = names[:3] in (learner_names("f", 3), learner_names("q", 3))
    heading = layout.columns[0].heading
    if are_learners and not options.labels and heading and not is_learner(heading):
        raise FileFormatError(
            f"the rows are named like learners ({names[0]}, {names[1]}, ...): pass "
            f"{option(transpose=True)} if the classes are the columns, or {option(labels=True)}"
        )


def _check_spaces_suffice(table: Table, label: int | None) -> None:
    """Spaces cannot show that a cell is empty, or where a cell of several words ends."""
    lines = table.rows[:300] + table.rows[300:][-1:]
    rows = [table.pattern.dialect.cells(text) for _, text in lines]
    lasts = {row[-1] for row in rows if len(row) > table.pattern.reach}
    is_headed = label is not None and meaning_of(table.headings[label]) is Heading.LABEL
    could_be_labels = len(lasts) == len(rows) and not (is_headed and label == 0)
    for line, row in zip(lines, rows, strict=True):
        if could_be_labels and len(row) != len(rows[0]):
            raise fault(line, len(row) - 1, "cannot tell the label: put quotes around every cell")
    if any(cell.endswith(",") for cell in rows[-1]) > any(cell.endswith(",") for cell in rows[0]):
        raise fault(lines[-1], 0, "this could be a class or a note: quote its label, or delete it")


def _labels(table: Table, corner: str | None, cells: list[str]) -> Labels | None:
    if table.pattern.dialect.separator == "|":  # Markdown
        cells = [re.sub(r"\A(\*\*|`)(.+)\1\Z", r"\2", cell) for cell in cells]
    if not corner and cells[:2] == ["[1,]", "[2,]"]:  # R prints these where the rows have no names
        return None
    return labels_from_cells(corner and plain(corner), cells)
