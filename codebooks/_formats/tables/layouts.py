"""Rules 4 and 5: the one layout that drops no code, and the column of its labels."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import plain, symbols_in
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.roles import Role, find_roles
from codebooks._formats.tables.table import Table


class Layout(NamedTuple):
    columns: list[Column]  # those that hold the code
    are_words: bool = False  # each cell holds several entries

    @property
    def positions(self) -> list[int]:
        return [column.at for column in self.columns]


def find_layout(table: Table, options: ReadOptions) -> Layout:
    if options.column is not None:
        return _named_layout(table, options.column)
    roles = find_roles(table, options)
    names = [column for column in table.columns if roles[column] is Role.NAMES]
    layouts = list(_layouts(table, roles, options))
    if not any(_is_plainly_code(layout, names) for layout in layouts):
        layouts = list(_layouts(table, roles | dict.fromkeys(names, Role.EITHER), options))
    layouts = [one for one in layouts if not any(_is_spare(one, o, table) for o in layouts)]
    if len(layouts) != 1 or _could_be_lanes(layouts[0], table):
        raise _choice(table, layouts, "it is not clear where the code is")
    if not any((last := layouts[0].columns[-1]).cells):
        filled = [column for column in layouts[0].columns if any(column.cells)]
        raise _choice(table, [Layout(filled)], f"{table.describe([last.at])} is empty")
    return layouts[0]


def _layouts(table: Table, roles: dict[Column, Role], options: ReadOptions) -> Iterator[Layout]:
    """Yield each column of words, and each run of entries with and without its doubtful ends."""

    def sort(column: Column) -> object:
        if roles[column] not in (Role.CODE, Role.EITHER):
            return None
        return column if column.is_surely_words else "bases" if column.has_bases else "numbers"

    def cuts(run: list[Column]) -> range:
        return range(1 + len([*itertools.takewhile(lambda c: roles[c] is Role.EITHER, run)]))

    for kind, columns in itertools.groupby(table.columns, sort):
        run = list(columns) if kind else []
        for start, end in itertools.product(cuts(run), cuts(run[::-1])):
            block = run[start : max(start, len(run) - end)]
            if len(block) > (kind == "bases") and any(any(column.cells) for column in block):
                # Alone, 2031 is a word. So is 123 under a heading.
                is_long = block[0].words and block[0].word_length > 3 - bool(block[0].heading)
                is_lone = len(block) == 1 and is_long and not options.kind and not options.positions
                yield Layout(block, block[0].is_surely_words or bool(is_lone))


def _is_plainly_code(layout: Layout, names: list[Column]) -> bool:
    """Whether a layout shows that the columns which could be labels or ids are no code."""
    ours = layout.columns[0]
    if not layout.are_words:
        has_large = any(column.words and column.word_length > 2 for column in names)
        return len(layout.columns) > 2 or is_learner(ours.heading) or not has_large
    # Words of the same sort may be the other half of the code.
    alike = [column for column in names if column.sort_of_word == ours.sort_of_word]
    is_half = any(c.is_surely_words or c.word_length == ours.word_length for c in alike)
    return ours.is_surely_words and not is_half


def _could_be_lanes(layout: Layout, table: Table) -> bool:
    """One column among several is more likely lanes, beside words that were not recognised."""
    is_lone = not layout.are_words and len(layout.columns) == 1
    return is_lone and len(table.columns) > 2 and not is_learner(layout.columns[0].heading)


def _is_spare(layout: Layout, code: Layout, table: Table) -> bool:
    """Whether a layout can only be flags beside the `code`, a copy of it, or a probe's letters."""
    ours, theirs = code.columns[0], layout.columns[0]
    block = code if layout.are_words else layout
    rows = list(zip(*(column.cells for column in block.columns), strict=True))
    if not layout.are_words:
        may_be_cut = " " in ours.cells[0] and not table.header  # as in a,0 1 1,0
        are_flags = len(layout.columns) < 3 and len(set(rows)) < len(rows)
        return ours.is_surely_words and are_flags and not may_be_cut
    if not code.are_words:
        return [tuple(symbols_in(word)) for word in theirs.cells] == rows
    is_outranked = ours.meaning is Heading.WORD and theirs.meaning is None
    return is_outranked and theirs.sort_of_word != ours.sort_of_word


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
    names = [c for c in unlisted if not c.is_numeric and 2 * len({*c.cells}) > len(c.cells)]
    # Labels that repeat are an error, which only the first column is taken to show.
    leading = [c for c in unlisted if c is first and (c.is_distinct or not c.is_numeric)]
    before = [c for c in names if c.at < min(code)] or [c for c in leading if not c.numbers_rows]
    after = [c for c in names if c.at > min(code) and c.is_distinct and not c.has_long_words]
    if before and after and not options.labels:
        one, other = before[0].at, after[0].at
        raise FileFormatError(
            f"{table.describe([one])} and {table.describe([other])} could each hold the labels: "
            f"pass {option(label_column=one + 1)} or {option(label_column=other + 1)}"
        )
    others = [column for column in beside if column.is_distinct and column.is_whole]
    others.sort(key=lambda column: column.is_numeric)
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
    if len(words) > 1 and len({column.sort_of_word == "letters" for column in words}) == 1:
        layouts = [Layout(words, are_words=True), *layouts]
    if not words and layouts[1:]:  # a heading may have set aside a learner among the others
        first, last = layouts[0].columns[0], layouts[-1].columns[-1]
        between = [column for column in table.columns if first.at <= column.at <= last.at]
        is_new = all(c.has_numbers for c in between) and Layout(between) not in layouts
        layouts = [Layout(between)] * is_new + layouts
    choices = list(map(advice, (layouts + others)[:9]))
    if not any(layout.are_words or layout.columns[1:] for layout in layouts):
        choices.append(f"{option(column='NAME')} for words of other capital letters")
    return FileFormatError(f"{doubt}: pass {', or '.join(choices)}")
