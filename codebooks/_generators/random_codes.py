"""Random codebooks by the rule of Allwein, Schapire and Singer (2000): the best of many draws."""

import numpy as np

from codebooks._checks.validation import check_count, make_rng, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.pairs import least_distance
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._runtime.jit import inline, kernel, popcount, random_below, random_state
from codebooks._types import Array, Classes, Seed

_WORK_PER_CALL = 50_000_000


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


@inline
def _random_word(state: Array) -> np.uint64:
    high, low = random_below(state, 1 << 31), random_below(state, 1 << 31)
    return np.uint64(high << 33) ^ np.uint64(low << 2) ^ np.uint64(random_below(state, 4))


@kernel
def _draw(code: Array, length: int, is_sparse: bool, floor: int, state: Array) -> int:
    """Draw signs and supports row by row, giving up once the distance is down to `floor`."""
    _, words, rows = code.shape
    least, distances = length, np.empty(rows, np.int64)
    for row in range(rows):
        for other in range(row):
            distances[other] = 0
        for word in range(words):
            support = ~np.uint64(0) >> np.uint64(max(0, 64 * (word + 1) - length))
            if is_sparse:
                support &= _random_word(state)
            sign = _random_word(state)
            code[0, word, row], code[1, word, row] = sign, support
            for other in range(row):
                opposed = (code[0, word, other] ^ sign) & code[1, word, other] & support
                distances[other] += popcount(opposed)
        for other in range(row):
            least = min(least, distances[other])
        if least <= floor:
            break
    return least


@kernel
def _first_better(
    code: Array, length: int, is_sparse: bool, floor: int, trials: int, state: Array
) -> int:
    """Return how many draws it took to pass `floor`, or 0 if `trials` did not."""
    for trial in range(trials):
        if _draw(code, length, is_sparse, floor, state) > floor:
            return trial + 1
    return 0


def _best_draw(
    classes: Classes, length: int | None, trials: int, seed: Seed, *, is_sparse: bool
) -> Codebook:
    n_classes, labels = resolve_classes(classes)
    space = Space(n_classes, support=n_classes if is_sparse else None)
    usual = space.default_length(15 if is_sparse else 10)
    length = space.check_length(usual if length is None else length)
    trials, rng = check_count("trials", trials), make_rng(seed)
    code = np.empty((2, -(-length // 64), n_classes), dtype=np.uint64)
    state, left, batch = random_state(rng), trials, 1 + _WORK_PER_CALL // (code.size * n_classes)
    best, best_distance = None, 0
    # Where nearly every column is taken, draws hardly differ, and each is costly to mend.
    if 2 * length > space.most_columns:
        left = min(trials, 1 + 20_000 // length)
    while left:
        used = _first_better(code, length, is_sparse, best_distance, min(left, batch), state)
        left -= used or min(left, batch)
        if used:
            signs = _unpacked(code, length)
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


def _unpacked(code: Array, length: int) -> Array:
    rows = np.ascontiguousarray(code.transpose(0, 2, 1), dtype="<u8").view(np.uint8)
    signs, support = np.unpackbits(rows, axis=2, count=length, bitorder="little").view(np.int8)
    return np.asarray((2 * signs - 1) * support)
