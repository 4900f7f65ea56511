"""Lists of class labels, as typed on a command line or kept in a file."""

import re

from codebooks._formats.contents import File, opened
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.tables.cells import number_in, split, trimmed
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.table import spans
from codebooks._types import Labels

_COMMENT = re.compile(r"#( (?!\d\S*\Z).*)?")  # "# 1" is a label


def labels_from_list(text: str) -> Labels:
    """Read labels separated by commas, or by tabs or semicolons where there is no comma."""
    separator = next((mark for mark in ",\t;" if mark in text), ",")
    return labels_from_cells(None, [cell for cell in split(text, separator) if cell]) or ()


def read_labels(file: File, encoding: str | None) -> tuple[Labels, str]:
    """Read one label a line, a table's column, or a list on one line; and say what was ignored."""
    with opened(file, ReadOptions(encoding=encoding)) as (lines, origin):
        if not isinstance(lines, list):
            raise FileFormatError("a file of labels holds one label on each line")
        texts = {number: text for number, line in lines if (text := line.strip(",; \t"))}
        rows = _rows({n: text for n, text in texts.items() if not _COMMENT.fullmatch(text)})
        is_table = any(row[1:] for row in rows.values())
        headed = (
            (number, at)
            for number, row in list(rows.items())[: 3 if is_table else 1]
            for at, cell in enumerate(row)
            # In a bare list, "target" is more likely a class.
            if meaning_of(cell) is Heading.LABEL and (is_table or cell != "target")
        )
        header, column = next(headed, (0, 0))
        names = {n: "".join(row[column:][:1]) for n, row in rows.items() if n > header}
        if "" in names.values():
            raise FileFormatError(f"a label is missing from column {column + 1}")
    if len(rows) == 1:
        labels = labels_from_list(texts[min(rows)])
    else:
        labels = labels_from_cells(None, list(names.values())) or ()
    unread = spans("line", sorted(texts.keys() - names.keys()))
    ignored = " and ".join(filter(None, [unread, "the other columns" * is_table]))
    account = f"labels from column {column + 1}{origin}; ignored {ignored or 'nothing'}"
    return labels, account if ignored or origin else ""


def _rows(texts: dict[int, str]) -> dict[int, list[str]]:
    """Split a table into cells. A label may hold a comma, so that alone makes no table."""
    for mark in "\t;," if len(texts) > 1 else "":
        top, *rest = rows = [trimmed(split(text, mark)) for text in texts.values()]
        cells = (cell for row in rows[:3] if row[1:] for cell in row)
        is_headed = Heading.LABEL in map(meaning_of, cells)
        has_numbers = all(row[1:] and number_in(row[-1]) is not None for row in rest)
        has_numbers = has_numbers and number_in(rest[-1][0]) is None
        if is_headed or (has_numbers and (not top[1:] or number_in(top[-1]) is not None)):
            return dict(zip(texts, rows, strict=True))
        if has_numbers or all(row[1:] and row[0].isdecimal() for row in rest):
            raise FileFormatError("this is a table: head the column of labels 'class'")
    # No label holds a NUL, so this only takes off the quotes.
    return {number: split(text, "\0") for number, text in texts.items()}
