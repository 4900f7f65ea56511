"""Write CSV, TSV and plain text."""

import json
from collections.abc import Iterator

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.letters import letters_of
from codebooks._formats.labels import CORNER_COUNT, label_from_json, label_to_json, labels_to_cells
from codebooks._formats.options import WriteOptions, parsing
from codebooks._formats.tables.cells import quote
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._types import Array, Labels

WORDS_HEADING = "codeword"

_CLASSES_COMMENT = "# codebooks classes: "
_BATCH_ENTRIES = 2**20


def spell_rows(matrix: Array, separator: str, letters: str = "") -> Iterator[list[bytes]]:
    """Yield the rows as text, in batches. Letters, if given, are packed into one word."""
    # Each entry is looked up as a fixed number of bytes, and the padding then deleted.
    numbers = [f"{number}{separator}" for number in (*range(max(0, int(matrix.max())) + 1), -1)]
    size = 4 if len(numbers) <= 1000 else 8
    spellings = np.array([*letters, letters[0]] if letters else numbers, dtype=f"S{size}")
    step, end = max(1, _BATCH_ENTRIES // matrix.shape[1]), None if letters else -1
    for start in range(0, len(matrix), step):
        padded = spellings.view(f"u{size}")[matrix[start : start + step]]
        yield [row.tobytes().translate(None, b"\0")[:end] for row in padded]


def write_delimited(book: Codebook, options: WriteOptions, separator: str) -> Iterator[bytes]:
    letters = _letters(book, options)
    batches = spell_rows(options.matrix_of(book), separator, letters)
    if options.bare:
        yield from map(as_lines, batches)
        return
    if book.is_labelled:
        corner, classes = labels_to_cells(book.classes)
    else:
        corner, classes = CORNER_COUNT, list(map(str, range(book.n_classes)))
    # The q of q0, q1, ... tells the reader that the entries are symbols.
    stem = "q" if book.kind == "q-ary" else "f"
    learners = [WORDS_HEADING] if letters else learner_names(stem, book.length)
    across, down = (classes, learners) if options.transpose else (learners, classes)
    yield as_lines([separator.join([corner, *map(quote, across)]).encode()])
    cells = list(map(quote, down))
    if meaning_of(cells[-1]) is Heading.TOTAL:  # or the last row could pass for the columns' sums
        cells[-1] = f'"{cells[-1]}"'
    leads = ((cell + separator).encode() for cell in cells)
    for batch in batches:
        yield as_lines([next(leads) + row for row in batch])


def write_plain(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    """Write what numpy.loadtxt reads, with the classes in a comment."""
    if not options.bare:
        classes = list(map(label_to_json, book.classes)) if book.is_labelled else book.n_classes
        yield as_lines([(_CLASSES_COMMENT + json.dumps(classes)).encode()])
    yield from map(as_lines, spell_rows(options.matrix_of(book), " ", _letters(book, options)))


def write_counts(counts: Array, classes: Labels) -> Iterator[bytes]:
    """Write a confusion matrix as CSV."""
    corner, cells = labels_to_cells(classes)
    names = [quote(cell) for cell in cells]
    yield f"{corner},{','.join(names)}\n".encode()
    for name, row in zip(names, counts, strict=True):
        yield f"{name},{','.join(map(str, row))}\n".encode()


def declared_classes(first_line: str) -> Labels | int | None:
    """Return the classes that `write_plain` listed, if it wrote this line."""
    if not first_line.startswith(_CLASSES_COMMENT):
        return None
    with parsing("list of classes on line 1"):
        classes = json.loads(first_line.removeprefix(_CLASSES_COMMENT))
    if isinstance(classes, list):
        return tuple(map(label_from_json, classes))
    return classes if type(classes) is int else None


def learner_names(stem: str, length: int) -> list[str]:
    return [f"{stem}{column}" for column in range(length)]


def in_letters(book: Codebook, letters: str) -> Codebook:
    """Return the codebook with a letter for each symbol."""
    if not letters or letters_of({"symbols": letters}) != letters:
        raise ValueError(
            f"letters must be capitals in alphabetical order, as ACGT, not {letters!r}"
        )
    if book.kind == "ternary" or len(letters) < book.alphabet:
        need = "no letters" if book.kind == "ternary" else f"{book.alphabet} letters"
        raise ValueError(f"this {book.kind} codebook takes {need}, not {letters!r}")
    # Symbols that count from 1 start at the first letter too.
    shift = symbols_of(book.matrix).start if book.matrix.max() >= len(letters) else 0
    labels = book.classes if book.is_labelled else None
    return Codebook(book.matrix - shift, labels, provenance=book.provenance | {"symbols": letters})


def _letters(book: Codebook, options: WriteOptions) -> str:
    """Return the codebook's letters, if it has any and can be written in them."""
    letters = letters_of(book.provenance)
    are_numbers = book.kind == "ternary" or options.zero_one or options.transpose
    return "" if are_numbers or book.matrix.max() >= len(letters) else letters


def as_lines(rows: list[bytes]) -> bytes:
    return b"\n".join(rows) + b"\n"
