"""A learned decoder as JSON, which any language can read and which runs no code."""

import json
import os
from pathlib import Path
from typing import Any, get_args

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._formats.json_file import check_version
from codebooks._formats.labels import label_from_json, label_to_json
from codebooks._formats.options import FileFormatError, parsing
from codebooks._learning.decoder import LearnedDecoder
from codebooks._learning.samples import Link, feature_count
from codebooks._learning.whitening import Spread
from codebooks._runtime.atomic import write_atomically
from codebooks._types import Array

FORMAT, FORMAT_VERSION = "codebooks decoder", 1


def save_decoder(decoder: LearnedDecoder, path: str | os.PathLike[str]) -> None:
    """Write a learned decoder, with its codebook, to a JSON file. No digit is lost.

    See Also
    --------
    load_decoder, learn_decoder
    """
    if not isinstance(decoder, LearnedDecoder):
        raise TypeError(
            f"decoder must come from learn_decoder, not be a {type(decoder).__name__}; "
            "a fixed loss needs only its codebook, which codebooks.save writes"
        )
    book = decoder.codebook
    fields = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "classes": list(map(label_to_json, book.classes)) if book.is_labelled else None,
        "provenance": book.provenance,
        "matrix": book.matrix,
        "link": decoder.link,
        "coefficients": decoder.coefficients,
        "intercepts": decoder.intercepts,
        "spread": decoder.spread,
        "left_out_error": decoder.left_out_error,
    }
    lines = [
        f'  "{key}": {json.dumps(value, default=np.ndarray.tolist)}'
        for key, value in fields.items()
    ]
    write_atomically(Path(path).expanduser(), [("{\n" + ",\n".join(lines) + "\n}\n").encode()])


def load_decoder(path: str | os.PathLike[str]) -> LearnedDecoder:
    """Read a decoder that `save_decoder` wrote.

    Raises
    ------
    FileFormatError
        If the file holds no decoder, or one from a later release.

    See Also
    --------
    save_decoder : Write the file.
    """
    data = Path(path).expanduser().read_bytes()
    with parsing("decoder file"):
        fields = json.loads(data)
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise FileFormatError(f"{path} holds no decoder; codebooks.load reads a codebook")
        check_version(fields["version"], FORMAT_VERSION)
        return _decoder(fields)


def _decoder(fields: dict[str, Any]) -> LearnedDecoder:
    labels = fields["classes"] and tuple(map(label_from_json, fields["classes"]))
    book = Codebook(fields["matrix"], labels, provenance=fields["provenance"])
    if fields["link"] not in get_args(Link):
        raise FileFormatError(f'"link" must be one of {get_args(Link)}, not {fields["link"]!r}')
    width, spread = feature_count(book), fields["spread"]
    if spread is not None:
        spread = Spread(
            centre=_numbers(spread, "centre", width),
            whitening=_numbers(spread, "whitening", width, width),
            means=_numbers(spread, "means", book.n_classes, width),
            totals=_numbers(spread, "totals", book.n_classes),
        )
    coefficients = _numbers(fields, "coefficients", width, book.n_classes)
    intercepts = _numbers(fields, "intercepts", book.n_classes)
    error = fields.get("left_out_error")
    return LearnedDecoder(book, fields["link"], coefficients, intercepts, spread, error)


def _numbers(fields: dict[str, Any], key: str, *shape: int) -> Array:
    numbers = np.array(fields[key], dtype=float)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise FileFormatError(f'"{key}" must hold finite numbers in the shape {shape}')
    return numbers
