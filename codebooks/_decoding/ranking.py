"""The few best classes of each sample."""

from collections.abc import Iterator

import numpy as np

from codebooks._checks.validation import check_count
from codebooks._types import Array

# For a short list, one pass for each place is quicker than a partition.
_MOST_PICKED = 16


def check_top(top: object, n_classes: int) -> int:
    count = check_count("top", top)
    if count > n_classes:
        raise ValueError(f"top must be at most the number of classes, {n_classes:,}, not {count:,}")
    return count


def least_of(losses: Array, top: int) -> tuple[Array, Array]:
    """Return each sample's `top` classes of least loss, best first, and their losses.

    The first class wins a tie. `losses` must be finite, and may be overwritten.

    >>> least_of(np.array([[3.0, 1.0, 2.0, 1.0]]), 3)[0].tolist()
    [[1, 3, 2]]
    """
    samples = np.arange(len(losses))
    if top <= _MOST_PICKED:
        classes, least = np.empty((top, len(losses)), np.intp), np.empty((top, len(losses)))
        for place in range(top):
            classes[place] = losses.argmin(axis=1)
            least[place] = losses[samples, classes[place]]
            losses[samples, classes[place]] = np.inf
        return classes.T, least.T
    last = np.partition(losses, top - 1, axis=1)[:, top - 1, None]
    is_better, is_tied = losses < last, losses == last
    is_tied &= is_tied.cumsum(axis=1) <= top - is_better.sum(axis=1, keepdims=True)
    classes = np.nonzero(is_better | is_tied)[1].reshape(-1, top)
    order = losses[samples[:, None], classes].argsort(axis=1, kind="stable")
    classes = classes[samples[:, None], order]
    return classes, losses[samples[:, None], classes]


def slices(count: int, step: int) -> Iterator[slice]:
    step = max(1, step)
    return (slice(start, start + step) for start in range(0, count, step))
