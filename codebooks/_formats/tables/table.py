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
from codebooks._formats.tables.header import find_header, heading_cells
from codebooks._formats.tables.rows import are_totals, end_of_rows, is_comment

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 40_000
# An empty row, a code fence, or a rule under a header.
_BLANK = re.compile(r'[\s,;|"\x1a]*+|```\w*|(?=[-=:|+\s]++\Z).*(==|:-|-:|--[\s|]++--).*|(\|-)++\|')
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
    comments = {x.number for x in lines if "#" in x.text and is_comment(x, pattern)}
    lines = [line for line in lines if line.number not in comments] if comments else lines
    widths = [len(trimmed(pattern.dialect.cells(x.text))) for x in lines[:1] + lines[-1:]]
    if not (separator and len({*widths}) == 1):  # no label of ours can pass for a note
        lines = lines[: end_of_rows(lines, pattern)]
    if separator and lines:
        header, start = (lines[0], 1) if options.header else (None, 0)
    else:
        header, start = find_header(lines, pattern, options)
    if not (rows := lines[start:]):
        raise FileFormatError("found no rows of entries")
    if are_totals(rows, pattern, options):
        rows.pop()
    first, last = rows[0].number, rows[-1].number
    unread = {*comments, *(number for number, _ in every if not first <= number <= last)}
    ignored = sorted(unread - {header.number if header else 0})
    return Table(pattern, header, _headings(header, rows, pattern, options), rows, ignored)


def content(lines: list[Line]) -> list[Line]:
    """Return the lines that hold something."""
    lines = [x for x in lines if x.text[-1:].isdigit() or not _BLANK.fullmatch(x.text)]
    text = "\n".join(text for _, text in _sample(lines))
    # Among words of signs, ---- is one more. Otherwise it is a rule, as is the +---+ of a grid.
    has_sign_words, is_grid = _SIGN_WORD.search(text), all(x.text[0] in "+|" for x in lines[:9])
    rules = {x for x in lines if "--" in x.text and _DASHES.fullmatch(x.text)}
    if has_sign_words:
        rules = {x for x in rules if x.text[0] == "+" and is_grid and "\n|" in text}
    lines = [line for line in lines if line not in rules] if rules else lines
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
    bracketed = ((at, _SECTION.fullmatch(x.text)) for at, x in enumerate(lines) if "[" in x.text)
    names = {at: found[1] for at, found in bracketed if found}
    for start, end in itertools.pairwise([*names, len(lines)]):
        if names[start].lower() in ("data", "bclconvert_data"):
            return lines[start + 1 : end]
    return lines


def _headings(
    header: Line | None, rows: list[Line], pattern: Pattern, options: ReadOptions
) -> list[str]:
    """Return a heading for each column of the table, which also settles its width."""
    body = [trimmed(pattern.dialect.cells(text)) for _, text in _sample(rows)]
    usual, widest = statistics.median_high(map(len, body)), max(map(len, body))
    names = heading_cells(header, rows[:100], pattern) if header else []
    # Past the usual row's end, text is a remark, but a number makes the row ragged.
    beyond = range(widest if options.positions else max(len(names), usual), widest)
    ragged = (at for at in beyond for row in body if number_in("".join(row[at:][:1])) is not None)
    return names + [""] * (next(ragged, widest) - len(names))
