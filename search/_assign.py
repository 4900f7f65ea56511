"""`assign`: give similar classes nearby codewords."""

from numpy.typing import ArrayLike

from codebooks._checks.validation import check_real, make_rng
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.measures import distance_matrix
from codebooks._types import Seed
from codebooks.search._likeness.assignment import best_order
from codebooks.search._likeness.tables import MAX_COMPARED, read_similarity


def assign(
    book: Codebook | ArrayLike, similarity: ArrayLike, *, effort: float = 1.0, seed: Seed = 0
) -> Codebook:
    """Reorder the codewords, so that similar classes get nearby ones.

    The sum over pairs of classes of similarity times row distance is made small, and never
    larger than it was. No distance of the code changes, but its columns get easier to learn.
    The method is simulated annealing, so the order is not proven best. It takes at most 16,384
    classes.

    Parameters
    ----------
    book : Codebook or array-like
    similarity : array-like of shape (n_classes, n_classes)
        Larger for classes that are more alike: a confusion matrix, say, or negated distances.
        It need not be symmetric, and its diagonal is ignored. It is in the order of the
        codebook's rows; a data frame is matched to a labelled codebook by label.
    effort : float, default=1.0
        Multiplies the number of swaps tried.
    seed : int or numpy.random.Generator, default=0

    See Also
    --------
    design : With `similarity`, it also changes the codewords, and gains more.

    Examples
    --------
    >>> book = Codebook([[1, 1, 1], [0, 0, 0], [1, 1, 0]], ["cat", "lynx", "eel"])
    >>> confusions = [[40, 9, 0], [8, 41, 1], [0, 0, 50]]
    >>> int(distance_matrix(book)[0, 1]), int(distance_matrix(assign(book, confusions))[0, 1])
    (3, 1)
    """
    book, effort, rng = as_codebook(book), check_real("effort", effort), make_rng(seed)
    if book.n_classes > MAX_COMPARED:
        raise ValueError(f"assign takes at most {MAX_COMPARED:,} classes, not {book.n_classes:,}")
    labels = book.classes if book.is_labelled else None
    similarity = read_similarity(similarity, book.n_classes, labels)
    order = best_order(similarity, distance_matrix(book), effort, rng)
    return Codebook(book.matrix[order], labels, provenance={**book.provenance, "assigned": True})
