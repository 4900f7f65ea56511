"""Rule 1: the separator is the one under which the lines have the most code in one place."""

import collections
import itertools
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import BASES, LONGEST_NAME, Line, number_in, split, word_length

# Of two that do equally well, the earlier is taken. Spaces come last.
_SEPARATORS = ("\t", ";", "|", ":", "=", ",", "\t\t")
# A label and its word, as in "cat: 1, 0" and "cat=0110", but not the label in "chr1:100,1,0".
_PAIR = re.compile(r"(.*[^,;|\t])(?:[:=] |[:=](?=[^,;|]*\Z))(.*)")
_LIST = re.compile(r"(?<![^,;|\s])[\[({][-+.\d]*+[, ][-+.,\d ]++[\])}](?![^,;|\s])")
_HAS_CELLS = re.compile(r"\t|[,;|][^\s,;|]*+[,;|]")


class Place(NamedTuple):
    """Where a line holds code. A run of cells is known by its end, as labels may precede it."""

    sort: str  # "numbers", "bases", or what a word is made of, as in "8 letters"
    end: int


@dataclass(frozen=True)
class Dialect:
    """How a line is cut into cells, and which of those hold a whole codeword."""

    separator: str
    word_length: Callable[[str], int]
    joins_text: bool = False  # a label may hold spaces, although spaces separate the cells
    is_exact: bool = False  # `save` wrote the lines, so no cell is a list

    def cells(self, text: str) -> list[str]:
        if self.is_exact:
            return split(text, self.separator)
        if self.separator in ":=":
            pair = _PAIR.fullmatch(text)
            return [cell.strip().strip('"') for cell in (pair.groups() if pair else [text])]
        if '="' in text:  # how a spreadsheet is made to keep leading zeros
            text = re.sub(r'(?<![^,;\t])=(?="\w+")', "", text)
        if self.separator == "\t\t":  # tabs that line the columns up
            return split(re.sub("\t+", "\t", text), "\t")
        if self.separator in " ,":
            text = text.rstrip("; ")  # MATLAB ends a row with a semicolon
        if self.separator == " " and '"' not in text and text.lstrip()[:1] != "#":
            text, _, comment = text.partition(" # ")  # as NumPy takes it, but it may be a label
            text += f' "{comment}"' if comment[:1].isalpha() and number_in(comment) is None else ""
        if '"' not in text and ("[" in text or "(" in text or "{" in text):
            text = _LIST.sub(lambda found: '"' + found[0].replace(",", " ") + '"', text)
        cells = split(text, self.separator)
        return list(self._joined(cells)) if self.joins_text else cells

    def _joined(self, cells: list[str]) -> Iterator[str]:
        def is_text(cell: str) -> bool:
            length = self.word_length(cell)
            is_name = cell.islower() and length <= LONGEST_NAME  # as in "wild cat"
            return number_in(cell) is None and (is_name or not length)

        if all(map(is_text, cells)) or any(cell.endswith(",") for cell in cells):
            yield from cells  # a header, or a sentence
            return
        for are_text, run in itertools.groupby(cells, is_text):
            part = list(run)
            is_label = are_text and not BASES.issuperset(part)
            yield from [" ".join(part)] if is_label else part

    def places(self, cells: list[str]) -> dict[Place, int]:
        """Return each place where a line could hold its codeword, with the number of symbols."""
        lengths = enumerate(map(self.word_length, cells), 1)
        found = {Place(_sort_of_word(cells[end - 1], n), end): n for end, n in lengths if n}
        end = 0
        for sort, run in itertools.groupby(map(_sort_of_entry, cells)):
            end += (length := len(list(run)))
            if sort == "numbers" or (sort == "bases" and length > 1):
                found[Place(sort, end)] = length
        return found


def dialect_of(separator: str, options: ReadOptions, **traits: bool) -> Dialect:
    """Real numbers make no words. Other capitals than DNA's do if their column is named."""

    def named_word_length(cell: str) -> int:
        return len(cell) if cell.isalpha() and cell.isupper() else word_length(cell)

    is_named = options.column is not None and ":" not in str(options.column)
    measure = named_word_length if is_named else word_length
    return Dialect(separator, (lambda cell: 0) if options.signs else measure, **traits)


def find_separator(lines: list[Line], options: ReadOptions) -> tuple[Dialect, list[Line]]:
    """Return the dialect, and the lines that have most of a codeword in the usual place."""
    text = "\n".join(line.text for line in lines)
    spaces = [dialect_of(" ", options), dialect_of(" ", options, joins_text=True)]
    dialects = [dialect_of(mark, options) for mark in _SEPARATORS if mark in text]
    dialects += reversed(spaces) if options.labels else spaces
    sizes = {dialect: _usual_place(dialect, lines) for dialect in dialects}
    best = max(dialects, key=lambda dialect: sum(sizes[dialect].values()))
    if not sizes[best]:
        advice = f". If a column holds words: pass {option(column='NAME')}"
        raise FileFormatError("found no rows of entries" + advice * (not options.signs))
    return best, list(sizes[best])


def _usual_place(dialect: Dialect, lines: list[Line]) -> dict[Line, int]:
    """Find the place that holds the most symbols, and how many each full line has there."""
    found: dict[Place, dict[Line, int]] = collections.defaultdict(dict)
    for line in lines:
        cells = dialect.cells(line.text)
        # Another separator leaves the line whole, or shows among its unquoted cells.
        if dialect.separator == " ":
            cells = [] if _HAS_CELLS.search(re.sub(r'"[^"]*"|\[.*\]', '""', line.text)) else cells
        elif len(cells) == 1:
            continue
        for place, size in dialect.places(cells).items():
            found[place][line] = size
    best = max(found.values(), key=lambda sizes: (len(sizes) > 1, sum(sizes.values())), default={})
    # The year at the end of a note must not tip the balance between two separators.
    usual = statistics.median_high(best.values()) if best else 0
    return {line: size for line, size in best.items() if 2 * size > usual}


def _sort_of_word(cell: str, length: int) -> str:
    return f"{length} letters" if any(map(str.isalpha, cell)) else f"{length} symbols"


def _sort_of_entry(cell: str) -> str:
    return "bases" if cell in BASES else "" if number_in(cell) is None else "numbers"
