"""Ternary codebooks by concatenation: each symbol of a q-ary code becomes one-vs-one columns.

Two different symbols are opposed in exactly one of those columns, so the distance carries over,
and a q-ary code at Plotkin's bound gives a ternary one at the averaging bound.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._generators.algebra.fields import prime_power
from codebooks._generators.assembly.symbols import SymbolPlan, plan_words
from codebooks._generators.classic import one_vs_one
from codebooks._types import Array


@dataclass(frozen=True)
class Concatenation:
    """Entries with at least this distance. They may leave columns for the caller to fill."""

    entries: Array
    distance: int
    name: str


def concatenations(
    n_classes: int,
    length: int,
    support: int,
    field_plans: Callable[[int, int, int], list[SymbolPlan]],
    rng: np.random.Generator,
) -> Iterator[Concatenation]:
    """Yield codes for each of the two smallest fields whose pairs of symbols fit the support.

    `field_plans(order, n_classes, length)` chooses the codes over that field.
    """
    smallest = 2 * n_classes // (support + 1) + 1
    orders = [
        q for q in range(max(3, smallest), min(n_classes, MAX_NARROW_ALPHABET)) if prime_power(q)
    ]
    for order in orders[:2]:
        if not (symbols := length // math.comb(order, 2)):
            return
        for plan in field_plans(order, n_classes, symbols):
            if plan.distance <= 0:
                continue
            unpadded = plan_words(plan, n_classes, rng)[:, : symbols + min(0, plan.surplus)]
            entries = one_vs_one(order).matrix[unpadded].reshape(n_classes, -1)
            loss = _blank_surplus(entries, support, rng)
            _fill_room(entries, support, rng)
            name = f"{plan}; one-vs-one on its symbols"
            yield Concatenation(entries, max(0, plan.distance - loss), name)


def _blank_surplus(entries: Array, support: int, rng: np.random.Generator) -> int:
    """Cut each column down to the support, in place; return the most that two rows can lose."""
    losses = np.zeros(len(entries), dtype=np.int64)
    for index in np.flatnonzero(np.count_nonzero(entries, axis=0) > support):
        rows = rng.permutation(np.flatnonzero(entries[:, index]))
        rows = rows[np.argsort(losses[rows], kind="stable")[: len(rows) - support]]
        entries[rows, index] = 0
        losses[rows] += 1
    return int(np.sort(losses)[-2:].sum())


def _fill_room(entries: Array, support: int, rng: np.random.Generator) -> None:
    """Give what is left of each column's support to the rows that take part least, in place."""
    cover = np.count_nonzero(entries, axis=1)
    for column in entries.T:
        if room := support - np.count_nonzero(column):
            blank = np.flatnonzero(column == 0)
            rows = blank[np.argsort(cover[blank] + rng.random(len(blank)), kind="stable")[:room]]
            negatives = np.clip((len(rows) + column.sum()) // 2, 0, len(rows))
            column[rows] = np.where(np.arange(len(rows)) < negatives, -1, 1)
            cover[rows] += 1
