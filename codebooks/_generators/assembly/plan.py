"""Blocks, which code families offer, and the knapsack that chooses which to set side by side."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._types import Array

_TABLE_LENGTH = 4096


@dataclass(frozen=True)
class Block:
    """A code with at least this size and distance, built only if a plan chooses it.

    `is_sound()` says whether the columns of a q-ary block all pose different problems, which for
    some codes only building can tell.
    """

    name: str
    length: int
    size: int
    distance: int
    build: Callable[[np.random.Generator], Code]
    alphabet: int = 2
    is_linear: bool = False
    has_close_columns: bool = False
    is_sound: Callable[[], bool] = lambda: True

    @classmethod
    def of_linear(cls, name: str, rows: Array) -> Self:
        code = Code.spanned(rows)
        return cls(name, code.length, code.size, linear.binary_distance(rows), lambda _: code)

    def shortened(self) -> "Block":
        return replace(
            self,
            name=self.name.removesuffix(", shortened") + ", shortened",
            length=self.length - 1,
            size=-(-self.size // 2),
            build=lambda rng: self.build(rng).shortened(rng),
        )

    def __str__(self) -> str:
        return f"({self.length}, {self.size}, {self.distance}) {self.name}"


# Given the number of classes and the longest length of interest, a family yields its blocks.
Family: TypeAlias = Callable[[int, int], Iterable[Block]]


def fitted(blocks: Iterable[Block], n_classes: int, most_shortenings: int = 8) -> Iterable[Block]:
    """Yield the blocks that are large enough, and each shortening that still is."""
    for block in blocks:
        for _ in range(most_shortenings + 1):
            if block.size < n_classes or block.length < block.distance:
                break
            yield block
            block = block.shortened()


class Measured(Protocol):
    @property
    def length(self) -> int: ...
    @property
    def distance(self) -> int: ...


Part = TypeVar("Part", bound=Measured)


@dataclass(frozen=True)
class Plan(Generic[Part]):
    """Blocks to place side by side, then puncture or pad to `length`."""

    blocks: tuple[Part, ...]
    length: int

    @property
    def surplus(self) -> int:
        return sum(block.length for block in self.blocks) - self.length

    @property
    def distance(self) -> int:
        return sum(block.distance for block in self.blocks) - max(0, self.surplus)

    def __str__(self) -> str:
        counts = Counter(map(str, self.blocks))
        text = " + ".join(name if n == 1 else f"{n} x {name}" for name, n in counts.items())
        change = "punctured" if self.surplus > 0 else "padded"
        return f"{text}; {change} by {abs(self.surplus)}" if self.surplus else text


class Planner(Generic[Part]):
    """The best juxtapositions for one number of classes, at every length up to `longest`."""

    def __init__(self, blocks: Iterable[Part], longest: int) -> None:
        reach = puncturing_reach(longest)
        self._blocks = [block for block in blocks if block.length <= reach]
        self._lengths = np.array([block.length for block in self._blocks], dtype=np.int64)
        self._distances = np.array([block.distance for block in self._blocks], dtype=np.int64)
        self._widest = int(self._lengths.max(initial=1))
        # totals[n] is the largest distance of blocks that fit in n columns.
        self._totals = np.zeros(min(reach, _TABLE_LENGTH + 2 * self._widest) + 1, dtype=np.int64)
        for length in range(1, len(self._totals)):
            self._totals[length] = self._options(length).max(initial=0)

    def _options(self, length: int) -> Array:
        """Return the total that each block reaches as the last of those in `length` columns."""
        rest = length - self._lengths
        return np.where(rest >= 0, self._distances + self._totals[np.maximum(rest, 0)], 0)

    def _split(self, length: int) -> tuple[list[Part], int]:
        """Cover most of a very long code with copies of the most efficient block."""
        if length <= _TABLE_LENGTH + self._widest or not self._blocks:
            return [], length
        block = self._blocks[int((self._distances / self._lengths).argmax())]
        copies = (length - _TABLE_LENGTH) // block.length
        return [block] * copies, length - copies * block.length

    def _punctured_totals(self, length: int) -> Array:
        return self._totals[length:] - np.arange(len(self._totals) - length)

    def distance(self, length: int) -> int:
        """Return the distance that the best plan guarantees, if no column is repeated."""
        bulk, rest = self._split(length)
        return sum(block.distance for block in bulk) + int(self._punctured_totals(rest).max())

    def single_plans(self, length: int, distance: int) -> list[Plan[Part]]:
        """Return every plan of one block that guarantees the distance."""
        plans = (Plan((block,), length) for block in self._blocks)
        return [plan for plan in plans if plan.distance >= distance]

    def plan(self, length: int, rng: np.random.Generator | None = None) -> Plan[Part]:
        """Return a best plan: the one with the fewest blocks and punctures, or a random one."""
        chosen, rest = self._split(length)
        totals = self._punctured_totals(rest)
        ties = np.flatnonzero(totals == totals.max())
        room = rest + int(ties[0] if rng is None else rng.choice(ties[:4]))
        while self._totals[room]:
            ties = np.flatnonzero(self._options(room) == self._totals[room])
            # The largest distance first leaves the fewest blocks, and the longest, least padding.
            ranks = self._distances[ties] * 8 + self._lengths[ties]
            if rng is not None:
                ranks = ranks * rng.random(len(ties)) ** 0.25
            chosen.append(self._blocks[ties[ranks.argmax()]])
            room -= chosen[-1].length
        return Plan(tuple(chosen), length)


class _BinaryPlanner(Planner[Block]):
    """It uses a block with close columns only where that raises the row distance."""

    def __init__(self, blocks: list[Block], longest: int) -> None:
        super().__init__(blocks, longest)
        self._longest = longest

    @cached_property
    def _well_spread(self) -> Planner[Block]:
        return Planner((b for b in self._blocks if not b.has_close_columns), self._longest)

    def plan(self, length: int, rng: np.random.Generator | None = None) -> Plan[Block]:
        has_choice = any(block.has_close_columns for block in self._blocks)
        if has_choice and self._well_spread.distance(length) == self.distance(length):
            return self._well_spread.plan(length, rng)
        return super().plan(length, rng)


def puncturing_reach(length: int) -> int:
    """Return the longest code worth puncturing to this length."""
    return length + length // 2 + 8


def binary_planner(families: Iterable[Family], n_classes: int, longest: int) -> Planner[Block]:
    blocks = (
        block for family in families for block in family(n_classes, puncturing_reach(longest))
    )
    return _BinaryPlanner([block for block in blocks if block.size >= n_classes], longest)
