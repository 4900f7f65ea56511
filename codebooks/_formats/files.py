"""`save` and `load`: choose the format, and move the bytes."""

import functools
import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._formats.arrays import write_mat, write_npy
from codebooks._formats.contents import File, name_of, opened
from codebooks._formats.json_file import read_json, write_json
from codebooks._formats.options import ReadOptions, WriteOptions
from codebooks._formats.panels import write_merlin, write_starfish
from codebooks._formats.reading import Reading, build, check_file_size
from codebooks._formats.tables.codebook import read_table
from codebooks._formats.text_writers import in_letters, write_delimited, write_plain
from codebooks._runtime.atomic import write_atomically
from codebooks._types import Kind

_WRITERS: dict[str, Callable[[Codebook, WriteOptions], Iterator[bytes]]] = {
    "csv": functools.partial(write_delimited, separator=","),
    "tsv": functools.partial(write_delimited, separator="\t"),
    "txt": write_plain,
    "json": write_json,
    "npy": write_npy,
    "mat": write_mat,
    "merlin": write_merlin,
    "starfish": write_starfish,
}
BINARY_FORMATS = ("npy", "mat")


def save(
    book: Codebook | ArrayLike,
    path: File,
    *,
    format: str | None = None,
    transpose: bool = False,
    zero_one: bool = False,
    bare: bool = False,
    letters: str | None = None,
) -> None:
    """Write a codebook. A write that fails or is interrupted leaves the old file as it was.

    Parameters
    ----------
    book : Codebook or array-like
    path : path or open file
    format : {"csv", "tsv", "txt", "json", "npy", "mat", "merlin", "starfish"}, optional
        By default the path's extension, or CSV where there is none. Only JSON keeps everything.
    transpose : bool
        Write a column for each class and a row for each learner.
    zero_one : bool
        Write a binary codebook as 0/1 instead of -1/+1.
    bare : bool
        Write only the entries, with no header or labels.
    letters : str, optional
        Write the symbols as these capital letters, such as ``"ACGT"``.

    See Also
    --------
    load : Read a codebook.

    Examples
    --------
    >>> import sys
    >>> save(Codebook([[1, 1], [1, 0], [0, 1]], ["cat", "dog", "eel"]), sys.stdout)
    class,f0,f1
    cat,1,1
    dog,1,-1
    eel,-1,1
    """
    if isinstance(book, str | os.PathLike):
        raise TypeError("the codebook comes first: save(book, path)")
    book, format = as_codebook(book), output_format(path, format)
    if zero_one and book.kind != "binary":
        raise ValueError(f"zero_one is for binary codebooks, and this one is {book.kind}")
    if format in ("json", "merlin", "starfish") and (transpose or bare):
        raise ValueError(f"{format} has one layout: for transpose or bare, choose csv or txt")
    if letters is not None:
        if format not in ("csv", "tsv", "txt", "json") or transpose or zero_one:
            raise ValueError("letters go in csv, tsv, txt or json, without transpose or zero_one")
        book = in_letters(book, letters)
    chunks = _within_limit(_WRITERS[format](book, WriteOptions(transpose, zero_one, bare)))
    if isinstance(path, str | os.PathLike):
        write_atomically(Path(path).expanduser(), chunks)
    elif not isinstance(path, io.TextIOBase) and not hasattr(path, "encoding"):
        path.writelines(chunks)
    elif format in BINARY_FORMATS:
        raise TypeError(f"{format} is a binary format: open the file with 'wb'")
    else:
        path.writelines(chunk.decode() for chunk in chunks)


def load(
    path: File,
    *,
    header: bool | None = None,
    labels: bool | None = None,
    transpose: bool = False,
    kind: Kind | None = None,
    encoding: str | None = None,
    name: str | None = None,
    column: str | int | None = None,
    label_column: str | int | None = None,
    repeated_labels: str | None = None,
    signs: bool = False,
    positions: bool = False,
) -> Codebook:
    """Read a codebook from CSV, TSV, plain text, JSON, .npy, .npz, .mat or .xlsx.

    A table's separator, header, labels and entries are found for you, and ``provenance["read"]``
    says what was taken and what was ignored. Where a file could be read in two ways, the error
    names the option that settles it.

    Parameters
    ----------
    path : path or open file
    header, labels : bool, optional
        Whether a table's first row, and its first column, hold names and not entries.
    transpose : bool
        The file has a column for each class and a row for each learner.
    kind : {"binary", "ternary", "q-ary"}, optional
        The kind to expect; any other is an error.
    encoding : str, optional
        For text that is not UTF-8, UTF-16, UTF-32 or Windows-1252.
    name : str, optional
        The sheet of a workbook, or the variable of a .mat or .npz file, where there are several.
    column : str or int, optional
        The column that holds whole codewords, by its heading or its number from 1. The words of
        several, as in ``"index,index2"``, are joined. A range such as ``"bit1:bit16"`` names
        columns that hold one entry each.
    label_column : str or int, optional
        The column that holds the labels, named in the same way.
    repeated_labels : {"number", "drop"}, optional
        Number the labels that occur more than once, or drop all labels. Every row is kept.
    signs : bool
        Take the sign of each entry of a real-valued matrix.
    positions : bool
        Each row lists the places of its ones. They count from 1, unless one of them is 0.

    Raises
    ------
    FileFormatError
        A ``ValueError`` that names the cause, and the line and column of a bad cell.

    See Also
    --------
    save : Write a codebook.
    audit : Measure one.

    Examples
    --------
    >>> book = load(io.StringIO("cat;1;1\\ndog;1;0\\neel;0;1"))
    >>> book.classes, book.kind
    (('cat', 'dog', 'eel'), 'binary')
    """
    layout = header, labels, transpose, kind, encoding, name, column, label_column
    return load_reading(path, ReadOptions(*layout, repeated_labels, signs, positions))[0]


def load_reading(path: File, options: ReadOptions) -> tuple[Codebook, Reading]:
    with opened(path, options) as (contents, origin):
        if isinstance(contents, str):
            contents = read_json(contents, options)
        elif not isinstance(contents, Reading):
            contents = read_table(contents, options)
        contents.origin = origin
        return build(contents, options), contents


def output_format(path: File, format: str | None) -> str:
    chosen = (format or Path(name_of(path)).suffix or "csv").lower().lstrip(".")
    if chosen not in _WRITERS:
        hint = "Excel opens CSV" if chosen == "xlsx" else "or name one with format= (--format)"
        raise ValueError(f"cannot write {chosen!r} files: use {', '.join(_WRITERS)} ({hint})")
    return chosen


def _within_limit(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Never write a file that `load` would refuse."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        check_file_size(size)
        yield chunk
