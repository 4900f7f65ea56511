"""Find the separator of a table, and the pattern that its rows share."""

import collections
import itertools
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import BASES, Line, number_in, plain, split, word_length

# A space may also stand inside a cell, or for a tab, so it has to explain more than the others.
_PREFERENCE = {"\t": 2, ";": 1.4, "|": 1.4, ":": 1.4, ",": 1.4, " ": 1}
_LONE_BASES = re.compile(r"(?i)\b[ACGTU]\W++[ACGTU]\b")
_LONE_PLUS = re.compile(r"\+(?![0-9.]*[1-9])(?<![eE]\+)")


class Place(NamedTuple):
    """Where a row holds a codeword: as a word in this cell, or as entries up to this cell."""

    column: int
    word_length: int = 0


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_words: bool  # a cell may hold a whole codeword
    has_capitals: bool  # such a word may have any capital letters, and not only DNA's
    has_signs: bool  # entries may be written + and -; otherwise a dash more likely means "none"
    has_bases: bool = False  # the entries are A, C, G and T, each in its own cell
    joins: bool = False  # a label may hold spaces, although spaces separate the cells

    def entry(self, cell: str) -> float | None:
        """Read a cell as an entry, NaN if it marks a missing one, or None if it is text."""
        if self.has_bases:
            return ord(cell.upper()) if cell in BASES else None
        number = number_in(cell)
        return math.nan if number == -1 and not self.has_signs and plain(cell) == "-" else number

    def word_length(self, cell: str) -> int:
        is_capitals = self.has_capitals and cell.isalpha() and cell.isupper()
        return len(cell) if is_capitals else word_length(cell) if self.has_words else 0

    def cells(self, text: str) -> list[str]:
        cells = split(text, self.separator)
        if not self.joins or not cells:
            return cells
        start = int(cells[0].isdecimal())  # a row number may come before the label
        for at, cell in enumerate(cells[start:], start):
            # A short word in small letters, such as "cat", belongs to the label.
            is_word = self.word_length(cell) and (len(cell) > 4 or not cell.islower())
            if self.entry(cell) is not None or (is_word and at > start):
                label = " ".join(cells[start:at])
                is_label = label and not self.word_length(label)
                return [*cells[:start], label, *cells[at:]] if is_label else cells
        return cells

    def places(self, cells: list[str]) -> dict[Place, int]:
        """Return each place where a row could hold its codeword, with the number of symbols."""
        lengths = map(self.word_length, cells)
        found = {Place(at, length): length for at, length in enumerate(lengths) if length}
        last = -1
        for are_entries, run in itertools.groupby([self.entry(c) is not None for c in cells]):
            length = len(list(run))
            last += length
            if are_entries and length > self.has_bases:
                found[Place(last)] = length
        return found


@dataclass
class Pattern:
    """The place that holds the most symbols in a dialect, and the lines that have it."""

    dialect: Dialect
    place: Place
    n_symbols: int
    lines: list[Line]
    rows: list[list[str]]  # the cells of those lines
    usual: dict[Place, int]  # every place that most of them have

    @property
    def reach(self) -> int:
        """The number of columns up to the last that could hold entries."""
        return 1 + max(place.column for place in self.usual)

    @cached_property
    def texts(self) -> list[str]:
        """The cells of those lines that are labels or remarks."""
        dialect, cells = self.dialect, {cell for row in self.rows for cell in row if cell}
        return [c for c in cells if dialect.entry(c) is None and not dialect.word_length(c)]

    def fits(self, line: Line) -> bool:
        """Whether a line has more than half of a codeword in the usual place."""
        places = self.dialect.places(self.dialect.cells(line.text))
        return 2 * places.get(self.place, 0) > self.usual[self.place]


def find_pattern(lines: Sequence[Line], options: ReadOptions, separator: str | None) -> Pattern:
    """Choose the dialect in which the lines have the most symbols in common."""
    text = "\n".join(text for _, text in lines)
    names_words = options.column is not None and ":" not in str(options.column)
    has_signs = bool(_LONE_PLUS.search(text))
    marks = (
        [separator]
        if separator
        else [m for m in _PREFERENCE if text.count(m) > (len(lines) > 3) or m == " "]
    )
    dialects = [Dialect(mark, not options.signs, names_words, has_signs) for mark in marks]
    if not options.signs and len(_LONE_BASES.findall(text)) > 1:
        dialects += [replace(dialect, has_bases=True) for dialect in dialects]
    patterns = {dialect: found for dialect in dialects if (found := _pattern(dialect, lines))}
    if not patterns:
        advice = f". If a column holds words: pass {option(column='NAME')}"
        raise FileFormatError("found no rows of entries" + advice * (not options.signs))
    best = max(patterns.values(), key=_merit)
    if separator or best.dialect.separator != " ":
        return best
    joined = _pattern(replace(best.dialect, joins=True), lines) or best
    if joined.n_symbols != best.n_symbols or joined.rows == best.rows:
        return max(best, joined, key=lambda pattern: pattern.n_symbols)
    return joined if _joins(best, joined, lines, options) else best


def _merit(pattern: Pattern) -> tuple[float, int, bool]:
    """Long ids may hold the most symbols either way, so then the longer run of entries decides."""
    run = max((n for place, n in pattern.usual.items() if not place.word_length), default=0)
    symbols = pattern.n_symbols * _PREFERENCE[pattern.dialect.separator]
    return symbols, run, pattern.dialect.has_bases and run > 2


def _pattern(dialect: Dialect, lines: Sequence[Line]) -> Pattern | None:
    rows = {line: dialect.cells(line.text) for line in lines}
    found: dict[Place, dict[Line, int]] = collections.defaultdict(dict)
    for line, cells in rows.items():
        # The wrong separator leaves a line whole, or cuts a quoted cell in two.
        is_cut = '"' in line.text and sum(cell.count('"') % 2 for cell in cells) > 1
        if not is_cut and (len(cells) > 1 or dialect.separator == " "):
            for place, length in dialect.places(cells).items():
                found[place][line] = length
    if not found:
        return None
    best = max(found, key=lambda place: (len(found[place]) > 1, sum(found[place].values())))
    fitting = found[best]
    usual = {
        place: statistics.median_high(lengths.values())
        for place, lengths in found.items()
        if 2 * len(lengths.keys() & fitting) > len(fitting)
    }
    return Pattern(
        dialect, best, sum(fitting.values()), [*fitting], [rows[x] for x in fitting], usual
    )


def _joins(apart: Pattern, joined: Pattern, lines: Sequence[Line], options: ReadOptions) -> bool:
    """Where every row starts with as many words, tell "red fox" from a name and an id."""
    above = [text for number, text in lines if number < apart.lines[0].number]
    header = apart.dialect.cells(above[-1]) if above else []
    start = int(apart.rows[-1][0].isdecimal())
    is_headed = len(header) >= apart.reach - start
    is_quoted = any('"' in text for _, text in apart.lines)
    if options.labels or options.label_column or is_quoted or is_headed:
        return bool(options.labels)
    firsts = {"".join(row[start:][:1]) for row in apart.rows}
    if len(firsts) < len(apart.rows):
        return True
    raise FileFormatError(
        f"{joined.rows[-1][start]!r} could be one label or several columns: pass "
        f"{option(labels=True)} for one label, or {option(label_column=start + 1)}"
    )
