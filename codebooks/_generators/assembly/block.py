"""What every code family offers: blocks, which are juxtaposed into codebooks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._types import Array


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
