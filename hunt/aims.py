"""Where to spend the search: the sizes at which a better code is known, or may exist.

Published tables give only numbers to aim at. No code comes from them.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from codebooks._types import Array
from codebooks.search._catalogue.store import served_length
from hunt.constant_weight.code import Shape
from hunt.distances import longest_kept, raise_row
from hunt.nonlinear.cliques import MAX_BITS

_MOST_WORDS = 1500
# Lengths and distances at which no algebraic family is known to be best.
_DEFAULT_CELLS = {2: [(n, 10) for n in range(21, 27)] + [(n, 12) for n in range(26, 29)]}


@dataclass
class Aims:
    """Codes that are known to exist over one alphabet, each as (length, distance, words)."""

    alphabet: int
    linear: list[tuple[int, int, int]] = field(default_factory=list)
    general: list[tuple[int, int, int]] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, alphabet: int) -> Self:
        """Read a CSV file, or a folder of them. Rows without an alphabet are binary."""
        aims = cls(alphabet)
        for table, row in _rows(path):
            if int(row.get("alphabet", 2)) == alphabet and "weight" not in row:
                aims._add(row, table)
        return aims

    def _add(self, row: dict[str, str], table: Path) -> None:
        words = row.get("lower", row.get("classes"))
        if {"length", "dimension", "lower"} <= row.keys():
            size = self.alphabet ** int(row["dimension"])
            self.linear.append((int(row["length"]), int(row["lower"]), size))
        elif {"length", "distance"} <= row.keys() and words:
            self.general.append((int(row["length"]), int(row["distance"]), int(words)))
        else:
            raise ValueError(
                f"{table} needs the columns length, dimension and lower, or length, distance and "
                f"lower, but has {', '.join(row)}"
            )

    def cells(self) -> list[tuple[int, int]]:
        """List the lengths and distances at which a nonlinear search is worth its while."""
        q, cells = self.alphabet, set()
        for length, distance, words in self.general:
            # Hadamard codes and parity columns serve the other binary ones.
            is_served = q == 2 and (words <= 2 * length or distance % 2)
            if q * length <= MAX_BITS and 2 * q < words <= _MOST_WORDS and not is_served:
                cells.add((length, distance))
        return sorted(cells) if self.general else _DEFAULT_CELLS.get(q, [])

    def words(self, cells: list[tuple[int, int]]) -> dict[tuple[int, int], int]:
        """Return the number of words to aim at in each cell; with no aim there, any number."""
        known = {(length, distance): words for length, distance, words in sorted(self.general)}
        return {cell: known.get(cell, self.alphabet ** cell[0]) for cell in cells}

    def distances(self, size: int, *, linear: bool) -> Array:
        """Return the distance to aim at, by length; with no aims, that of Griesmer's bound."""
        known = self.linear if linear else self.linear + self.general
        n_lengths = longest_kept(self.alphabet) + 1
        aims = np.zeros(n_lengths, np.int64) if known else _griesmer(self.alphabet, size, n_lengths)
        for length, distance, words in known:
            if size <= words < size * self.alphabet:
                raise_row(aims, length, distance)
        # A code has no more distinct columns than its space has points, and a binary one of more
        # than half of them is no better than a Hadamard code.
        points = size // 2 if self.alphabet == 2 else (size - 1) // (self.alphabet - 1)
        aims[min(served_length(self.alphabet), points) + 1 :] = 0
        return aims


def weight_aims(path: Path, largest: int) -> dict[Shape, int]:
    """Read the number of words to aim at for each length, distance and weight."""
    rows = (row for _, row in _rows(path) if "weight" in row)
    aims = {Shape(*(int(row[name]) for name in Shape._fields)): int(row["lower"]) for row in rows}
    return {s: aim for s, aim in aims.items() if 2 * s.weight <= s.length and 2 < aim <= largest}


def _rows(path: Path) -> Iterator[tuple[Path, dict[str, str]]]:
    for table in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
        with table.open(encoding="utf-8-sig") as lines:
            filled = [row for row in csv.reader(lines) if "".join(row).strip()]
        for cells in filled[1:]:
            yield (
                table,
                dict(zip((name.strip().lower() for name in filled[0]), cells, strict=False)),
            )


def _griesmer(alphabet: int, size: int, n_lengths: int) -> Array:
    """This only steers the search: it bounds linear codes, but not codebooks."""
    distances, needed, place = np.arange(n_lengths), np.zeros(n_lengths, dtype=np.int64), 1
    while place < size:
        needed, place = needed - (-distances // place), place * alphabet
    return np.asarray(np.searchsorted(needed, distances, side="right") - 1)
