"""Recognise a table that `save` wrote, so that none of its labels can pass for anything else."""

import re
from dataclasses import replace

from codebooks._formats.labels import CORNERS
from codebooks._formats.options import ReadOptions
from codebooks._formats.tables.cells import Line, split, trimmed
from codebooks._formats.tables.rows import ends_in_totals
from codebooks._formats.tables.separators import dialect_of
from codebooks._formats.tables.table import Table
from codebooks._formats.text_writers import WORDS_HEADING, learner_names


def as_saved(
    lines: list[Line], is_plain: bool, options: ReadOptions
) -> tuple[Table, ReadOptions] | None:
    """If the lines are just as `save` writes them, return their table and its layout."""
    rows = [line for line in lines if line.text.strip(" ,\t")]
    is_free = options.column is None and options.label_column is None and not options.signs
    if not rows[1:] or not is_free or False in (options.header, options.labels):
        return None
    mark = " " if is_plain else "\t" if re.match(r"[^,]*\t", rows[0].text) else ","
    top, second, last = (trimmed(split(rows[at].text, mark)) or [""] for at in (0, 1, -1))
    if len({len(top), len(second), len(last)}) > 1 or any(x.text[0] == "#" for x in rows):
        return None
    if is_plain:
        options = replace(options, column="1" if top[0].isalpha() else f"1:{len(top)}")
        return Table(dialect_of(mark, options, is_exact=True), None, [], rows, []), options
    learners = [x.text.partition(mark)[0] for x in rows[1:]] if options.transpose else top[1:]
    is_lettered = top[1:] == [WORDS_HEADING] and last[1].isupper()
    is_numbered = learners and learners in (learner_names(stem, len(learners)) for stem in "fq")
    if top[0] not in CORNERS or not (is_lettered or is_numbered):
        return None
    layout = replace(options, column="2" if is_lettered else f"2:{len(top)}", label_column=1)
    dialect = dialect_of(mark, layout, is_exact=True)
    # Someone may have added totals. `save` puts quotes around a class that is named so.
    is_quoted = rows[-1].text.startswith('"') and not rows[0].text.startswith('"')
    has_totals = not is_quoted and ends_in_totals(rows[1:], dialect, options)
    body, totals = (rows[1:-1], [rows[-1].number]) if has_totals else (rows[1:], [])
    return Table(dialect, rows[0], top, body, totals), layout
