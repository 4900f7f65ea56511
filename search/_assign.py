"""Give similar classes nearby codewords: a quadratic assignment, solved by annealing."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.validation import check_real, make_rng
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._codebook.measures import distance_matrix
from codebooks._runtime.jit import inline, kernel, random_below, random_state
from codebooks._types import Array, Seed
from codebooks.search._likeness.tables import MAX_COMPARED, read_similarity

MAX_ASSIGNED = MAX_COMPARED

# Trying a swap reads four rows, so work is counted as swaps times classes.
_WORK = 10**9
_TRIES_PER_PAIR = 2000
_STAGES = 50
_HOTTEST, _COLDEST = 0.6, 0.03
# Whole numbers add up in any order, which lets the kernel vectorise and repeat exactly.
_RESOLUTION = 2**24


def assign(
    book: Codebook | ArrayLike, similarity: ArrayLike, *, effort: float = 1.0, seed: Seed = 0
) -> Codebook:
    """Deal the same codewords out again, so that similar classes get nearby ones.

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
    if book.n_classes > MAX_ASSIGNED:
        raise ValueError(f"assign takes at most {MAX_ASSIGNED:,} classes, not {book.n_classes:,}")
    labels = book.classes if book.is_labelled else None
    similarity = read_similarity(similarity, book.n_classes, labels)
    order = best_order(similarity, distance_matrix(book), effort, rng)
    return Codebook(book.matrix[order], labels, provenance={**book.provenance, "assigned": True})


def _flows(similarity: Array) -> Array:
    """Make the similarity symmetric and whole. A shift or a scale changes no ranking."""
    flows = similarity + similarity.T
    np.fill_diagonal(flows, 0)
    flows -= flows.sum() / (flows.size - len(flows))
    np.fill_diagonal(flows, 0)
    flows *= _RESOLUTION / (np.abs(flows).max() or 1)
    whole: Array = flows.round().astype(np.int32)
    return whole


def best_order(
    similarity: Array,
    distances: Array,
    effort: float,
    rng: np.random.Generator,
    keep_going: Callable[[float], bool] = lambda fraction: True,
) -> Array:
    """Return the row that each class should take."""
    flows = _flows(similarity)
    size = len(flows)
    best = np.arange(size)
    # The spread of a random swap's change in cost, which sets the temperatures.
    spread = math.sqrt(4 * size) * flows.std() * distances[~np.eye(size, dtype=bool)].std()
    if spread == 0:
        return best
    tries = effort * min(_TRIES_PER_PAIR * math.comb(size, 2), _WORK // size)
    temperatures = [*(spread * np.geomspace(_HOTTEST, _COLDEST, _STAGES)), 0.0, 0.0]
    least, state = _cost(flows, distances), random_state(rng)
    # A small problem has few ways out of a local minimum, and can afford to start again.
    for _ in range(max(1, 64 // size)):
        order = rng.permutation(size)
        dealt = distances[np.ix_(order, order)]
        for stage, temperature in enumerate(temperatures):
            if not keep_going(stage / len(temperatures)):
                break
            _anneal(flows, dealt, order, temperature, math.ceil(tries / _STAGES), state)
        cost = _cost(flows, dealt)
        if cost < least:
            best, least = order, cost
    return best


def _cost(flows: Array, distances: Array) -> float:
    return float(np.einsum("ij,ij->", flows, distances, dtype=float))


@kernel
def _anneal(
    flows: Array, dealt: Array, order: Array, temperature: float, tries: int, state: Array
) -> None:
    """Try swaps by the Metropolis rule, keeping `dealt` the distances between the classes."""
    size = len(order)
    for _ in range(tries):
        a = random_below(state, size)
        b = (a + 1 + random_below(state, size - 1)) % size
        # The loop wrongly counts the pair itself, whose distance a swap keeps.
        change = 2 * np.int64(flows[a, b]) * dealt[a, b]
        for other in range(size):
            flow = np.int32(flows[a, other] - flows[b, other])
            change += flow * np.int32(dealt[b, other] - dealt[a, other])
        chance = (random_below(state, 2**30) + 1) / 2**30
        if change < 0 or (change < 16 * temperature and change < -temperature * math.log(chance)):
            _swap(dealt, order, a, b)


@inline
def _swap(dealt: Array, order: Array, a: int, b: int) -> None:
    order[a], order[b] = order[b], order[a]
    for other in range(len(order)):
        dealt[a, other], dealt[b, other] = dealt[b, other], dealt[a, other]
    for other in range(len(order)):
        dealt[other, a], dealt[other, b] = dealt[other, b], dealt[other, a]
