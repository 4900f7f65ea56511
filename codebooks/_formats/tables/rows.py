"""Tell the rows of a table from its header, and from the titles and notes around it."""

import re
from collections.abc import Sequence

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import Line, number_in, resembles, trimmed
from codebooks._formats.tables.columns import stands_out
from codebooks._formats.tables.dialect import Pattern
from codebooks._formats.tables.headings import Heading, meaning_of

# "Source: the paper", or at least four words with a comma among them or a full stop after them.
_SENTENCE = re.compile(r"[^,;|\t]*: |(?=.*(?:, |\.\W*\Z))(?:[^\W\d]\S*+ ){3}\w")
_COMMENT = re.compile(r'[\s,;|"]*+#( |\Z)')  # whereas #1 and #ff0000 are labels


def is_comment(line: Line, pattern: Pattern) -> bool:
    """Tell a comment from the class "# of rooms", which has entries where the others do."""
    if not _COMMENT.match(line.text):
        return False
    cells = pattern.dialect.cells(line.text)
    rest = "".join(cells[:1])[2:]
    is_code = pattern.dialect.entry(rest) is not None or pattern.dialect.word_length(rest)
    if is_code and line.text[0] == "#" and not _labels(pattern):
        return True  # a row without a label, commented out
    is_as_wide = pattern.dialect.separator != " " and len(cells) >= pattern.reach
    return not (could_be_row(line, pattern) if is_as_wide else pattern.fits(line))


def could_be_row(line: Line, pattern: Pattern) -> bool:
    """Whether a line is a row, or holds enough of a codeword to be a damaged one."""
    dialect = pattern.dialect
    cells = trimmed(dialect.cells(line.text))
    places = dialect.places(cells)
    is_long = (n > 2 and (p in pattern.usual or not p.word_length) for p, n in places.items())
    if pattern.fits(line) or any(is_long):
        return True
    if _is_caption(cells) or _is_sentence(line, pattern):
        return False
    for place, length in pattern.usual.items():
        if place.word_length and (length > 3 or place == pattern.place):
            word = next(row[place.column] for row in pattern.rows if place in dialect.places(row))
            near = [cell for cell in cells if abs(dialect.word_length(cell) - length) < 2 < length]
            if any(resembles(cell, word) for cell in cells[place.column :][:1] + near):
                return True
        elif not place.word_length and (length > 1 or place == pattern.place):
            filled = filter(None, cells[max(0, place.column + 1 - length) : place.column + 1])
            values = list(map(dialect.entry, filled))
            if 2 * (len(values) - values.count(None)) >= length or {-1, 0, 1} >= {*values} > set():
                return True
    return False


def end_of_rows(lines: list[Line], pattern: Pattern) -> int:
    """Leave off the notes. A bare name straight under a row is a class that lost its entries."""
    ends = range(len(lines), 0, -1)
    end = next((end for end in ends if could_be_row(lines[end - 1], pattern)), len(lines))
    is_next = end < len(lines) and lines[end].number == lines[end - 1].number + 1
    return end + (is_next and _is_bare_name(lines[end], pattern))


def start_of_rows(
    lines: list[Line], pattern: Pattern, options: ReadOptions
) -> tuple[Line | None, int]:
    """Return the header, if any, and the position of the first row."""
    header, start = None, next((at for at, line in enumerate(lines) if pattern.fits(line)), 0)
    for at in reversed(range(start)):
        if could_be_row(lines[at], pattern):
            start = at
        elif options.header is not False and heads(lines[at], lines[at + 1 : start], pattern):
            # Under a line that says "class", a second line of text is a damaged row.
            is_second = at and _names_labels(lines[at - 1], pattern) > _names_labels(
                lines[at], pattern
            )
            start = at if is_second else at + 1
            header = lines[start - 1]
            break
    if options.header is False or not lines[start + 1 :]:
        return header, start
    verdict = _is_header_of_numbers(lines[start : start + 100], pattern)
    if verdict or header:
        return (lines[start], start + 1) if verdict else (header, start)
    if (
        verdict is False
        and start
        and _could_be_first_class(lines[start - 1], lines[start], pattern)
    ):
        if options.header:
            return None, start
        raise FileFormatError(
            f"line {lines[start - 1].number} could be a class that lost its entries. If it is a "
            f"title: pass {option(header=True)}"
        )
    if verdict is None and not options.header:
        raise FileFormatError(
            f"line {lines[start].number} could be a header or a row of entries: pass "
            f"{option(header=True)} or {option(header=False)}"
        )
    return (lines[start], start + 1) if options.header else (None, start)


def heads(line: Line, between: list[Line], pattern: Pattern) -> bool:
    """Whether a line of text has a name for each column. R and pandas leave out the first."""
    cells, is_spaced = pattern.dialect.cells(line.text), pattern.dialect.separator == " "
    names, widest = trimmed(cells), max(len(trimmed(row)) for row in pattern.rows)
    firsts = [n for row in pattern.rows if (n := pattern.dialect.entry(row[0])) is not None]
    has_row_names = len(firsts) < len(pattern.rows) or firsts == sorted({*map(abs, firsts)})
    is_one_short = has_row_names and len(names) == pattern.place.column and len(cells) < widest
    is_one_short = is_one_short and bool(cells[1:] or line.text[:1] == " ")
    if _is_caption(names) or (len(names) <= pattern.place.column and not is_one_short):
        return False
    if is_spaced and len(names) > widest:  # prose, unless no row has a remark
        return meaning_of(names[-1]) is Heading.REMARK
    if len(names) > max(map(len, pattern.rows)):
        return any(map(meaning_of, names))
    if not between or Heading.LABEL in map(meaning_of, names):
        return True
    # The lines between are titles, unless they could be classes that lost their entries.
    widths = (len(trimmed(pattern.dialect.cells(text))) for _, text in between)
    are_classes = all(_is_bare_name(x, pattern) for x in between) and max(widths) <= widest
    is_joined = between[-1].number == line.number + len(between)
    return are_classes and is_joined and len(names) == widest and not is_spaced


def are_totals(rows: list[Line], pattern: Pattern, *, is_ours: bool) -> bool:
    """Whether the last row is named as totals, and holds the sums of the others."""
    last = {at: cell for at, cell in enumerate(pattern.dialect.cells(rows[-1].text)) if cell}
    if len(rows) < 3 or not last or meaning_of(last.pop(min(last))) is not Heading.TOTAL:
        return False
    above = [list(map(number_in, pattern.dialect.cells(text))) for _, text in rows[:-1]]
    totals = {at: number_in(cell) for at, cell in last.items()}
    if is_ours and {number for row in above for number in row[1:]} >= {*totals.values()}:
        return False  # `save` writes no totals, so this is a class
    for at, total in totals.items():
        terms = [row[at] or 0 for row in above if at < len(row)]
        rounding = len(terms) / 200 if any(term % 1 for term in terms) else 0
        if total is None or not abs(total - sum(terms)) <= rounding:
            return False
    return True


def _names_labels(line: Line, pattern: Pattern) -> bool:
    cells = trimmed(pattern.dialect.cells(line.text))
    return len(cells) == len(trimmed(pattern.rows[-1])) > 2 and Heading.LABEL in map(
        meaning_of, cells
    )


def _is_caption(cells: list[str]) -> bool:
    """Whether a line is such as "Figure 1" or "classes,10"."""
    name, *rest = [cell for cell in cells if cell] or [""]
    is_listed = meaning_of(name) in (Heading.CAPTION, Heading.LABEL)
    return is_listed and len(rest) == 1 and number_in(rest[0]) is not None


def _is_sentence(line: Line, pattern: Pattern) -> bool:
    """Whether a line reads as a note, as none of the labels does."""
    filled = list(filter(None, pattern.dialect.cells(line.text)))
    text = (" " if pattern.dialect.separator == " " else ", ").join(filled)
    is_prose = _SENTENCE.match(text) and (
        ": " in text or len(filled) < 3 or " " in pattern.dialect.separator
    )
    return bool(is_prose) and not any(map(_SENTENCE.match, _labels(pattern)))


def _labels(pattern: Pattern) -> list[str]:
    dialect, cells = pattern.dialect, {cell for row in pattern.rows for cell in row}
    return [c for c in cells if c and dialect.entry(c) is None and not dialect.word_length(c)]


def _is_bare_name(line: Line, pattern: Pattern) -> bool:
    name = " ".join(pattern.dialect.cells(line.text)).strip()
    is_note = meaning_of(name) in (Heading.REMARK, Heading.TOTAL) or _is_caption(name.split())
    is_note = is_note or _is_sentence(line, pattern)
    return bool(_labels(pattern)) and not is_note


def _could_be_first_class(line: Line, below: Line, pattern: Pattern) -> bool:
    """Whether a line such as "cat,,," is as like the rows under it as like a title."""
    cells = pattern.dialect.cells(line.text)
    most_words = max((len(label.split()) for label in _labels(pattern)), default=0)
    is_next = line.number + 1 == below.number and pattern.dialect.separator != " "
    is_alike = len(cells) >= pattern.reach and len(" ".join(cells).split()) <= most_words
    return is_next and is_alike and _is_bare_name(line, pattern)


def _is_header_of_numbers(lines: Sequence[Line], pattern: Pattern) -> bool | None:
    """Judge whether the first of these rows names the columns; None if it could go either way."""
    dialect = pattern.dialect
    top, *below = (trimmed(dialect.cells(text)) for _, text in lines)
    names = [n for n in map(dialect.entry, top) if n is not None]
    if (
        len({*names}) < len(names)
        or names in ([], [1])
        or any(n % 1 for n in names)
        or dialect.has_bases
    ):
        return False
    margin = min((at for row in below for at, cell in enumerate(row) if cell), default=0)
    entries = {n for row in below for n in map(dialect.entry, row[margin + 1 :]) if n is not None}
    # R and pandas leave the corner blank, or leave it out.
    is_short = all(
        len(row) > len(top) and dialect.entry(row[len(top)]) is not None for row in below
    )
    has_corner = (is_short and len(names) == len(top)) or not any(top[: margin + 1])
    is_listed = any(meaning_of(cell) in (Heading.LABEL, Heading.ID, Heading.TRUTH) for cell in top)
    counts_up = names in (list(range(len(names))), list(range(1, len(names) + 1)))
    if has_corner or (is_listed and not dialect.has_words):
        return counts_up or (len(names) > 1 and max(names) > 1 and not pattern.place.word_length)
    if pattern.place.word_length > 2 or len(names) < 2:
        return False
    if counts_up:
        if stands_out(names, entries) or (is_listed and max(names) > max([1, *entries])):
            return True
        return None if is_listed or max(names) > 1 or 0 not in entries else False
    if not dialect.has_words:
        return False
    # One odd number is a label, an id or a typing error.
    return stands_out(sorted(names)[:-1], entries) or (
        None if is_listed and max(names) > 1 else False
    )
