"""Find the table among the lines of a file."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.tables.cells import Line, plain, sample
from codebooks._formats.tables.columns import Column, columns_of
from codebooks._formats.tables.header import find_header, headings_in
from codebooks._formats.tables.rows import Rows, data_section, filled_lines, without_notes
from codebooks._formats.tables.separators import Dialect, find_separator


@dataclass
class Table:
    dialect: Dialect
    header: Line | None
    headings: list[str]
    rows: list[Line]
    ignored: list[int]  # the numbers of the other lines that hold something

    @cached_property
    def columns(self) -> list[Column]:
        """Describe the columns that are not blank, from a sample of the rows."""
        return columns_of(sample(self.rows), self.dialect, self.headings)

    def heading(self, at: int) -> str:
        return self.headings[at] if at < len(self.headings) else ""

    def position(self, name: str | int) -> int:
        """Find a column by its number from 1, or by its heading."""
        wanted, names = plain(str(name)), list(map(plain, self.headings))
        if wanted.isdecimal() and 0 < int(wanted) <= self.columns[-1].at + 1:
            return int(wanted) - 1
        if names.count(wanted) != 1:
            problem = "more than one" if wanted in names else "no"
            raise FileFormatError(f"there is {problem} column {name!r}: give its number from 1")
        return names.index(wanted)

    def describe(self, columns: Sequence[int]) -> str:
        text = spans("column", [at + 1 for at in columns])
        headings = [repr(heading[:40]) for heading in map(self.heading, columns) if heading]
        return f"{text} ({', '.join(headings)})" if 0 < len(headings) < 4 else text


def find_table(lines: list[Line], options: ReadOptions) -> Table:
    """Apply rules 1 to 3: find the separator, the rows and the header."""
    every = filled_lines(lines)
    lines = data_section(every)
    dialect, examples = find_separator(sample(lines), options)
    rows = Rows(dialect, examples)
    lines = [line for line in lines if not rows.is_comment(line)]
    start = next(
        (at for at, line in enumerate(lines) if line in examples and rows.include(line)), None
    )
    if start is None:
        raise FileFormatError("found no rows of entries")
    header, start = find_header(lines, start, rows, options)
    body = without_notes(lines[start:], rows, options)
    unread = {line.number for line in every} - {line.number for line in [*body, header] if line}
    headings = headings_in(header, rows) if header else []
    return Table(dialect, header, headings, body, sorted(unread))


def spans(noun: str, numbers: Sequence[int]) -> str:
    """Name rising numbers briefly, as in "lines 1-3, 7"."""
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in groups]
    texts = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    listing = ", ".join([*texts[:6], "..."] if texts[6:] else texts)
    return listing and f"{noun}{'s' if numbers[1:] else ''} {listing}"
