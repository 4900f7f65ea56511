"""The catalogue as a code family, for binary plans and for q-ary ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.assembly.block import Block, fitted
from codebooks._generators.families.q_ary import SymbolBlock, even_subset, even_words
from codebooks._types import Array
from codebooks.search._catalogue.store import Entry, shipped


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for entry in shipped(2):
        if entry.size >= n_classes and (entry.kind != "linear" or entry.size < 4 * n_classes):
            shape = entry.length, entry.size, entry.distance
            # Two columns of a linear cut may differ in only one of its cosets.
            is_cut = entry.origin[0] == "linear_cut"
            block = Block(_name(entry), *shape, partial(_code, entry), has_close_columns=is_cut)
            yield from [block] if entry.kind == "linear" else fitted([block], n_classes)


def symbol_blocks(alphabet: int, n_classes: int) -> Iterator[SymbolBlock]:
    for entry in shipped(alphabet):
        if n_classes <= entry.size <= n_classes * alphabet**2:
            shape = entry.length, entry.size, entry.distance
            draw, is_linear = partial(_draw, entry), entry.kind == "linear"
            yield SymbolBlock(_name(entry), alphabet, *shape, draw, is_linear=is_linear)


def _name(entry: Entry) -> str:
    over = "" if entry.alphabet == 2 else f" over GF({entry.alphabet})"
    return f"{entry.kind} code{over} from the catalogue ({entry.method})"


def _code(entry: Entry, _: np.random.Generator) -> Code:
    return entry.code()


def _draw(entry: Entry, count: int, length: int, rng: np.random.Generator) -> Array:
    code = entry.code()
    if entry.kind == "nonlinear":
        return even_subset(code.words()[:, :length], count, rng)
    return even_words(code.alphabet, code.scalars, code.basis[:, :length], count, rng)
