"""Read a codebook from lines of text, however they were typed or exported."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

import numpy as np

from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions
from codebooks._formats.reading import Reading
from codebooks._formats.text.body import body_of, fault, read_body
from codebooks._formats.text.cells import Line, plain
from codebooks._formats.text.layout import TOTAL, Layout, find_layout, own_layout
from codebooks._formats.text.rows import content
from codebooks._formats.text.writers import declared_classes, learner_names
from codebooks._types import Array, Labels

_MISSING_LABEL = "the class label is missing: add it, or pass repeated_labels= (--repeated-labels)"
_NUMBERED_ROW = re.compile(r"# \d+ *[\t;,|] *[-+]?\d")
# A matrix as NumPy, PyTorch and MATLAB print it.
_INSIDE = r"\[((?:[-+.,;\d\s\[eE]++|True|False|\](?=[\s,.]*+[\[\]]))*+)\]"
_PRINTED = re.compile(rf"\s*+(?:\w+\s*=\s*)?(?:[\w.]+\()?{_INSIDE}(?:,\s*\w+=[\w.:']+)*\)?;?\s*+")


def read_printed(text: str, options: ReadOptions) -> Reading | None:
    if not (found := _PRINTED.fullmatch(text)):
        return None
    if "..." in text:
        raise FileFormatError("'...' stands for entries that were not printed: use numpy.save")
    # NumPy wraps a long row, whereas in MATLAB a new line ends one.
    rows = re.split(r"\]" if "[" in found[1] else r"[;\r\n]", found[1])
    rows = [" ".join(re.sub(r"[\[,]", " ", row).split()) for row in rows]
    lines = [Line(number, row) for number, row in enumerate(filter(None, rows), 1)]
    return read_table(lines, dataclasses.replace(options, header=False, labels=False))


def read_table(lines: list[Line], options: ReadOptions) -> Reading:
    lines, comments = content(lines)
    if (declared := declared_classes(comments)) is not None:
        options, comments = dataclasses.replace(options, header=False, labels=False), comments[1:]
    if sum(text.startswith("# type: ") and "matrix" in text for _, text in comments) > 1:
        raise FileFormatError("Octave wrote several matrices here: save one, or save with -v7")
    is_free = options.column is None and options.label_column is None
    own = own_layout(lines, declared is not None, options) if is_free else None
    layout = own or find_layout(lines, options)
    body, entries = body_of(lines, layout), layout.entries
    matrix, names = read_body(body, layout, options)
    if _ends_in_totals(matrix, names, is_ours=bool(own)):
        matrix, names, body = matrix[:-1], names[:-1], body[:-1]

    reading = Reading(matrix, declared, labels_from="line 1", is_ours=bool(own))
    reading.lines, reading.first_column = [line.number for line in body], entries.start
    if layout.dialect.letters:
        letters = "".join(map(chr, np.unique(matrix)))
        # DNA has four letters, whichever of them a file uses.
        reading.symbols = next(abc for abc in ("ACGT", "ACGU", letters) if {*letters} <= {*abc})
        reading.matrix = np.searchsorted(list(map(ord, reading.symbols)), matrix)
    across = layout.headings[entries.start : entries.stop]
    learners = [plain(name) for name in (names if options.transpose else across)[:3]]
    is_q_ary = declared or reading.symbols or learners == learner_names("q", len(learners))
    reading.may_have_strays = not is_q_ary
    if options.transpose and layout.header_line and not layout.word_length:
        corner = layout.headings[layout.margin] if entries.start > layout.margin else ""
        reading.classes, reading.labels_from = _labels(corner, across, layout), "the header"
    elif not options.transpose and declared is None and layout.label_column is not None:
        if not all(names) and not options.repeated_labels:
            raise fault(body[names.index("")], layout.label_column, _MISSING_LABEL)
        if doubtful := [line for line in comments if _NUMBERED_ROW.match(line.text)]:
            raise fault(doubtful[0], 0, "delete this comment, or quote it if it is a label")
        reading.classes = _row_labels(names, layout, options)
        reading.labels_from = _named([layout.label_column], layout)
    _account_for(lines + comments, layout, reading, options)
    return reading


def _account_for(lines: list[Line], layout: Layout, reading: Reading, options: ReadOptions) -> None:
    """Record what became of every line and column."""
    noun = "words" if layout.word_length else "entries"
    under = f" under the header on line {layout.header_line}" if layout.header_line else ""
    reading.entries_from = f"{noun} from {_named(layout.entries, layout)}{under}"
    unread = {line.number for line in lines} - {*reading.lines, layout.header_line}
    unused = {*range(layout.margin, len(layout.headings))} - {*layout.entries}
    if reading.is_ours or (reading.classes and not options.transpose):
        unused -= {layout.label_column}
    reading.ignored += filter(None, [spans("line", sorted(unread)), _named(sorted(unused), layout)])


def spans(noun: str, numbers: Sequence[int]) -> str:
    """Name rising numbers briefly, as in "lines 1-3, 7"."""
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in groups]
    texts = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    listing = ", ".join([*texts[:6], "..."] if texts[6:] else texts)
    return listing and f"{noun}{'s' if numbers[1:] else ''} {listing}"


def _named(columns: Sequence[int], layout: Layout) -> str:
    text = spans("column", [at + 1 for at in columns])
    headings = [repr(layout.headings[at][:40]) for at in columns if layout.headings[at]]
    return f"{text} ({', '.join(headings)})" if 0 < len(headings) < 4 else text


def _ends_in_totals(matrix: Array, names: list[str], *, is_ours: bool) -> bool:
    if len(matrix) < 3 or not TOTAL.fullmatch(plain(names[-1])):
        return False
    may_be_a_class = is_ours and np.isin(matrix[-1], matrix[:-1]).all()
    return np.array_equal(matrix[:-1].sum(axis=0), matrix[-1]) and not may_be_a_class


def _row_labels(names: list[str], layout: Layout, options: ReadOptions) -> Labels | None:
    column, heading = layout.label_column or 0, plain(layout.headings[layout.entries.start])
    are_learners = names[:3] in (learner_names("f", 3), learner_names("q", 3))
    if are_learners and not options.labels and heading not in ("", "f0", "q0"):
        raise FileFormatError(
            f"the rows are named like learners ({names[0]}, {names[1]}, ...): pass transpose=True "
            "(--transpose) if the classes are the columns, or labels=True (--labels) if not"
        )
    if not layout.header_line and all(name.endswith(":") for name in names):
        names = [name[:-1] for name in names]
    return _labels(layout.headings[column] if layout.header_line else None, names, layout)


def _labels(corner: str | None, cells: list[str], layout: Layout) -> Labels | None:
    if layout.dialect.separator == "|":  # Markdown
        cells = [re.sub(r"\A(\*\*|`)(.+)\1\Z", r"\2", cell) for cell in cells]
    return labels_from_cells(corner and plain(corner), cells)
