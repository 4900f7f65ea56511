"""Turn a sheet of an .xlsx workbook into the lines of a table."""

import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from codebooks._formats.options import FileFormatError, ReadOptions, parsing
from codebooks._formats.tables.cells import UNSAVED, Line, quote

_ENTRIES = re.compile(r"[-+]?\d\.\d+|[-+01 ]+|[ACGT ]{2,}|True|False")


def read_workbook(data: bytes, options: ReadOptions) -> tuple[list[Line], str]:
    """Return the lines of the sheet that holds a table, and its name."""
    import openpyxl

    with parsing(".xlsx workbook"), warnings.catch_warnings(action="ignore"):
        saved = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        typed = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    if not (sheets := saved.worksheets):
        raise FileFormatError(
            "no sheet can be read, as in a Strict Open XML workbook: save it as an ordinary "
            "Excel Workbook, or as CSV"
        )
    if options.name is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if sheet.title == options.name]
    # A cover page or a sheet of notes is no rival to the one that holds a table.
    tables = [sheet for sheet in chosen if _holds_table(sheet)] or chosen[:1]
    if len(tables) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in tables or sheets)
        raise FileFormatError(f"choose a sheet with name= (--name): {titles}")
    [sheet] = tables
    rows = zip(_rows(sheet), _rows(typed[sheet.title]), strict=True)
    lines = [Line(number, "\t".join(map(_text, *row))) for number, row in enumerate(rows, 1)]
    return lines, f"sheet {sheet.title!r}"


def _holds_table(sheet: Any) -> bool:
    rows = itertools.islice(_rows(sheet), 100)
    return sum(any(_ENTRIES.fullmatch(str(cell.value)) for cell in row) for row in rows) > 1


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    with parsing(".xlsx workbook"):
        sheet.reset_dimensions()  # some programs record the wrong ones
        yield from sheet.iter_rows()


def _text(saved: Any, typed: Any) -> str:
    if saved.value is None:  # a formula whose saved result is empty text has the type "str"
        return UNSAVED if typed.data_type == "f" and saved.data_type == "n" else ""
    text = str(saved.value).strip()
    if saved.data_type == "n" and saved.value % 1 == 0:
        if abs(saved.value) >= 1e15:  # a spreadsheet keeps 15 digits
            return f"{saved.value:.14E}"
        if re.fullmatch("0+", saved.number_format):  # the format 0000 shows 110 as 0110
            return f"{int(saved.value):0{len(saved.number_format)}}"
    return text and quote(text)
