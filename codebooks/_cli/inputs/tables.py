"""Tables of real numbers that commands take: embeddings, similarities and learners' scores."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from codebooks._checks.labels import listed
from codebooks._cli.streams import file_named
from codebooks._codebook.codebook import Codebook
from codebooks._formats.files import opened
from codebooks._formats.json_file import read_json
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.reading import Reading
from codebooks._formats.text.body import body_of, read_body
from codebooks._formats.text.cells import Line, number_in, plain
from codebooks._formats.text.columns import Column, entry_columns
from codebooks._formats.text.header import CLASS_HEADING, NAME_HEADING, counts_up
from codebooks._formats.text.layout import TOTAL, Layout, label_column, position, survey
from codebooks._formats.text.rows import content, split_rows
from codebooks._types import Array, Labels

# Picks a table's columns of numbers, and its column of labels if it has one.
Chooser: TypeAlias = Callable[[list[Column]], tuple[range, int | None]]

_TRUTH_HEADING = re.compile(r"y|.*(true|truth|actual).*")
_GUESS_HEADING = re.compile(r".*(pred|guess|decoded).*")
_MARGIN_HEADING = re.compile(rf"{TOTAL.pattern}|all")
_CODEBOOK_ADVICE = re.compile(r"(: (pass|name the entries|if it is a title)|, or pass) .*\(--.*")


@dataclass
class _Table:
    values: Array
    labels: Labels | None = None  # of the rows
    headings: Labels | None = None  # of the columns of values


def read_embedding(source: str, encoding: str | None = None) -> tuple[Labels | None, Array]:
    """Read a vector for each class, and the labels if there are any."""

    def choose(columns: list[Column]) -> tuple[range, int | None]:
        entries = entry_columns(columns, ReadOptions(kind="q-ary"))
        return entries, label_column(columns, entries)

    with _table_in(source, encoding, choose) as table:
        return _distinct(table.labels), table.values


def read_square(source: str, encoding: str | None = None) -> tuple[Labels | None, Array]:
    """Read a similarity or confusion matrix, with its columns put in the order of its rows."""

    def choose(columns: list[Column]) -> tuple[range, int | None]:
        first = columns[0]
        is_corner = not first.heading and any(column.heading for column in columns)
        is_named = is_corner or len(first.numbers) < len(first.cells)
        is_named = is_named or bool(NAME_HEADING.fullmatch(first.heading))
        entries = _span([column for column in columns[is_named:] if column.numbers])
        return entries, label_column(columns, entries)

    with _table_in(source, encoding, choose, guess_header=False) as table:
        values, down, across = table.values, table.labels, table.headings
        if down and _MARGIN_HEADING.fullmatch(plain(str(down[-1]))) and _sums_up(values):
            values, down = values[:-1], down[:-1]
        if across and _MARGIN_HEADING.fullmatch(plain(str(across[-1]))) and _sums_up(values.T):
            values, across = values[:, :-1], across[:-1]
        # Only the shape tells whole numbers that are labels from counts.
        if down is None and values.shape[1] == len(values) + 1 and _could_name(values[:, 0]):
            down, values, across = _whole(values[:, 0]), values[:, 1:], across and across[1:]
        elif across is None and len(values) == values.shape[1] + 1 and _could_name(values[0]):
            across, values = _whole(values[0]), values[1:]
            down = down and labels_from_cells(None, list(map(str, down[1:])))
        if down and across and {*map(str, across)} < {*map(str, down)}:
            # A cross-tabulation has no column for a class that was never predicted.
            filled = np.zeros((len(down), len(down)))
            filled[:, in_order(down, _distinct(across) or ())] = values
            values, across = filled, down
        if len(values) != values.shape[1]:
            raise FileFormatError(f"the table is {len(values)} x {values.shape[1]}, not square")
        down, across = _distinct(down), _distinct(across)
        if down and across and {*map(str, down)} == {*map(str, across)}:
            values = values[:, in_order(across, down)]
        elif down and across and not {*map(str, down)}.isdisjoint(map(str, across)):
            odd = sorted({*map(str, down)} ^ {*map(str, across)})
            raise FileFormatError(f"the rows and columns differ in the labels {listed(odd)}")
        is_generic = across and all(re.fullmatch(r"[VXf]\d+", str(name)) for name in across)
        labels = down or (None if is_generic else across)
        return None if labels == tuple(range(len(values))) else labels, values


def read_scores(
    source: str,
    book: Codebook,
    truth: str | None = None,
    encoding: str | None = None,
    *,
    has_new_classes: bool = False,
) -> tuple[Array, list[Hashable]]:
    """Read a row for each sample: the learners' scores, and the true class in one column."""
    classes = {_key(label): label for label in book.classes} | {str(c): c for c in book.classes}
    sizes = {book.length, book.length * book.alphabet if book.kind == "q-ary" else book.length}

    def choose(columns: list[Column]) -> tuple[range, int]:
        if truth is None:
            at = _truth_column(columns, {} if has_new_classes else classes)
        else:
            at = position([[""] * columns[0].at + [column.heading for column in columns]], truth)
        scores = [column for column in columns if column.at != at and column.numbers]
        scores = [column for column in scores if not NAME_HEADING.fullmatch(column.heading)]
        if len(scores) not in sizes:
            scores = [c for c in scores if c.stem or not _GUESS_HEADING.fullmatch(c.heading)]
        has_corner = len(scores) > 1 and not scores[0].heading and scores[1].heading
        if len(scores) - 1 in sizes and (has_corner or counts_up(scores[0].numbers)):
            del scores[0]  # row numbers
        if len(scores) not in sizes:
            raise FileFormatError(
                f"there are {len(scores)} columns of scores beside the true class, but the "
                f"codebook has {book.length} columns"
            )
        if at in (entries := _span(scores)):
            raise FileFormatError("the true class stands among the scores: put it first or last")
        return entries, at

    with _table_in(source, encoding, choose, is_typed=False) as table:
        values, cells = table.values, table.labels
        if cells is None:  # an array, whose columns are all numbers
            entries, at = choose([_array_column(values, at) for at in range(values.shape[1])])
            values, cells = values[:, entries], tuple(map(_key, values[:, at].tolist()))
        keys = [cell if cell in classes else _key(cell) for cell in map(str, cells)]
        unknown = [key for key in dict.fromkeys(keys) if key not in classes]
        if unknown and has_new_classes:
            are_text = all(isinstance(label, str) for label in book.classes)
            spelled = dict(zip(keys, map(str, cells), strict=True))
            new = (
                [spelled[key] for key in unknown] if are_text else labels_from_cells(None, unknown)
            )
            classes |= dict(zip(unknown, new or unknown, strict=True))
        elif unknown:
            raise FileFormatError(
                f"the true classes {listed(unknown)} are not the codebook's: {listed(book.classes)}"
            )
        shape = (book.length,) if values.shape[1] == book.length else (book.length, book.alphabet)
        return values.reshape(-1, *shape), [classes[key] for key in keys]


def in_order(labels: Labels | None, classes: int | Labels) -> list[int]:
    """Return the row of each class in a table with these labels. They are matched as text."""
    count = classes if isinstance(classes, int) else len(classes)
    if labels is None or (isinstance(classes, int) and {*labels} != {*range(count)}):
        return list(range(count if labels is None else len(labels)))
    rows = {str(label): row for row, label in enumerate(labels)}
    wanted = [str(label) for label in (range(count) if isinstance(classes, int) else classes)]
    if missing := [label for label in wanted if label not in rows]:
        raise FileFormatError(f"the table has no row for {listed(missing)}: it has {listed(rows)}")
    return [rows[label] for label in wanted]


@contextmanager
def _table_in(
    source: str,
    encoding: str | None,
    choose: Chooser,
    *,
    guess_header: bool = True,
    is_typed: bool = True,
) -> Iterator[_Table]:
    """Give the table in a file. Any complaint about it gets the file's name."""
    options = ReadOptions(encoding=encoding)
    with opened(file_named(source), options) as (contents, _):
        try:
            if isinstance(contents, str):
                contents = read_json(contents, options)
            if isinstance(contents, Reading):
                contents.refuse(~np.isfinite(contents.matrix), "is not a number")
                labels = contents.classes if isinstance(contents.classes, tuple) else None
                table = _Table(contents.matrix.astype(float), labels if is_typed else None)
            else:
                table = _read_lines(contents, choose, guess_header, is_typed)
        except FileFormatError as error:
            # The options for reading a codebook do not reach these tables.
            remedy = ": give the table a header, with 'class' over the labels"
            raise FileFormatError(_CODEBOOK_ADVICE.sub(remedy, str(error))) from None
        yield table


def _read_lines(lines: list[Line], choose: Chooser, guess_header: bool, is_typed: bool) -> _Table:
    lines, _ = content(lines)
    layout, columns = _survey(lines, guess_header)
    layout.entries, layout.label_column = choose(columns)
    body = body_of(lines, layout)
    values, names = read_body(body, layout, ReadOptions())
    table = _Table(values.astype(float))
    if layout.label_column is not None:
        if "" in names:
            raise FileFormatError(f"line {body[names.index('')].number}: the label is missing")
        corner = plain(layout.headings[layout.label_column]) if guess_header else None
        table.labels = labels_from_cells(corner, names) if is_typed else tuple(names)
    if all(headings := layout.headings[layout.entries.start : layout.entries.stop]):
        table.headings = labels_from_cells(None, headings)
    return table


def _survey(lines: list[Line], guess_header: bool) -> tuple[Layout, list[Column]]:
    """Survey a table. Unless `guess_header`, a header of numbers needs a corner."""
    dialect, rows = split_rows(lines)
    full = max(len(row.cells) for row in rows if row.reach or row is rows[-1])
    top = next(row for row in rows if len(row.cells) >= full - 1)
    has_corner = (
        not top.cell(0) or len(top.cells) < full or NAME_HEADING.fullmatch(plain(top.cell(0)))
    )
    is_bare = top.has_entries and not has_corner and not guess_header
    return survey(dialect, rows, ReadOptions(header=False if is_bare else None))


def _truth_column(columns: list[Column], classes: dict[str, Hashable]) -> int:
    """Find the true classes by their heading, or else by being the only ones that fit."""
    headed = [c for c in columns if CLASS_HEADING.fullmatch(c.heading)]
    headed = [c for c in columns if _TRUTH_HEADING.fullmatch(c.heading)] or headed
    fitting = [c for c in columns if all(_key(cell) in classes for cell in c.cells)]
    fitting = [c for c in fitting if not c.is_numbered and c.heading != "index"]
    fitting = [c for c in fitting if not _GUESS_HEADING.fullmatch(c.heading)]
    # Hard scores of 0 and 1 fit numbered classes too, but two columns of text are rivals.
    at_an_end = [c for c in fitting if c.numbers and (c is columns[0] or c is columns[-1])]
    texts = [c for c in columns if not c.numbers and any(c.cells)]
    for found in (headed, fitting, at_an_end, [] if fitting else texts):
        if len(found) == 1:
            return found[0].at
    raise FileFormatError("say which column holds the true class, by heading or number: --truth")


def _array_column(values: Array, at: int) -> Column:
    column = Column(at, "", [])
    column.numbers = values[:300, at].tolist()
    column.cells = list(map(_key, column.numbers))
    return column


def _key(label: Hashable) -> str:
    """Spell a label so that 3, 3.0 and 3.000e+00 agree, and so do True and TRUE."""
    number = number_in(text := str(label).removeprefix("'"))
    return str(int(number)) if number is not None and number % 1 == 0 else text


def _span(columns: Sequence[Column]) -> range:
    if not columns:
        raise FileFormatError("found no columns of numbers")
    return range(columns[0].at, columns[-1].at + 1)


def _sums_up(values: Array) -> bool:
    return np.allclose(values[:-1].sum(axis=0), values[-1])


def _could_name(values: Array) -> bool:
    return not (values % 1).any() and len(set(values.tolist())) == len(values)


def _whole(values: Array) -> Labels:
    return tuple(values.astype(int).tolist())


def _distinct(labels: Labels | None) -> Labels | None:
    seen: set[Hashable] = set()
    for label in labels or ():
        if label in seen:
            raise FileFormatError(f"duplicate class label {label!r}")
        seen.add(label)
    return labels
