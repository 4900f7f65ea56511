"""Tell the rows of a table from the titles, comments and notes around it."""

import re

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import Line, number_in, resembles, trimmed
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
    if line.text[0] == '"' and pattern.dialect.places(cells[1:]):
        return False  # quotes make a label of it
    rest = "".join(cells[:1])[2:]
    is_code = pattern.dialect.entry(rest) is not None or pattern.dialect.word_length(rest)
    if is_code and line.text[0] == "#" and not pattern.texts:
        return True  # a row without a label, commented out
    is_as_wide = len(cells) >= pattern.reach and "#" not in cells
    return not (could_be_row(line, pattern) if is_as_wide else pattern.fits(line))


def could_be_row(line: Line, pattern: Pattern) -> bool:
    """Whether a line is a row, or holds enough of a codeword to be a damaged one."""
    dialect = pattern.dialect
    cells = trimmed(dialect.cells(line.text))
    places = dialect.places(cells)
    is_long = (n > 2 and (p in pattern.usual or not p.word_length) for p, n in places.items())
    if pattern.fits(line) or any(is_long):
        return True
    if is_caption(cells) or _is_sentence(line, pattern):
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
    return end + (is_next and is_bare_name(lines[end], pattern))


def are_totals(rows: list[Line], pattern: Pattern, options: ReadOptions) -> bool:
    """Whether the last row is named as totals, and holds the sums of the others."""
    last = {at: cell for at, cell in enumerate(pattern.dialect.cells(rows[-1].text)) if cell}
    label = min(last, default=0)
    if len(rows) < 3 or meaning_of(last.pop(label, "")) is not Heading.TOTAL:
        return False
    if pattern.place.word_length > 2 and pattern.fits(rows[-1]):
        return False
    above = [list(map(number_in, pattern.dialect.cells(text))) for _, text in rows[:-1]]
    for at, cell in last.items():
        total, terms = number_in(cell), [row[at] or 0 for row in above if at < len(row)]
        rounding = len(terms) / 200 if any(term % 1 for term in terms) else 0
        if total is None or not abs(total - sum(terms)) <= rounding:
            return False
    entries = {number for row in above for number in row[label + 1 :]}
    is_codeword = pattern.fits(rows[-1]) and entries >= {*map(number_in, last.values())}
    if is_codeword and pattern.dialect.has_words and options.label_column is None:
        raise FileFormatError(
            f"line {rows[-1].number} could hold totals, which you should delete, or a class: "
            f"pass {option(label_column=label + 1)}"
        )
    return not (is_codeword and pattern.dialect.has_words)


def is_bare_name(line: Line, pattern: Pattern) -> bool:
    """Whether a line without entries could be a class that lost them."""
    name = " ".join(pattern.dialect.cells(line.text)).strip()
    is_listed = meaning_of(name) in (Heading.REMARK, Heading.TOTAL) or is_caption(name.split())
    return bool(pattern.texts) and not is_listed and not _is_sentence(line, pattern)


def is_caption(cells: list[str]) -> bool:
    """Whether a line is such as "Figure 1" or "classes,10"."""
    name, *rest = [cell for cell in cells if cell] or [""]
    is_listed = meaning_of(name) in (Heading.CAPTION, Heading.LABEL)
    return is_listed and len(rest) == 1 and number_in(rest[0]) is not None


def _is_sentence(line: Line, pattern: Pattern) -> bool:
    """Whether a line reads as a note, as none of the labels does."""
    filled = list(filter(None, pattern.dialect.cells(line.text)))
    text = " ".join(filled) if pattern.dialect.separator == " " else ", ".join(filled[:2])
    return bool(_SENTENCE.match(text)) and not any(map(_SENTENCE.match, pattern.texts))
