"""Short nonlinear codes of distance 4 that beat every linear one."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.hadamard_matrices import constructions
from codebooks._generators.assembly.plan import Block, fitted


def blocks(n_classes: int, longest: int) -> Iterable[Block]:
    short = [Block("Best", 10, 40, 4, _best), Block("Julin", 12, 144, 4, _julin)]
    # With fewer classes, linear codes are as short.
    doubled = [_doubled(block) for block in short if n_classes > 2048]
    return fitted([*short, *doubled], n_classes)


def _doubled(half: Block) -> Block:
    """Return (u | u + v), for u of even weight and v in the block (Sloane and Whitehead, 1970)."""

    def build(rng: np.random.Generator) -> Code:
        words = half.build(rng).words(np.arange(half.size))
        even = np.pad(np.eye(half.length - 1, dtype=np.uint8), ((0, 0), (0, 1)), constant_values=1)
        return Code(np.pad(words, ((0, 0), (half.length, 0))), np.tile(even, 2))

    return Block(f"{half.name}, doubled", 2 * half.length, half.size << half.length - 1, 4, build)


def _best(_: np.random.Generator) -> Code:
    """Best's code (1980), as the Gray image of Conway and Sloane's pentacode (1994)."""
    seeds = np.array([(c - d, b, c, d, b + c) for b, c, d in product((1, -1), repeat=3)]) % 4
    words = np.vstack([np.roll(seeds, shift, axis=1) for shift in range(5)])
    return Code.of_words(np.hstack([words >> 1, (words >> 1) ^ (words & 1)]))


def _julin(_: np.random.Generator) -> Code:
    """Julin's code (1965): the blocks of S(5, 6, 12), six disjoint pairs, and complements."""
    rows = constructions(12)["Paley I"]() < 0
    hexads = np.array([first ^ second for first, second in combinations(rows, 2)])
    pairs = np.repeat(np.eye(6, dtype=bool), 2, axis=1)
    return Code(np.vstack([hexads, pairs]).view(np.uint8), np.ones((1, 12), dtype=np.uint8))
