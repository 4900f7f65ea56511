"""Find the header of a table: a line of names above the rows, or a first row of numbers."""

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import Line, number_in, trimmed
from codebooks._formats.tables.columns import stands_out
from codebooks._formats.tables.dialect import Pattern
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.rows import could_be_row, is_bare_name, is_caption


def find_header(
    lines: list[Line], pattern: Pattern, options: ReadOptions
) -> tuple[Line | None, int]:
    """Return the header, if any, and the position of the first row."""
    header, start = None, next((at for at, line in enumerate(lines) if pattern.fits(line)), 0)
    for at in reversed(range(start)):
        if could_be_row(lines[at], pattern) or _is_lost_row(lines, at, start, pattern):
            start = at
        elif options.header is not False and _is_as_wide(lines[at], pattern):
            # Only a header that says "class" makes rows of the lines under it.
            names = map(meaning_of, pattern.dialect.cells(lines[at].text))
            if at + 1 < start and Heading.LABEL not in names:
                continue
            header, start = lines[at], at + 1
            break
    if options.header is False or not lines[start + 1 :]:
        return header, start
    verdict = _are_names(lines[start : start + 100], pattern, is_under_header=bool(header))
    if verdict is None and not header and not options.header:
        raise FileFormatError(
            f"line {lines[start].number} could be a header or a row of entries: pass "
            f"{option(header=True)} or {option(header=False)}"
        )
    is_header = verdict or (options.header and not header)
    return (lines[start], start + 1) if is_header else (header, start)


def _is_as_wide(line: Line, pattern: Pattern) -> bool:
    """Whether a line of text has a name for each column, but perhaps for that of the labels."""
    dialect = pattern.dialect
    names, widest = trimmed(dialect.cells(line.text)), max(map(len, pattern.rows))
    if is_caption(names) or not names:
        return False
    if len(names) > widest:  # prose or a preamble, unless the rows leave off their remarks
        is_spaced = dialect.separator == " "
        return meaning_of(names[-1]) is Heading.REMARK if is_spaced else any(map(meaning_of, names))
    if len(names) != pattern.place.column:
        return len(names) > pattern.place.column
    # Only a column that can hold row names goes without a heading.
    firsts = [row[0] for row in pattern.rows]
    has_row_names = len({*firsts}) == len(firsts) or None in map(dialect.entry, firsts)
    is_padded = len(dialect.cells(line.text)) >= widest
    return has_row_names and not is_padded and (len(names) > 1 or line.text[0] == " ")


def heading_cells(header: Line, rows: list[Line], pattern: Pattern) -> list[str]:
    """Split the header, and put back the cell over the row names that R and pandas leave out."""
    cells, *body = (pattern.dialect.cells(text) for _, text in [header, *rows])
    names, widest = trimmed(cells), max(len(trimmed(row)) for row in body)
    widths = [pattern.reach]
    if meaning_of(cells[0]) is not Heading.LABEL or number_in(body[0][0]) is not None:
        widths.append(min(widest, *map(len, body)))
    # Rows may leave off an empty remark, but its heading does not stand over numbers or words.
    under = ("".join(row[len(cells) - 1 :][:1]) for row in pattern.rows)
    is_over_code = meaning_of(cells[-1]) is Heading.REMARK and all(
        number_in(c) is not None or (c and c not in pattern.texts) for c in under
    )
    has_more = max(map(len, body)) > len(cells) or header.text[0] == " "
    if has_more and is_over_code:
        widths.append(len(cells) + 1)
    return ["", *names] if len(cells) + 1 in widths else names


def _is_lost_row(lines: list[Line], at: int, start: int, pattern: Pattern) -> bool:
    """Whether text straight above the rows is a class that lost its entries, and no title."""
    line, split = lines[at], pattern.dialect.cells
    if at + 1 < start or not is_bare_name(line, pattern):
        return False
    cells, above = split(line.text), split(lines[at - 1].text)
    is_under_header = at > 0 and pattern.reach > 2 and _is_as_wide(lines[at - 1], pattern)
    if _is_as_wide(line, pattern):  # it is the header, unless the line above says "class"
        meanings = [Heading.LABEL in map(meaning_of, names) for names in (above, cells)]
        return is_under_header and meanings == [True, False]
    most_words = max(len(label.split()) for label in pattern.texts)
    name, *others = [cell for cell in cells if cell] or [""]
    is_like_rows = (
        len(cells) >= pattern.reach > 1 and not others and len(name.split()) <= most_words
    )
    is_next = line.number + 1 == lines[start].number and len(others) + 1 < pattern.reach
    return is_next and (is_under_header or is_like_rows)


def _are_names(lines: list[Line], pattern: Pattern, is_under_header: bool) -> bool | None:
    """Judge whether the numbers in the first row name the columns; None if they may or may not."""
    dialect = pattern.dialect
    top, *below = (trimmed(dialect.cells(text)) for _, text in lines)
    names = [n for n in map(dialect.entry, top) if n is not None]
    if not names or len({*names}) < len(names) or any(n % 1 for n in names) or dialect.has_bases:
        return False
    margin = min((at for row in below for at, cell in enumerate(row) if cell), default=0)
    entries = {n for row in below for n in map(dialect.entry, row[margin + 1 :]) if n is not None}
    counts_up = names in (list(range(len(names))), list(range(1, len(names) + 1))) and names != [1]
    # R and pandas leave the corner blank, or leave it out.
    is_short = len(names) == len(top) == pattern.reach - 1 and all(row[len(top) :] for row in below)
    has_corner = (is_short or not any(top[: margin + 1])) and not is_under_header
    is_listed = any(meaning_of(cell) in (Heading.LABEL, Heading.ID, Heading.TRUTH) for cell in top)
    if pattern.place.word_length > 2 or len(names) < 2:
        return has_corner and counts_up
    if has_corner or (is_listed and not dialect.has_words and not is_under_header):
        return counts_up or max(names) > 1
    if counts_up:
        if stands_out(names, entries) or (is_listed and max(names) > max([1, *entries])):
            return True
        return None if is_listed or max(names) > 1 or 0 not in entries else False
    # One odd number is a label, an id or a typing error.
    if dialect.has_words and names[2:] and stands_out(sorted(names)[:-1], entries):
        return True
    return None if is_listed and max(names) > 1 else False
