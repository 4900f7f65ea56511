"""Rule 5: the labels are in the column that is headed so, or else in one of names or numbers."""

from codebooks._formats.options import FileFormatError, ReadOptions, option
from codebooks._formats.tables.columns import Column
from codebooks._formats.tables.headings import Heading
from codebooks._formats.tables.layouts import Layout
from codebooks._formats.tables.table import Table

_NEVER_LABELS = (Heading.FLAG, Heading.REMARK, Heading.TOTAL)


def find_labels(table: Table, layout: Layout, options: ReadOptions) -> int | None:
    code = set(layout.positions)
    if options.label_column is not None:
        if (at := table.position(options.label_column)) in code:
            raise FileFormatError(f"column {options.label_column!r} holds entries, not labels")
        return at
    beside = [column for column in table.columns if column.at not in code and any(column.cells)]
    beside = [column for column in beside if column.meaning not in _NEVER_LABELS]
    found = _headed(beside) or _of_names(beside, table, min(code), options) or _of_ids(beside)
    return found.at if found else None


def _headed(columns: list[Column]) -> Column | None:
    headed = [column for column in columns if column.meaning is Heading.LABEL]
    return max(headed, key=lambda column: column.is_distinct, default=None)


def _of_names(
    columns: list[Column], table: Table, code: int, options: ReadOptions
) -> Column | None:
    """Take the first column of names before the code, or after it. Ask if there are both."""
    unlisted = [column for column in columns if column.meaning is not Heading.ID]
    names = [c for c in unlisted if not c.is_numeric and 2 * len({*c.cells}) > len(c.cells)]
    before = [column for column in names if column.at < code]
    first = table.columns[0]
    # Labels that repeat are an error, which only the first column is taken to show.
    if first in unlisted and (first.is_distinct or not first.is_numeric) and not first.numbers_rows:
        before.append(first)
    after = [c for c in names if c.at > code and c.is_distinct and not c.has_long_words]
    if before and after and not options.labels:
        one, other = before[0].at, after[0].at
        raise FileFormatError(
            f"{table.describe([one])} and {table.describe([other])} could each hold the labels: "
            f"pass {option(label_column=one + 1)} or {option(label_column=other + 1)}"
        )
    return next(iter(before + after), None)


def _of_ids(columns: list[Column]) -> Column | None:
    """Prefer ids of text to numbers, and any numbers to those that only count the rows."""
    ids = [column for column in columns if column.is_distinct and column.is_whole]
    return min(ids, key=lambda column: (column.is_numeric, column.numbers_rows), default=None)
