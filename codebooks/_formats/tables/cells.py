"""Bytes into lines, lines into cells, and a cell into a number or a word."""

import codecs
import csv
import functools
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codebooks._checks.validation import MAX_CLASSES
from codebooks._formats.options import FileFormatError, option

BASES = frozenset("ACGTUacgtu")
LONGEST_NAME = 4  # a word of so few bases may be a name, such as cat, tag or ACTA
UNSAVED = "a formula with no saved value"

_LONGEST = 16 * MAX_CLASSES
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 40_000
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212\uff0d", "-"))
_NUMBER = re.compile(r"[-+]?(?:\d++(?:\.\d*+|,\d++)?|[.,]\d++)(?:e[-+]?\d++)?")
_NAMED_VALUES: dict[str, float] = {
    **dict.fromkeys(("+", "true", "wahr", "vrai", "verdadero", "vero", "waar"), 1),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0),
    **dict.fromkeys(("na", "nan", "n/a", "null", "inf", "-inf", UNSAVED), math.nan),
    **dict.fromkeys(("#n/a", "#ref!", "#div/0!", "#value!", "#name?", "#num!"), math.nan),
    "-": -1,
}
_WORD = re.compile(
    r"[0-9]{2,}|[-+0]{2,}|[acgtu]( ?[acgtu])++"
    r"|(?:(?:[-+]?\d{1,3}(?:\.\d*+)?|[-+]|true|false)(?: |\Z)){2,}+"
)
_PADDING = re.compile(r"[^\S\t]")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_UNCLOSED = re.compile(r'(?:^|[\t;|,]) *+"(?:[^"]++|"")*+$')


class Line(NamedTuple):
    number: int
    text: str


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding. No other function turns bytes into text."""
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        # Class names are too little text to tell code pages apart, so only one is on offer.
        # Latin-1 decodes anything, which keeps the library from guessing further.
        found = UnicodeDammit(
            data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"]
        )
        if found.original_encoding in (None, "latin-1"):
            raise FileFormatError(f"not Unicode or Windows-1252: pass {option(encoding='NAME')}")
        return found.unicode_markup or "", codecs.lookup(str(found.original_encoding)).name
    try:
        return data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
    except UnicodeError:
        raise FileFormatError(f"not {encoding} text: pass {option(encoding='NAME')}") from None
    except LookupError:
        raise FileFormatError(f"encoding {encoding!r} is unknown: try utf-8 or cp1252") from None


def number_lines(whole: str) -> Iterator[Line]:
    """Number the lines, and join those that a quoted cell runs across."""
    is_simple = '"' not in whole and whole.count("\r") == whole.count("\r\n")
    numbered = enumerate(whole.split("\n") if is_simple else _LINE.findall(whole), 1)
    for number, text in numbered:
        if len(text) > _LONGEST:
            raise FileFormatError(f"line {number} is past the limit of {_LONGEST:,} characters")
        if '"' in text and text.count('"') % 2 and _UNCLOSED.search(text) and text[:2] != "# ":
            parts = [text]
            for _, part in numbered:
                parts.append(part)
                if part.count('"') % 2:
                    break
            else:
                raise FileFormatError(f"line {number} opens a quote that is never closed")
            text = "".join(parts)
        yield Line(number, text.rstrip("\r\n"))


def split(text: str, separator: str) -> list[str]:
    """Split a line into cells, without their quotes or padding."""
    if '"' in text:
        text = text.replace("\t", " ") if separator == " " else text
        try:
            [cells] = csv.reader([text], delimiter=separator, skipinitialspace=True)
        except csv.Error:  # under the wrong separator, a cell may be too long or hold a line break
            return [text]
    elif separator == " ":
        return text.split()
    else:
        cells = text.split(separator)
    if not _PADDING.search(text):
        return cells
    # Spaces inside quotes belong to the cell.
    return [cell if cell == cell.strip() or quote(cell) in text else cell.strip() for cell in cells]


def sample(lines: list[Line]) -> list[Line]:
    """Take the first lines, and others from all over. These decide the layout."""
    usual = 1 + len(lines[len(lines) // 2].text) if lines else 1
    count = max(4, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // usual) // 2)
    return lines[:count] + lines[count :: 1 + len(lines) // (2 * count)]


def trimmed(cells: list[str]) -> list[str]:
    """Leave off the empty cells at the end."""
    return cells[: next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)]


def quote(text: str) -> str:
    if text and text == text.strip() and not re.search('[\t;|,"\r\n]|^#', text):
        return text
    return '"' + text.replace('"', '""') + '"'


@functools.lru_cache(maxsize=4096)
def plain(cell: str) -> str:
    """Strip what typing, typesetting and Markdown add to a number or a heading."""
    return unicodedata.normalize("NFKC", cell).strip().strip("'*`").translate(_DASHES).casefold()


@functools.lru_cache(maxsize=4096)
def number_in(cell: str) -> float | None:
    """Read a cell as a number, NaN if it marks a missing one, or None if it is text."""
    text = cell if _NUMBER.fullmatch(cell) else plain(cell)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else _NAMED_VALUES.get(text)


def symbols_in(cell: str) -> Sequence[str]:
    """Split a cell into symbols. A packed word, such as 0110, comes back as a string."""
    text = plain(cell)
    is_list = text[:1] + text[-1:] in ("[]", "()", "{}")
    parts = (text[1:-1] if is_list else text).replace(",", " ").split()
    is_grouped = not text.strip("01 ") and any(len(part) > 2 for part in parts)  # 0110 1001
    return "".join(parts) if is_grouped or len(parts) < 2 else parts


@functools.lru_cache(maxsize=4096)
def word_length(cell: str) -> int:
    """Count the symbols of a whole codeword in one cell: 0110, +--+, 2 0 3, ACGT. Else 0."""
    if number_in(cell) is not None and "," in cell:  # 1,0 is a number
        return 0
    symbols = symbols_in(cell)
    text = symbols if isinstance(symbols, str) else " ".join(symbols)
    return len(symbols) if _WORD.fullmatch(text) else 0
