"""JSON: our lossless format, starfish's, and plain lists of rows."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._formats.labels import label_from_json, label_to_json, labels_from_cells
from codebooks._formats.options import FileFormatError, ReadOptions, WriteOptions, parsing
from codebooks._formats.reading import Reading, check_shape
from codebooks._formats.text.cells import Line, quote
from codebooks._formats.text.table import read_table
from codebooks._formats.text.writers import spell_rows
from codebooks._types import Array

FORMAT_VERSION = 1


def write_json(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    if options != WriteOptions():
        raise ValueError("JSON has one layout: for transpose, zero_one or bare, choose CSV or text")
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
        case {"mappings": [dict(), *_] as targets} | ([dict(), *_] as targets):
            with parsing("starfish codebook"):
                return _read_starfish(targets, options)
        case dict(rows) if all(isinstance(row, list) for row in rows.values()):
            labels = labels_from_cells(None, list(rows))
            return Reading(_matrix(list(rows.values())), labels, labels_from="the keys")
        case dict(words) if all(isinstance(word, str) for word in words.values()):
            texts = (f"{quote(label)}\t{quote(word)}" for label, word in words.items())
            return read_table(list(map(Line, itertools.count(1), texts)), ReadOptions(labels=True))
        case list(rows):
            return Reading(_matrix(rows))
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


def _matrix(rows: Any) -> Array:
    with parsing("matrix: it is ragged"):
        matrix = np.array(rows)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise FileFormatError("the matrix must be a list of rows of numbers")
    return matrix


def _read_ours(document: dict[str, Any]) -> Reading:
    check_version(document.get("version", FORMAT_VERSION), FORMAT_VERSION)
    classes, provenance = document.get("classes"), document.get("provenance")
    if not isinstance(classes, list | None) or not isinstance(provenance, dict | None):
        raise FileFormatError('"classes" must be a list and "provenance" an object, or null')
    labels = None if classes is None else tuple(map(label_from_json, classes))
    reading = Reading(_matrix(document["matrix"]), labels, labels_from='"classes"', is_ours=True)
    reading.provenance, reading.kind = provenance, document.get("kind")
    return reading


def _read_starfish(targets: list[dict[str, Any]], options: ReadOptions) -> Reading:
    """Read targets that each list the rounds and channels in which they light up."""
    spots = [(row, spot) for row, target in enumerate(targets) for spot in target["codeword"]]
    places = np.array([(row, spot.get("r", spot.get("h", 0)), spot["c"]) for row, spot in spots])
    shape = len(targets), *(places[:, 1:].max(axis=0) + 1).tolist()
    check_shape((shape[0], shape[1] * shape[2]), options)
    lights = np.zeros(shape, dtype=np.float32)
    lights.flat[np.ravel_multi_index(places.T, shape)] = [spot.get("v", 1) for _, spot in spots]
    labels = tuple(label_from_json(row.get("target", row.get("gene_name"))) for row in targets)
    if options.kind != "binary" and (np.count_nonzero(lights, axis=2) == 1).all():
        return Reading(lights.argmax(axis=2), labels, "a column for each round", "the targets")
    meaning = "a column for each channel of each round"
    return Reading(lights.reshape(len(targets), -1), labels, meaning, "the targets")
