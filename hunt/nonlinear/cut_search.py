"""Search for the columns on which the words of a Kerdock-like code crowd together."""

from collections.abc import Iterator

import numpy as np

from codebooks._distance.transform import walsh_hadamard
from codebooks._generators.algebra.fields import field
from codebooks._types import Array
from codebooks.search._catalogue.store import Entry, cut, kerdock_like
from hunt.nonlinear.linear_cuts import dependent_columns
from hunt.origins import origin_of

# The length and size of each code worth cutting.
PARENTS = [(64, 2**12), (64, 2**17), (256, 2**16)]
_MOST_COLUMNS = 16
_SPANNING_SAMPLE = 100
_SWAPS = 400


def search_cuts(
    length: int, size: int, radius: int, first: list[int], rng: np.random.Generator
) -> Iterator[Entry]:
    """Take the `first` columns, and then one at a time: the one that leaves the fullest ball."""
    parent = kerdock_like(length, size)
    bits = np.ascontiguousarray(parent.leaders.T, dtype=np.uint16)
    columns: list[int] = []
    for count in range(1, _MOST_COLUMNS + 1):
        ball = walsh_hadamard(np.bitwise_count(np.arange(2**count)) <= radius)
        patterns, unused = _patterns(bits, columns), np.setdiff1d(np.arange(length), columns)
        options = first[count - 1 : count] or rng.permutation(unused)[:64].tolist()
        fullness = [_fullest_ball(patterns | bits[c] << count - 1, ball)[0] for c in options]
        columns = [*columns, options[int(np.argmax(fullness))]]
        swapped = _after_swaps(bits, columns, ball, rng)
        kept, centre = _fullest_ball(_patterns(bits, swapped), ball)
        # With no more than twice as many words as columns, a Hadamard code is better.
        if count > 2 * radius and kept > 2 * (length - count):
            origin = origin_of(cut, length, size, radius, swapped, centre)
            yield Entry(2, kept, length - count, parent.distance - 2 * radius, 2, 0, "", origin)


def parity_checks(length: int, size: int, rng: np.random.Generator) -> list[list[int]]:
    """List sets of columns whose sum is constant: starts that greed alone would not see."""
    sample = rng.choice(kerdock_like(length, size).leaders, _SPANNING_SAMPLE)
    sets = dependent_columns(field(2), sample[1:] ^ sample[0], rng)
    return [columns for count, columns in sets.items() if count <= _MOST_COLUMNS]


def _patterns(bits: Array, columns: list[int]) -> Array:
    """Read each word's bits in these columns as a number."""
    places = np.arange(len(columns), dtype=bits.dtype)[:, None]
    return np.asarray((bits[columns] << places).sum(axis=0, dtype=bits.dtype))


def _after_swaps(bits: Array, start: list[int], ball: Array, rng: np.random.Generator) -> list[int]:
    """Swap in random columns, and keep each swap that loses no word."""
    columns, patterns = start.copy(), _patterns(bits, start)
    most = _fullest_ball(patterns, ball)[0]
    for place, column in rng.integers((len(start), len(bits)), size=(_SWAPS, 2)).tolist():
        if column not in columns:
            changed = patterns ^ (bits[column] ^ bits[columns[place]]) << place
            if (kept := _fullest_ball(changed, ball)[0]) >= most:
                most, patterns, columns[place] = kept, changed, column
    return columns


def _fullest_ball(patterns: Array, ball: Array) -> tuple[int, int]:
    """Convolve with the ball through the transform."""
    spectrum = walsh_hadamard(np.bincount(patterns, minlength=len(ball)))
    counts = walsh_hadamard(spectrum * ball) / len(ball)
    return int(counts.max()), int(counts.argmax())
