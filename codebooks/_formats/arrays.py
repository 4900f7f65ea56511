"""NumPy's .npy and .npz, and MATLAB's .mat."""

import io
import struct
import sys
import zipfile
from collections.abc import Callable, Hashable, Iterator
from typing import IO, Any

import numpy as np

from codebooks._checks.labels import listed
from codebooks._codebook.codebook import Codebook
from codebooks._formats.labels import labels_as_text
from codebooks._formats.options import FileFormatError, ReadOptions, WriteOptions, parsing
from codebooks._formats.reading import Reading, check_shape
from codebooks._types import Array, Labels

# Named after fitcecoc's arguments, and the property of the model that it returns.
_MATRIX, _FITTED_MATRIX, _CLASSES = "Coding", "CodingMatrix", "ClassNames"
_LABEL_NAMES = (_CLASSES, "classes", "classes_", "class_names", "labels", "names", "genes")
_MAX_VARIABLE_BYTES = 2**31
# Data types and array classes of the version 5 format.
_MI_INT8, _MI_INT32, _MI_UINT32, _MI_MATRIX, _MI_UTF16, _MI_UTF32 = 1, 5, 6, 14, 17, 18
_MX_CELL, _MX_CHAR = 1, 4
_NOT_NUMERIC = ("cell", "char", "function", "object", "opaque", "struct")


def write_npy(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(options.matrix_of(book)), allow_pickle=False)
    yield buffer.getvalue()


def read_npy(stream: IO[bytes], options: ReadOptions) -> Reading:
    with parsing("NumPy file"):
        shape, kind = _npy_header(stream)
        if kind not in "biuf":
            raise FileFormatError("the array holds no numbers, and pickled objects are not loaded")
        if len(shape) != 2:
            raise FileFormatError(f"the array has shape {shape}, not classes x columns")
        check_shape(shape, options)
        stream.seek(0)
        return Reading(np.load(stream, allow_pickle=False))


def read_npz(archive: zipfile.ZipFile, options: ReadOptions) -> Reading:
    with parsing("NumPy archive"):
        headers = {name[:-4]: _npy_header(archive.open(name)) for name in archive.namelist()}
        shapes = {name: shape for name, (shape, kind) in headers.items() if kind in "biuf"}
        names = {name: kind != "O" for name, (_, kind) in headers.items()}
        return _from_variables(names, shapes, lambda n: np.load(archive.open(f"{n}.npy")), options)


def _npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], str]:
    npy = np.lib.format
    is_old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(stream)
    return shape, dtype.kind


def write_mat(book: Codebook, options: WriteOptions) -> Iterator[bytes]:
    import scipy.io

    if options.zero_one:
        raise ValueError("MATLAB reads 0 as 'leave this class out', so .mat is never zero_one")
    if 8 * book.matrix.size >= _MAX_VARIABLE_BYTES:
        raise ValueError(f"a .mat file holds under {_MAX_VARIABLE_BYTES // 8:,} entries: use .npy")
    variables = {_MATRIX: options.matrix_of(book).astype(float)}
    has_names = book.is_labelled and not options.bare
    if has_names and (numbers := _as_numbers(book.classes)) is not None:
        variables[_CLASSES] = numbers.reshape(-1, 1)
    buffer = io.BytesIO()
    scipy.io.savemat(buffer, variables)
    if has_names and _CLASSES not in variables:
        buffer.write(_cell_of_text(_CLASSES, labels_as_text(book.classes)))
    yield buffer.getvalue()


def _as_numbers(labels: Labels) -> Array | None:
    if all(isinstance(label, bool) for label in labels):
        return np.array(labels)
    if all(isinstance(label, int | float) and abs(label) <= 2**53 for label in labels):
        return np.array(labels, dtype=float)
    if all(isinstance(label, int) and abs(label) < 2**63 for label in labels):
        return np.array(labels, dtype=np.int64)
    return None


def _cell_of_text(name: str, texts: list[str]) -> bytes:
    """Encode a MAT-file variable by hand: Octave cuts short the UTF-8 text that SciPy writes."""

    def element(data_type: int, data: bytes) -> bytes:
        return struct.pack("=II", data_type, len(data)) + data + bytes(-len(data) % 8)

    def array(array_class: int, shape: tuple[int, int], name: str, contents: bytes) -> bytes:
        flags = element(_MI_UINT32, struct.pack("=II", array_class, 0))
        dimensions = element(_MI_INT32, struct.pack("=ii", *shape))
        return element(_MI_MATRIX, flags + dimensions + element(_MI_INT8, name.encode()) + contents)

    def characters(text: str) -> bytes:
        bits, data_type = (16, _MI_UTF16) if max(text, default="") <= "\uffff" else (32, _MI_UTF32)
        data = text.encode(f"utf-{bits}-{sys.byteorder[0]}e")
        return array(_MX_CHAR, (min(1, len(text)), len(text)), "", element(data_type, data))

    return array(_MX_CELL, (len(texts), 1), name, b"".join(map(characters, texts)))


def read_mat(data: bytes, options: ReadOptions) -> Reading:
    from scipy.io import loadmat, matlab, whosmat

    def read(name: str) -> Any:
        stored = loadmat(io.BytesIO(data), variable_names=[name])[name]
        return stored.astype(bool) if kinds[name] == "logical" else stored

    with parsing("MATLAB file"):
        stream, found = io.BytesIO(data), []
        is_old = matlab.matfile_version(stream)[0] == 0
        for _, part in [("", stream)] if is_old else matlab.varmats_from_mat(stream):
            try:
                found += whosmat(part)
            except TypeError:  # SciPy cannot list an object, such as a string or a table
                found.append(("a MATLAB object", (), "opaque"))
        kinds = {name: kind for name, _, kind in found if not name.startswith("__")}
        shapes = {name: shape for name, shape, kind in found if kind not in _NOT_NUMERIC}
        return _from_variables(dict.fromkeys(kinds, True), shapes, read, options)


def _from_variables(
    readable: dict[str, bool],
    shapes: dict[str, tuple[int, ...]],
    read: Callable[[str], Any],
    options: ReadOptions,
) -> Reading:
    """Choose the matrix, among the numeric variables in `shapes`, and the labels."""
    tables = [name for name in readable if len(shapes.get(name, ())) == 2 and name != _CLASSES]
    matrices = [name for name in tables if min(shapes[name]) > 1] or tables
    if not matrices:
        raise FileFormatError("the file holds no numeric matrix")
    wanted = [options.name] if options.name else [_MATRIX, _FITTED_MATRIX, "codebook"]
    name = next((name for name in wanted if name in tables), matrices[0])
    if name not in wanted and (options.name or matrices[1:]):
        raise FileFormatError(f"choose a variable with name= (--name): {', '.join(matrices)}")
    check_shape(shapes[name], options)
    matrix = read(name)
    matrix = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    reading, used = Reading(matrix, entries_from=f"entries from {name!r}"), [name]
    if source := next((key for key in _LABEL_NAMES if readable.get(key) and key != name), None):
        labels = tuple(map(_label, read(source).ravel()))
        # A variable such as "labels" may belong to a data set.
        if source == _CLASSES or len(set(labels)) == matrix.shape[options.transpose] == len(labels):
            reading.classes, reading.labels_from, used = labels, repr(source), [name, source]
    reading.ignored += filter(None, [listed(key for key in readable if key not in used)])
    return reading


def _label(stored: Any) -> Hashable:
    if isinstance(stored, str):
        return stored.rstrip()  # a row of a character matrix, padded to the longest
    label: Hashable = stored.item() if stored.size else ""
    # MATLAB keeps whole numbers as doubles.
    return int(label) if isinstance(label, float) and label.is_integer() else label
