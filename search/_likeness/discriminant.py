"""`discriminant`: trees of splits that the training data makes easy."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from codebooks._checks.labels import row_numbers
from codebooks._checks.validation import check_count, check_size, make_rng, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._generators.assembly.fresh_columns import all_splits
from codebooks._learning.axes import without_empty_columns
from codebooks._learning.samples import check_weights
from codebooks._learning.whitening import fit_whitening
from codebooks._runtime.blas import single_threaded_blas
from codebooks._types import Array, Labels, Seed
from codebooks._version import __version__
from codebooks.search._likeness.tables import read_table

_LANDMARKS, _SAMPLES_PER_BLOCK = 512, 4096
_MOST_ENUMERATED = 10
_STARTS = 8


def discriminant(
    X: ArrayLike,
    y: Iterable[Hashable],
    *,
    trees: int = 1,
    sample_weight: ArrayLike | None = None,
    seed: Seed = 0,
) -> Codebook:
    """Return a ternary codebook whose columns are the nodes of trees of easy splits.

    The classes are split into the two groups that the data tells apart best, and each group is
    split again until it is one class. A column leaves out the classes outside its node. One tree
    is the discriminant code (DECOC) of [1]_: k - 1 columns, at a row distance of 1. More trees are
    the Forest-ECOC of [2]_, where each node takes the best split that no earlier tree has made.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
        The labels. The codebook has a row for each, in sorted order.
    trees : int, default=1
        Each adds at most k - 1 columns. A node with no new split left adds none.
    sample_weight : array-like of shape (n_samples,), optional
    seed : int or numpy.random.Generator, default=0

    See Also
    --------
    design : With an embedding, a shorter code that follows the classes and has a set distance.
    extend : Add columns for the pairs of classes that are confused.

    Notes
    -----
    A split is scored by the quadratic mutual information between a sample and its side, with a
    Gaussian kernel on features that are whitened within the classes. The kernel is approximated
    from 512 samples, so time is linear in their number. Nodes of up to 10 classes try every split.

    References
    ----------
    .. [1] O. Pujol, P. Radeva and J. Vitrià, "Discriminant ECOC: a heuristic method for
       application dependent design of error correcting output codes", 2006.
    .. [2] S. Escalera, O. Pujol and P. Radeva, "Boosted landmarks of contextual descriptors and
       Forest-ECOC: a novel framework to detect and classify objects in cluttered scenes", 2007.

    Examples
    --------
    >>> X = [[0.0], [0.2], [1.0], [1.2], [9.0], [9.2]]
    >>> discriminant(X, ["cat", "cat", "dog", "dog", "eel", "eel"]).matrix.tolist()
    [[1, 1], [1, -1], [-1, 0]]
    """
    trees, rng, table = check_count("trees", trees), make_rng(seed), read_table("X", X)
    labels, rows = _classes(y)
    if len(rows) != table.shape[0]:
        raise ValueError(
            f"X has {table.shape[0]:,} samples and y has {len(rows):,}: give one label for each"
        )
    weights = check_weights(sample_weight, len(rows))
    weights = np.ones(len(rows)) if weights is None else weights
    k = len(labels)
    check_size(k, trees * (k - 1))
    columns: dict[bytes, Array] = {}
    with single_threaded_blas():
        sums = _kernel_sums(without_empty_columns(table), rows, weights, k, rng)
        for _ in range(trees):
            _grow_tree(sums, np.bincount(rows, weights, k), columns, rng)
    provenance = {
        "method": "discriminant",
        "trees": trees,
        "seed": None if isinstance(seed, np.random.Generator) else int(seed),
        "version": __version__,
    }
    return Codebook(np.column_stack(list(columns.values())), labels, provenance=provenance)


def _classes(y: Any) -> tuple[Labels, Array]:
    """Return the sorted labels, and each sample's place among them."""
    if isinstance(y, str | bytes) or not isinstance(y, Iterable):
        raise TypeError(f"y must hold a label for each sample, not be {y!r}")
    given: Any = y if hasattr(y, "__array__") else list(y)
    try:
        distinct = sorted(set(np.ravel(given) if hasattr(y, "__array__") else given))
    except TypeError as error:
        raise TypeError(f"y must hold labels of one type, with none missing ({error})") from None
    labels = resolve_classes(distinct)[1] or ()
    return labels, row_numbers(given, labels)


def _kernel_sums(
    X: Any, y: Array, weights: Array, n_classes: int, rng: np.random.Generator
) -> Array:
    """Return a vector for each class, whose inner products sum the kernel over pairs of samples.

    This is the Nyström approximation (Williams and Seeger, 2001).
    """
    whitening, counted = fit_whitening(X, y, n_classes, weights), np.flatnonzero(weights)
    landmarks = whitening.of(X[rng.permutation(counted)[:_LANDMARKS]])
    sizes = np.sum(landmarks**2, axis=1)
    # Twice the total variance is the mean squared distance between two samples.
    width = 2 * landmarks.var(axis=0).sum() or 1

    def kernel(points: Array) -> Array:
        squares = np.sum(points**2, axis=1)[:, None] + sizes - 2 * points @ landmarks.T
        nearness: Array = np.exp(-squares / width)
        return nearness

    sums = np.zeros((n_classes, len(landmarks)))
    for block in np.array_split(counted, 1 + len(counted) // _SAMPLES_PER_BLOCK):
        cells = weights[block], (y[block], np.arange(len(block)))
        sums += sparse.csr_array(cells, (n_classes, len(block))) @ kernel(whitening.of(X[block]))
    values, vectors = np.linalg.eigh(kernel(landmarks))
    is_real = values > 1e-10 * values[-1]
    features: Array = sums @ (vectors[:, is_real] / np.sqrt(values[is_real]))
    return features


def _grow_tree(
    sums: Array, totals: Array, columns: dict[bytes, Array], rng: np.random.Generator
) -> None:
    """Split the classes down to single ones, and add each new split to `columns`."""
    nodes = deque([np.arange(len(sums))])
    while nodes:
        members = nodes.popleft()
        mean = sums[members].sum(axis=0) / (totals[members].sum() or 1)
        centred = sums[members] - np.outer(totals[members], mean)
        best = None
        for split in _ranked_splits(centred, rng):
            column = np.zeros(len(sums), dtype=np.int8)
            column[members] = split * split[0]
            best = column if best is None else best
            if column.tobytes() not in columns:
                columns[column.tobytes()] = best = column
                break
        sides = np.flatnonzero(best == 1), np.flatnonzero(best == -1)
        nodes.extend(side for side in sides if len(side) > 1)


def _ranked_splits(centred: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Yield splits as signs: the local optima, best first, and then the best one's neighbours.

    A split's mutual information is in proportion to the squared length of `signs @ centred`.
    """
    is_small = len(centred) <= _MOST_ENUMERATED
    if is_small:
        splits = all_splits(len(centred)).T
    else:
        splits = np.array([_climb(centred, rng) for _ in range(_STARTS)])
    splits = splits[np.argsort(-np.sum((splits @ centred) ** 2, axis=1), kind="stable")]
    yield from splits
    if not is_small:
        for moved in np.argsort(-_gains(splits[0], centred), kind="stable"):
            neighbour = np.where(np.arange(len(centred)) == moved, -splits[0], splits[0])
            if np.ptp(neighbour):
                yield neighbour


def _gains(signs: Array, centred: Array) -> Array:
    """Return a quarter of what the squared length gains if each class alone changes sides."""
    gains: Array = np.einsum("ij,ij->i", centred, centred) - signs * (centred @ (signs @ centred))
    return gains


def _climb(centred: Array, rng: np.random.Generator) -> Array:
    """Halve the classes across a random direction, then move them while that gains."""
    heights = centred @ (rng.standard_normal(len(centred)) @ centred)
    signs = np.ones(len(centred))
    signs[np.argsort(heights, kind="stable")[: len(centred) // 2]] = -1
    sizes = np.einsum("ij,ij->i", centred, centred)
    while (gains := _gains(signs, centred)).max() > 1e-9 * sizes.sum():
        # Classes that point against the sum can all move at once.
        is_against = gains > sizes
        moved = signs.copy()
        moved[is_against if is_against.any() else gains.argmax()] *= -1
        if not np.ptp(moved):  # only rounding can favour this, among classes that are equal
            break
        signs = moved
    return signs.astype(np.int8)
