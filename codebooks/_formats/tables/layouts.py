"""List the ways to read a table's columns as a code, and keep those that account for them all."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import plain, symbols_in
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.roles import Role, find_roles
from codebooks._formats.tables.table import Table

# An entry that a stray bracket or separator has turned into text: "[1", "0;", "cat 1".
_GLUED_BEFORE = re.compile(r".*([\s,;:=|][-+]?[01]|[\[({][-+]?\d+,?)")
_GLUED_AFTER = re.compile(r"[-+]?\d+[\s,;|\])}].*")


class Layout(NamedTuple):
    columns: list[Column]  # those that hold the code
    are_words: bool = False  # each cell holds several entries

    @property
    def positions(self) -> list[int]:
        return [column.at for column in self.columns]


def find_layout(table: Table, options: ReadOptions) -> Layout:
    """Return the only layout that drops nothing which could be part of the code."""
    if options.column is not None:
        return _named_layout(table, options.column)
    roles = find_roles(table, options)
    words = _word_columns(table, roles, options)
    layouts = [Layout([column], are_words=True) for column in words]
    layouts += [b for b in _blocks(table, roles) if b.columns[1:] or b.columns[0] not in words]
    complete = [
        layout
        for layout in layouts
        if _may_drop_words(layout, words, table) and _may_drop_numbers(layout, roles, words, table)
    ]
    if len(complete) != 1:
        raise _choice(table, complete or layouts, "it is not clear where the code is")
    if not any((last := complete[0].columns[-1]).cells):
        filled = [column for column in complete[0].columns if any(column.cells)]
        raise _choice(table, [Layout(filled)], f"{table.describe([last.at])} is empty")
    if not complete[0].are_words and options.labels is None:
        _check_nothing_is_glued(table, complete[0])
    return complete[0]


def find_labels(table: Table, layout: Layout, options: ReadOptions) -> int | None:
    """Take the column headed as labels, or else one of names, or else one of ids or numbers."""
    code, first = set(layout.positions), table.columns[0]
    if options.label_column is not None:
        if (at := table.position(options.label_column)) in code:
            raise FileFormatError(f"column {options.label_column!r} holds entries, not labels")
        return at
    beside = [column for column in table.columns if column.at not in code and any(column.cells)]
    if headed := [column for column in beside if column.meaning is Heading.LABEL]:
        return max(headed, key=lambda column: column.is_distinct).at
    beside = [c for c in beside if c.meaning not in (Heading.FLAG, Heading.REMARK, Heading.TOTAL)]
    unlisted = [column for column in beside if column.meaning is not Heading.ID]
    texts = [c for c in unlisted if c.is_text and 2 * len({*c.cells}) > len(c.cells)]
    # Labels that repeat are an error, which only the first column is taken to show.
    leading = [c for c in unlisted if c is first and (c.is_distinct or c.is_text)]
    before = [c for c in texts if c.at < min(code)] or [c for c in leading if not c.numbers_rows]
    after = [c for c in texts if c.at > min(code) and c.is_distinct and not c.has_long_words]
    if before and after and not options.labels:
        one, other = before[0].at, after[0].at
        raise FileFormatError(
            f"{table.describe([one])} and {table.describe([other])} could each hold the labels: "
            f"pass {option(label_column=one + 1)} or {option(label_column=other + 1)}"
        )
    others = [column for column in beside if column.is_distinct and column.is_whole]
    others.sort(key=lambda column: not column.is_text)
    return next((column.at for column in [*before, *after, *others]), None)


def _named_layout(table: Table, names: str | int) -> Layout:
    is_heading = plain(str(names)) in map(plain, table.headings)
    parts = [[names]] if is_heading else [name.split(":", 1) for name in str(names).split(",")]
    chosen = []
    for part in parts:
        first, last = sorted(table.position(name) for name in (part[0], part[-1]))
        chosen += [column for column in table.columns if first <= column.at <= last]
    if not chosen or len(set(chosen)) < len(chosen):
        raise FileFormatError(f"column={names!r} must name filled columns, each once")
    return Layout(chosen, are_words=all(len(part) == 1 for part in parts))


def _word_columns(table: Table, roles: dict[Column, Role], options: ReadOptions) -> list[Column]:
    entries = {column.at for column, role in roles.items() if role is Role.ENTRIES}

    def could_hold_words(column: Column) -> bool:
        if column.meaning not in (None, Heading.WORD):
            # A sequencer calls its barcodes "index".
            return plain(column.heading) == "index" and column.sort_of_word == "letters"
        if column is table.columns[0] and len(table.columns) > 1:
            # Labels such as cat and tag, or 101 and 102, look like words.
            is_text = column.sort_of_word == "letters" and len(column.words) < len(column.cells)
            if options.labels or is_text or column.is_counter:
                return False
        if column not in roles:
            return True
        # Beside other entries, 12 is a symbol. Without a heading, so is 123.
        is_among = roles[column] is not Role.ASIDE and entries & {column.at - 1, column.at + 1}
        is_long = len(column.words[0]) > 3 and (not options.kind or column.words == [*column.cells])
        return not is_among and bool(column.heading or is_long)

    return [column for column in table.columns if column.words and could_hold_words(column)]


def _blocks(table: Table, roles: dict[Column, Role]) -> Iterator[Layout]:
    """Yield each run of columns of numbers, with and without those at its ends that may go."""

    def cuts(run: list[Column]) -> Iterator[int]:
        for count, column in enumerate(run):
            if roles[column] is not Role.ASIDE:
                yield count
            if roles[column] is Role.ENTRIES:
                return

    for are_numbers, columns in itertools.groupby(table.columns, roles.__contains__):
        run = list(columns) if are_numbers else []
        for start, end in itertools.product(cuts(run), cuts(run[::-1])):
            if any(column.numbers for column in run[start : len(run) - end]):
                yield Layout(run[start : len(run) - end])


def _may_drop_words(layout: Layout, words: list[Column], table: Table) -> bool:
    """Whether the columns of words beside a layout can only be labels, ids or another code."""
    code = layout.columns[0]

    def may_drop(other: Column) -> bool:
        are_ids = other.is_distinct and not other.is_surely_words
        are_labels = other.is_distinct and other is table.columns[0]
        if not layout.are_words:
            rows = zip(*(column.cells for column in layout.columns), strict=True)
            is_copy = [tuple(symbols_in(word)) for word in other.cells] == list(rows)
            return is_copy or ((are_ids or are_labels) and len(layout.columns) > 2)
        # Words of the same sort may be the other half of the code, whatever their heading.
        differs = other.sort_of_word != code.sort_of_word
        if are_ids and code.is_surely_words:
            return differs or len(other.words[0]) != len(code.words[0])
        return code.meaning is Heading.WORD and other.meaning is None and (differs or are_labels)

    return all(map(may_drop, set(words) - set(layout.columns)))


def _may_drop_numbers(
    layout: Layout, roles: dict[Column, Role], words: list[Column], table: Table
) -> bool:
    """Whether the columns of numbers beside a layout can only be labels, ids or flags."""
    code, outside = layout.columns[0], roles.keys() - layout.columns - set(words)
    rivals = [column for column in outside if roles[column] is Role.ENTRIES and column.numbers]
    # A lone column of distinct numbers names the rows.
    places = {column.at + side for column in roles for side in (-1, 1)}
    rivals = [column for column in rivals if column.at in places or not column.is_distinct]
    if not layout.are_words:
        # One column is more likely lanes or flags, beside words that were not recognised.
        is_code = layout.columns[1:] or len(table.columns) < 3 or is_learner(code.heading)
        # Beside one or two columns, 146 could be a word as well as a label.
        could_be_words = (c.words and c.largest > 99 and not c.meaning for c in outside)
        return bool(is_code) and not rivals and (len(layout.columns) > 2 or not any(could_be_words))
    if not code.is_surely_words:  # they could be ids or symbols themselves
        return not any(c.numbers and not c.meaning and c is not table.columns[0] for c in outside)
    rivals = [c for c in rivals if c.is_whole and c.largest < MAX_NARROW_ALPHABET]
    # A flag or two cannot tell the rows apart, whereas a code does.
    rows = set(zip(*(rival.cells for rival in rivals), strict=True))
    are_flags = len(rivals) < 3 and len(rows) < len(code.cells)
    may_be_cut = " " in code.words[0] and not table.header  # as in a,0 1 1,0
    return not rivals or (are_flags and not may_be_cut)


def _choice(table: Table, layouts: list[Layout], doubt: str) -> FileFormatError:
    """Name the layouts that remain, and the option that picks each."""

    def name(column: Column) -> str:
        is_only = list(map(plain, table.headings)).count(plain(column.heading)) == 1
        return column.heading if is_only and column.heading.isidentifier() else str(column.at + 1)

    def advice(layout: Layout) -> str:
        where = table.describe(layout.positions)
        if layout.are_words:
            return f"{option(column=','.join(map(name, layout.columns)))} for the words in {where}"
        span = f"{layout.columns[0].at + 1}:{layout.columns[-1].at + 1}"
        return f"{option(column=span)} for the entries in {where}"

    words = [layout.columns[0] for layout in layouts[:8] if layout.are_words]
    others = [Layout([c], True) for c in table.columns if c.words and c not in words]
    if len(layouts) == 2 and layouts[0].columns == [table.columns[0], *layouts[1].columns]:
        choices = [f"{option(labels=True)} or {option(labels=False)}", *map(advice, others[:7])]
        return FileFormatError(
            f"the first column could be class labels or entries: pass {', or '.join(choices)}"
        )
    layouts = layouts + others
    if len(words) > 1 and len({column.sort_of_word == "letters" for column in words}) == 1:
        layouts = [Layout(words, are_words=True), *layouts]
    choices = list(map(advice, layouts[:9]))
    if not any(layout.are_words or layout.columns[1:] for layout in layouts):
        choices.append(f"{option(column='NAME')} for words of other capital letters")
    return FileFormatError(f"{doubt}: pass {', or '.join(choices)}")


def _check_nothing_is_glued(table: Table, block: Layout) -> None:
    patterns = {block.columns[0].at - 1: _GLUED_BEFORE, block.columns[-1].at + 1: _GLUED_AFTER}
    for glued, cells in ((patterns[c.at], c.cells) for c in table.columns if c.at in patterns):
        # Two classes may well be called "Class 0" and "Class 1".
        if all(map(glued.fullmatch, cells)) and (cells[2:] or cells[0][:-1] != cells[-1][:-1]):
            raise FileFormatError(
                f"{cells[0][:40]!r} seems to hold an entry, as do the cells under it. Use one "
                f"separator throughout, or if they are labels: pass {option(labels=True)}"
            )
