"""Judge whether a column of numbers holds entries, or something else, or could hold either."""

import enum
import heapq
import statistics

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._formats.options import ReadOptions
from codebooks._formats.tables.cells import BASES
from codebooks._formats.tables.columns import Column, stands_out
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.table import Table


class Role(enum.Enum):
    ENTRIES = enum.auto()
    ASIDE = enum.auto()  # labels, ids or flags
    EITHER = enum.auto()


def find_roles(table: Table, options: ReadOptions) -> dict[Column, Role]:
    """Give each column of numbers its role: by the options, its heading, or else its numbers."""
    first = table.columns[0]
    numeric = [c for c in table.columns if c.is_numeric and not c.is_surely_words]
    meanings = {c: c.meaning if c is first or not options.transpose else None for c in numeric}
    is_short = False  # a header that is one cell short may as well be a title
    if table.header and not first.heading:
        meanings[first] = Heading.ID
        is_short = any(table.pattern.dialect.cells(table.header.text)[: first.at + 1])
    named = (Heading.LABEL, Heading.ID, Heading.FLAG)
    unlisted = [column for column in numeric if column.numbers and meanings[column] not in named]
    ids = _ids(unlisted, len(table.rows), options)
    inner = [column for column in unlisted if column not in ids and column is not first]
    if len(untotalled := [c for c in inner if meanings[c] is not Heading.TOTAL]) > 2:
        inner = untotalled
    # Two columns of each sort show what the rest of the table holds, for every column.
    shown = heapq.nlargest(2, inner, key=lambda column: column.largest)
    shown += [column for column in inner if 0 in column.numbers][:2]
    shown += [column for column in inner if not column.is_whole][:2]
    has_text = not all(column.is_numeric for column in table.columns)

    def role(column: Column) -> Role:
        if column is first and options.labels is not None:
            return Role.ASIDE if options.labels else Role.ENTRIES
        if is_learner(column.heading):
            return Role.ENTRIES
        others = {number for other in shown if other is not column for number in other.numbers}
        if table.pattern.dialect.has_bases and column.is_distinct and {*column.cells} - BASES:
            return Role.EITHER  # labels such as A, B and C
        if column in ids:
            return Role.ASIDE
        if column is first and is_short and first.numbers and not first.numbers_rows:
            return Role.ASIDE if stands_out(first.numbers, others) else Role.EITHER
        found = _by_heading(column, meanings[column], others, options)
        if not found and column is first and table.columns[1:]:
            found = _as_first(column, others, has_text, options)
        return found or _by_numbers(column, others, options)

    return {column: role(column) for column in numeric}


def _ids(columns: list[Column], n_rows: int, options: ReadOptions) -> set[Column]:
    """Ids differ from each other, and are far larger than the entries."""
    if options.signs or options.positions or not columns:
        return set()
    usual = max(1, statistics.median_low(column.largest for column in columns))
    limits = 9 * usual, max(n_rows, MAX_NARROW_ALPHABET)
    least = max(limits) if options.kind == "q-ary" else min(limits)
    return {column for column in columns if column.is_distinct and min(column.numbers) > least}


def _by_heading(
    column: Column, meaning: Heading | None, others: set[float], options: ReadOptions
) -> Role | None:
    if meaning is None:
        return None
    if meaning is Heading.FLAG or not column.numbers:
        return Role.ASIDE
    is_odd = not column.is_whole or stands_out(column.numbers, others)
    if meaning in (Heading.LABEL, Heading.ID):
        return Role.ASIDE if column.is_distinct or is_odd else Role.EITHER
    if meaning in (Heading.REMARK, Heading.TOTAL) and not options.signs:
        return Role.ASIDE if is_odd else Role.EITHER if len({*column.cells}) == 1 else None
    return None


def _as_first(
    column: Column, others: set[float], has_text: bool, options: ReadOptions
) -> Role | None:
    """Distinct whole numbers in the first column may be labels."""
    if not (column.is_distinct and column.is_whole and column.numbers):
        return None
    rises = column.numbers == sorted(column.numbers) and column.largest > 1
    is_odd = stands_out(column.numbers, others)
    # Larger symbols say little about a first column whose numbers are in no order.
    is_clear = any(other % 1 for other in others) or max(others, default=1) <= 1
    if is_odd and (rises or is_clear) and not options.positions:
        return Role.ASIDE
    if options.signs:
        return Role.EITHER if column.is_counter else None
    is_doubtful = is_odd or (rises and len(column.cells) > 2) or (column.heading and not has_text)
    return Role.EITHER if is_doubtful else None


def _by_numbers(column: Column, others: set[float], options: ReadOptions) -> Role:
    """Doubt a column whose numbers are mostly larger than all others, or the only 0s among -1s."""
    if options.signs or options.positions or options.kind or not column.numbers or not others:
        return Role.ENTRIES
    is_larger = statistics.median_low(column.numbers) > max(others)
    is_flag = set(column.numbers) == {0, 1} and others == {-1, 1}
    is_doubtful = is_flag or (is_larger and stands_out(column.numbers, others))
    return Role.EITHER if is_doubtful else Role.ENTRIES
