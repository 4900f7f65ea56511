"""The Nordstrom-Robinson, Kerdock and Delsarte-Goethals codes, and Construction X on their chain.

They are Gray images of codes over Z4 (Hammons, Kumar, Calderbank, Sloane and Sole, 1994).
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from codebooks._distance.transform import span
from codebooks._generators.algebra import linear
from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.fields import field
from codebooks._generators.assembly.plan import Block, fitted
from codebooks._generators.families import hadamard, single_error
from codebooks._types import Array


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for degree in range(3, 12, 2):
        if 2 ** (degree + 1) <= 2 * longest and n_classes > 2 ** (degree + 1):
            yield from fitted(_chain(degree), n_classes)


@cache
def _chain(degree: int) -> list[Block]:
    length, step = 2 ** (degree + 1), 2 ** (degree // 2)
    name = "Nordstrom-Robinson" if degree == 3 else "Kerdock"
    # Reed-Muller, Kerdock, Delsarte-Goethals: each is 2^degree translates of the one before.
    levels = [(name, 2 * length, step), ("Delsarte-Goethals", length**2, 2 * step)]
    chain = []
    for level, (title, inner_size, loss) in enumerate(levels):
        distance = length // 2 - loss
        build = partial(kerdock_code, degree, level)
        chain.append(Block(title, length, inner_size << degree, distance, build))
        for tail in _tails(2**degree, step):
            chain.append(
                Block(
                    f"{title}, Construction X",
                    length + tail.length,
                    inner_size * min(tail.size, 2**degree),
                    distance + tail.distance,
                    partial(_with_tail, degree, level, tail),
                )
            )
    return chain


def _tails(most_words: int, most_distance: int) -> Iterator[Block]:
    """Yield short codes without repeated columns, to tell the cosets apart."""
    for bits in range(2, most_words.bit_length()):
        yield Block("even weight", bits + 1, 2**bits, 2, partial(_even_weight, bits))
    for tail in (*hadamard.blocks(8, 2 * most_distance), *single_error.blocks(20, 12)):
        if 2 < tail.distance <= most_distance and tail.length < tail.size:
            yield tail


def _even_weight(bits: int, _: np.random.Generator) -> Code:
    return Code.spanned(linear.single_check(bits))


def _with_tail(degree: int, level: int, tail: Block, rng: np.random.Generator) -> Code:
    kerdock = kerdock_code(degree, 0, rng)
    inner = kerdock.leaders if level else kerdock.leaders[:1]
    translates = span(_cubic_rows(degree)) if level else kerdock.leaders
    endings = tail.build(rng).words(np.arange(min(tail.size, len(translates))))
    heads = (translates[: len(endings), None] ^ inner).reshape(-1, inner.shape[1])
    leaders = np.hstack([heads, np.repeat(endings, len(inner), axis=0)])
    return Code(leaders, np.pad(kerdock.basis, ((0, 0), (0, tail.length))))


def kerdock_code(degree: int, level: int, _: np.random.Generator) -> Code:
    rows = _teichmuller_coordinates(degree)
    words = span(np.eye(degree, dtype=np.int64)) @ rows % 4
    leaders = np.hstack([words >> 1, (words >> 1) ^ (words & 1)])
    halves = np.repeat(np.eye(2, dtype=np.int64), 2**degree, axis=1)
    basis = [halves, np.tile(rows & 1, 2), *([_cubic_rows(degree)] if level else [])]
    return Code(leaders.astype(np.uint8), np.vstack(basis).astype(np.uint8))


def _cubic_rows(degree: int) -> Array:
    """Return the Gray images of twice the linear functions of x^3."""
    powers = field(2**degree).powers
    cubes = np.append(0, powers[3 * np.arange(len(powers)) % len(powers)])
    return np.tile(linear.binary_rows(cubes, degree), 2)


def _teichmuller_coordinates(degree: int) -> Array:
    """Return 0 and the powers of a root of unity in the Galois ring GR(4, degree), as columns."""
    powers = field(2**degree).powers
    binary = (int(powers[degree]) | 1 << degree) >> np.arange(degree + 1) & 1
    # Graeffe's method lifts the primitive polynomial to Z4: h(x^2) = -f(x) f(-x) for odd degree.
    lifted = -np.convolve(binary, binary * (-1) ** np.arange(degree + 1))[::2] % 4
    columns = [np.zeros(degree, dtype=np.int64), np.eye(degree, dtype=np.int64)[0]]
    while len(columns) < 2**degree:
        columns.append((np.append(0, columns[-1][:-1]) - columns[-1][-1] * lifted[:-1]) % 4)
    return np.array(columns).T
