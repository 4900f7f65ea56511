"""Where to spend the search: the sizes at which a better code is known, or may exist.

Published tables give only numbers to aim at. No code comes from them.
"""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from codebooks._types import Array
from codebooks.search._catalogue.rebuild.distances import implied_distances, longest_kept, raise_row
from codebooks.search._catalogue.rebuild.nonlinear.cliques import MAX_BITS
from codebooks.search._catalogue.store import Entry, served_length

_MOST_WORDS = 1500
# Lengths and distances at which no algebraic family is known to be best.
_DEFAULT_CELLS = {2: [(n, 10) for n in range(21, 27)] + [(n, 12) for n in range(26, 29)]}


@dataclass
class Aims:
    """Codes that are known to exist over one alphabet, each as (length, distance, words).

    Nothing is aimed at that the `settled` entries already give.
    """

    alphabet: int
    linear: list[tuple[int, int, int]] = field(default_factory=list)
    general: list[tuple[int, int, int]] = field(default_factory=list)
    settled: list[Entry] = field(default_factory=list)
    extra_columns: int = 0  # to aim at, beyond those that the catalogue serves

    @classmethod
    def read(cls, path: Path, alphabet: int) -> Self:
        """Read a CSV file, or a folder of them. Rows without an alphabet are binary."""
        aims = cls(alphabet)
        for table in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
            with table.open(encoding="utf-8-sig") as lines:
                filled = [row for row in csv.reader(lines) if "".join(row).strip()]
            for cells in filled[1:]:
                names = (name.strip().lower() for name in filled[0])
                row = dict(zip(names, cells, strict=False))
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

    def add_unrecorded(self, entries: list[Entry]) -> None:
        """Aim to find again each code that has no recipe."""
        # The searches overshoot a little, so they need room below the longest codes kept.
        self.extra_columns = (longest_kept(self.alphabet) - served_length(self.alphabet)) * 3 // 4
        for entry in entries:
            if not entry.is_replayable:
                known = self.linear if entry.kind == "linear" else self.general
                known.append((entry.length, entry.distance, entry.size))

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
        aims[implied_distances(self.settled, self.alphabet, size) >= aims] = 0
        # A code has no more distinct columns than its space has points, and a binary one of more
        # than half of them is no better than a Hadamard code.
        points = size // 2 if self.alphabet == 2 else (size - 1) // (self.alphabet - 1)
        aims[min(served_length(self.alphabet) + self.extra_columns, points) + 1 :] = 0
        return aims


def _griesmer(alphabet: int, size: int, n_lengths: int) -> Array:
    """This only steers the search: it bounds linear codes, but not codebooks."""
    distances, needed, place = np.arange(n_lengths), np.zeros(n_lengths, dtype=np.int64), 1
    while place < size:
        needed, place = needed - (-distances // place), place * alphabet
    return np.asarray(np.searchsorted(needed, distances, side="right") - 1)
