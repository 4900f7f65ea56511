"""Open a file, and tell from its first bytes what it holds."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from codebooks._formats.arrays import read_mat, read_npy, read_npz
from codebooks._formats.options import FileFormatError, ReadOptions, option, parsing
from codebooks._formats.reading import Reading, check_file_size, matrix_of
from codebooks._formats.tables.cells import Line, decode, number_in, number_lines
from codebooks._formats.workbook import read_workbook

File: TypeAlias = str | os.PathLike[str] | IO[Any]
Contents: TypeAlias = Reading | str | list[Line]  # an array, JSON, or the lines of a table

_OLD_EXCEL, _ZIP, _HDF5 = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\x89HDF"
_JSON = re.compile(r'\s*(\{\s*"|\[\s*(\{|"[^"]*"\s*,))')
# A matrix as NumPy, PyTorch and MATLAB print it.
_INSIDE = r"\[((?:[-+.,;\d\s\[eE]++|True|False|\](?=[\s,.]*+[\[\]]))*+)\]"
_TITLE = r"[#%] .*+|(?:.*: *|[^\d\[(\r\n]++)(?=[\r\n])"
_BEFORE = rf"(?:\s*+(?:{_TITLE}))*+\s*+(?:\w[\w ]*+[=:]\s*)?(?:[\w.]+\()?"
_PRINTED = re.compile(rf"{_BEFORE}{_INSIDE}(?:,\s*\w+=[^=\n]+?)*\)?;?\s*+")


@contextmanager
def opened(path: File, options: ReadOptions) -> Iterator[tuple[Contents, str]]:
    """Give what a file holds, and its sheet or encoding. Any complaint gets the file's name."""
    name, origin = name_of(path), ""
    try:
        data, is_text = _read(path)
        contents, origin = _contents(data, Path(name).suffix.lower(), is_text, options)
        yield contents, origin and f" in {origin}"
    except FileFormatError as error:
        sheet = origin if origin.startswith("sheet") else ""
        error.args = (": ".join(filter(None, [name, sheet, str(error)])),)
        raise


def name_of(path: File) -> str:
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


def _contents(
    data: bytes, suffix: str, is_text: bool, options: ReadOptions
) -> tuple[Contents, str]:
    """Go by the first bytes, because standard input has no extension."""
    if not data:
        raise FileFormatError("the file is empty")
    if data.startswith(_OLD_EXCEL):
        raise FileFormatError("an .xls or password-protected workbook: save it as .xlsx or CSV")
    if data.startswith((_HDF5, b"MATLAB 7.3")) or data[512:516] == _HDF5:
        raise FileFormatError("HDF5, which MATLAB writes with -v7.3, is not read: save with -v7")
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
    text, encoding = decode(data, "utf-8" if is_text else options.encoding)
    if "\0\0" in text[:4096]:
        raise FileFormatError(f"not a text file. If it is one: pass {option(encoding='NAME')}")
    origin = "" if encoding.startswith("utf-8") else f"the encoding {encoding}"
    if suffix == ".json" or _JSON.match(text):
        return text, origin
    return _printed_array(text, options) or list(number_lines(text)), origin


def _printed_array(text: str, options: ReadOptions) -> Reading | None:
    if not (found := _PRINTED.fullmatch(text)):
        return None
    if "..." in (inside := re.sub(r"; *\.\.\.", ";", found[1])):  # MATLAB's dots continue a line
        raise FileFormatError("'...' stands for entries that were not printed: use numpy.save")
    # NumPy wraps a long row, whereas in MATLAB a new line ends one.
    texts = re.split(r"\]" if "[" in inside else r"[;\r\n]", inside)
    rows = [row for text in texts if (row := re.findall(r"[^\s\[,]+", text))]
    numbers = [list(map(number_in, row)) for row in rows]
    return Reading(matrix_of(numbers, options), is_typed=True)
