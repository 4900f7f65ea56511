"""Read an embedding, a similarity matrix or a hierarchy, in the order of a command's classes."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from codebooks._checks.labels import listed
from codebooks._checks.validation import check_labels
from codebooks._formats.contents import File, opened
from codebooks._formats.inputs.hierarchies import read_hierarchy
from codebooks._formats.json_file import read_json
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions, parsing
from codebooks._formats.reading import Reading
from codebooks._formats.tables.cells import Line
from codebooks._formats.tables.codebook import account_for, read_table
from codebooks._formats.tables.entries import read_block
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.label_column import find_labels
from codebooks._formats.tables.layouts import find_layout
from codebooks._formats.tables.table import Table, find_table
from codebooks._types import Labels

REAL_NUMBERS = ReadOptions(signs=True)


def read_likeness(
    kind: str, file: File, classes: int | Labels, encoding: str | None
) -> tuple[int | Labels, Any, str]:
    """Return the classes, the argument of `design` that is called `kind`, and how it was read.

    Classes that were only counted take the file's labels.
    """
    with opened_numbers(file, encoding) as (contents, origin):
        if kind == "hierarchy":
            hierarchy, account = read_hierarchy(contents)
            classes, rows = _match(tuple(hierarchy), len(hierarchy), classes)
            paths = map(list(hierarchy.values()).__getitem__, rows)
            return classes, dict(zip(_labels(classes), paths, strict=True)), account + origin
        if not isinstance(contents, list):
            reading = array_in(contents)
        elif kind == "similarity":
            reading = _square(contents)
        else:
            reading = read_table(contents, REAL_NUMBERS)
        values, reading.origin = reading.matrix.astype(float), origin
        if kind == "similarity" and len(values) != values.shape[1]:
            raise FileFormatError(f"the table is {len(values)} x {values.shape[1]}, not square")
        found = reading.classes if isinstance(reading.classes, tuple) else None
        classes, rows = _match(found, len(values), classes)
        values = values[np.ix_(rows, rows)] if kind == "similarity" else values[rows]
        return classes, values, reading.account()


@contextlib.contextmanager
def opened_numbers(file: File, encoding: str | None) -> Iterator[tuple[Any, str]]:
    """Open a table that is no codebook, so that the options of `load` are no advice for it."""
    with opened(file, ReadOptions(encoding=encoding)) as found:
        try:
            yield found
        except FileFormatError as error:
            doubt, has_advice, _ = str(error).partition(": pass ")
            remedy = ": give the table a header, with 'class' over the labels" * bool(has_advice)
            raise FileFormatError(doubt + remedy) from None


def array_in(contents: Reading | str) -> Reading:
    reading = read_json(contents, REAL_NUMBERS) if isinstance(contents, str) else contents
    reading.refuse(~np.isfinite(reading.matrix), "is not a number")
    return reading


def _labels(classes: int | Labels) -> Labels:
    return tuple(range(classes)) if isinstance(classes, int) else classes


def _match(
    found: Labels | None, n_rows: int, classes: int | Labels
) -> tuple[int | Labels, list[int]]:
    """Return the classes, and the row of each."""
    count = classes if isinstance(classes, int) else len(classes)
    if n_rows != count and (found is None or isinstance(classes, int)):
        raise FileFormatError(f"the file describes {n_rows:,} classes, not {count:,}")
    if found is None:
        return classes, list(range(count))
    if isinstance(classes, int) and {*found} != {*range(count)}:
        classes = found
    return classes, _positions(found, _labels(classes))


def _positions(found: Labels, wanted: Labels) -> list[int]:
    """Return where each wanted label stands among those found. They are matched as text."""
    with parsing():
        rows = {str(label): row for row, label in enumerate(check_labels(found))}
    if missing := [str(label) for label in wanted if str(label) not in rows]:
        raise FileFormatError(f"the table has no row for {listed(missing)}: it has {listed(rows)}")
    return [rows[str(label)] for label in wanted]


def _square(lines: list[Line]) -> Reading:
    """Read a similarity or confusion matrix. Its shape tells labels from counts, if need be."""
    options = ReadOptions(transpose=True, signs=True)  # so that the headings are classes
    try:
        tables = [find_table(lines, options)]
    except FileFormatError:  # the first row may be a header or not
        tables = [find_table(lines, replace(options, header=False))]
    if not tables[0].header:
        tables.append(find_table(lines, replace(options, header=True)))
    errors = []
    for table, labels in itertools.product(tables, (None, False, True)):
        try:
            return _square_as(table, replace(options, labels=labels))
        except FileFormatError as error:
            errors.append(error)
    raise errors[0]


def _square_as(table: Table, options: ReadOptions) -> Reading:
    layout = find_layout(table, options)
    used, label = layout.positions, find_labels(table, layout, options)
    values, names = read_block(table, used, label)
    down = _typed([] if label is None else names)
    across = _typed([table.heading(at) for at in used if table.header])
    if across and meaning_of(str(across[-1])) is Heading.TOTAL and across[-1] not in down:
        values, across, used = values[:, :-1], across[:-1], used[:-1]
    rows, columns = {*map(str, down)}, {*map(str, across)}
    if columns and columns <= rows:
        # A cross-tabulation has no column for a class that was never predicted.
        square = np.zeros((len(down), len(down)))
        square[:, _positions(down, across)] = values
        values = square
    elif rows & columns or (columns and options.labels):
        odd = listed(sorted(rows ^ columns))
        raise FileFormatError(f"the rows and columns differ in the labels {odd}")
    if len(values) != values.shape[1]:
        raise FileFormatError(f"the table is {len(values)} x {values.shape[1]}, not square")
    is_generic = all(re.fullmatch(r"[VXf]\d+", name) for name in columns)
    found = down or (() if is_generic else across)
    source = "the header" if label is None else table.describe([label])
    are_numbers = found == tuple(range(len(found)))
    reading = Reading(values, None if are_numbers else found, "values", source)
    account_for(reading, table, used, label)
    return reading


def _typed(cells: list[str]) -> Labels:
    labels = labels_from_cells(None, cells) or ()
    if any(isinstance(label, float) for label in labels):
        raise FileFormatError("fractions are no labels")
    with parsing():
        return check_labels(labels)
