"""Random actions of a group on words: it permutes the columns, and the symbols in each.

Every such action is built from actions on cosets (Laaksonen and Ostergard, 2017 and 2019). An
orbit of columns is the cosets of a subgroup H, and its symbols are cosets of subgroups of H.
"""

import numpy as np

from codebooks._types import Array
from hunt.groups.small import SmallGroup


def _pick(options: Array, weights: Array, rng: np.random.Generator) -> int:
    totals = np.cumsum(weights)
    return int(options[totals.searchsorted(rng.integers(totals[-1]), side="right")])


def _by_index(subgroups: Array, indices: Array, power: int, rng: np.random.Generator) -> int:
    """Choose an index, the large ones more often, and then a subgroup that has it."""
    return _pick(subgroups, 10_000 * indices**power // np.bincount(indices)[indices], rng)


def _column_orbit(
    group: SmallGroup, stabiliser: int, alphabet: int, rng: np.random.Generator
) -> Array:
    """Return the image of each column's each symbol, as column x alphabet + symbol."""
    inside, columns = group.inside(stabiliser), group.cosets(stabiliser)[1]
    indices = group.orders[stabiliser] // group.orders[inside]
    images = np.empty((len(group), alphabet * (columns.max() + 1)), dtype=np.int64)
    filled = 0
    while filled < alphabet:
        fits = indices <= alphabet - filled
        subgroup = _by_index(inside[fits], indices[fits], 2, rng)
        leaders, cosets = group.cosets(subgroup)
        index = group.orders[stabiliser] // group.orders[subgroup]
        symbols = np.argsort(np.argsort(columns[leaders], kind="stable")) % index
        places = columns[leaders] * alphabet + filled + symbols
        images[:, places] = places[cosets[group.table[:, leaders]]]
        filled += index
    return images


def random_action(group: SmallGroup, alphabet: int, length: int, rng: np.random.Generator) -> Array:
    """Return, for each element, where it sends each symbol of each column."""
    indices, parts, filled = len(group) // group.orders, [], 0
    power = int(rng.integers(3))
    while filled < length:
        fitting = np.flatnonzero(indices <= length - filled)
        if not len(fitting):
            parts.append(np.tile(np.arange(alphabet * filled, alphabet * length), (len(group), 1)))
            break
        stabiliser = _by_index(fitting, indices[fitting], power, rng)
        parts.append(_column_orbit(group, stabiliser, alphabet, rng) + alphabet * filled)
        filled += indices[stabiliser]
    return np.hstack(parts)
