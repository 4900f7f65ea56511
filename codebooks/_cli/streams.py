"""Where commands read from and write to, and the flags that say how."""

import io
import os
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import codebooks as cb
from codebooks._cli.console import note
from codebooks._cli.flags import Encoding, switch, text
from codebooks._codebook.codebook import Codebook
from codebooks._formats.contents import File
from codebooks._formats.files import BINARY_FORMATS, load_reading, output_format
from codebooks._formats.inputs.label_lists import labels_from_list, read_labels
from codebooks._formats.inputs.likeness import read_likeness
from codebooks._formats.inputs.scores import read_scores
from codebooks._formats.options import ReadOptions
from codebooks._runtime.atomic import check_writable
from codebooks._types import Array, Labels

# Pairs of classes times columns: about a second of measuring.
_CHEAP_TO_MEASURE = 10**10
_FORMATS = "csv, tsv, txt, json, npy, mat, merlin or starfish; by default the extension, or csv."
_COLUMNS = "The heading or number of the words: A,B joins two. Or FIRST:LAST for the entries."


@dataclass
class Input:
    """The arguments of `load`."""

    header: Annotated[bool | None, switch("--header/--no-header", "The first row is names.")] = None
    labels: Annotated[bool | None, switch("--labels/--no-labels", "The first column is.")] = None
    transpose: Annotated[bool, switch("--transpose", "The input has classes as columns.")] = False
    kind: Annotated[str | None, text("KIND", "Expect binary, ternary or q-ary.", "--kind")] = None
    encoding: Encoding = None
    name: Annotated[str | None, text("NAME", "The sheet or variable to read.", "--name")] = None
    column: Annotated[str | None, text("COLUMN", _COLUMNS, "--column")] = None
    label_column: Annotated[str | None, text("COLUMN", "The labels' heading or number.")] = None
    repeated_labels: Annotated[str | None, text("HOW", "If labels repeat: number, drop.")] = None
    signs: Annotated[bool, switch("--signs", "Take the signs of a real-valued matrix.")] = False
    positions: Annotated[bool, switch("--positions", "Rows list the places of ones.")] = False

    def codebook(self, source: str, quiet: bool) -> Codebook:
        """Read a codebook, and say how, unless it is all laid out as we write it."""
        book, reading = load_reading(_file(source), ReadOptions(**asdict(self)))
        self._learners = reading.learners
        is_plain = reading.is_ours and not reading.ignored and not reading.origin
        _say_how(source, reading.account(), quiet or is_plain)
        return book

    def scores(
        self, source: str, book: Codebook, truth: str | None, quiet: bool, allow_new: bool = False
    ) -> tuple[Array, list[Any]]:
        """Read the scores of the codebook that was read last."""
        values, y, account = read_scores(
            _file(source), book, self._learners, truth, self.encoding, allow_new
        )
        _say_how(source, account, quiet)
        return values, y

    def likeness(
        self, kind: str, source: str, classes: int | Labels, quiet: bool
    ) -> tuple[int | Labels, Any]:
        classes, values, account = read_likeness(kind, _file(source), classes, self.encoding)
        _say_how(source, account, quiet)
        return classes, values


@dataclass
class Output:
    """The arguments of `save`, checked before any work is spent on making the codebook."""

    path: Annotated[str | None, text("FILE", "Write here, not to stdout.", "--output", "-o")] = None
    format: Annotated[str | None, text("FORMAT", _FORMATS, "--format")] = None
    as_columns: Annotated[bool, switch("--transpose-output", "Write classes as columns.")] = False
    zero_one: Annotated[bool, switch("--zero-one", "Write a binary codebook as 0/1.")] = False
    bare: Annotated[bool, switch("--bare", "Write no header or labels.")] = False
    letters: Annotated[str | None, text("ACGT", "Write the symbols as these letters.")] = None

    def __post_init__(self) -> None:
        self._file = Path(self.path).expanduser() if self.path and self.path != "-" else None
        self._format = output_format(self._file or "", self.format)
        if self._file is not None:
            check_writable(self._file)
        elif self._format in BINARY_FORMATS and sys.stdout.isatty():
            raise ValueError(f"{self._format} is a binary format: name a file with -o")

    def check_holds(self, classes: int | Labels, alphabet: int, is_ternary: bool) -> None:
        """Refuse now what could not be written later, by writing a codebook of the same kind."""
        labels = None if isinstance(classes, int) or len(classes) < 2 else classes[:10_000]
        row = [-1, 0] if is_ternary else [0, max(1, alphabet - 1)]
        self._save(Codebook([row] * len(labels or "ab"), labels), io.BytesIO())

    def write(self, book: Codebook, summary: str | None) -> None:
        """Write the codebook, and the summary wherever the codebook did not go."""
        self._save(book, self._file or sys.stdout.buffer)
        sys.stdout.flush()
        if summary is None:
            return
        if self._file is None or self._file.is_relative_to("/dev"):
            note(summary)
        else:
            print(f"{self._file}: {summary}", flush=True)
        if book.is_labelled and self._format == "npy":
            note("a .npy file holds no labels; the classes keep their order")
        if book.kind == "q-ary" and self._format == "mat":
            note("Coding holds q-ary symbols: MATLAB loads them, but fitcecoc takes only -1/0/+1")

    def _save(self, book: Codebook, file: File) -> None:
        layout = {"transpose": self.as_columns, "zero_one": self.zero_one, "bare": self.bare}
        cb.save(book, file, format=self._format, letters=self.letters, **layout)


def _file(source: str) -> File:
    return sys.stdin.buffer if source == "-" else source


def _say_how(source: str, account: str, quiet: bool) -> None:
    if account and not quiet:
        note(f"{'standard input' if source == '-' else source}: {account}")


def check_one_standard_input(*sources: str | None) -> None:
    if sources.count("-") > 1:
        raise ValueError("only one file can come from standard input: name the other")


def check_picture(path: Path | None) -> None:
    if path is not None:
        from codebooks import _plots

        _plots.check_picture(path)


def read_classes(given: str, encoding: str | None, quiet: bool) -> int | Labels:
    """Understand a count, a list of labels, or the name of a file of labels."""
    if re.fullmatch(r"\s*[-+]?\d+(_\d+)*\s*", given):
        return int(given)
    if re.fullmatch(r"[1-9]\d{0,2}(,000)+|[\d.]+(e\d+)?", given):
        raise ValueError(f"write the number of classes as a plain whole number, not {given}")
    looks_like_path = "," not in given and Path(given).suffix.lower() in (".txt", ".csv", ".tsv")
    if given == "-" or looks_like_path or (os.access(given, os.F_OK) and not Path(given).is_dir()):
        labels, account = read_labels(_file(given), encoding)
        _say_how(given, account, quiet)
        return labels
    return labels_from_list(given)


def all_classes(given: str, encoding: str | None, quiet: bool) -> int | Labels:
    classes = read_classes(given, encoding, quiet)
    if isinstance(classes, tuple) and len(classes) < 2:
        raise ValueError(f"{given!r} is not a count, or a list or file of at least 2 labels")
    return classes


def size_of(book: Codebook) -> str:
    return f"{book.n_classes:,} classes x {book.length:,} columns, {book.kind}"


def summary_of(book: Codebook) -> str:
    """Describe a codebook made just now: the provenance of a loaded one is not to be trusted."""
    record = book.provenance
    distance = record.get("row_distance")
    if distance is None:
        if book.n_classes**2 * book.length > _CHEAP_TO_MEASURE:
            return size_of(book)
        distance = cb.row_distance(book)
    summary = f"{size_of(book)}; row distance {distance}"
    if record.get("is_optimal"):
        return f"{summary}, optimal{' for this pool' * (record.get('method') == 'select')}"
    return f"{summary}, bound {record['upper_bound']}" if "upper_bound" in record else summary
