"""What the formats share: their options, their error and their limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import get_args

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._types import Array, Kind


class FileFormatError(ValueError):
    """A file does not hold a codebook, or could be read in more than one way."""

    __module__ = "codebooks"


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `load`."""

    header: bool | None = None
    labels: bool | None = None
    transpose: bool = False
    kind: Kind | None = None
    encoding: str | None = None
    name: str | None = None
    column: str | int | None = None
    label_column: str | int | None = None
    repeated_labels: str | None = None
    signs: bool = False
    positions: bool = False

    def __post_init__(self) -> None:
        for option, value in (("header", self.header), ("labels", self.labels)):
            if not isinstance(value, bool | None):
                raise TypeError(f"{option} must be True, False or None, not {value!r}")
        for option, choices in (("kind", get_args(Kind)), ("repeated_labels", ("number", "drop"))):
            if (value := getattr(self, option)) not in (None, *choices):
                raise ValueError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
        if self.signs and self.positions:
            raise ValueError("signs and positions are two ways to read the numbers: choose one")


@dataclass(frozen=True)
class WriteOptions:
    """The keyword arguments of `save`."""

    transpose: bool = False
    zero_one: bool = False
    bare: bool = False

    def matrix_of(self, book: Codebook) -> Array:
        matrix = np.maximum(book.matrix, 0) if self.zero_one else book.matrix
        return matrix.T if self.transpose else matrix


def option(**setting: str | int) -> str:
    """Spell an option for Python and for the command line.

    >>> option(labels=False), option(column="2:5")
    ('labels=False (--no-labels)', "column='2:5' (--column 2:5)")
    """
    [(name, value)] = setting.items()
    flag = name.replace("_", "-")
    flag = flag if value is True else f"no-{flag}" if value is False else f"{flag} {value}"
    return f"{name}={value!r} (--{flag})"


@contextmanager
def parsing(description: str = "") -> Iterator[None]:
    """Blame the file for whatever an argument check, or another library's parser, raises."""
    try:
        yield
    except (FileFormatError, ImportError, MemoryError):
        raise
    except Exception as error:
        reason = f"not a readable {description} ({error})" if description else str(error)
        raise FileFormatError(reason) from error
