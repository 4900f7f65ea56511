"""Which codes to ask each group for, and how long to keep asking."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codebooks._types import Array
from codebooks.search._catalogue.store import MOST_REPEATS, Entry
from hunt.binary import flats
from hunt.distances import implied_distances, raise_row, repeats
from hunt.linear import rules
from hunt.linear.search import LinearSearch
from hunt.origins import Effort, Found, made

EFFORTS = 5
# A search gets the next effort only if it came nearer than all but this share of those before.
_PROMISING = 0.12
_REMEMBERED = 200
# How often to ask for a code that is held with repeated columns, or that is only a parent.
_SECOND_THOUGHTS = 0.25
_MOST_TARGETS = 24


class Target(NamedTuple):
    length: int
    distance: int
    divisor: int


@dataclass
class Trials(ABC):
    """Try groups of one dimension wherever the search's table is short of the aims."""

    _search: LinearSearch
    _dimension: int
    _aims: Array
    _held_repeating: list[Entry]
    _effort: Effort

    def __post_init__(self) -> None:
        self._held = self._search.table.distances[self._dimension]
        self._with_repeats = implied_distances(self._held_repeating, 2, 2**self._dimension)
        self._shortfalls: dict[tuple[Target, int], list[float]] = defaultdict(list)
        self.repeating: list[Entry] = []
        self.spent = 0
        for corner in self._search.table.corners(self._dimension):
            for found in flats.without_flats(corner):
                self._offer(found)

    def targets(self) -> dict[Target, float]:
        """Return the codes that would close a gap, each with its chance of being asked for."""
        aims = self._aims
        chances: dict[Target, float] = {}
        # A parity column makes an odd distance even, so only even ones are sought.
        for length in np.flatnonzero((aims > self._held) & (aims % 2 == 0)).tolist():
            distance = int(aims[length])
            chance = _SECOND_THOUGHTS if self._with_repeats[length] >= distance else 1.0
            chance *= _SECOND_THOUGHTS if aims[length - 1] == distance else 1.0
            shapes = [(length, distance, chance)] + [
                (length + columns, distance + cost, chance * _SECOND_THOUGHTS)
                for columns, cost in flats.COSTS
                if (distance + cost) % 4 == 0 and distance + cost in aims[: length + columns + 1]
            ]
            for n, d, share in shapes:
                for divisor in {0: (4, 8), 4: (4,)}.get(d % 8, (2, 4)):
                    target = Target(n, d, divisor)
                    chances[target] = max(share, chances.get(target, 0.0))
        return chances

    @abstractmethod
    def try_group(self) -> None:
        """Ask one group for some of the targets."""

    def _some_targets(self) -> list[Target]:
        chances, rng = self.targets(), self._effort.rng
        thinning = min(1, _MOST_TARGETS / sum(chances.values()))
        return [target for target, chance in chances.items() if rng.random() < chance * thinning]

    def _is_promising(self, target: Target, effort: int, shortfall: float) -> bool:
        before = self._shortfalls[target, effort]
        before.append(shortfall)
        return len(before) >= 4 and bool(
            shortfall <= np.quantile(before[-_REMEMBERED:], _PROMISING)
        )

    def _charge(self, work: int) -> None:
        self._effort.left -= work
        self.spent += work

    def _take(self, found: Found) -> None:
        """Offer a code to the table, with all that follows from it."""
        for each in (found, *flats.without_flats(found)):
            self._offer(each)
        self._search.close()

    def _offer(self, found: Found) -> None:
        code = found.code
        if not repeats(code):
            if code.distance >= self._held[code.length]:
                self._search.consider(found)
            return
        self._search.consider(made(rules.drop_repeats, found))
        copies = np.unique(code.basis, axis=1, return_counts=True)[1].max()
        if (
            copies == 2
            and repeats(code) <= MOST_REPEATS
            and code.distance > self._held[code.length]
        ):
            raise_row(self._with_repeats, code.length, code.distance)
            self.repeating.append(found.entry())
