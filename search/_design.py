"""`design`: the best codebook known for a size."""

from collections.abc import Hashable, Mapping, Sequence

from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Classes, Seed
from codebooks.search._driver import solve
from codebooks.search._request import Likeness, Request
from codebooks.search._run import Budget

# This was a package. With a path, pickle may still ask `_stored_names` for what it held.
__path__: list[str] = []


def design(
    classes: Classes,
    length: int | None = None,
    *,
    distance: int | None = None,
    column_distance: int | None = None,
    alphabet: int = 2,
    density: float = 1.0,
    weight: int | None = None,
    balanced: bool = False,
    embedding: ArrayLike | Mapping[Hashable, ArrayLike] | None = None,
    similarity: ArrayLike | None = None,
    hierarchy: Mapping[Hashable, Sequence[Hashable]] | None = None,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> Codebook:
    """Return the codebook with the largest row distance found, then the largest column distance.

    Save the codebook that you train with, rather than design it again.

    Parameters
    ----------
    classes : int or sequence of labels
    length : int, optional
        The number of columns, and so of learners. By default about 10 log2 k.
    distance : int, optional
        Without a length, find the shortest codebook with this row distance. With one, it is an
        error not to reach it.
    column_distance : int, optional
        A floor, paid for with row distance if need be.
    alphabet : int
        From 3 to 32,768, a q-ary codebook, whose learners each have that many classes. For DNA,
        4 ensures the distance but no GC content and no limit on runs: see `select`.
    density : float
        Below 1, a ternary codebook with at most this share of each column non-zero.
    weight : int, optional
        Give every row exactly this many +1, as a gene panel needs. Distances are then even, and
        the bound is that for this weight.
    balanced : bool
        Make every column split the classes as evenly as their number allows, paying with row
        distance if need be. A ternary column splits the classes that it uses.
    embedding : array-like of shape (n_classes, m), optional
        A vector for each class. Classes with nearby vectors get nearby codewords, which makes the
        columns easier to learn. `distance` is then only a floor; without it one is chosen, and
        ``provenance["distance_floor"]`` records it. A data frame or a mapping is matched by label.
    similarity : array-like of shape (n_classes, n_classes), optional
        In place of `embedding`: larger for classes that are more alike, as in `assign`.
    hierarchy : mapping, optional
        In place of `embedding`: each label's path from the root, such as
        ``{"cat": ("animal", "mammal")}``.
    effort : float
        Scales the work of every search. At 0, only constructions are used.
    time_limit : float, optional
        Seconds after which to stop searching. The result then depends on the machine.
    seed : int or numpy.random.Generator
    n_jobs : int, optional
        Threads; every core by default. The result does not depend on it.
    progress : callable, optional
        Called with a `Progress` as the work goes on.

    Raises
    ------
    ValueError
        If the requests cannot hold together. The message names the nearest that can.
    Interrupted
        On Ctrl-C, holding the best codebook so far.

    See Also
    --------
    extend : Add classes or columns to a codebook that is in use.
    select : Choose among rows that you have.
    discriminant : Build trees of easy splits from training data.
    audit : Measure any codebook against the bounds.
    frontier : List what each step of distance costs in columns.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.
    .. [2] A. E. Brouwer, J. B. Shearer, N. J. A. Sloane and W. D. Smith, "A new table of constant
       weight codes", 1990.
    .. [3] Y. Gong and S. Lazebnik, "Iterative quantization: a Procrustean approach to learning
       binary codes", 2011. The start of a codebook that follows the classes.

    Examples
    --------
    >>> book = design(26, 15)
    >>> book.provenance["row_distance"], book.provenance["is_optimal"]
    (7, True)
    >>> design(100, distance=20).length
    43
    >>> design(140, distance=4, weight=4).length
    16
    """
    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    request = Request.checked(
        classes,
        length,
        distance=distance,
        column_distance=column_distance,
        alphabet=alphabet,
        density=density,
        weight=weight,
        balanced=balanced,
        likeness=Likeness.among(embedding=embedding, similarity=similarity, hierarchy=hierarchy),
    )
    return solve(request, budget)
