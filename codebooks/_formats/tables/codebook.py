"""Read a codebook from a table, by the five rules of the manual.

1. `separators` cuts the lines into cells.
2. `rows` tells the rows from titles and notes.
3. `header` finds the names of the columns.
4. `roles` and `layouts` find the one place for the code that drops nothing which could be code.
5. `label_column` takes the labels from beside it.

`entries` then reads every row. Whatever has two readings, or none, is an error. A table that `save`
wrote needs no rules: `saved` knows its layout.
"""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from string import ascii_uppercase

from codebooks._codebook.letters import from_letters
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.reading import Reading, check_shape
from codebooks._formats.tables.cells import Line, number_in, plain
from codebooks._formats.tables.entries import fault, read_block, read_lists, read_words
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.label_column import find_labels
from codebooks._formats.tables.layouts import Layout, find_layout
from codebooks._formats.tables.saved import as_saved
from codebooks._formats.tables.table import Table, find_table, spans
from codebooks._formats.text_writers import declared_classes, learner_names
from codebooks._types import Labels

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+?[1-9]\d+")
# An entry that a stray bracket or separator has turned into text: "[1", "cat 1", "0;".
_GLUED_BEFORE = re.compile(r".*([\s,;:=|][-+]?[01]|[\[({][-+]?\d+,?)")
_GLUED_AFTER = re.compile(r"[-+]?\d+[\s,;|\])}].*")
_LISTED = re.compile(r"\A[-*] |:\Z")  # the marks of a list, as in "- cat" and "cat:"


def read_table(lines: list[Line], options: ReadOptions) -> Reading:
    if sum(text.startswith("# type: ") and "matrix" in text for _, text in lines[:9999]) > 1:
        raise FileFormatError("Octave wrote several matrices here: save one, or save with -v7")
    declared = declared_classes(lines[0].text)
    lines = lines if declared is None else lines[1:]
    saved = as_saved(lines, declared is not None, options)
    table, options = saved or (find_table(lines, options), options)
    _check_nothing_was_lost(table, options)
    layout = find_layout(table, options)
    label = None if options.transpose and not saved else find_labels(table, layout, options)
    if not saved:
        _check_cells_are_apart(table, layout, label, options)
    with _advising_a_header(table, options):
        reading, names = _read_entries(table, layout, label, options)
    learners = names if options.transpose else [column.heading for column in layout.columns]
    is_q_ary = declared or reading.symbols or plain(learners[0]) == "q0"
    reading.learners, reading.is_typed, reading.is_ours = learners, not is_q_ary, bool(saved)

    if declared is not None:
        reading.classes, reading.labels_from = declared, "line 1"
    elif options.transpose and table.header and not layout.are_words:
        corner = "" if table.columns[0] in layout.columns[:1] else table.columns[0].heading
        reading.classes = _labels(table, corner, [column.heading for column in layout.columns])
        reading.labels_from = "the header"
    elif label is not None and not options.transpose:
        _check_labels(table, layout, label, names, options)
        reading.classes = _labels(table, table.heading(label) if table.header else None, names)
        reading.labels_from = table.describe([label])
    account_for(reading, table, layout.positions, label if reading.classes or saved else None)
    return reading


def account_for(reading: Reading, table: Table, used: list[int], label: int | None) -> None:
    """Record what became of every line and column."""
    under = f" under the header on line {table.header.number}" if table.header else ""
    reading.entries_from += f" from {table.describe(used)}{under}"
    unused = sorted({column.at for column in table.columns} - {*used, label})
    reading.ignored += filter(None, [spans("line", table.ignored), table.describe(unused)])


def _check_nothing_was_lost(table: Table, options: ReadOptions) -> None:
    for column in [] if options.signs else table.columns:
        if 2 * column.cells.count("...") > len(column.cells):
            raise FileFormatError("'...' stands for entries that were not printed")
        rounded = [cell for cell in column.cells if _ROUNDED.fullmatch(cell)]
        if rounded and column.meaning in (None, Heading.WORD) and not options.column:
            raise FileFormatError(
                f"{table.describe([column.at])} holds {rounded[0]}: a spreadsheet has rounded the "
                "words, and their digits are lost. Import the original with that column as text"
            )


def _check_cells_are_apart(
    table: Table, layout: Layout, label: int | None, options: ReadOptions
) -> None:
    """Refuse text that has swallowed an entry, and a label that spaces may have cut in two."""
    if options.labels or options.label_column:
        return
    glued = {layout.columns[0].at - 1: _GLUED_BEFORE, layout.columns[-1].at + 1: _GLUED_AFTER}
    for column in table.columns if not (layout.are_words or options.column) else []:
        cells = column.cells
        # Two classes may well be called "Class 0" and "Class 1".
        is_numbered = len(cells) < 3 and cells[0][:-1] == cells[-1][:-1]
        if column.at in glued and all(map(glued[column.at].fullmatch, cells)) and not is_numbered:
            raise FileFormatError(
                f"{cells[0][:40]!r} seems to hold an entry, as do the cells under it. Use one "
                f"separator throughout, or if they are labels: pass {option(labels=True)}"
            )
    if table.dialect.separator != " " or any('"' in line.text for line in table.rows[:100]):
        return
    texts = [column for column in table.columns if not column.could_be_code and any(column.cells)]
    for one, other in itertools.pairwise(texts):
        is_cut = other.at == one.at + 1 and not (one.heading and other.heading)
        if is_cut and label in (one.at, other.at):
            is_leading = other.at < layout.columns[0].at
            joining = f"pass {option(labels=True)}" if is_leading else "put quotes around it"
            raise FileFormatError(
                f"{table.describe([one.at, other.at])} could hold one label or two things: pass "
                f"{option(label_column=(label or 0) + 1)}, or for one label, {joining}"
            )


@contextmanager
def _advising_a_header(table: Table, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except FileFormatError as error:
        is_first = str(error).startswith(f"line {table.rows[0].number},")
        if is_first and not table.header and not options.signs:
            error.args = (f"{error}. If that line is a header: pass {option(header=True)}",)
        raise


def _read_entries(
    table: Table, layout: Layout, label: int | None, options: ReadOptions
) -> tuple[Reading, list[str]]:
    first, places = layout.columns[0], layout.positions
    if layout.are_words:
        places = [column.at for column in layout.columns for _ in range(column.word_length)]
    check_shape((len(table.rows), len(places)), options)
    has_letters = first.has_bases or (layout.are_words and first.sort_of_word == "letters")
    has_letters = has_letters and first.could_be_code and not options.positions
    codes = {c: ord(c) for c in (ascii_uppercase if options.column else "ACGTU")}
    read = (lambda symbol: codes.get(symbol.upper())) if has_letters else None
    if options.positions:
        (matrix, names), places = read_lists(table, layout.positions, label), []
    elif layout.are_words:
        matrix, names = read_words(table, layout.columns, label, read or number_in)
    else:
        matrix, names = read_block(table, places, label, read)
    reading = Reading(matrix, entries_from="words" if layout.are_words else "entries")
    reading.lines, reading.columns = [line.number for line in table.rows], places
    if has_letters:
        reading.matrix, reading.symbols = from_letters(matrix)
    return reading, names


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


def _labels(table: Table, corner: str | None, cells: list[str]) -> Labels | None:
    if table.dialect.separator == "|":  # Markdown
        cells = [re.sub(r"\A(\*\*|`)(.+)\1\Z", r"\2", cell) for cell in cells]
    if not table.dialect.is_exact and all(map(_LISTED.search, cells)):
        cells = [_LISTED.sub("", cell) for cell in cells]
    if not corner and cells[:2] == ["[1,]", "[2,]"]:  # R prints these where the rows have no names
        return None
    return labels_from_cells(corner and plain(corner), cells)
