"""Rule 4: find the one layout that drops nothing which could be part of the code."""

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

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def find_layout(table: Table, options: ReadOptions) -> Layout:
    if options.column is not None:
        return _named_layout(table, options.column)
    roles = find_roles(table, options)
    names = [column for column in table.columns if roles[column] is Role.LAST_RESORT]
    layouts = list(_layouts(table, roles, options))
    if not any(_is_plainly_code(layout, names) for layout in layouts):
        layouts = list(_layouts(table, roles | dict.fromkeys(names, Role.DOUBTFUL), options))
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
        if roles[column] not in (Role.CODE, Role.DOUBTFUL):
            return None
        return column if column.is_surely_words else "bases" if column.has_bases else "numbers"

    def cuts(run: list[Column]) -> range:
        return range(1 + len([*itertools.takewhile(lambda c: roles[c] is Role.DOUBTFUL, run)]))

    for kind, columns in itertools.groupby(table.columns, sort):
        run = list(columns) if kind else []
        fewest = 2 if kind == "bases" else 1
        for start, end in itertools.product(cuts(run), cuts(run[::-1])):
            block = run[start : max(start, len(run) - end)]
            if len(block) >= fewest and any(any(column.cells) for column in block):
                yield Layout(block, len(block) == 1 and _holds_words(block[0], table, options))


def _holds_words(column: Column, table: Table, options: ReadOptions) -> bool:
    """In a column that stands alone, 2031 is a word. So is 123 under a heading."""
    is_long = bool(column.words) and column.word_length >= (3 if column.heading else 4)
    # A learner has no more symbols than there are classes.
    are_symbols = options.kind and column.largest <= len(table.rows)
    return column.is_surely_words or (is_long and not are_symbols and not options.positions)


def _is_plainly_code(layout: Layout, names: list[Column]) -> bool:
    """Whether a layout shows that the columns which could be labels or ids are no code."""
    ours = layout.columns[0]
    if not layout.are_words:
        has_large = any(column.words and column.word_length > 2 for column in names)
        return len(layout.columns) > 2 or is_learner(ours.heading) or not has_large
    # Words of the same sort may be the other half of the code.
    alike = [column for column in names if column.sort_of_word == ours.sort_of_word]
    is_half = any(c.is_surely_words or c.word_length == ours.word_length for c in alike)
    # Words as short as cat and tag may as well be the labels of the other words.
    could_be_labels = ours.sort_of_word == "letters" and not ours.has_long_words
    has_rival = could_be_labels and any(column.is_surely_words for column in names)
    return ours.is_surely_words and not is_half and not has_rival


def _could_be_lanes(layout: Layout, table: Table) -> bool:
    """One column among several is more likely lanes, beside words that were not recognised."""
    is_lone = not layout.are_words and len(layout.columns) == 1
    return is_lone and len(table.columns) > 2 and not is_learner(layout.columns[0].heading)


def _is_spare(layout: Layout, code: Layout, table: Table) -> bool:
    """Whether a layout holds nothing that the `code` beside it could lack."""
    if not layout.are_words:
        return _are_flags(layout, beside=code.columns[0], has_header=bool(table.header))
    words = layout.columns[0]
    if not code.are_words:  # the words may spell out the same entries
        return [tuple(symbols_in(word)) for word in words.cells] == code.rows
    # A barcode's probe has letters of its own.
    is_outranked = code.columns[0].meaning is Heading.WORD and words.meaning is None
    return is_outranked and words.sort_of_word != code.columns[0].sort_of_word


def _are_flags(block: Layout, beside: Column, has_header: bool) -> bool:
    """A flag or two cannot tell the rows apart, whereas a code does."""
    may_be_cut = " " in beside.cells[0] and not has_header  # as in a,0 1 1,0
    are_few = len(block.columns) < 3 and len(set(block.rows)) < len(block.rows)
    return beside.is_surely_words and are_few and not may_be_cut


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
        # A header that leaves the first column unnamed may be a title.
        is_sure = is_only and table.heading(0) and column.heading.isidentifier()
        return column.heading if is_sure else str(column.at + 1)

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
    # A layout without its doubtful ends is the likelier.
    if not words and all(layout.columns[1:] for layout in layouts):
        layouts = sorted(layouts, key=lambda layout: len(layout.columns))
    choices = list(map(advice, (layouts + others)[:9]))
    if not any(layout.are_words or layout.columns[1:] for layout in layouts):
        choices.append(f"{option(column='NAME')} for words of other capital letters")
    return FileFormatError(f"{doubt}: pass {', or '.join(choices)}")
