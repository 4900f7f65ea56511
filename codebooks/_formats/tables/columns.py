"""What a column of a table holds."""

import collections
import itertools
import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from codebooks._formats.tables.cells import number_in, symbols_in
from codebooks._formats.tables.dialect import Dialect
from codebooks._formats.tables.headings import Heading, meaning_of


class Column:
    """Most of its cells decide, so that a typing error is reported and loses no column."""

    def __init__(self, at: int, heading: str, cells: Sequence[str], dialect: Dialect) -> None:
        self.at, self.heading, self.cells, self._dialect = at, heading, cells, dialect
        self.meaning = meaning_of(heading)
        values = [dialect.entry(cell) for cell in cells if cell]
        self.numbers = [value for value in values if value is not None and math.isfinite(value)]
        self.is_numeric = len(self.numbers) >= values.count(None)
        self.is_whole = not any(number % 1 for number in self.numbers)
        self.is_distinct = len(set(cells) - {""}) == len(cells) > 1
        self.largest = max(self.numbers, default=0)

    @cached_property
    def words(self) -> list[str]:
        """The cells that hold whole codewords, if most do."""
        filled = list(filter(None, self.cells))
        lengths = list(map(self._dialect.word_length, filled))
        for length, count in collections.Counter(lengths).most_common(1):
            if length and 2 * count > len(filled) > 1:
                return [cell for cell, n in zip(filled, lengths, strict=True) if n == length]
        # Words of bits differ in length after a spreadsheet has dropped their leading zeros.
        are_bits = not "".join(filled).strip("01") and 2 * sum(n > 2 for n in lengths) >= len(
            filled
        )
        return filled if are_bits else []

    @property
    def has_long_words(self) -> bool:
        """Whether its words are too long to be names such as cat, tag and ACTA."""
        return bool(self.words) and len(self.words[0]) > 4

    @cached_property
    def sort_of_word(self) -> str:
        symbols = {symbol for word in self.words for symbol in symbols_in(word)}
        if all(len(symbol) == 1 and symbol.isalpha() for symbol in symbols):
            return "letters"
        return "digits" if re.search("[2-9]", "".join(symbols)) else "bits"

    @cached_property
    def is_surely_words(self) -> bool:
        """Whether it holds words that cannot be symbols or ids, as 12 and 2031 can."""
        if not self.words or self.meaning is Heading.WORD:
            return bool(self.words)
        are_bits = self.sort_of_word == "bits" and max(map(len, self.words)) > 2
        return are_bits or not all(re.fullmatch(r"[1-9]\d*|0\d", word) for word in self.words)

    @cached_property
    def is_text(self) -> bool:
        return 2 * [*map(number_in, filter(None, self.cells))].count(None) > sum(
            map(bool, self.cells)
        )

    @property
    def is_counter(self) -> bool:
        """Whether its first cells count up by one."""
        steps = itertools.pairwise(number_in(cell) or 0 for cell in self.cells[:4])
        return self.is_distinct and all(later == earlier + 1 for earlier, later in steps)

    @property
    def numbers_rows(self) -> bool:
        return self.is_counter and self.cells[0] in ("0", "1")


def stands_out(names: Collection[float], entries: Collection[float]) -> bool:
    """Whether these numbers are plainly of another sort than the entries beside them."""
    if any(entry % 1 > 0 for entry in entries):
        return not any(name % 1 for name in names)
    largest = max((entry for entry in entries if math.isfinite(entry)), default=1)
    return max(names) > (1 if largest <= 1 else 2 * largest)
