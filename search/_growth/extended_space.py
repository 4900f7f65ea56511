"""What an extended codebook keeps of the old one: its alphabet, density, weight and balance."""

import math
from dataclasses import replace

import numpy as np

from codebooks._bounds.rows import separated_pairs
from codebooks._checks.validation import check_count
from codebooks._codebook.codebook import Codebook
from codebooks._codebook.space import Space
from codebooks._distance.pairs import least_distance


def extended_space(
    book: Codebook,
    added: int,
    columns: int,
    weight: int | None,
    balanced: bool | None,
    is_guided: bool,
) -> Space:
    """`is_guided` says that scores or confusions will choose the new entries."""
    if weight is None:
        weight = bool(_has_weight_to_keep(book, added, columns, is_guided))
    support = _support(book, added, columns) if book.kind == "ternary" else None
    space = Space(book.n_classes + added, book.alphabet, support)
    return replace(
        space, weight=_weight(book, added, columns, weight), balanced=_is_balanced(book, balanced)
    )


def _support(book: Codebook, added: int, columns: int) -> int:
    """Keep the share of the fullest column, unless the new classes could not be opposed."""
    used, k = np.count_nonzero(book.matrix, axis=0), book.n_classes + added
    support = max(2, -(-int(used.max()) * k // book.n_classes))
    # Each pair of new classes is to have at least half the distance that the old ones have.
    needed = math.comb(added, 2) * max(1, -(-least_distance(book.matrix, book.kind) // 2))
    sizes, counts = np.unique(np.append(used, np.zeros(columns, dtype=int)), return_counts=True)

    def opposed(support: int) -> int:
        return int(
            counts @ [separated_pairs(min(added, support - size)) for size in sizes.tolist()]
        )

    def has_room(support: int) -> bool:
        fewest = Space(k, support=support).fewest_columns
        return opposed(support) >= needed and fewest <= book.length + columns

    while not has_room(support) and support < used.max() + added:
        support += 1
    return support


def _is_balanced(book: Codebook, balanced: bool | None) -> bool:
    if balanced is not None and not isinstance(balanced, bool | np.bool_):
        raise TypeError(f"balanced must be True, False or None, not {balanced!r}")
    if not (book.provenance.get("balanced") if balanced is None else balanced):
        return False
    support = book.n_classes if book.kind == "ternary" else None
    is_even = Space(book.n_classes, book.alphabet, support, balanced=True).admits(book.matrix)
    if balanced and not is_even:
        raise ValueError(
            "balanced=True cannot hold: some of this codebook's columns are uneven, and extend "
            "keeps every entry. Leave it out, or start again with design(..., balanced=True)"
        )
    return is_even


def _has_weight_to_keep(book: Codebook, added: int, columns: int, is_guided: bool) -> bool:
    """Rows that share a weight keep it, unless it is known to be a mere side effect."""
    weights, n, record = (book.matrix > 0).sum(axis=1), book.length, book.provenance
    if book.kind != "binary" or np.ptp(weights):
        return False
    if "weight" in record:
        return True
    if weights[0] in (1, n - 1):
        # One against all can stay so only with a column for each class.
        return book.n_classes + added == n + columns and not is_guided and weights[0] == 1
    # Our own codes with few rows have about half ones, and sometimes all rows have as many.
    is_like_hadamard = book.n_classes <= 2 * n and (n - 2 * weights[0]) ** 2 <= n
    is_ours = record.get("method", "select") != "select"
    # A file does not say who made it, but scores and confusions come from a classifier.
    return not (is_like_hadamard and (is_ours or is_guided))


def _weight(book: Codebook, added: int, columns: int, weight: int) -> int | None:
    if weight is False:
        return None
    weights = (book.matrix > 0).sum(axis=1)
    lightest, heaviest = int(weights.min()), int(weights.max())
    if book.kind != "binary":
        raise ValueError(f"weight={weight} needs a binary codebook, not a {book.kind} one")
    wanted = heaviest if weight is True else check_count("weight", weight)
    if not heaviest <= wanted <= lightest + columns:
        have = f"{lightest} to {heaviest}" if lightest < heaviest else f"{lightest}"
        advice = f"pass weight={min(max(wanted, heaviest), lightest + columns)}"
        if heaviest - lightest > columns:
            advice = f"leave out the weight, or add at least {heaviest - lightest} columns"
        raise ValueError(
            f"weight={weight} cannot hold: the rows have {have} ones, and extend keeps every "
            f"entry and adds {columns} columns. Instead, {advice}"
        )
    if columns and not added and lightest == heaviest and wanted - lightest in (0, columns):
        gained = min(max(1, round(columns * lightest / book.length)), columns - 1)
        advice = (
            f"weight={lightest + gained}" if gained else "columns=2 or more with a larger weight"
        )
        raise ValueError(
            f"columns={columns} and weight={wanted} cannot hold together: the new columns would "
            f"be constant. Pass {advice}, or weight=False to let the weights differ"
        )
    return wanted
