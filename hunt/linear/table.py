"""The best projective linear code found for each length and dimension, over one field."""

from collections.abc import Iterable

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks.search._catalogue.store import MAX_CLASSES, Entry
from hunt.distances import longest_kept, raise_row
from hunt.origins import Found, loaded

# A code that only ties takes the place of the one held if its origin has no more characters.
_TIE_ORIGIN = 300
_LARGEST_BINARY = 21


def served_dimension(alphabet: int) -> int:
    return shortest_length(MAX_CLASSES, alphabet)


class LinearTable:
    """It also holds somewhat longer and larger codes than are served, to puncture and shorten."""

    def __init__(self, alphabet: int, entries: Iterable[Entry], largest: int | None = None) -> None:
        self.alphabet, self.longest = alphabet, longest_kept(alphabet)
        served, is_binary = served_dimension(alphabet), alphabet == 2
        self.largest = min(largest or _LARGEST_BINARY, _LARGEST_BINARY if is_binary else served)
        self.stored = min(self.largest, served + 2)
        self.distances = np.zeros((self.largest + 1, self.longest + 1), dtype=np.int64)
        self._corners: list[dict[int, Found]] = [{} for _ in self.distances]
        self.fresh: set[tuple[int, int]] = set()
        for entry in entries:
            if entry.kind == "linear" and entry.is_replayable and entry.kernel <= self.largest:
                self.offer(loaded(entry))
        self.fresh.clear()

    def beats(self, dimension: int, length: int, distance: int) -> bool:
        return length <= self.longest and bool(distance > self.distances[dimension, length])

    def ties(self, dimension: int, length: int, distance: int) -> bool:
        return length in self._corners[dimension] and distance == self.distances[dimension, length]

    def offer(self, found: Found) -> None:
        """Keep a code that beats the table. Ties keep the search from staying in one place."""
        code = found.code
        shape, held = (code.dimension, code.length), self._corners[code.dimension]
        if self.beats(*shape, code.distance):
            for length, other in list(held.items()):
                if code.distance - max(0, code.length - length) >= other.code.distance:
                    del held[length]
            held[code.length] = found
            raise_row(self.distances[code.dimension], code.length, code.distance)
            self.fresh.add(shape)
        elif self.ties(*shape, code.distance):
            allowed = max(_TIE_ORIGIN, len(str(held[code.length].origin)))
            if len(str(found.origin)) <= allowed:
                held[code.length] = found

    def corners(self, dimension: int) -> list[Found]:
        """List the codes that no other implies."""
        held = self._corners[dimension]
        return [held[length] for length in sorted(held)]

    def entries(self) -> list[Entry]:
        dimensions = range(1, self.stored + 1)
        return [found.entry() for dimension in dimensions for found in self.corners(dimension)]
