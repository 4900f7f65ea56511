"""Where commands read from and write to."""

import io
import os
import re
import sys
from pathlib import Path

import codebooks as cb
from codebooks._cli.console import note
from codebooks._cli.inputs.label_lists import labels_from_list, read_labels
from codebooks._codebook.codebook import Codebook
from codebooks._formats.files import BINARY_FORMATS, File, load_reading, output_format
from codebooks._formats.options import ReadOptions
from codebooks._runtime.atomic import check_writable
from codebooks._types import Labels


def file_named(source: str) -> File:
    return sys.stdin.buffer if source == "-" else source


def check_one_standard_input(*sources: str | None) -> None:
    if sources.count("-") > 1:
        raise ValueError("only one file can come from standard input: name the other")


def read_codebook(source: str, options: ReadOptions, *, quiet: bool = False) -> Codebook:
    """Read a codebook, and say how, unless it is all laid out as we write it."""
    book, reading = load_reading(file_named(source), options)
    if not quiet and (reading.ignored or not reading.is_ours):
        note(f"{'standard input' if source == '-' else source}: {reading.account()}")
    return book


def read_classes(text: str, encoding: str | None) -> int | Labels:
    """Understand a count, a list of labels, or the name of a file of labels."""
    if re.fullmatch(r"\s*[-+]?\d+(_\d+)*\s*", text):
        return int(text)
    if re.fullmatch(r"[1-9]\d{0,2}(,000)+|[\d.]+(e\d+)?", text):
        raise ValueError(f"write the number of classes as a plain whole number, not {text}")
    looks_like_path = "," not in text and Path(text).suffix.lower() in (".txt", ".csv", ".tsv")
    if text == "-" or looks_like_path or (os.access(text, os.F_OK) and not Path(text).is_dir()):
        return read_labels(file_named(text), encoding)
    return labels_from_list(text)


class Destination:
    """Where a codebook will go, checked before any work is spent on making it."""

    def __init__(
        self, path: str | None, format: str | None, transpose: bool, zero_one: bool, bare: bool
    ) -> None:
        self._path = None if path in (None, "-") else Path(path or "").expanduser()
        self._format = output_format(self._path or "", format)
        self._options = {"transpose": transpose, "zero_one": zero_one, "bare": bare}
        if self._path is not None:
            check_writable(self._path)
        elif self._format in BINARY_FORMATS and sys.stdout.isatty():
            raise ValueError(f"{self._format} is a binary format: name a file with -o")

    def check_holds(self, classes: int | Labels, *, is_binary: bool) -> None:
        """Refuse now what could not be written later."""
        if self._options["zero_one"] and not is_binary:
            raise ValueError("--zero-one is for binary codebooks")
        labels = None if isinstance(classes, int) or len(classes) < 2 else classes[:10_000]
        trial = Codebook([[1]] * (len(labels) if labels else 2), labels)
        cb.save(trial, io.BytesIO(), format=self._format, **self._options)

    def write(self, book: Codebook, summary: str | None) -> None:
        """Write the codebook, and the summary wherever the codebook did not go."""
        cb.save(book, self._path or sys.stdout.buffer, format=self._format, **self._options)
        sys.stdout.flush()
        if summary is None:
            return
        if self._path is None or self._path.is_relative_to("/dev"):
            note(summary)
        else:
            print(f"{self._path}: {summary}", flush=True)
        if book.is_labelled and self._format == "npy":
            note("a .npy file holds no labels; the classes keep their order")
        if book.kind == "q-ary" and self._format == "mat":
            note("Coding holds q-ary symbols: MATLAB loads them, but fitcecoc takes only -1/0/+1")


def check_picture(path: Path | None) -> None:
    if path is not None:
        from codebooks import _plots

        _plots.check_picture(path)
