"""`design`: the best codebook known for a size."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from codebooks._checks.validation import check_count, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._runtime.progress import ProgressCallback
from codebooks._types import Classes, Seed
from codebooks.search._design.dispatch import maximise_columns, maximise_rows
from codebooks.search._design.refusals import (
    checked_length,
    checked_space,
    refuse_impossible,
    refuse_shortfall,
    refuse_without_lengths,
)
from codebooks.search._design.shortest import is_planned, shortest, usual_length, usual_run
from codebooks.search._engines.run import Budget, Run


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
        From 3 to 32,768, a q-ary codebook, whose learners each have that many classes.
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
    n_classes, labels = resolve_classes(classes)
    space = checked_space(n_classes, alphabet, density, weight, balanced)
    budget = Budget.checked(effort, time_limit, seed, n_jobs, progress)
    floor = (
        1 if column_distance is None else max(1, check_count("column_distance", column_distance, 0))
    )
    distance = None if distance is None else check_count("distance", distance)
    length = None if length is None else checked_length(space, length)
    refuse_without_lengths(space)
    likeness: dict[str, Any] = {
        "embedding": embedding,
        "similarity": similarity,
        "hierarchy": hierarchy,
    }
    if any(given is not None for given in likeness.values()):
        from codebooks.search._likeness.follow import follow

        return follow(
            space, length, budget, labels, distance=distance, column_distance=floor, **likeness
        )
    if length is None and distance is None and is_planned(space):
        length = space.check_length(usual_length(space))
    if length is not None:
        run = Run(space, length, budget, floor)
        refuse_impossible(run, distance or 1)
    elif distance is not None:
        run = shortest(space, distance, budget, floor, labels)
    else:
        run = usual_run(space, budget, floor, labels)
    with run.interruptible("design", labels):
        # The hunt for a length spends little on a construction's columns: give it another turn.
        if length is not None or is_planned(space):
            maximise_rows(run)
        maximise_columns(run)
    refuse_shortfall(run, distance or 1)
    return run.codebook("design", labels)
