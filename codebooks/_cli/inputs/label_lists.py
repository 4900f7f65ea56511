"""Lists of class labels, as typed on a command line or kept in a file."""

import re

from codebooks._cli.console import note
from codebooks._formats.files import File, opened
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.reading import Reading
from codebooks._formats.text.cells import number_in, plain, split
from codebooks._formats.text.table import spans
from codebooks._types import Labels

_HEADING = re.compile(r"(class|label|gene|name)(e?s|[ _]?names?)?|species|categor(y|ies)")
_COMMENT = re.compile(r"#( (?!\d\S*\Z).*)?")  # "# 1" is a label


def labels_from_list(text: str) -> Labels:
    """Read labels separated by commas, or by tabs or semicolons where there is no comma."""
    separator = next((mark for mark in ",\t;" if mark in text), ",")
    return labels_from_cells(None, [cell for cell in split(text, separator) if cell]) or ()


def read_labels(file: File, encoding: str | None) -> Labels:
    """Read one label a line, a table's column of labels, or a list on a single line."""
    with opened(file, ReadOptions(encoding=encoding)) as (lines, _):
        if isinstance(lines, Reading | str):
            raise FileFormatError("a file of labels holds one label on each line")
        texts = {number: text.strip(",; \t") for number, text in lines}
    comments = [number for number, text in texts.items() if _COMMENT.fullmatch(text)]
    if comments:
        note(f"labels: ignored the comments on {spans('line', comments)}")
    cells = [text for text in texts.values() if text and not _COMMENT.fullmatch(text)]
    if len(cells) == 1:
        return labels_from_list(cells[0])
    rows = _rows(cells)
    headed = [
        (number, at)
        for number, row in enumerate(rows[: 3 if rows and rows[-1][1:] else 1])
        for at, cell in enumerate(row)
        if _HEADING.fullmatch(plain(cell))
    ]
    header, column = headed[0] if headed else (-1, 0)
    if rows and rows[-1][1:]:
        note(f"labels: taken from column {column + 1}; ignored the other columns")
    elif headed and plain(rows[0][0]) not in ("class", "label"):
        note(f"labels: ignored the heading {rows[0][0]!r}")
    names = ["".join(row[column : column + 1]) for row in rows[header + 1 :]]
    if "" in names:
        raise FileFormatError(f"a label is missing from column {column + 1}")
    return labels_from_cells(None, names) or ()


def _rows(texts: list[str]) -> list[list[str]]:
    """Split a table into cells. A label may hold a comma, so that alone makes no table."""
    for mark in "\t;,":
        rows = [split(text, mark) for text in texts]
        is_headed = any(row[1:] and _HEADING.fullmatch(plain(c)) for row in rows[:3] for c in row)
        has_numbers = all(row[1:] and number_in(row[-1]) is not None for row in rows[1:])
        if is_headed or (has_numbers and rows and number_in(rows[-1][0]) is None):
            if not is_headed and rows[0][1:] and number_in(rows[0][-1]) is None:
                raise FileFormatError("this is a table: head the column of labels 'class'")
            return rows
    # No label holds a NUL, so this only takes off the quotes.
    return [row for text in texts if (row := split(text, "\0"))]
