"""Bytes into lines, lines into cells, and a cell into a number or a word."""

import codecs
import csv
import functools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codebooks._checks.validation import MAX_CLASSES
from codebooks._formats.options import FileFormatError

SIGNS = {"+": 1, "-": -1}
UNSAVED = "a formula with no saved value"

_LONGEST = 16 * MAX_CLASSES
# Class names are too little text to tell code pages apart, so only one is on offer.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212\uff0d", "-"))
_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?")
_NAMED_VALUES: dict[str, float] = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar"), 1),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0),
    **dict.fromkeys(("na", "nan", "n/a", "null", "inf", "-inf", UNSAVED), math.nan),
    **dict.fromkeys(("#n/a", "#ref!", "#div/0!", "#value!", "#name?", "#num!"), math.nan),
    **SIGNS,
}
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_UNCLOSED = re.compile(r'(?:^|[\t;|,]) *+"(?:[^"]++|"")*+$')


class Line(NamedTuple):
    number: int
    text: str


def decode(data: bytes, encoding: str | None) -> str:
    """Turn bytes into text. No other function does."""
    import chardet

    guess = functools.partial(chardet.detect, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if not (encoding := encoding or guess(data)["encoding"]):
        raise FileFormatError("not a text file; if it is one, pass encoding= (--encoding)")
    try:
        # Python's name for what users call UTF-8 is utf-8-sig.
        return data.decode("utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)
    except UnicodeError:
        raise FileFormatError(f"not {encoding} text: pass encoding= (--encoding)") from None
    except LookupError:
        raise FileFormatError(f"encoding {encoding!r} is unknown: try utf-8 or cp1252") from None


def number_lines(whole: str) -> Iterator[Line]:
    """Number the lines, and join those that a quoted cell runs across."""
    numbered = enumerate(map(re.Match.group, _LINE.finditer(whole)), 1)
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
    """Split a line into cells, without their quotes, their padding or empty ones at the end."""
    if separator in " ,":
        text = text.rstrip(";,| ")  # MATLAB ends a row with a semicolon
    if '"' not in text:
        cells = text.split() if separator == " " else list(map(str.strip, text.split(separator)))
    else:
        text = text.replace("\t", " ") if separator == " " else text
        try:
            [cells] = csv.reader([text], delimiter=separator, skipinitialspace=True)
        except csv.Error:  # under the wrong separator, a cell may be too long or hold a line break
            return [text]
        # Spaces inside quotes belong to the cell.
        cells = [c if c == c.strip() or quote(c) in text else c.strip() for c in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def quote(text: str) -> str:
    if text and text == text.strip() and not re.search('[\t;|,"\r\n]|^#', text):
        return text
    return '"' + text.replace('"', '""') + '"'


@functools.lru_cache(maxsize=1024)
def plain(cell: str) -> str:
    """Strip what typing, typesetting and Markdown add to a number or a heading."""
    return cell.strip().strip("'*`").translate(_DASHES).casefold()


@functools.lru_cache(maxsize=1024)
def number_in(cell: str) -> float | None:
    """Read a cell as a number, NaN if it marks a missing one, or None if it is text."""
    text = cell if _NUMBER.fullmatch(cell) else plain(cell).replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else _NAMED_VALUES.get(text)


def symbols_in(cell: str) -> Sequence[str]:
    """Split a codeword that fills one cell. A packed one, such as 0110, comes back as a string."""
    text = plain(cell)
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    parts = text.replace(",", " ").split()
    is_grouped = not text.strip("01 ") and any(len(part) > 2 for part in parts)  # 0110 1001
    return "".join(parts) if is_grouped or len(parts) < 2 else parts


def resembles(cell: str, word: str) -> bool:
    """Whether a cell could be a damaged codeword of the same sort as `word`."""
    symbols, sound = symbols_in(cell), symbols_in(word)
    in_letters = "".join(sound).isalpha()
    digits = "0123456789" if re.search("[2-9]", word) else "01"
    alphabet = "acgtu" if in_letters else digits + "".join(sound)
    fits = sum(not symbol.strip(alphabet) for symbol in symbols)
    is_alike = type(symbols) is type(sound) and (cell.isupper() == word.isupper() or not in_letters)
    return is_alike and 2 * fits >= len(sound) and 3 * fits >= 2 * len(symbols)
