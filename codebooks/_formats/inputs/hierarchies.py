"""Read a hierarchy of classes: a row for each label with its path, or JSON."""

import re
from collections.abc import Hashable, Iterator
from typing import Any, TypeAlias

from codebooks._formats.contents import Contents
from codebooks._formats.json_file import parse_json
from codebooks._formats.labels import labels_from_cells
from codebooks._formats.options import FileFormatError
from codebooks._formats.reading import Reading
from codebooks._formats.tables.cells import Line, split, trimmed
from codebooks._formats.tables.headings import Heading, meaning_of
from codebooks._formats.tables.rows import filled_lines
from codebooks._formats.tables.table import spans

Branch: TypeAlias = tuple[str, list[str]]  # a label, and its path

_STEP = re.compile(r"\s*(?:/|-?>|::)\s*")
_MEASUREMENT = re.compile(r"-\d+\.\d+|\d+\.\d{4,}")  # whereas 2.1 may name a section


def read_hierarchy(contents: Contents) -> tuple[dict[Hashable, tuple[str, ...]], str]:
    """Return each label's path from the root, without the label itself, and how it was read."""
    if isinstance(contents, Reading):
        raise FileFormatError("a hierarchy is a table of text or JSON, not an array")
    if isinstance(contents, str):
        branches, ignored = _from_json(parse_json(contents)), ""
    else:
        branches, ignored = _from_rows(filled_lines(contents))
    paths: dict[str, list[str]] = {}
    for label, path in branches:
        if label in paths:
            raise FileFormatError(f"duplicate class label {label!r}")
        paths[label] = path[:-1] if path[-1:] == [label] else path
    paths = _without_inner_nodes(paths)
    if not any(paths.values()):
        raise FileFormatError("found no paths: write cat,animal,mammal or animal/mammal/cat")
    label, path = max(paths.items(), key=lambda branch: len(branch[1]))
    account = f"{len(paths):,} classes, such as {label!r} under {' > '.join(path)!r}"
    labels = labels_from_cells(None, list(paths)) or ()
    hierarchy = dict(zip(labels, map(tuple, paths.values()), strict=True))
    return hierarchy, f"{account}; ignored {ignored or 'nothing'}"


def _steps(path: str) -> list[str]:
    return list(filter(None, _STEP.split(path)))


def _from_json(document: Any) -> list[Branch]:
    if isinstance(document, list) and all(isinstance(path, str) and path for path in document):
        return [(steps[-1], steps) for steps in map(_steps, document) if steps]
    if not isinstance(document, dict):
        raise FileFormatError('expected an object such as {"cat": ["animal", "mammal"]}')
    values = list(document.values())
    members = [str(name) for value in values if isinstance(value, list) for name in value]
    # Paths share their ancestors, whereas groups share no members.
    are_groups = len(set(members)) == len(members) > len(values)
    if are_groups or any(isinstance(value, dict) for value in values):
        return list(_leaves(document, []))
    return [
        (label, list(map(str, path)) if isinstance(path, list) else _steps(str(path)))
        for label, path in document.items()
    ]


def _leaves(node: Any, path: list[str]) -> Iterator[Branch]:
    """Walk a tree of nested objects and lists."""
    if isinstance(node, dict):
        for name, below in node.items():
            yield from _leaves(below, [*path, name]) if below else [(name, path)]
    elif isinstance(node, list):
        for below in node:
            yield from _leaves(below, path)
    else:
        yield str(node), path


def _from_rows(lines: list[Line]) -> tuple[list[Branch], str]:
    """Return the branches, and what was ignored."""
    marks = [m for m in "\t;|," if 2 * sum(m in text for _, text in lines) > len(lines)]
    has_steps = any(_STEP.search(text) for _, text in lines)
    mark = marks[0] if marks else "\0" if has_steps else " "
    # "# of rooms,house" is a class, and no comment.
    kept = [x for x in lines if x.text[:2] != "# " or mark in x.text.replace(" ", "")]
    rows = {number: trimmed(split(text, mark)) for number, text in kept}
    header_line, header = _header(rows)
    rows = {number: row for number, row in rows.items() if number > header_line and row}
    ids = [at for at, name in enumerate(header) if not name or meaning_of(name) is Heading.ID]
    ids = [at for at in ids if all("".join(row[at:][:1]).isdecimal() for row in rows.values())]
    table = [[cell for at, cell in enumerate(row) if at not in ids] for row in rows.values()]
    if any(_MEASUREMENT.fullmatch(cell) for row in table for cell in row[1:]):
        raise FileFormatError("these are measurements, not paths: try --embedding")
    branches = _branches(table, [name for at, name in enumerate(header) if at not in ids])
    (label, path), *others = branches or [("", [])]
    if not header and not path and all(path for _, path in others) and " " in label:
        raise FileFormatError(
            f"line {min(rows)} could be a title or a class without a path: delete it, or put a "
            "header such as class,path under it"
        )
    unread = [number for number, _ in lines if number not in rows and number != header_line]
    ignored = [spans("line", unread), spans("column", [at + 1 for at in ids])]
    return branches, " and ".join(filter(None, ignored))


def _header(rows: dict[int, list[str]]) -> tuple[int, list[str]]:
    """Find a line that has a listed heading, and none of the names that the lines below have."""
    for number, names in list(rows.items())[:10]:
        below = {cell for line, row in rows.items() if line > number for cell in row}
        is_listed = any(meaning_of(name) in (Heading.LABEL, Heading.LEVEL) for name in names)
        if is_listed and below and below.isdisjoint(filter(None, names)):
            return number, names
        if names[1:] or any(map(_STEP.search, names)):
            break
    return 0, []


def _branches(table: list[list[str]], header: list[str]) -> list[Branch]:
    """Take the labels from the one column that names each row once, and leaves groups."""
    if 2 * sum(len(row) == 1 for row in table) > len(table):
        return [(steps[-1], steps[:-1]) for row in table if (steps := _steps("/".join(row)))]
    headed = [at for at, name in enumerate(header) if meaning_of(name) is Heading.LABEL]
    headed = [at for at in headed if _are_labels(_with_labels_at(table, at))]
    ends = [_with_labels_at([list(filter(None, row)) for row in table], at) for at in (0, -1)]
    layouts = [_with_labels_at(table, headed[0])] if headed else list(filter(_are_labels, ends))
    if layouts[1:]:
        layouts = list(filter(_has_groups, layouts))
        if len(layouts) != 1:
            raise FileFormatError("either end could hold the labels: head their column 'class'")
    return (layouts or ends)[0]


def _with_labels_at(table: list[list[str]], at: int) -> list[Branch]:
    rest = [list(row) for row in table]
    labels = [row.pop(at) if at < len(row) and row else "" for row in rest]
    paths = [_steps(row[0]) if len(row) == 1 else list(filter(None, row)) for row in rest]
    # There are fewer groups near the root, at whichever end that is.
    roots, parents = ({path[end] for path in paths if path} for end in (0, -1))
    step = -1 if len(roots) > len(parents) and all(len(row) != 1 for row in rest) else 1
    return [(label, path[::step]) for label, path in zip(labels, paths, strict=True)]


def _are_labels(branches: list[Branch]) -> bool:
    labels = {label for label, _ in branches if label}
    return len(labels) == len(branches) and not all(map(_STEP.search, labels))


def _has_groups(branches: list[Branch]) -> bool:
    return len({tuple(path[:1]) for _, path in branches}) < len(branches)


def _without_inner_nodes(paths: dict[str, list[str]]) -> dict[str, list[str]]:
    """Follow a list of children and their parents up to the root, and keep only its leaves."""
    parents = {name for path in paths.values() for name in path}
    if any(len(path) > 1 for path in paths.values()):
        return paths
    leaves = {label: list(path) for label, path in paths.items() if label not in parents}
    for label, path in leaves.items():
        while path and paths.get(path[0]):
            if len(path) > len(paths):
                raise FileFormatError(f"the ancestors of {label!r} form a loop")
            path[:0] = paths[path[0]]
    return leaves
