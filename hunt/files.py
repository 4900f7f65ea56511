"""Write the catalogue's files. Each is replaced in one step, so a search may stop at any time."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from codebooks._runtime.atomic import write_atomically
from codebooks.search._catalogue import store

# In the order in which `replay` visits them.
NAMES: list[int | str] = [*store.ALPHABETS, store.REPEATED_COLUMNS, store.CONSTANT_WEIGHT]


def write(folder: Path, name: int | str, entries: Iterable[store.Entry]) -> None:
    records = [dict(vars(entry)) for entry in sorted(entries)]
    for record in records:
        if not record["weight"]:
            del record["weight"], record["group"]
    write_lines(store.path_of(folder, name), records)


def write_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    write_atomically(path, map(str.encode, lines))
