"""The catalogue's files, which have a code and its origin on each line."""

import base64
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.families import kerdock
from codebooks._types import Array

FOLDER = Path(__file__).parent / "codes"
ALPHABETS = (2, 3, 4, 5, 7, 8, 9)
MAX_DIMENSION = 16
MAX_CLASSES = 2**MAX_DIMENSION
MAX_LENGTH = 256
MAX_Q_ARY_LENGTH = 64

# A file is named by an alphabet, or by one of these.
CONSTANT_WEIGHT = "constant_weight"
# No plan may use these binary linear codes as they are.
REPEATED_COLUMNS = "repeated_columns"
MOST_REPEATS = 6

# The name of a recipe, then its arguments. An argument may be the origin of another code.
Origin: TypeAlias = list[Any]
# In place of a recipe, for a code whose search kept no seeds. Its method follows.
UNRECORDED = "unrecorded"


@dataclass(frozen=True, order=True)
class Entry:
    """A `Code` as a line of a file. `rows` packs the basis, of `kernel` rows, and the leaders.

    A code of one `weight` has only a word from each orbit of `group`, whose generators permute
    the columns and are written in hexadecimal. A cut has no rows: its origin makes it quickly.
    """

    alphabet: int
    size: int
    length: int
    distance: int
    scalars: int
    kernel: int
    rows: str = field(repr=False)
    origin: Origin = field(compare=False)
    weight: int = 0
    group: str = ""

    def code(self) -> Code:
        if not self.rows:
            return cut(*self.origin[1:])
        if self.weight:
            images = self._symbols()[:, self._permutations()].reshape(-1, self.length)
            masks = images @ (1 << np.arange(self.length))
            return Code.of_words(images[np.unique(masks, return_index=True)[1]], self.distance)
        basis, rest = np.split(self._symbols(), [self.kernel])
        leaders = rest[: self.size // self.scalars**self.kernel]
        return Code(leaders, basis, self.distance, self.alphabet, self.scalars)

    @property
    def generators(self) -> list[bytes]:
        """Each permutation as the bytes of its images."""
        return [bytes.fromhex(text) for text in self.group.split()]

    def _permutations(self) -> Array:
        """Return every element of the group, as (order, length)."""
        elements = [bytes(range(self.length))]
        seen, tables = set(elements), [each.ljust(256, b"\0") for each in self.generators]
        for element in elements:
            products = {element.translate(table) for table in tables} - seen
            seen |= products
            elements += products
        return np.frombuffer(b"".join(elements), np.uint8).reshape(-1, self.length)

    def _symbols(self) -> Array:
        """Unpack the rows. The last byte's padding may add some that are zero."""
        width = (self.alphabet - 1).bit_length()
        bits = np.unpackbits(np.frombuffer(base64.b64decode(self.rows), dtype=np.uint8))
        whole = bits[: len(bits) - len(bits) % (self.length * width)]
        symbols = whole.reshape(-1, self.length, width) @ (1 << np.arange(width, dtype=np.uint8))
        return np.asarray(symbols[symbols.any(axis=1)] if self.weight else symbols)

    @property
    def kind(self) -> str:
        if self.size > self.scalars**self.kernel:
            return "nonlinear"
        return "linear" if self.scalars == self.alphabet else "additive"

    @property
    def is_replayable(self) -> bool:
        return bool(self.origin[0] != UNRECORDED)

    @property
    def method(self) -> str:
        """Name the search or construction that the code comes from."""
        if not self.is_replayable:
            return str(self.origin[1])
        root = root_of(self.origin)
        return str(root[0].replace("_", " ") + ("" if root is self.origin else ", derived"))


def root_of(origin: Origin) -> Origin:
    """Follow first parents back to a code that has none."""
    return root_of(origin[1]) if isinstance(origin[1], list) else origin


def served_length(alphabet: int) -> int:
    return MAX_LENGTH if alphabet == 2 else MAX_Q_ARY_LENGTH


def path_of(folder: Path, name: int | str) -> Path:
    return folder / (f"alphabet_{name}.jsonl" if isinstance(name, int) else f"{name}.jsonl")


def read(folder: Path, name: int | str) -> list[Entry]:
    path = path_of(folder, name)
    lines = path.read_text(encoding="ascii").splitlines() if path.exists() else []
    return [Entry(**json.loads(line)) for line in lines]


@cache
def shipped(name: int | str) -> list[Entry]:
    return read(FOLDER, name)


@cache
def of_one_weight() -> dict[tuple[int, int, int], Entry]:
    """Return the constant-weight codes by length, distance and weight."""
    return {(e.length, e.distance, e.weight): e for e in shipped(CONSTANT_WEIGHT)}


def kerdock_like(length: int, size: int) -> Code:
    block = next(b for b in kerdock.blocks(size, length) if (b.length, b.size) == (length, size))
    words = block.build(np.random.default_rng(0)).words(np.arange(size))
    return Code.of_words(words, block.distance)


def cut(length: int, size: int, radius: int, columns: list[int], centre: int) -> Code:
    """Cut the parent of this length and size."""
    parent = kerdock_like(length, size)
    patterns = parent.leaders[:, columns] @ (1 << np.arange(len(columns)))
    kept = parent.leaders[np.bitwise_count(patterns ^ centre) <= radius]
    return Code.of_words(np.delete(kept, columns, axis=1), parent.distance - 2 * radius)
