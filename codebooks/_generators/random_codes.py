"""Random codebooks by the rule of Allwein, Schapire and Singer (2000): the best of many draws."""

import math
from collections.abc import Iterator

import numpy as np

from codebooks._checks.validation import check_count, make_rng, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._types import Array, Classes, Seed

_ENTRIES_AT_ONCE = 2**20
_FIRST_ROWS = 8
# Up to so many rows, a matrix product measures a batch of draws soonest.
_MULTIPLIED_ROWS = 256


def random_dense(
    classes: Classes, length: int | None = None, *, trials: int = 10_000, seed: Seed = 0
) -> Codebook:
    """Return the trainable draw of -1/+1 entries with the largest row distance.

    Parameters
    ----------
    classes : int or sequence of labels
    length : int, optional
        By default ceil(10 log2 k), or every column if there are fewer.
    trials : int
        The number of draws. A one-sided or repeated column in a draw is drawn again.
    seed : int or numpy.random.Generator

    See Also
    --------
    design : The best codebook known for a size.
    random_sparse : The same with zeros.

    References
    ----------
    .. [1] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", 2000.

    Examples
    --------
    >>> random_dense(10).length
    34
    """
    return _best_draw(classes, length, trials, seed, is_sparse=False)


def random_sparse(
    classes: Classes, length: int | None = None, *, trials: int = 10_000, seed: Seed = 0
) -> Codebook:
    """Like `random_dense`, but an entry is 0 with probability 1/2, and the length ceil(15 log2 k).

    See Also
    --------
    design : With `density`, the best ternary codebook found.

    References
    ----------
    .. [1] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", 2000.

    Examples
    --------
    >>> random_sparse(10).length
    50
    """
    return _best_draw(classes, length, trials, seed, is_sparse=True)


def _random_bits(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    count = math.prod(shape)
    octets = rng.integers(256, size=-(-count // 8), dtype=np.uint8)
    return np.unpackbits(octets, count=count).view(np.int8).reshape(shape)


def _row_distances(draws: Array, space: Space) -> Array:
    _, rows, length = draws.shape
    if rows > _MULTIPLIED_ROWS:
        return np.array([least_distance(draw, space.kind) for draw in draws])
    signs = draws.astype(np.float32)
    # Twice the number of opposed entries is the number of shared ones, less the product.
    shared = np.abs(signs) @ np.abs(signs).mT if space.support else length
    twice = shared - signs @ signs.mT
    twice[:, range(rows), range(rows)] = np.inf
    return np.asarray(twice.min(axis=(1, 2)) // 2)


def _draws_above(
    floor: int, count: int, space: Space, length: int, rng: np.random.Generator
) -> Iterator[tuple[int, Array]]:
    """Make `count` draws, and yield the row distance and the signs of those that pass `floor`.

    The rows are doubled again and again, so that most draws are given up while they are small.
    """
    draws = np.empty((count, 0, length), dtype=np.int8)
    while len(draws) and (rows := draws.shape[1]) < space.n_classes:
        shape = len(draws), min(max(rows, _FIRST_ROWS), space.n_classes - rows), length
        more = 2 * _random_bits(shape, rng) - 1
        if space.support:
            more *= _random_bits(shape, rng)
        draws = np.concatenate([draws, more], axis=1)
        distances = _row_distances(draws, space)
        draws, distances = draws[distances > floor], distances[distances > floor]
    return zip(distances.tolist(), draws, strict=True)


def _best_draw(
    classes: Classes, length: int | None, trials: int, seed: Seed, *, is_sparse: bool
) -> Codebook:
    n_classes, labels = resolve_classes(classes)
    space = Space(n_classes, support=n_classes if is_sparse else None)
    usual = space.default_length(15 if is_sparse else 10)
    length = space.check_length(usual if length is None else length)
    trials, rng = check_count("trials", trials), make_rng(seed)
    # Where nearly every column is taken, draws hardly differ, and each is costly to mend.
    total = min(trials, 1 + 20_000 // length) if 2 * length > space.most_columns else trials
    batch = 1 + _ENTRIES_AT_ONCE // (n_classes * max(length, min(n_classes, _MULTIPLIED_ROWS)))
    best, best_distance = None, 0
    for done in range(0, total, batch):
        count = min(batch, total - done)
        for drawn, signs in _draws_above(best_distance, count, space, length, rng):
            if drawn > best_distance:
                make_trainable(signs, space, rng)
                if (distance := least_distance(signs, space.kind)) > best_distance:
                    best, best_distance = signs, distance
    if best is None and length == space.most_columns:
        best = np.zeros((n_classes, length), dtype=np.int8)
        make_trainable(best, space, rng)
    if best is None:
        raise ValueError(
            f"none of {trials:,} draws of length={length} separated all {n_classes:,} classes: "
            f"raise length (the default is {usual}) or trials, or use design"
        )
    method = "random_sparse" if is_sparse else "random_dense"
    seed_used = None if isinstance(seed, np.random.Generator) else int(seed)
    return Codebook(
        best, labels, provenance={"method": method, "trials": trials, "seed": seed_used}
    )
