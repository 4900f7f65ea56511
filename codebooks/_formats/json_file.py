"""JSON: our lossless format, and plain lists of rows."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from codebooks._codebook.codebook import Codebook
from codebooks._formats.labels import label_from_json, label_to_json, labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions, WriteOptions, parsing
from codebooks._formats.panels import read_starfish
from codebooks._formats.reading import Reading, matrix_of
from codebooks._formats.tables.cells import Line, quote
from codebooks._formats.tables.codebook import read_table
from codebooks._formats.text_writers import spell_rows

FORMAT_VERSION = 1


def write_json(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    if options.zero_one:
        raise ValueError("json has one layout: for zero_one, choose csv or txt")
    fields = {
        "format": "codebooks",
        "version": FORMAT_VERSION,
        "kind": book.kind,
        "classes": list(map(label_to_json, book.classes)) if book.is_labelled else None,
        "provenance": book.provenance,
    }
    lines = [
        f'  "{key}": {json.dumps(value, ensure_ascii=False)},\n' for key, value in fields.items()
    ]
    # Python's escape for a lone surrogate is also JSON's.
    yield ("{\n" + "".join(lines) + '  "matrix": [').encode(errors="backslashreplace")
    opening = b"\n    ["
    for batch in spell_rows(book.matrix, ","):
        yield opening + b"],\n    [".join(batch) + b"]"
        opening = b",\n    ["
    yield b"\n  ]\n}\n"


def parse_json(text: str) -> Any:
    with parsing("JSON file"):
        return json.loads(text, object_pairs_hook=_object)


def read_json(text: str, options: ReadOptions) -> Reading:
    match parse_json(text):
        case {"matrix": _} as document:
            return _read_ours(document)
        case {"mappings": [dict(), *_] as targets} | ([{"codeword": _}, *_] as targets):
            with parsing("starfish codebook"):
                return read_starfish(targets, options)
        case dict(rows) if all(isinstance(row, list) for row in rows.values()):
            labels = labels_from_cells(None, list(rows))
            matrix = matrix_of(list(rows.values()), options)
            return Reading(matrix, labels, labels_from="the keys", is_typed=True)
        case dict(words) if all(isinstance(word, str) for word in words.values()):
            texts = (f"{quote(label)}\t{quote(word)}" for label, word in words.items())
            layout = replace(options, header=False, column=2, label_column=1)
            return read_table(list(map(Line, itertools.count(1), texts)), layout)
        case list(rows):
            return Reading(matrix_of(rows, options), is_typed=True)
    raise FileFormatError(
        'expected an object with a "matrix", an object from labels to rows, or a list of rows'
    )


def check_version(version: object, latest: int) -> None:
    if version != latest:
        reason = f"is not known to this release, which reads up to {latest}: upgrade codebooks"
        raise FileFormatError(f"format version {version!r} {reason}")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object without letting a repeated key drop a class."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise FileFormatError(f"the key {key!r} appears twice")
        fields[key] = value
    return fields


def _read_ours(document: dict[str, Any]) -> Reading:
    check_version(document.get("version", FORMAT_VERSION), FORMAT_VERSION)
    classes, provenance = document.get("classes"), document.get("provenance")
    if not isinstance(classes, list | None) or not isinstance(provenance, dict | None):
        raise FileFormatError('"classes" must be a list and "provenance" an object, or null')
    labels = None if classes is None else tuple(map(label_from_json, classes))
    matrix = matrix_of(document["matrix"], ReadOptions())
    reading = Reading(matrix, labels, labels_from='"classes"', is_ours=True)
    reading.provenance, reading.kind = provenance, document.get("kind")
    return reading
