"""Codebooks of any size from one algebraic family."""

from functools import partial

import numpy as np

from codebooks._bounds.rows import shortest_length
from codebooks._checks.validation import check_size, resolve_classes
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.pairs import least_distance
from codebooks._generators.algebra.column_walk import ColumnWalk
from codebooks._generators.algebra.hadamard_matrices import constructions
from codebooks._generators.assembly.assemble import assemble
from codebooks._generators.assembly.plan import Block, Family, binary_planner
from codebooks._generators.families import bch as bch_family, hadamard as hadamard_family
from codebooks._types import Classes

_ATTEMPTS = 12
_WORK = 20_000_000
_MEASURED_CLASSES = 4096


def bch(classes: Classes, length: int | None = None) -> Codebook:
    """Return a codebook cut from the BCH codes that suit its size best.

    The codes are extended, shortened, punctured or juxtaposed to fit, and the codewords are
    chosen so that no column is constant or repeated.

    Parameters
    ----------
    classes : int or sequence of labels
    length : int, optional
        By default, the length 2^m - 1 nearest to 10 log2 k.

    See Also
    --------
    design : The best codebook known for a size.

    References
    ----------
    .. [1] R. C. Bose and D. K. Ray-Chaudhuri, "On a class of error correcting binary group codes",
       1960.
    .. [2] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995.

    Examples
    --------
    >>> bch(26, 15)
    <Codebook: 26 classes x 15 columns, binary>
    """
    n_classes, labels = resolve_classes(classes)
    if length is None:
        usual = Space(n_classes).default_length()
        length = min((2**m - 1 for m in range(1, 10)), key=lambda n: abs(n - usual))
    return _from_families("bch", [bch_family.blocks], labels or n_classes, n_classes, length)


def hadamard(classes: Classes, length: int | None = None) -> Codebook:
    """Return a codebook made of Hadamard matrices, juxtaposed as Levenshtein (1964) did.

    It is optimal whenever length <= 2 x distance, unless the classes are so few that columns
    would have to repeat. With more than twice as many classes as columns, the columns are
    chosen greedily from Sylvester's matrix.

    Parameters
    ----------
    classes : int or sequence of labels
    length : int, optional
        By default, one less than the order of the smallest matrix with enough rows.

    See Also
    --------
    design : The best codebook known for a size.

    References
    ----------
    .. [1] V. I. Levenshtein, "The application of Hadamard matrices to a problem in coding", 1964.

    Examples
    --------
    >>> hadamard(10)
    <Codebook: 10 classes x 11 columns, binary>
    """
    n_classes, labels = resolve_classes(classes)
    if length is None:
        check_size(n_classes, n_classes - 1)
        length = (
            next(order for order in range(n_classes, 2 * n_classes) if constructions(order)) - 1
        )
    length = Space(n_classes).check_length(length)
    families: list[Family] = [hadamard_family.blocks, partial(_sylvester_columns, length)]
    return _from_families("hadamard", families, labels or n_classes, n_classes, length)


def _sylvester_columns(length: int, n_classes: int, _: int) -> list[Block]:
    if n_classes <= 2 * length:
        return []
    dimension = shortest_length(n_classes)
    walk = ColumnWalk(np.eye(dimension, dtype=np.uint8), np.random.default_rng(0))
    for _ in range(length - dimension):
        walk.add()
    return [Block.of_linear("columns of Sylvester's matrix", walk.generator())]


def _from_families(
    method: str, families: list[Family], classes: Classes, n_classes: int, length: int
) -> Codebook:
    space, rng = Space(n_classes), np.random.default_rng(0)
    length = space.check_length(length)
    planner, tried = binary_planner(families, n_classes, length), []
    is_small = n_classes <= _MEASURED_CLASSES
    for attempt in range(_ATTEMPTS if is_small else 1):
        plan = planner.plan(length, rng if attempt else None)
        signs, distance = assemble(plan, space, rng, _WORK)
        tried.append((least_distance(signs, "binary") if is_small else distance, signs, plan))
        if tried[-1][0] >= plan.distance:
            break
    _, signs, plan = max(tried, key=lambda result: result[0])
    return Codebook(signs, classes, provenance={"method": method, "steps": [str(plan)]})
