"""Rule 4, for one column: whether it could be part of the code."""

import enum
import statistics

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._formats.options import ReadOptions
from codebooks._formats.tables.cells import BASES, plain
from codebooks._formats.tables.columns import Column, stands_out
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.table import Table

_NAMED = (Heading.LABEL, Heading.ID, Heading.FLAG)
# Fewer entries of a q-ary code may all be 0 or 1 by chance.
_FEWEST_BITS = 16


class Role(enum.Enum):
    ASIDE = enum.auto()  # text, or what a heading or an option sets aside
    LAST_RESORT = enum.auto()  # labels or ids, if something else is plainly the code
    DOUBTFUL = enum.auto()  # only the user can say
    CODE = enum.auto()


def find_roles(table: Table, options: ReadOptions) -> dict[Column, Role]:
    """Go by the options, then by the headings, and then by what the columns hold."""
    first, last = table.columns[0], table.columns[-1]
    # If the classes are the columns, their names say nothing about the layout.
    headed = table.columns[:1] if options.transpose else table.columns
    meanings = {column: column.meaning for column in headed}
    numeric = [c for c in table.columns if c.has_numbers and meanings.get(c) not in _NAMED]
    measured = _measurements(numeric, table, options)
    numeric = [column for column in numeric if column not in measured]
    ids, places = _ids(numeric, len(table.rows), options), {column.at for column in numeric}
    typical = _typical([column for column in numeric if column not in ids and column is not first])

    def role(column: Column) -> Role:
        entries = {number for other in typical if other is not column for number in other.numbers}
        if column is first and options.labels is not None:
            return Role.ASIDE if options.labels else Role.CODE
        if found := _by_heading(column, meanings.get(column), entries, numeric, table, options):
            return found
        if not column.has_numbers:
            return _by_text(column, is_first=column is first and first is not last)
        if column in measured:
            return Role.ASIDE
        is_alone = places.isdisjoint([column.at - 1, column.at + 1])
        if is_alone and column is first and column.numbers_rows and len(table.rows) > 2:
            return Role.ASIDE
        could_be_names = column.is_distinct and column.is_whole
        if column in ids or (could_be_names and is_alone):
            return Role.LAST_RESORT
        if could_be_names and column is first:
            return _as_first(table, entries, options)
        if _is_total(column, numeric) and not options.signs:
            return Role.DOUBTFUL
        if column is last and not (column.is_mostly_filled or column.heading or options.positions):
            return Role.ASIDE  # a few rows are too long, which is an error
        return _by_numbers(column, entries, options)

    return {column: role(column) for column in table.columns}


def _measurements(columns: list[Column], table: Table, options: ReadOptions) -> set[Column]:
    """Columns of fractions are no part of a code of words, or of mostly whole numbers."""
    fractional = {c for c in columns if 2 * sum(n % 1 > 0 for n in c.numbers) >= len(c.numbers)}
    has_code = 3 * len(fractional) < len(columns) or any(c.is_surely_words for c in table.columns)
    return fractional if has_code and not options.signs else set()


def _is_total(column: Column, columns: list[Column]) -> bool:
    if column.meaning is not Heading.TOTAL:
        return False
    others = [other.numbers for other in columns if other is not column]
    return list(map(sum, zip(*others, strict=False))) == column.numbers


def _may_be_odd_by_chance(column: Column, numeric: list[Column], table: Table) -> bool:
    """Whether a column of small symbols has too few entries beside it to stand out."""
    return column.largest <= 9 and len(table.rows) * (len(numeric) - 1) < _FEWEST_BITS


def _typical(columns: list[Column]) -> list[Column]:
    """Pick two columns of each sort, so that every column can be compared with the rest."""
    untotalled = [column for column in columns if column.meaning is not Heading.TOTAL]
    columns = untotalled if len(untotalled) > 2 else columns
    largest = sorted(columns, key=lambda column: column.largest)[-2:]
    with_zeros = [column for column in columns if 0 in column.numbers][:2]
    return largest + with_zeros + [column for column in columns if not column.is_whole][:2]


def _ids(columns: list[Column], n_rows: int, options: ReadOptions) -> set[Column]:
    """Ids differ from each other, and are far larger than the entries."""
    if options.signs or options.positions or not columns:
        return set()
    usual = max(1, statistics.median_low(column.largest for column in columns))
    limits = 9 * usual, max(n_rows, MAX_NARROW_ALPHABET)
    least = max(limits) if options.kind == "q-ary" else min(limits)
    return {column for column in columns if column.is_distinct and min(column.numbers) > least}


def _by_heading(
    column: Column,
    meaning: Heading | None,
    entries: set[float],
    numeric: list[Column],
    table: Table,
    options: ReadOptions,
) -> Role | None:
    is_index = plain(column.heading) == "index"  # as a sequencer calls its barcodes
    are_words = column.words if meaning is Heading.WORD else column.sort_of_word == "letters"
    if is_learner(column.heading) or (are_words and (is_index or meaning is Heading.WORD)):
        return Role.CODE
    if meaning in (None, Heading.WORD) or (column.has_bases and meaning not in _NAMED):
        return None
    if meaning is Heading.FLAG or not column.has_numbers:
        return Role.ASIDE
    is_odd = not column.is_whole or stands_out(column.numbers, entries)
    if meaning in _NAMED:
        return Role.ASIDE if column.is_distinct or is_odd else Role.DOUBTFUL
    if meaning not in (Heading.REMARK, Heading.TOTAL) or options.signs:
        return None
    if not is_odd:
        return Role.DOUBTFUL if len({*column.cells}) == 1 else None
    may_be_symbols = column.is_whole and _may_be_odd_by_chance(column, numeric, table)
    return Role.DOUBTFUL if may_be_symbols and not _is_total(column, numeric) else Role.ASIDE


def _by_text(column: Column, is_first: bool) -> Role:
    if column.has_bases:  # as the labels A, B and C nearly have
        return Role.DOUBTFUL if column.is_distinct and {*column.cells} - BASES else Role.CODE
    if not column.words:
        return Role.CODE if column.is_numeric else Role.ASIDE  # its entries may all be missing
    # Labels such as cat and tag, or 001 and 002, look like words.
    is_text = column.sort_of_word == "letters" and len(column.words) < len(column.cells)
    if is_first and (is_text or column.is_counter):
        return Role.ASIDE
    could_be_names = is_first and column.is_distinct and not column.has_long_words
    return Role.LAST_RESORT if could_be_names else Role.CODE


def _as_first(table: Table, entries: set[float], options: ReadOptions) -> Role:
    """Distinct whole numbers in the first column may be labels."""
    column = table.columns[0]
    is_odd = stands_out(column.numbers, entries)
    if table.header and not column.heading:
        is_corner = not any(table.dialect.cells(table.header.text)[: column.at + 1])
        # A header that is one cell short may as well be a title.
        is_past_entries = column.numbers_rows and column.largest > max(entries, default=0)
        return Role.ASIDE if is_corner or is_odd or is_past_entries else Role.DOUBTFUL
    rises = column.numbers == sorted(column.numbers) and column.largest > 1
    # Larger symbols say little about a column whose numbers are in no order.
    numeric = [other for other in table.columns if other.has_numbers]
    are_bits = max(entries, default=1) <= 1 and not _may_be_odd_by_chance(column, numeric, table)
    is_clear = rises or are_bits or any(entry % 1 for entry in entries)
    if is_odd and is_clear and not options.positions:
        return Role.ASIDE
    if options.signs:
        return Role.DOUBTFUL if column.is_counter else Role.CODE
    is_headed = column.heading and all(other.has_numbers for other in table.columns)
    return Role.DOUBTFUL if is_odd or is_headed or (rises and column.cells[2:]) else Role.CODE


def _by_numbers(column: Column, entries: set[float], options: ReadOptions) -> Role:
    """Doubt a column that numbers the rows, is mostly larger, or has the only 0s among -1s."""
    if options.signs or options.positions or options.kind or not entries:
        return Role.CODE
    is_odd = stands_out(column.numbers, entries)
    if column.numbers_rows and len(column.cells) > 3:
        return Role.LAST_RESORT if is_odd else Role.DOUBTFUL
    is_flag = set(column.numbers) == {0, 1} and entries == {-1, 1}
    is_larger = is_odd and statistics.median_low(column.numbers) > max(entries)
    return Role.DOUBTFUL if is_flag or is_larger else Role.CODE
