"""Draw columns that pose new problems, and use them to make a matrix trainable."""

import numpy as np

from codebooks._codebook.space import Space
from codebooks._distance.columns import one_sided, problem_key, transposed
from codebooks._types import Array


def draw_column(space: Space, rng: np.random.Generator, disorder: int = 0) -> Array:
    """Draw a column with even sides, then change up to `disorder` of its entries."""
    k = space.n_classes
    if space.kind == "q-ary":
        column = (np.arange(k) % space.alphabet).astype(np.int16)
    else:
        column = np.zeros(k, dtype=np.int8)
        # Without a limit on the support, each entry is zero half of the time.
        size = max(2, rng.binomial(k, 0.5)) if space.support == k else space.support or k
        column[:size] = 1 - 2 * (np.arange(size) % 2)
    rng.shuffle(column)
    for source, target in rng.integers(k, size=(min(disorder, 4 * k), 2)):
        if space.kind != "ternary":
            column[target] = column[source]
        elif column[target]:  # a zero stays one, so that the support never grows
            column[target] = rng.integers(-1, 2)
    return column


def all_splits(n_classes: int) -> Array:
    """Return every binary column once, in the order of Dietterich and Bakiri (1995)."""
    numbers = np.arange(2 ** (n_classes - 1) - 1) + 2 ** (n_classes - 1)
    bits = [(numbers >> shift & 1).astype(np.int8) for shift in range(n_classes - 1, -1, -1)]
    return np.asarray(2 * np.array(bits) - 1)


def make_trainable(entries: Array, space: Space, rng: np.random.Generator) -> int:
    """Replace one-sided and repeated columns, in place; return how many.

    The row distance falls by at most that number, and rows that differed still do.
    """
    seen: set[bytes] = set()
    is_faulty = one_sided(entries, space.kind)
    for index, column in enumerate(transposed(entries)):
        key = problem_key(column, space.kind)
        is_faulty[index] |= key in seen
        seen.add(key)
    faulty = np.flatnonzero(is_faulty)
    if len(faulty):
        entries[:, faulty] = _unseen_columns(space, len(faulty), seen, rng).T
    return len(faulty)


def _unseen_columns(space: Space, count: int, seen: set[bytes], rng: np.random.Generator) -> Array:
    if space.kind == "binary" and space.n_classes <= (len(seen) + count).bit_length() + 4:
        # Where columns are scarce, listing them all is quicker than drawing.
        splits = rng.permutation(all_splits(space.n_classes).T)
        splits = splits[np.argsort(np.abs(splits.sum(axis=1)), kind="stable")]
        unseen = (column for column in splits if problem_key(column, "binary") not in seen)
        return np.array([next(unseen) for _ in range(count)])
    columns: list[Array] = []
    failures = 0
    while len(columns) < count:
        column = draw_column(space, rng, int(rng.integers(failures // 16 + 1)))
        key = problem_key(column, space.kind)
        if key in seen or one_sided(column[:, None], space.kind)[0]:
            failures += 1
        else:
            columns.append(column)
            seen.add(key)
            failures = max(0, failures - 8)
    return np.array(columns)
