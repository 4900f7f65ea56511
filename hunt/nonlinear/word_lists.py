"""Recipes for nonlinear codes: generalised Hadamard matrices, shortening and parity."""

from collections.abc import Iterator

import numpy as np

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.fields import field
from codebooks._types import Array
from codebooks.search._catalogue.store import served_length
from hunt.origins import Found, made

_MAX_WORDS = 1100


def _difference_matrix(alphabet: int, order: int) -> Array:
    """Return a matrix in which the difference of any two rows takes each value equally often.

    The order is q, or 2q if q is odd (Jungnickel, 1979).
    """
    arithmetic = field(alphabet)
    times, plus = arithmetic.products, arithmetic.sums
    if order == alphabet:
        return times
    nonsquare, half, squares = arithmetic.powers[1], arithmetic.inverses[2], times.diagonal()
    shift = times[half, plus[nonsquare, arithmetic.negatives[1]]]

    def block(mixed: int, of_columns: int, of_rows: int) -> Array:
        """Evaluate a quadratic form in the row and the column."""
        pure = plus[times[of_rows, squares][:, None], times[of_columns, squares]]
        return np.asarray(plus[times[mixed, times], pure])

    top = [block(1, 0, 0), block(1, 0, half)]
    bottom = [
        block(1, times[shift, arithmetic.inverses[nonsquare]], 0),
        block(nonsquare, shift, times[half, nonsquare]),
    ]
    return np.block([top, bottom])


def generalised_hadamard(alphabet: int, order: int) -> Code:
    """Return the rows and their translates, which meet Plotkin's bound."""
    every_symbol = Code.of_words(np.arange(alphabet)[:, None], 1, alphabet)
    return kronecker_sum(every_symbol, order)


def kronecker_sum(parent: Code, order: int) -> Code:
    """Replace each entry by a generalised Hadamard matrix plus that entry."""
    q, matrix = parent.alphabet, _difference_matrix(parent.alphabet, order)
    words = field(q).sums[parent.words()[:, None, :, None], matrix[:, None, :]]
    distance = min(order * parent.distance, parent.length * (order - order // q))
    return Code.of_words(words.reshape(parent.size * order, -1), distance, q)


def shorten_words(parent: Code) -> Code:
    """Keep the most words that agree in some column, and delete that column."""
    every = parent.words()
    counts = (every[:, :, None] == np.arange(parent.alphabet)).sum(axis=0)
    column, symbol = divmod(int(counts.argmax()), parent.alphabet)
    words = np.delete(every[every[:, column] == symbol], column, axis=1)
    return Code.of_words(words, parent.distance, parent.alphabet)


def add_parity(parent: Code) -> Code:
    """Raise an odd binary distance by one."""
    rows = [
        np.column_stack([part, part.sum(axis=1) % 2]) for part in (parent.basis, parent.leaders)
    ]
    return Code(rows[1].astype(np.uint8), rows[0].astype(np.uint8), parent.distance + 1)


def _hadamard_orders(alphabet: int) -> list[int]:
    return [alphabet, 2 * alphabet] if alphabet % 2 else [alphabet]


def hadamard_codes(alphabet: int) -> Iterator[Found]:
    """Binary ones are left out, since the Hadamard family makes them at any size."""
    for order in _hadamard_orders(alphabet) if alphabet > 2 else []:
        yield made(generalised_hadamard, alphabet, order)


def derived_codes(parent: Found) -> Iterator[Found]:
    """Yield a q-ary code's shortening and Kronecker sums. Binary plans shorten for themselves."""
    code, q = parent.code, parent.code.alphabet
    if q > 2 and code.size > q + 1 and code.length > code.distance:
        if code.size <= q * _MAX_WORDS:
            yield made(shorten_words, parent)
        for order in _hadamard_orders(q):
            if code.length * order <= served_length(q) + q and code.size * order <= _MAX_WORDS:
                yield made(kronecker_sum, parent, order)
