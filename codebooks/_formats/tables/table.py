"""Find the table among the lines of a file."""

import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.tables.cells import Line, number_in, plain, trimmed
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.dialect import Pattern, find_pattern
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.rows import are_totals, end_of_rows, heads, is_comment, start_of_rows

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 300, 200_000
# An empty row, a code fence, or a rule under a header.
_BLANK = re.compile(r'[\s,;|"\x1a]*+|```\w*|(?=[-=:|+\s]++\Z).*(==|:-|-:|--[\s|]+--).*|(\|-)++\|')
_DASHES = re.compile(r"[\s|]*+(?:\+?--++\+?)++[\s|]*+")
_SIGN_WORD = re.compile(r"\+[-+0]|[-+0]\+|-0\b|\b0-")
_SECTION = re.compile(r'[\s,;|"]*+\[([A-Za-z]\w*)\][\s,;|"]*+')


@dataclass
class Table:
    pattern: Pattern
    header: Line | None
    headings: list[str]  # one for each column, blank where there is none
    rows: list[Line]
    ignored: list[int]  # the numbers of the other lines

    @cached_property
    def columns(self) -> list[Column]:
        """Describe the columns that are not blank, from a sample of the rows."""
        dialect = self.pattern.dialect
        rows = (dialect.cells(text)[: len(self.headings)] for _, text in _sample(self.rows))
        columns = enumerate(itertools.zip_longest(self.headings, *rows, fillvalue=""))
        return [Column(at, cells[0], cells[1:], dialect) for at, cells in columns if any(cells)]

    def position(self, name: str | int) -> int:
        """Find a column by its number from 1, or by its heading."""
        wanted, names = plain(str(name)), list(map(plain, self.headings))
        if wanted.isdecimal() and 0 < int(wanted) <= len(names):
            return int(wanted) - 1
        if names.count(wanted) != 1:
            problem = "more than one" if wanted in names else "no"
            raise FileFormatError(f"there is {problem} column {name!r}: give its number from 1")
        return names.index(wanted)

    def describe(self, columns: Sequence[int]) -> str:
        text = spans("column", [at + 1 for at in columns])
        headings = [repr(self.headings[at][:40]) for at in columns if self.headings[at]]
        return f"{text} ({', '.join(headings)})" if 0 < len(headings) < 4 else text


def find_table(lines: list[Line], options: ReadOptions, separator: str | None = None) -> Table:
    """Find the header and the rows. A `separator` says that we wrote them, with nothing above."""
    every = content(lines)
    lines = _data_section(every)
    pattern = find_pattern(_sample(lines), options, separator)
    comments = {line.number: line for line in lines if is_comment(line, pattern)}
    lines = [line for line in lines if line.number not in comments]
    lines = lines[: end_of_rows(lines, pattern)]
    if separator and lines:
        header, start = (lines[0], 1) if options.header else (None, 0)
    else:
        header, start = start_of_rows(lines, pattern, options)
    if not (rows := lines[start:]):
        raise FileFormatError("found no rows of entries")
    if are_totals(rows, pattern, is_ours=bool(separator)):
        rows.pop()
    if not header and options.header is not False and rows[0].number - 1 in comments:
        # numpy.savetxt writes a header as a comment.
        header = Line(rows[0].number - 1, comments[rows[0].number - 1].text[2:])
        is_full = len(pattern.dialect.cells(header.text)) == len(pattern.rows[-1])
        header = header if is_full and heads(header, [], pattern) else None
    read = {line.number for line in [*rows, header or rows[0]]}
    ignored = [line.number for line in every if line.number not in read]
    return Table(pattern, header, _headings(header, rows, pattern, options), rows, ignored)


def content(lines: list[Line]) -> list[Line]:
    """Return the lines that hold something."""
    lines = [line for line in lines if not _BLANK.fullmatch(line.text)]
    text = "\n".join(text for _, text in _sample(lines))
    # Among words of signs, ---- is one more. Otherwise it is a rule, as is the +---+ of a grid.
    if not _SIGN_WORD.search(text) or "+\n| " in text:
        lines = [line for line in lines if not _DASHES.fullmatch(line.text)]
    if not lines:
        raise FileFormatError("the file is empty")
    return lines


def spans(noun: str, numbers: Sequence[int]) -> str:
    """Name rising numbers briefly, as in "lines 1-3, 7"."""
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in groups]
    texts = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    listing = ", ".join([*texts[:6], "..."] if texts[6:] else texts)
    return listing and f"{noun}{'s' if numbers[1:] else ''} {listing}"


def _sample(lines: list[Line]) -> list[Line]:
    """Take the first lines, and others from all over. These decide the layout."""
    usual = 1 + len(lines[len(lines) // 2].text) if lines else 1
    count = max(4, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // usual) // 2)
    return lines[:count] + lines[count :: 1 + len(lines) // (2 * count)]


def _data_section(lines: list[Line]) -> list[Line]:
    """Cut a sequencer's sample sheet down to its samples."""
    names = {at: found[1] for at, x in enumerate(lines) if (found := _SECTION.fullmatch(x.text))}
    for start, end in itertools.pairwise([*names, len(lines)]):
        if names[start].lower() in ("data", "bclconvert_data"):
            return lines[start + 1 : end]
    return lines


def _headings(
    header: Line | None, rows: list[Line], pattern: Pattern, options: ReadOptions
) -> list[str]:
    """Return a heading for each column of the table, which also settles its width."""
    padded = [pattern.dialect.cells(text) for _, text in _sample(rows)]
    body = list(map(trimmed, padded))
    usual, widest = statistics.median_high(map(len, body)), max(map(len, body))
    cells = pattern.dialect.cells(header.text) if header else []
    names = trimmed(cells)
    if header and names and body[0]:
        # R and pandas print no heading over the row names.
        has_corner = meaning_of(cells[0]) is Heading.LABEL and number_in(body[0][0]) is None
        widths = [pattern.reach] if has_corner else [pattern.reach, min(widest, *map(len, padded))]
        # Spaces cannot show that a remark is empty, but its heading stands over no entries.
        has_remarks = widest > pattern.reach or header.text[0] == " "
        if pattern.dialect.separator == " " and meaning_of(names[-1]) is Heading.REMARK:
            widths += [pattern.reach + 1] * has_remarks
        if len(cells) + 1 in widths:
            names.insert(0, "")
    # Past the usual row's end, text is a remark, but a number makes the row ragged.
    beyond = range(widest if options.positions else max(len(names), usual), widest)
    ragged = (at for at in beyond for row in body if number_in("".join(row[at:][:1])) is not None)
    return names + [""] * (next(ragged, widest) - len(names))
