"""`save` and `load`: choose the format, and move the bytes."""

import dataclasses
import functools
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._formats.arrays import read_mat, read_npy, read_npz, write_mat, write_npy
from codebooks._formats.json_file import read_json, write_json
from codebooks._formats.options import FileFormatError, ReadOptions, WriteOptions, parsing
from codebooks._formats.reading import Reading, build, check_file_size
from codebooks._formats.text.cells import Line, decode, number_lines
from codebooks._formats.text.table import read_printed, read_table
from codebooks._formats.text.writers import write_delimited, write_plain
from codebooks._formats.workbook import read_workbook
from codebooks._runtime.atomic import write_atomically
from codebooks._types import Kind

File: TypeAlias = str | os.PathLike[str] | IO[Any]
Contents: TypeAlias = Reading | str | list[Line]  # an array, JSON, or the lines of a table

_WRITERS: dict[str, Callable[[Codebook, WriteOptions], Iterator[bytes]]] = {
    "csv": functools.partial(write_delimited, separator=","),
    "tsv": functools.partial(write_delimited, separator="\t"),
    "txt": write_plain,
    "json": write_json,
    "npy": write_npy,
    "mat": write_mat,
}
BINARY_FORMATS = ("npy", "mat")
_OLD_EXCEL, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\{|"[^"]*"\s*,))')


def save(
    book: Codebook | ArrayLike,
    path: File,
    *,
    format: str | None = None,
    transpose: bool = False,
    zero_one: bool = False,
    bare: bool = False,
) -> None:
    """Write a codebook. A write that fails or is interrupted leaves the old file as it was.

    Parameters
    ----------
    book : Codebook or array-like
    path : path or open file
    format : {"csv", "tsv", "txt", "json", "npy", "mat"}, optional
        By default the path's extension, or CSV where there is none. Only JSON keeps everything.
    transpose : bool
        Write a column for each class and a row for each learner.
    zero_one : bool
        Write a binary codebook as 0/1 instead of -1/+1.
    bare : bool
        Write only the entries, with no header or labels.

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
        The column that holds whole codewords, by its heading or its number from 1. A range such
        as ``"bit1:bit16"`` names columns that hold one entry each.
    label_column : str or int, optional
        The column that holds the labels, named in the same way.
    repeated_labels : {"number", "drop"}, optional
        Number the labels that occur more than once, or drop all labels. Every row is kept.
    signs : bool
        Take the sign of each entry of a real-valued matrix.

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
    return load_reading(path, ReadOptions(*layout, repeated_labels, signs))[0]


def load_reading(path: File, options: ReadOptions) -> tuple[Codebook, Reading]:
    with opened(path, options) as (contents, sheet):
        if isinstance(contents, str):
            contents = read_json(contents, options)
        elif not isinstance(contents, Reading):
            contents = read_table(contents, options)
            contents.entries_from += f" of {sheet}" if sheet else ""
        return build(contents, options), contents


@contextmanager
def opened(path: File, options: ReadOptions) -> Iterator[tuple[Contents, str]]:
    """Give what a file holds, and the sheet if any. Any complaint gets their names."""
    name, sheet = _name_of(path), ""
    try:
        data, is_text = _read(path)
        options = dataclasses.replace(options, encoding="utf-8") if is_text else options
        contents, sheet = _contents(data, Path(name).suffix.lower(), options)
        yield contents, sheet
    except FileFormatError as error:
        error.args = (": ".join(filter(None, [name, sheet, str(error)])),)
        raise


def output_format(path: File, format: str | None) -> str:
    chosen = (format or Path(_name_of(path)).suffix or "csv").lower().lstrip(".")
    if chosen not in _WRITERS:
        hint = "Excel opens CSV" if chosen == "xlsx" else "or name one with format= (--format)"
        raise ValueError(f"cannot write {chosen!r} files: use {', '.join(_WRITERS)} ({hint})")
    return chosen


def _name_of(path: File) -> str:
    if isinstance(path, str | os.PathLike):
        return os.fspath(path)
    if not hasattr(path, "read") and not hasattr(path, "write"):
        raise TypeError(f"path must be a path or an open file, not the {type(path).__name__} given")
    name = getattr(path, "name", "")
    return name if isinstance(name, str) else ""


def _read(path: File) -> tuple[bytes, bool]:
    """Return the contents, and whether they came as text."""
    if isinstance(path, str | os.PathLike):
        with Path(path).expanduser().open("rb") as stream:
            check_file_size(os.fstat(stream.fileno()).st_size)
            return _read(stream)
    contents, is_text = io.BytesIO(), False
    while chunk := path.read(2**22):
        is_text = isinstance(chunk, str)
        contents.write(chunk.encode(errors="replace") if is_text else chunk)
        check_file_size(contents.tell())
    return contents.getvalue(), is_text


def _contents(data: bytes, suffix: str, options: ReadOptions) -> tuple[Contents, str]:
    """Go by the first bytes, because standard input has no extension."""
    if not data:
        raise FileFormatError("the file is empty")
    if data.startswith(_OLD_EXCEL):
        raise FileFormatError("an .xls or password-protected workbook: save it as .xlsx or CSV")
    if data.startswith(_ZIP) or suffix in (".xlsx", ".npz"):
        with parsing(".xlsx or .npz file"):
            archive = zipfile.ZipFile(io.BytesIO(data))
        check_file_size(sum(member.file_size for member in archive.infolist()))
        is_npz = all(name.endswith(".npy") for name in archive.namelist())
        return (read_npz(archive, options), "") if is_npz else read_workbook(data, options)
    if data.startswith(b"\x93NUMPY") or suffix == ".npy":
        return read_npy(io.BytesIO(data), options), ""
    # A .mat file may be text: Octave's default, or MATLAB's -ascii.
    is_mat = suffix == ".mat" and not re.match(rb"# Created by Octave|\s*-?\d\.\d+e", data)
    if is_mat or re.match(rb"MATLAB \d\.\d MAT-file", data):
        return read_mat(data, options), ""
    text = decode(data, options.encoding)
    if suffix == ".json" or _JSON.match(text):
        return text, ""
    return read_printed(text, options) or list(number_lines(text)), ""


def _within_limit(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Never write a file that `load` would refuse."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        check_file_size(size)
        yield chunk
