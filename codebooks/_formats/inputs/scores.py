"""Read a table with a row for each sample: the learners' scores, and the true class."""

import re
from collections.abc import Hashable, Sequence

from codebooks._checks.labels import listed
from codebooks._codebook.codebook import Codebook
from codebooks._decoding.inputs import learner_positions
from codebooks._formats.contents import File
from codebooks._formats.inputs.likeness import REAL_NUMBERS, array_in, opened_numbers
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, parsing
from codebooks._formats.reading import Reading
from codebooks._formats.tables.cells import Line, number_in, plain
from codebooks._formats.tables.codebook import account_for
from codebooks._formats.tables.columns import Column, stands_out
from codebooks._formats.tables.entries import fault, read_block
from codebooks._formats.tables.headings import Heading, is_learner
from codebooks._formats.tables.separators import dialect_of
from codebooks._formats.tables.table import Table, find_table
from codebooks._types import Array

_NO_SCORES = (Heading.LABEL, Heading.ID, Heading.TRUTH, Heading.PREDICTION)


def read_scores(
    file: File,
    book: Codebook,
    learners: Sequence[str] = (),
    truth: str | None = None,
    encoding: str | None = None,
    allow_new: bool = False,
) -> tuple[Array, list[Hashable], str]:
    """Return the scores in the learners' order, the true classes, and how they were read.

    `learners` are the names that the codebook's file gave them.
    """
    known = {_key(label): label for label in book.classes} | {str(c): c for c in book.classes}
    with opened_numbers(file, encoding) as (contents, origin):
        if isinstance(contents, list):
            table, matrix = find_table(contents, REAL_NUMBERS), None
        else:  # the first rows of an array stand in for it, until its layout is known
            matrix = array_in(contents).matrix.astype(float)
            texts = (",".join(map(repr, row)) for row in matrix[:300].tolist())
            lines = [Line(number, text) for number, text in enumerate(texts, 1)]
            table = Table(dialect_of(",", REAL_NUMBERS), None, [], lines, [])
        named = {plain(column.heading): column for column in table.columns if column.heading}
        ours = [named.get(plain(name)) for name in learners]
        ours = ours if None not in ours and len({*ours}) == book.length else []
        others = [column for column in table.columns if column not in ours]
        at = table.position(truth) if truth else _truth(others, {} if allow_new else known)
        used = [c.at for c in ours if c] or _learners([c for c in others if c.at != at], book)
        if matrix is None:
            values, cells = read_block(table, used, at)
        else:
            values, cells = matrix[:, used], list(map(_key, matrix[:, at].tolist()))
        if "" in cells:
            raise fault(table.rows[cells.index("")], at, "the true class is missing")
        reading = Reading(values, (), "scores", table.describe([at]), origin)
        account_for(reading, table, sorted(used), at)
        reading.entries_from += "" if used == sorted(used) else ", put in the order of their names"
        shape = (book.length,) if len(used) == book.length else (book.length, book.alphabet)
        y = _classes(cells, known, book, allow_new)
        return values.astype(float).reshape(-1, *shape), y, reading.account()


def _truth(columns: list[Column], known: dict[str, Hashable]) -> int:
    """Find the true classes by their heading, or else as the only column that holds classes."""
    fitting = [c for c in columns if all(_key(cell) in known for cell in c.cells)]
    fitting = [c for c in fitting if c.meaning not in (Heading.ID, Heading.PREDICTION)]
    unlisted = [column for column in columns if column.meaning is None]
    for found in (
        [column for column in columns if column.meaning is Heading.TRUTH],
        [column for column in fitting if column.meaning is Heading.LABEL],
        [column for column in columns if column.meaning is Heading.LABEL],
        # Hard scores of 0 and 1 fit numbered classes too.
        [column for column in fitting if column.heading and not re.search(r"\d", column.heading)],
        [column for column in fitting if not column.is_numeric],
        [column for column in fitting if column in (columns[0], columns[-1])],
        [column for column in unlisted if not column.is_numeric],
    ):
        if len(found) == 1:
            return found[0].at
        if found:
            break
    raise FileFormatError("say which column holds the true class, by heading or number: --truth")


def _learners(columns: list[Column], book: Codebook) -> list[int]:
    """Return the columns of scores, in the order of the learners."""
    scores = [c for c in columns if (c.numbers and c.is_numeric) or is_learner(c.heading)]
    scores = [column for column in scores if column.meaning not in _NO_SCORES]
    if scores[1:] and scores[0].is_distinct and not is_learner(scores[0].heading):
        others = {number for column in scores[1:] for number in column.numbers}
        is_corner = scores[1].heading and not scores[0].heading
        if is_corner or (scores[0].is_counter and stands_out(scores[0].numbers, others)):
            del scores[0]  # row numbers
    names = [column.heading or "score" for column in scores]
    has_all_symbols = book.kind == "q-ary" and len(scores) >= book.length * book.alphabet
    if has_all_symbols and all(re.fullmatch(r"[fq]\d+\D+\d+", name) for name in names):
        scores.sort(key=lambda column: list(map(int, re.findall(r"\d+", column.heading))))
    with parsing():
        count = book.length * book.alphabet if has_all_symbols else book.length
        return [scores[position].at for position in learner_positions(names, count)]


def _classes(
    cells: list[str], known: dict[str, Hashable], book: Codebook, allow_new: bool
) -> list[Hashable]:
    keys = {cell: cell if cell in known else _key(cell) for cell in dict.fromkeys(cells)}
    unknown = {key: cell for cell, key in keys.items() if key not in known}
    if unknown and not allow_new:
        raise FileFormatError(
            f"the true classes {listed(unknown)} are not the codebook's: {listed(book.classes)}"
        )
    are_text = all(isinstance(label, str) for label in book.classes)
    new = unknown.values() if are_text else labels_from_cells(None, list(unknown)) or ()
    classes = known | dict(zip(unknown, new, strict=True))
    return [classes[keys[cell]] for cell in cells]


def _key(label: Hashable) -> str:
    """Spell a label so that 3, 3.0 and 3.000e+00 agree, and so do True and TRUE."""
    number = number_in(text := str(label).removeprefix("'"))
    return str(int(number)) if number is not None and number % 1 == 0 else text
