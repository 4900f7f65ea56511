"""The codebook files of MERlin and starfish, which decode images of gene panels."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from codebooks._checks.entries import symbols_of
from codebooks._codebook.codebook import Codebook
from codebooks._formats.labels import label_from_json, labels_as_text, labels_to_cells
from codebooks._formats.options import FileFormatError, ReadOptions, WriteOptions
from codebooks._formats.reading import Reading, check_shape
from codebooks._formats.tables.cells import number_in, quote
from codebooks._formats.text_writers import as_lines, spell_rows


def write_merlin(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    """Write a name and an id, then 0 or 1 for each bit: MERlin takes every other column for one."""
    if book.kind != "binary":
        raise ValueError(f"MERlin takes binary codebooks, and this one is {book.kind}")
    names = labels_to_cells(book.classes)[1]
    # MERlin needs text, and reads with pandas, which would make numbers or NaN of these.
    if all(number_in(name) is not None for name in names):
        names = [f"class_{name}" for name in names]
    if missing := {"NA", "N/A", "n/a", "NaN", "nan", "None", "NULL", "null"} & {*names}:
        raise ValueError(f"MERlin would take the label {min(missing)!r} for a missing one")
    yield as_lines(
        [",".join(["name", "id", *(f"bit{n + 1}" for n in range(book.length))]).encode()]
    )
    leads = (f"{name},{name},".encode() for name in map(quote, names))
    for batch in spell_rows(np.maximum(book.matrix, 0), ","):
        yield as_lines([next(leads) + row for row in batch])


def write_starfish(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    """Write a round for each column. A symbol is a channel, and a bit lights channel 0 or not."""
    if book.kind == "ternary":
        raise ValueError("starfish takes binary and q-ary codebooks, and this one is ternary")
    is_binary = book.kind == "binary"
    channels = (
        np.minimum(book.matrix, 0) if is_binary else book.matrix - symbols_of(book.matrix).start
    )
    # starfish counts the rounds that are mentioned, and wants a spot in every codeword.
    dark = {"r": book.length - 1, "c": 0, "v": 0}
    is_last_dark = (channels[:, -1] < 0).all()
    opening = '{"version": "0.0.0", "mappings": [\n'
    for target, row in zip(labels_as_text(book.classes), channels, strict=True):
        spots = [{"r": r, "c": c, "v": 1} for r, c in enumerate(row.tolist()) if c >= 0]
        spots += [dark] if is_last_dark or not spots else []
        yield (opening + json.dumps({"target": target, "codeword": spots})).encode()
        opening = ",\n"
    yield b"\n]}\n"


def read_starfish(targets: list[dict[str, Any]], options: ReadOptions) -> Reading:
    """Read targets that each list the rounds and channels in which they light up."""
    labels = tuple(label_from_json(row.get("target", row.get("gene_name"))) for row in targets)
    places, values = [], []
    for row, target in enumerate(targets):
        for spot in target["codeword"]:
            if nulls := [key for key, value in spot.items() if value is None]:
                raise FileFormatError(f'"{nulls[0]}" is null in the codeword of {labels[row]!r}')
            places.append((row, spot.get("r", spot.get("h", 0)), spot["c"]))
            values.append(spot.get("v", 1))
    shape = len(targets), *(np.max(places, axis=0)[1:] + 1).tolist()
    check_shape((shape[0], shape[1] * shape[2]), options)
    lights = np.zeros(shape, dtype=np.float32)
    lights.flat[np.ravel_multi_index(np.transpose(places), shape)] = values
    if options.kind != "binary" and (np.count_nonzero(lights, axis=2) == 1).all():
        return Reading(lights.argmax(axis=2), labels, "a column for each round", "the targets")
    meaning = "a column for each channel of each round"
    return Reading(lights.reshape(len(targets), -1), labels, meaning, "the targets")
