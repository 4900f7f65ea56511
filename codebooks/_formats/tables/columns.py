"""What a column of a table holds."""

import itertools
import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from codebooks._formats.tables.cells import BASES, LONGEST_NAME, Line, number_in, symbols_in
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.separators import Dialect


class Column:
    """Most of its cells decide, so that a typing error is reported and loses no column."""

    def __init__(self, at: int, heading: str, cells: Sequence[str], dialect: Dialect) -> None:
        self.at, self.heading, self.cells, self.meaning = at, heading, cells, meaning_of(heading)
        filled = list(filter(None, cells))
        values = [value for value in map(number_in, filled) if value is not None]
        words = [cell for cell in filled if dialect.word_length(cell)]
        self.numbers = list(filter(math.isfinite, values))
        self.is_numeric = len(self.numbers) >= len(filled) - len(values)
        self.is_mostly_filled = 2 * len(filled) > len(cells)
        self.has_bases = 2 * sum(cell in BASES for cell in filled) > len(filled)
        self.words = words if 2 * len(words) > len(filled) else []
        self.is_whole = not any(number % 1 for number in self.numbers)
        self.is_distinct = len(set(filled)) == len(cells) > 1
        self.largest = max(self.numbers, default=0)

    @property
    def could_be_code(self) -> bool:
        return bool(self.words or self.has_bases or self.has_numbers)

    @property
    def has_numbers(self) -> bool:
        """Whether each cell holds one number."""
        return self.is_numeric and bool(self.numbers) and not self.is_surely_words

    @cached_property
    def is_surely_words(self) -> bool:
        """Whether it holds words that cannot be symbols or ids, as 12 and 2031 can."""
        if not self.words or self.meaning is Heading.WORD:
            return bool(self.words)
        are_bits = self.sort_of_word == "bits" and self.word_length > 2
        return are_bits or not all(re.fullmatch(r"[1-9]\d*|0\d", word) for word in self.words)

    @property
    def has_long_words(self) -> bool:
        """Whether its words are too long to be names such as cat, tag and ACTA."""
        return bool(self.words) and self.word_length > LONGEST_NAME

    @cached_property
    def sort_of_word(self) -> str:
        text = "".join(symbol for word in self.words for symbol in symbols_in(word))
        if text.isalpha() and not re.search("true|false", text):
            return "letters"
        return "digits" if re.search("[2-9]", text) else "bits"

    @cached_property
    def word_length(self) -> int:
        """The usual number of symbols in a cell."""
        lengths = sorted(len(symbols_in(cell)) for cell in self.words or self.cells)
        return lengths[len(lengths) // 2] or 1

    @property
    def is_counter(self) -> bool:
        """Whether its first cells count up by one."""
        steps = itertools.pairwise(number_in(cell) or 0 for cell in self.cells[:4])
        return self.is_distinct and all(later == earlier + 1 for earlier, later in steps)

    @property
    def numbers_rows(self) -> bool:
        return self.is_counter and self.cells[0] in ("0", "1")

    def adds_up_to(self, cell: str) -> bool:
        total, rounding = number_in(cell), 0 if self.is_whole else len(self.cells) / 200
        return total is not None and abs(total - sum(self.numbers)) <= rounding

    def could_hold(self, cell: str) -> bool:
        """Whether a cell is of the same sort as the others, though it may be damaged."""
        if self.has_bases:
            return cell in BASES
        if not self.words:
            return (number := number_in(cell)) is not None and not number > max(1, self.largest)
        is_lettered = self.sort_of_word == "letters"
        if is_lettered and cell.isupper() != self.words[0].isupper():
            return False
        symbols, alphabet = "".join(symbols_in(cell)), "acgtun" if is_lettered else "0123456789+-."
        n_foreign = sum(symbol not in alphabet for symbol in symbols)
        return n_foreign <= max(1, len(symbols) / 4) and 2 * n_foreign < len(symbols)


def columns_of(rows: list[Line], dialect: Dialect, headings: Sequence[str] = ()) -> list[Column]:
    """Describe the columns that are not blank."""
    table = itertools.zip_longest(headings, *(dialect.cells(x.text) for x in rows), fillvalue="")
    return [
        Column(at, cells[0], cells[1:], dialect) for at, cells in enumerate(table) if any(cells)
    ]


def stands_out(names: Collection[float], entries: Collection[float]) -> bool:
    """Whether these numbers are plainly of another sort than the entries beside them."""
    if any(entry % 1 > 0 for entry in entries):
        return not any(name % 1 for name in names)
    largest = max(entries, default=1)
    return max(names) > (1 if largest <= 1 else 2 * largest)
