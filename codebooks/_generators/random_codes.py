"""Random codebooks by the rule of Allwein, Schapire and Singer (2000): the best of many draws."""

import numpy as np

from codebooks._checks.validation import check_count, make_rng, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._runtime.jit import kernel, popcount, repays_numba
from codebooks._types import Array, Classes, Seed

_WORDS_AT_ONCE = 2**24
_MOST_AT_ONCE = 500
# NumPy compares so many words, or the few that it needs of them, sooner than numba loads.
_PLAIN_WORDS = 3 * 10**9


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


def _draw(count: int, space: Space, length: int, rng: np.random.Generator) -> Array:
    """Return packed signs and supports, in the shape (draws, 2, words, rows)."""
    draws = rng.integers(2**64, size=(count, 2, -(-length // 64), space.n_classes), dtype=np.uint64)
    if not space.support:
        draws[:, 1] = 2**64 - 1
    draws[:, 1, -1] >>= -length % 64
    return draws


def _above_plainly(draws: Array, floor: int, distances: Array) -> None:
    """Lower `distances` to each draw's row distance, but give up at `floor`."""
    alive = np.arange(len(draws))
    for row in range(1, draws.shape[3]):
        if not len(alive):
            return
        ours, earlier = draws[alive, :, :, row, None], draws[alive, :, :, :row]
        opposed = (ours[:, 0] ^ earlier[:, 0]) & ours[:, 1] & earlier[:, 1]
        nearest = np.bitwise_count(opposed).sum(axis=1, dtype=np.int32).min(axis=1)
        distances[alive] = np.minimum(distances[alive], nearest)
        alive = alive[nearest > floor]


@kernel
def _above(draws: Array, floor: int, distances: Array) -> None:
    """Do the same as `_above_plainly`."""
    apart = np.empty(draws.shape[3], np.int64)
    for draw in range(len(draws)):
        signs, supports, row = draws[draw, 0], draws[draw, 1], 1
        while row < len(apart) and distances[draw] > floor:
            for other in range(row):
                apart[other] = 0
            for word in range(len(signs)):
                sign, support = signs[word, row], supports[word, row]
                for other in range(row):
                    opposed = (signs[word, other] ^ sign) & supports[word, other] & support
                    apart[other] += popcount(opposed)
            least = distances[draw]
            for other in range(row):
                least = min(least, apart[other])
            distances[draw], row = least, row + 1


def _unpacked(draw: Array, length: int) -> Array:
    rows = np.ascontiguousarray(draw.transpose(0, 2, 1), dtype="<u8").view(np.uint8)
    signs, support = np.unpackbits(rows, axis=2, count=length, bitorder="little").view(np.int8)
    return np.asarray((2 * signs - 1) * support)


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
    words = n_classes**2 * -(-length // 64)
    measure = _above if repays_numba(words * total, _PLAIN_WORDS) else _above_plainly
    batch, best, best_distance = min(_MOST_AT_ONCE, 1 + _WORDS_AT_ONCE // words), None, 0
    for done in range(0, total, batch):
        draws = _draw(min(batch, total - done), space, length, rng)
        drawn = np.full(len(draws), length)
        measure(draws, best_distance, drawn)
        for index in np.argsort(-drawn, kind="stable"):
            if drawn[index] <= best_distance:
                break
            make_trainable(signs := _unpacked(draws[index], length), space, rng)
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
