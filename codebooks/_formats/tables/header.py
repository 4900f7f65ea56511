"""Rule 3: the header is a line of names above the rows, or a first row that holds no entries."""

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import Line, number_in, trimmed
from codebooks._formats.tables.columns import columns_of, stands_out
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.rows import Rows


def find_header(
    lines: list[Line], start: int, rows: Rows, options: ReadOptions
) -> tuple[Line | None, int]:
    """Look up from the row at `start`. Return the header, if any, and the first row's position."""
    while start and rows.include(lines[start - 1]):
        start -= 1
    header = None
    if options.header is not False and (at := _line_of_names(lines[:start], rows)) is not None:
        # pandas prints the name of an index on a line of its own.
        has_index_name = at + 2 == start and lines[at].text[0] == rows.dialect.separator == " "
        header, start = lines[at], start if has_index_name else at + 1
    is_padded = not header and start > 0 and _is_padded_name(lines[start - 1], lines[start], rows)
    if is_padded and options.header:
        header, is_padded = lines[start - 1], False
    first_rows = lines[start : start + 100]
    if options.header is not False and _starts_with_names(first_rows, header, rows, options):
        return lines[start], start + 1
    return header, start - 1 if is_padded else start


def headings_in(header: Line, rows: Rows) -> list[str]:
    """Split a header, and put back the cell over the row names that R and pandas leave out."""

    def misfits(names: list[str]) -> int:
        unnamed = sum(column.at >= len(names) for column in rows.columns)
        over_code = [meaning_of(names[c.at]) for c in rows.code if c.at < len(names)]
        return unnamed + over_code.count(Heading.LABEL) + over_code.count(Heading.REMARK)

    cells = rows.dialect.cells(header.text)
    names, is_short = trimmed(cells), len(cells) < rows.width or header.text[0] == " "
    has_row_names = rows.columns[0].is_distinct or rows.columns[0] not in rows.code
    gain = misfits(names) - misfits(["", *names])
    fits_better = gain > 0 or (gain == 0 and len(names) == rows.code[-1].at)
    return ["", *names] if is_short and has_row_names and fits_better else names


def _line_of_names(above: list[Line], rows: Rows) -> int | None:
    """Look past bare names for a line that names the columns. One that says "class" comes first."""
    found = []
    for at in reversed(range(len(above))):
        if not rows.is_note(above[at]) and _names_columns(above[at], rows):
            found.append(at)
        elif found or not rows.is_bare_name(above[at]):
            break
    listed = [
        at for at in found[:2] if Heading.LABEL in map(meaning_of, headings_in(above[at], rows))
    ]
    return next(iter(listed + found), None)


def _names_columns(line: Line, rows: Rows) -> bool:
    """Whether a line of text reaches over all the code, and is no prose."""
    names = headings_in(line, rows)
    if len(names) <= rows.code[-1].at:
        return False
    if len(names) > rows.width:  # the rows may leave off their remarks, or have lost a column
        is_spaced = rows.dialect.separator == " "
        return meaning_of(names[-1]) is Heading.REMARK if is_spaced else any(map(meaning_of, names))
    return len(rows.dialect.cells(line.text)) > 1 or len(names) == 1 or line.text[0] == " "


def _is_padded_name(line: Line, row: Line, rows: Rows) -> bool:
    """Whether a line straight above a row is a class that lost its entries, and not a title."""
    is_padded = len(rows.dialect.cells(line.text)) >= rows.width
    return is_padded and line.number + 1 == row.number and rows.is_bare_name(line)


def _starts_with_names(
    lines: list[Line], above: Line | None, rows: Rows, options: ReadOptions
) -> bool:
    """Whether the numbers in the first row name the columns."""
    if not lines[1:]:
        return False
    if options.header and not above:
        return True
    top = trimmed(rows.dialect.cells(lines[0].text))
    names = [number for number in map(number_in, top) if number is not None]
    if not names or len({*names}) < len(names) or any(name % 1 for name in names):
        return False
    first, *others = columns_of(lines[1:], rows.dialect) or rows.columns
    # R and pandas leave the corner blank, or leave it out.
    has_corner = not any(top[: first.at + 1]) or len(names) == len(top) == rows.code[-1].at
    if has_corner and not above:
        return _counts_up(names) or (len(names) > 1 and max(names) > 1)
    if len(names) < 2 or any(column.is_surely_words for column in rows.code):
        return False
    entries = {number for column in others for number in column.numbers}
    is_listed = any(meaning_of(cell) in (Heading.LABEL, Heading.ID, Heading.TRUTH) for cell in top)
    if _are_plainly_names(names, entries, is_listed) and (not above or _counts_up(names)):
        return True
    is_doubtful = _could_be_names(names, entries, is_listed)
    if is_doubtful and not above:
        raise FileFormatError(
            f"line {lines[0].number} could be a header or a row of entries: pass "
            f"{option(header=True)} or {option(header=False)}"
        )
    return is_doubtful and bool(options.header)


def _counts_up(names: list[float]) -> bool:
    return names != [1] and names in (list(range(len(names))), list(range(1, len(names) + 1)))


def _are_plainly_names(names: list[float], entries: set[float], is_listed: bool) -> bool:
    """`is_listed` says that a heading such as "class" stands among the numbers."""
    if _counts_up(names):
        return stands_out(names, entries) or (is_listed and max(names) > max([1, *entries]))
    # One odd number is a label, an id or a typing error, so all but one must stand out.
    are_whole = not any(entry % 1 for entry in entries)
    return len(names) > 2 and are_whole and stands_out(sorted(names)[:2], entries)


def _could_be_names(names: list[float], entries: set[float], is_listed: bool) -> bool:
    if max(names) > 1:
        return _counts_up(names) or is_listed
    return _counts_up(names) and (is_listed or 0 not in entries)
