"""One worker's share of the search for linear codes over one field."""

from collections.abc import Iterable

import numpy as np

from codebooks._types import Array
from codebooks.search._catalogue.store import Entry, root_of
from hunt.linear import derivations, rules
from hunt.linear.orbit_search import GroupTrials, Shape
from hunt.linear.table import LinearTable, served_dimension
from hunt.origins import Effort, Found, made, origin_of

_REACH = 10
# Every binary cyclic code is tried. Larger fields have too many.
_CONSTACYCLIC_OF_A_LENGTH = 20


class LinearSearch:
    """Improve a table, by algebra and by search."""

    def __init__(self, table: LinearTable, effort: Effort) -> None:
        self.table, self._effort, self._rng = table, effort, effort.rng

    def _step_cost(self, dimension: int) -> int:
        q = self.table.alphabet
        return int(25_000 + 4 * 2**dimension if q == 2 else 200_000 + 40 * q ** (dimension - 1))

    def consider(self, found: Found, *, lift: bool = False) -> None:
        """Offer a code, and if it is close to the table, its neighbours in length.

        With `lift`, try Construction X too, which suits a code whose rows still show its symmetry.
        """
        code, table = found.code, self.table
        self._effort.left -= 100_000 + self._step_cost(code.dimension)
        if not code.distance or code.length > 2 * table.longest:
            return
        if code.length > table.longest:
            self._walk(found, "-" * (code.length - table.longest + _REACH))
            return
        shortfall = table.distances[code.dimension, code.length] - code.distance
        table.offer(found)
        if code.alphabet == 2 and code.distance % 2 and shortfall <= 1:
            extended = made(rules.extend, found)
            if extended.code.distance > code.distance:
                self.consider(extended, lift=lift)
        if lift and shortfall <= 2:
            self._effort.left -= 4 * self._step_cost(code.dimension)
            self._consider_all(derivations.lifted_codes(found, table))
        is_near = shortfall <= (self._rng.random() < 0.3)
        if is_near and code.dimension <= served_dimension(code.alphabet) + 1:
            self._walk(found, "+" * _REACH)
            self._walk(found, "-" * _REACH)

    def _consider_all(self, codes: Iterable[Found], *, lift: bool = False) -> None:
        for found in codes:
            self.consider(found, lift=lift)

    def _walk(self, parent: Found, moves: str, slack: int = 2) -> None:
        seed, best = self._effort.seed(), self.table.distances[parent.code.dimension]
        walk = rules.Walk(parent.code, seed)
        for count, move in enumerate(moves, start=1):
            length, distance = walk.move(move)
            self._effort.left -= self._step_cost(parent.code.dimension)
            if length > self.table.longest:
                continue
            if distance < max(1, best[length] - slack) or length < 2:
                return
            if distance > best[length] or self.table.ties(parent.code.dimension, length, distance):
                origin = origin_of(rules.walk, parent, moves[:count], seed)
                self.table.offer(Found(walk.code(), origin))

    def close(self) -> None:
        """Apply the rules to each new code until nothing more is new."""
        table = self.table
        while table.fresh:
            # Rules lower the dimension, so taking the largest first wastes the least work.
            dimension = max(table.fresh)[0]
            lengths = {length for found, length in table.fresh if found == dimension}
            table.fresh -= {(dimension, length) for length in lengths}
            for corner in table.corners(dimension):
                if corner.code.length in lengths:
                    if table.alphabet == 2 and corner.code.distance % 2:
                        self.consider(made(rules.extend, corner))
                    self._consider_all(derivations.smaller_codes(corner, self._effort))

    def seed(self, others: list[Entry]) -> None:
        """Take in the algebraic codes. `others` are the entries over the other alphabets."""
        self._consider_all(derivations.simple_codes(self.table))
        most = None if self.table.alphabet == 2 else _CONSTACYCLIC_OF_A_LENGTH
        cyclic = list(derivations.constacyclic_codes(self.table, most, self._effort))
        # Offered first, the good ones spare most of the others a walk.
        for found in cyclic:
            self.table.offer(found)
        self.combine(others)
        self._consider_all(cyclic, lift=True)
        self.combine(others)

    def combine(self, others: list[Entry]) -> None:
        """Apply the rules that join two codes, and then all the others."""
        self._consider_all(derivations.concatenated_codes(self.table, others), lift=True)
        for dimension in range(self.table.largest, 1, -1):
            for corner in self.table.corners(dimension):
                self._consider_all(derivations.lifted_codes(corner, self.table))
        self.close()
        self._consider_all(derivations.combined_codes(self.table, self._effort))
        self.close()

    def explore(self, aims: dict[int, Array]) -> None:
        """Alternate orbit searches with walks, in the dimensions that are short of their aims."""
        q, effort = self.table.alphabet, self._effort
        held = self.table.distances
        trials = {k: GroupTrials(Shape(q, q, k), held[k], aim, effort) for k, aim in aims.items()}
        spent = dict.fromkeys(aims, 0)
        while effort.left > 0:
            shares = {d: float((trial.gaps**2).sum()) ** 0.5 for d, trial in trials.items()}
            if not (short := [dimension for dimension, share in shares.items() if share]):
                return
            dimension, started = min(short, key=lambda d: spent[d] / shares[d]), effort.left
            self._consider_all(trials[dimension].codes(self._group(dimension)), lift=True)
            until = effort.left - (started - effort.left) // 8
            while effort.left > until and trials[dimension].gaps.any():
                self._revisit(dimension, trials[dimension].draw_gap())
            self.close()
            spent[dimension] += started - effort.left

    def _group(self, dimension: int) -> int:
        """Draw a new group, or sometimes one that has already given a code of this dimension."""
        if self._rng.random() < 0.15 and (corners := self.table.corners(dimension)):
            recipe, *arguments = root_of(corners[self._rng.integers(len(corners))].origin)
            if recipe.startswith("orbit_") and arguments[2] == dimension:
                return int(arguments[3])
        return self._effort.seed()

    def _revisit(self, dimension: int, length: int) -> None:
        """Come at a gap from a code nearby, of this dimension or the next."""
        source = min(self.table.largest, dimension + int(self._rng.random() < 0.2))
        corners = self.table.corners(source)
        if not corners or self._rng.random() < 0.05:
            self.consider(derivations.shortened_constacyclic(self.table, dimension, self._effort))
            return
        nearness = np.abs([corner.code.length - length for corner in corners])
        parent = corners[int((nearness + 10 * self._rng.random(len(corners))).argmin())]
        if source > dimension:
            self._effort.left -= 4 * self._step_cost(source)
            self._consider_all(derivations.smaller_codes(parent, self._effort))
            return
        change, depth = length - parent.code.length, int(self._rng.integers(1, 5))
        swaps = ("+" * depth + "-" * depth) * (16 // depth)
        self._walk(parent, "+" * change + "-" * -change + swaps, slack=4)
