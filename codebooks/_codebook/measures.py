"""The public distance functions."""

from collections.abc import Hashable
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.validation import MAX_ENTRIES, check_count
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.inputs import score_array
from codebooks._distance import pairs
from codebooks._distance.columns import least_column_distance
from codebooks._distance.packed import Packed
from codebooks._types import Array


def _packed(book: Codebook | ArrayLike) -> Packed:
    book = as_codebook(book)
    return Packed.of(book.matrix, book.kind)


def row_distance(book: Codebook | ArrayLike, *, n_jobs: int | None = None) -> int:
    """Return the fewest columns that separate any two rows.

    In a ternary code only opposed signs separate.

    See Also
    --------
    audit : Every distance at once, beside its bound.
    closest_pairs : The classes that are this near.

    Examples
    --------
    >>> row_distance([[1, 1, 1], [1, -1, -1], [-1, 1, -1]])
    2
    """
    return pairs.scan(_packed(book), n_jobs=n_jobs).minimum


def column_distance(book: Codebook | ArrayLike, *, n_jobs: int | None = None) -> int:
    """Return the fewest entries to change to make one column pose the same problem as another.

    A column's complement, or a q-ary column with its symbols renamed, is the same problem. A
    single column has nothing to be near, and gets the largest distance that two could have.

    See Also
    --------
    audit : Every distance at once, beside its bound.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.

    Examples
    --------
    >>> column_distance([[1, -1], [1, -1], [-1, 1]])
    0
    """
    book = as_codebook(book)
    return least_column_distance(book.matrix, book.kind, n_jobs)


def closest_pairs(
    book: Codebook | ArrayLike, *, limit: int | None = 1000, n_jobs: int | None = None
) -> list[tuple[Hashable, Hashable]]:
    """Return the first `limit` pairs of classes that lie at the row distance; None gives all.

    See Also
    --------
    distance_histogram : Count the pairs at every distance.

    Examples
    --------
    >>> closest_pairs(Codebook([[1, 1, 1], [1, 1, -1], [-1, -1, 1]], ["a", "b", "c"]))
    [('a', 'b')]
    """
    book = as_codebook(book)
    limit = None if limit is None else check_count("limit", limit, 0)
    found, labels = pairs.scan(_packed(book), n_jobs=n_jobs), book.classes
    return [(labels[i], labels[j]) for i, j in islice(found.pairs_at(found.minimum), limit)]


def distance_histogram(book: Codebook | ArrayLike, *, n_jobs: int | None = None) -> dict[int, int]:
    """Return the number of pairs of rows at each distance that occurs.

    See Also
    --------
    closest_pairs : Name the nearest pairs.
    plot_audit : Draw the histogram.

    Examples
    --------
    >>> distance_histogram([[1, 1, 1], [1, 1, -1], [-1, -1, 1]])
    {1: 1, 2: 1, 3: 1}
    """
    return occupied(pairs.scan(_packed(book), histogram=True, n_jobs=n_jobs).histogram)


def occupied(histogram: Array) -> dict[int, int]:
    return {int(distance): int(histogram[distance]) for distance in np.flatnonzero(histogram)}


def distance_matrix(book: Codebook | ArrayLike) -> Array:
    """Return the k x k distances between rows: the one call whose memory is quadratic in k.

    See Also
    --------
    distance_histogram : The counts alone, in far less memory.

    Examples
    --------
    >>> distance_matrix([[1, 1], [1, -1]]).tolist()
    [[0, 1], [1, 0]]
    """
    code = _packed(book)
    if len(code) ** 2 > MAX_ENTRIES:
        raise ValueError(
            f"the distance matrix of {len(code):,} classes passes the limit of {MAX_ENTRIES:,} "
            "entries: use distance_histogram or closest_pairs"
        )
    return code.distances()


def nearest_codeword(
    book: Codebook | ArrayLike, words: ArrayLike, *, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """Return the index of the row nearest to each word, and the distance to it.

    Parameters
    ----------
    book : Codebook or array-like
    words : array-like of shape (n_samples, length)
        Hard outputs: symbols for a q-ary codebook; otherwise bits or signs, where a positive
        entry is +1 and any other is -1. Only opposed signs count against a ternary codeword.
    n_jobs : int, optional
        Threads; every core by default. A tie always goes to the first row.

    See Also
    --------
    Codebook.decode : Decode margins or probabilities too, and return labels.

    Examples
    --------
    >>> rows, distances = nearest_codeword([[1, 1, 1], [0, 0, 0]], [[0, 1, 0]])
    >>> rows.tolist(), distances.tolist()
    ([1], [1])
    """
    book = as_codebook(book)
    words = score_array(words, book)
    if words.ndim != 2 or words.shape[1] != book.length:
        raise ValueError(f"words must have the shape (samples, {book.length}), not {words.shape}")
    if words.dtype.kind == "f" and np.isnan(words).any():
        raise ValueError("words must not hold NaN")
    if book.kind == "q-ary":
        if not np.isin(words, np.arange(book.matrix.max() + 1)).all():
            raise ValueError(f"words must hold symbols from 0 to {book.matrix.max()}")
        words = words.astype(np.int16)
    elif words.dtype.kind == "f" and ((words >= 0) & (words <= 1)).all() and (words % 1).any():
        raise ValueError(
            "words must be hard outputs, but these look like probabilities: pass words > 0.5, "
            "or use Codebook.decode"
        )
    if book.kind == "ternary":
        words = np.where(words > 0, np.int8(1), np.int8(-1))
    code = _packed(book)
    return pairs.nearest(code, Packed.of(words, book.kind, len(code.words)), n_jobs)
