"""Say in plain words why a codebook cannot be trained."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._distance.columns import one_sided, same_problem_groups
from codebooks._distance.pairs import PairScan

_NAMES_SHOWN = 8
_GROUPS_SHOWN = 20


def describe_defects(book: Codebook, rows: PairScan) -> list[str]:
    """List the defects; columns are numbered from 0."""
    return [*_row_defects(book, rows), *_one_sided_columns(book), *_repeated_columns(book)]


def _listed(items: Sequence[object]) -> str:
    names = [repr(item) for item in items[:_NAMES_SHOWN]]
    if len(items) > _NAMES_SHOWN:
        names.append(f"{len(items) - _NAMES_SHOWN:,} more")
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _columns_are(columns: Sequence[int]) -> str:
    return f"columns {_listed(columns)} are" if len(columns) > 1 else f"column {columns[0]} is"


def _with_remainder(lines: list[str], total: int, rest: str) -> list[str]:
    return [*lines, f"{total - len(lines):,} more {rest}"] if total > len(lines) else lines


def _row_defects(book: Codebook, rows: PairScan) -> list[str]:
    if rows.minimum:
        return []
    labels = book.classes
    if book.kind == "ternary":
        lines = [
            f"no column separates classes {_listed([labels[i], labels[j]])}"
            for i, j in islice(rows.pairs_at(0), _GROUPS_SHOWN)
        ]
        return _with_remainder(lines, int(rows.histogram[0]), "pairs are not separated")
    owners = defaultdict(list)
    for label, word in zip(labels, book.matrix, strict=True):
        owners[word.tobytes()].append(label)
    groups = [group for group in owners.values() if len(group) > 1]
    lines = [f"classes {_listed(group)} share a codeword" for group in groups[:_GROUPS_SHOWN]]
    return _with_remainder(lines, len(groups), "codewords are shared")


def _one_sided_columns(book: Codebook) -> list[str]:
    columns = np.flatnonzero(one_sided(book.matrix, book.kind)).tolist()
    fault = "constant apart from zeros" if book.kind == "ternary" else "constant"
    return [f"{_columns_are(columns)} {fault}, which leaves nothing to learn"] if columns else []


def _repeated_columns(book: Codebook) -> list[str]:
    groups = same_problem_groups(book.matrix, book.kind)
    lines = [_describe_group(book, group) for group in groups[:_GROUPS_SHOWN]]
    return _with_remainder(lines, len(groups), "problems are posed by repeated columns")


def _describe_group(book: Codebook, group: list[int]) -> str:
    is_copy = (book.matrix[:, group] == book.matrix[:, group[:1]]).all(axis=0)
    copies, others = np.array(group)[is_copy].tolist(), np.array(group)[~is_copy].tolist()
    if not others:
        return f"{_columns_are(group)} equal: one problem is repeated"
    if book.kind == "q-ary":
        return f"{_columns_are(group)} equal up to renaming symbols: one problem is repeated"
    equal = "".join(f"{_columns_are(side)} equal, and " for side in (copies, others) if side[1:])
    return (
        f"{equal}column {copies[0]} is the complement of column {others[0]}: "
        "one problem is repeated"
    )
