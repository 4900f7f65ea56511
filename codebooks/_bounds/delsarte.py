"""Delsarte's inequalities for codes over an alphabet, and the bound that they give."""

from functools import lru_cache

from codebooks._bounds import linear_program

MAX_LENGTH = 512
# Codes of a few million words are bounded by polynomials of low degree.
_MAX_DEGREE = 32


@lru_cache(maxsize=16)
def krawtchouk(length: int, alphabet: int) -> list[list[int]]:
    """Return K_j(i) for each degree j from 1, and each distance i."""
    rows = [[0] * (length + 1), [1] * (length + 1)]
    for j in range(min(length, _MAX_DEGREE)):
        rows.append(
            [
                (
                    ((length - j) * (alphabet - 1) + j - alphabet * i) * rows[-1][i]
                    - (alphabet - 1) * (length - j + 1) * rows[-2][i]
                )
                // (j + 1)
                for i in range(length + 1)
            ]
        )
    return rows[2:]


@lru_cache(maxsize=4096)
def most_words(length: int, distance: int, alphabet: int) -> int | None:
    """Bound the size of a code. A binary `distance` must be even.

    >>> most_words(24, 8, 2)
    4096
    """
    # A binary code of even distance can be made even throughout without losing distance.
    distances = [0, *range(distance, length + 1, 2 if alphabet == 2 else 1)]
    table = [[row[i] for i in distances] for row in krawtchouk(length, alphabet)]
    return linear_program.most_words(table)
