"""Rule 2: tell the rows of a table from the titles, comments and notes around it."""

import itertools
import re

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.cells import LONGEST_NAME, Line, number_in, sample
from codebooks._formats.tables.columns import columns_of
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.separators import Dialect

# An empty row, a code fence, or a rule under a header.
_BLANK = re.compile(r'[\s,;|"\x1a]*+|```\w*|(?=[-=:|+\s]++\Z).*(==|:-|-:|--[\s|]++--).*')
_SHORT_RULE = re.compile(r"(\|-)++\|")
_SIGNS = re.compile(r"\|[-+0]\|[-+0]\|")
_RULE = re.compile(r"[\s|]*+(?:\+?--++\+?)++[\s|]*+")
_SIGN_WORD = re.compile(r"\+[-+0]|[-+0]\+|-0\b|\b0-")
_SECTION = re.compile(r'[\s,;|"]*+\[([A-Za-z]\w*)\][\s,;|"]*+')
_COMMENT = re.compile(r'[\s,;|"]*+#( |\Z)')  # whereas #1 and #ff0000 are labels
# "Source: the paper", or at least four words with a comma among them or a full stop after them.
_SENTENCE = re.compile(r"[^,;|\t]*: |(?=.*(?:, |\.\W*\Z))(?:[^\W\d]\S*+ ){3}\w")


def filled_lines(lines: list[Line]) -> list[Line]:
    lines = _without_short_rules(lines)
    lines = [x for x in lines if x.text[-1:].isdigit() or not _BLANK.fullmatch(x.text)]
    rules = {line for line in lines if "--" in line.text and _RULE.fullmatch(line.text)}
    others = [line for line in lines if line not in rules] if rules else lines
    if not (kept := lines if _has_words_of_signs(rules, sample(others)) else others):
        raise FileFormatError("the file is empty")
    return kept


def _without_short_rules(lines: list[Line]) -> list[Line]:
    """Markdown's |-|-|-| is a rule as a table's second line, and else a row of minus signs."""
    kept = []
    for _, group in itertools.groupby(lines, lambda line: line.text[:1] == "|"):
        first, *rest = group
        has_rule = rest and _SHORT_RULE.fullmatch(rest[0].text) and not _SIGNS.match(first.text)
        kept += [first, *(rest[1:] if has_rule else rest)]
    return kept


def _has_words_of_signs(rules: set[Line], others: list[Line]) -> bool:
    """Among words of signs, ---- is one more. Only bars make a third kind of rule."""
    texts = {line.text.strip() for line in rules}
    are_words = len(texts) > 2 and len(set(map(len, texts))) == 1
    has_bars = any("|" in line.text for line in others)
    return (are_words and not has_bars) or any(_SIGN_WORD.search(line.text) for line in others)


def data_section(lines: list[Line]) -> list[Line]:
    """Cut a sequencer's sample sheet down to its samples."""
    bracketed = ((at, _SECTION.fullmatch(x.text)) for at, x in enumerate(lines) if "[" in x.text)
    names = {at: found[1] for at, found in bracketed if found}
    for start, end in itertools.pairwise([*names, len(lines)]):
        if names[start].lower() in ("data", "bclconvert_data"):
            return lines[start + 1 : end]
    return lines


class Rows:
    """What the rows of a table look like, as learned from some `examples`."""

    def __init__(self, dialect: Dialect, examples: list[Line]) -> None:
        self.dialect, self.columns = dialect, columns_of(examples, dialect)
        self.code = [column for column in self.columns if column.could_be_code] or self.columns
        self.width = max(len(dialect.cells(line.text)) for line in examples)
        self.have_labels = not all(column.has_numbers or column.words for column in self.columns)
        places = dialect.places(dialect.cells(examples[len(examples) // 2].text))
        ends = {column.at + 1 for column in self.code}
        places = {place: size for place, size in places.items() if place.end in ends} or places
        # Beside a longer code, words such as cat and tag are names, which a header may have too.
        largest = max(places.values())
        short = [p for p, size in places.items() if size <= LONGEST_NAME and size < largest]
        names = {place for place in short if place.sort.endswith("letters")}
        self._sorts = {place.sort for place in places.keys() - names}
        fewest = min(3, largest)
        self._sizes = {place: size for place, size in places.items() if size >= fewest}

    def include(self, line: Line) -> bool:
        """Whether a line is a row, or holds enough of a codeword to be a damaged one."""
        cells, is_note = self.dialect.cells(line.text), self.is_note(line)
        # Spaces cut a sentence into cells, and a year among them is no codeword.
        is_prose = self.dialect.separator == " " and bool(_SENTENCE.match(line.text))
        is_prose &= '"' not in line.text
        for place, size in self.dialect.places(cells).items():
            is_in_place = self._sizes.get(place) == size and not is_prose
            is_moved = place.sort in ("numbers", "bases") or not is_note
            if is_in_place or (is_moved and size > 2 and place.sort in self._sorts):
                return True
        held = [c.could_hold(cells[c.at]) for c in self.code if c.at < len(cells) and cells[c.at]]
        return 2 * sum(held) >= len(held) > 0 and not is_note

    def is_comment(self, line: Line) -> bool:
        """Tell a comment from the class "# of rooms", which has entries where the others do."""
        if "#" not in line.text or not (mark := _COMMENT.match(line.text)):
            return False
        first = "".join(self.dialect.cells(line.text[mark.end() :])[:1])
        is_code = number_in(first) is not None or self.dialect.word_length(first)
        return bool(is_code and self.columns[0] in self.code) or not self.include(line)

    def is_note(self, line: Line) -> bool:
        """Whether a line is a sentence, a listed remark, or a caption such as "Figure 1"."""
        filled = list(filter(None, self.dialect.cells(line.text)))
        words = " ".join(filled).split() or [""]
        if len(words) == 2 and meaning_of(words[0]) in (Heading.CAPTION, Heading.LABEL):
            return number_in(words[1]) is not None
        text = " ".join(filled) if self.dialect.separator == " " else ", ".join(filled[:2])
        is_remark = meaning_of(text) is Heading.REMARK or (len(filled) == 1 and text[0] == "#")
        return is_remark or bool(_SENTENCE.match(text))

    def is_bare_name(self, line: Line) -> bool:
        """Whether a line could be a class that lost its entries."""
        n_filled = sum(map(bool, self.dialect.cells(line.text)))
        return self.have_labels and n_filled == 1 and not self.is_note(line)


def without_notes(lines: list[Line], rows: Rows, options: ReadOptions) -> list[Line]:
    """Take the lines from the first row on, and leave off what follows the last."""
    end = next((end for end in range(len(lines), 1, -1) if rows.include(lines[end - 1])), 1)
    # Only a note may stand straight under a row with a label.
    is_touching = end < len(lines) and lines[end].number == lines[end - 1].number + 1
    end += is_touching and rows.have_labels and not rows.is_note(lines[end])
    return lines[: end - 1] if ends_in_totals(lines[:end], rows.dialect, options) else lines[:end]


def ends_in_totals(lines: list[Line], dialect: Dialect, options: ReadOptions) -> bool:
    """Whether the last line holds the sums of the others. If it could as well be a class, ask."""
    last = {at: cell for at, cell in enumerate(dialect.cells(lines[-1].text)) if cell}
    label = min(last, default=0)
    name = last.pop(label, "")
    is_named = meaning_of(name) is Heading.TOTAL
    if len(lines) < 3 or not (is_named or _could_be_unnamed_totals(lines, name, dialect)):
        return False
    code = [c for c in columns_of(lines[:-1], dialect) if c.could_be_code and c.at > label]
    summed = [column for column in code if column.at in last]
    if not all(column.adds_up_to(last[column.at]) for column in summed):
        return False
    entries = {number for column in summed for number in column.numbers}
    are_entries = all(column.words or number_in(last[column.at]) in entries for column in summed)
    could_be_class = 0 < len(summed) == len(code) and are_entries and not options.signs
    if is_named and not could_be_class:
        return True
    if options.label_column is None:
        raise FileFormatError(
            f"line {lines[-1].number} could hold totals, which you should delete, or a class: "
            f"pass {option(label_column=label + 1)}"
        )
    return False


def _could_be_unnamed_totals(lines: list[Line], name: str, dialect: Dialect) -> bool:
    """Whether the last row has a name and several entries, some unlike any in the other rows."""
    if dialect.is_exact or number_in(name) is not None:
        return False
    last = [n for n in map(number_in, dialect.cells(lines[-1].text)) if n is not None]
    if len(last) < 3 or any(number % 1 for number in last):
        return False
    others = {number_in(cell) for line in sample(lines[:-1]) for cell in dialect.cells(line.text)}
    return not others.issuperset(last)
