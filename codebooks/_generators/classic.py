"""The fixed designs: Dietterich and Bakiri's exhaustive code, and those of MATLAB's designecoc."""

import math
from collections.abc import Callable

import numpy as np

from codebooks._checks.validation import MAX_LENGTH, check_size, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._generators.assembly.fresh_columns import all_splits
from codebooks._types import Array, Classes


def _fixed_design(method: str, classes: Classes, build: Callable[[int], Array]) -> Codebook:
    n_classes, labels = resolve_classes(classes)
    return Codebook(build(n_classes), labels, provenance={"method": method})


def _check_exponential(method: str, k: int, formula: str, length: Callable[[int], int]) -> None:
    most = max(n for n in range(2, 32) if length(n) <= MAX_LENGTH)
    if k > most:
        size = f"{formula} = {length(k):,}" if k <= 64 else formula
        raise ValueError(
            f"{method} would need {size} columns for {k:,} classes, and the limit is "
            f"{MAX_LENGTH:,} columns ({most} classes): use design({k}) instead"
        )


def exhaustive(classes: Classes) -> Codebook:
    """Return all 2^(k-1) - 1 binary columns, in the order of Dietterich and Bakiri (1995).

    See Also
    --------
    design : Choose fewer columns, for more classes.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.

    Examples
    --------
    >>> exhaustive(3).matrix.tolist()
    [[1, 1, 1], [-1, -1, 1], [-1, 1, -1]]
    """

    def build(k: int) -> Array:
        _check_exponential("exhaustive", k, f"2^{k - 1} - 1", lambda n: 2 ** (n - 1) - 1)
        return all_splits(k)

    return _fixed_design("exhaustive", classes, build)


def one_vs_all(classes: Classes) -> Codebook:
    """Return one column for each class, against the rest. Two classes need only one.

    See Also
    --------
    WeightedOneAgainstAll : Train these columns with importance weights.
    design : The best codebook known for a size.

    Examples
    --------
    >>> one_vs_all(3).matrix.tolist()
    [[1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
    """

    def build(k: int) -> Array:
        check_size(k, k)
        return np.eye(k, k if k > 2 else 1, dtype=bool)

    return _fixed_design("one_vs_all", classes, build)


def one_vs_one(classes: Classes) -> Codebook:
    """Return one ternary column for each pair of classes, with the earlier one positive.

    See Also
    --------
    design : With `density`, fewer columns that also leave classes out.

    Examples
    --------
    >>> one_vs_one(3).matrix.tolist()
    [[1, 1, 0], [-1, 0, 1], [0, -1, -1]]
    """

    def build(k: int) -> Array:
        check_size(k, math.comb(k, 2))
        signs = np.zeros((k, math.comb(k, 2)), dtype=np.int8)
        for rows, sign in zip(np.triu_indices(k, 1), (1, -1), strict=True):
            signs[rows, np.arange(len(rows))] = sign
        return signs

    return _fixed_design("one_vs_one", classes, build)


def ordinal(classes: Classes) -> Codebook:
    """Return k - 1 thresholds for ordered classes: column j is positive above class j.

    See Also
    --------
    design : With `embedding`, a codebook that follows any arrangement of the classes.

    Examples
    --------
    >>> ordinal(3).matrix.tolist()
    [[-1, -1], [1, -1], [1, 1]]
    """

    def build(k: int) -> Array:
        check_size(k, k - 1)
        return np.tri(k, k - 1, -1, dtype=bool)

    return _fixed_design("ordinal", classes, build)


def ternary_complete(classes: Classes) -> Codebook:
    """Return all (3^k - 2^(k+1) + 1)/2 ternary columns that have two sides.

    See Also
    --------
    exhaustive : All the binary columns.

    References
    ----------
    .. [1] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", 2000.

    Examples
    --------
    >>> ternary_complete(3).length
    6
    """

    def build(k: int) -> Array:
        formula = f"(3^{k} - 2^{k + 1} + 1)/2"
        _check_exponential("ternary_complete", k, formula, lambda n: (3**n - 2 ** (n + 1) + 1) // 2)
        signs = np.indices((3,) * k, dtype=np.int8).reshape(k, -1) - 1
        leading = signs[(signs != 0).argmax(axis=0), np.arange(signs.shape[1])]
        return signs[:, (leading > 0) & (signs < 0).any(axis=0)]

    return _fixed_design("ternary_complete", classes, build)
