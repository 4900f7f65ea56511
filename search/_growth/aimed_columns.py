"""New columns for the pairs of classes that are confused.

As in ECOC-ONE (Pujol, Escalera and Radeva, 2008), columns are added one at a time, and each is
aimed at the pairs that still need it most. One column serves many pairs: it is a maximum cut of
the graph of confusions. Symbols are numbered as in `_likeness.floor_kernel`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from codebooks._codebook.codebook import Codebook
from codebooks._codebook.measures import distance_matrix
from codebooks._codebook.space import Space
from codebooks._distance.columns import one_sided, problem_key, transposed
from codebooks._generators.assembly.fresh_columns import make_trainable
from codebooks._types import Array
from codebooks.search._likeness.floor_kernel import LEFT_OUT
from codebooks.search._likeness.symbols import as_entries, symbol_quotas, unseen_variant
from codebooks.search._likeness.tables import read_similarity
from codebooks.search._run import Run

# A column that separates a pair leaves this share of the pair's need.
_LEFT = 0.7
# The pairs with near codewords share this much of the least need, so they only break ties.
_TIE_BREAK = 0.5
# A ternary column holds few classes, so that even a linear learner can fit it. A class joins only
# if one of its pairs has this share of the greatest need.
_MOST_MEMBERS, _WORTH_JOINING = 4, 0.6
_MOST_STARTS, _MOST_SWEEPS = 8, 20
_MILLISECONDS, _WORK_PER_CLASS = 600, 50_000


def aimed_columns(book: Codebook, similarity: Any, run: Run) -> Array:
    """Return the book's entries, with new columns up to the run's length."""
    k, count, rng = book.n_classes, run.length - book.length, run.budget.rng
    space = replace(run.space, alphabet=min(run.space.alphabet, k))
    needs = _needs(read_similarity(similarity, k, book.classes if book.is_labelled else None))
    distances = distance_matrix(book)
    np.fill_diagonal(distances, run.length + 1)  # so that no class counts as near itself
    seen = {problem_key(column, book.kind) for column in transposed(book.matrix)}
    affordable = run.budget.work(_MILLISECONDS) / (_WORK_PER_CLASS * k * count)
    starts = int(np.clip(affordable, 1, max(1, _MOST_STARTS * run.budget.effort)))
    entries = np.pad(book.matrix, ((0, 0), (0, count)))
    for index in range(count):
        has_time = run.report("aiming new columns", index / count)
        weights = _weights(needs, distances)
        room = space
        if space.support and not space.balanced and distances.all():
            room = replace(space, support=min(space.support, _MOST_MEMBERS))
        cuts = [_Cut(weights, room, rng) for _ in range(starts if has_time else 1)]
        column = _best_unseen(cuts, seen, rng)
        seen.add(problem_key(column, book.kind))
        is_apart = column[:, None] * column < 0 if space.support else column[:, None] != column
        np.multiply(needs, _LEFT, out=needs, where=is_apart)
        needs /= needs.max() or 1
        distances += is_apart
        entries[:, book.length + index] = column
    # Where columns are scarce, some may still repeat. The old ones stay, even if they are faulty.
    mended = entries.copy()
    make_trainable(mended, space, rng)
    entries[:, book.length :] = mended[:, book.length :]
    return entries


def _needs(similarity: Array) -> Array:
    """Return how much more alike each pair is than the least alike, from 0 to 1."""
    similarity /= np.abs(similarity).max() or 1
    needs = similarity + similarity.T
    np.fill_diagonal(needs, np.inf)
    needs -= needs.min()
    np.fill_diagonal(needs, 0)
    scaled: Array = (needs / (needs.max() or 1)).astype(np.float32)
    return scaled


def _weights(needs: Array, distances: Array) -> Array:
    """Weigh pairs with one codeword first, then by need, and last by their codewords' nearness."""
    nearness = np.float32(0.5) ** (distances - distances.min()).clip(max=30).astype(np.float32)
    np.fill_diagonal(nearness, 0)
    least_need = max(1e-3, needs.min(initial=1, where=needs > 0))
    weights: Array = needs + nearness * (_TIE_BREAK * least_need / nearness.sum(axis=1).max())
    weights[distances == 0] = 1 + 2 * weights.sum(axis=1).max()
    return weights


def _best_unseen(cuts: list["_Cut"], seen: set[bytes], rng: np.random.Generator) -> Array:
    """Return the best new column; failing that a variant of the best, or else a repeat."""
    space = cuts[0].space
    cuts.sort(key=lambda cut: -cut.weight())
    for cut in cuts:
        column = as_entries(cut.symbols, space)
        is_problem = not one_sided(column[:, None], space.kind)[0]
        if is_problem and problem_key(column, space.kind) not in seen:
            return column
    best = cuts[0]
    costs = -best.values / (np.abs(best.values).mean() or 1)
    return as_entries(unseen_variant(best.symbols, costs, seen, space, rng), space)


class _Cut:
    """A column that no single move or swap improves.

    `values` holds the weight that each class would separate with each symbol, less a constant.
    """

    def __init__(self, weights: Array, space: Space, rng: np.random.Generator) -> None:
        self.weights, self.space = weights, space
        self.fewest, self.most = symbol_quotas(space)
        k, alphabet = space.n_classes, len(self.most)
        self.symbols = np.full(k, -1, dtype=np.int16)
        self.counts, self.values = np.zeros(alphabet, dtype=int), np.zeros((k, alphabet))
        if space.support:
            # Leaving out is worth more than any side to a minor class, and less to the others.
            is_minor = weights.max(axis=1) < _WORTH_JOINING * weights.max()
            self.values[:, LEFT_OUT] = np.where(is_minor, 2 * weights.sum(axis=1).max(), -1)
        self._fill(rng)
        for _ in range(_MOST_SWEEPS):
            held = self.values[np.arange(k), self.symbols]
            restless = rng.permutation(np.flatnonzero(self.values.max(axis=1) > held))
            if not sum(self._improve(row) for row in restless.tolist()):
                break

    def weight(self) -> float:
        return float(self.values[np.arange(len(self.symbols)), self.symbols].sum())

    def _put(self, row: int, symbol: int) -> None:
        if self.symbols[row] >= 0:
            self._count(row, int(self.symbols[row]), -1)
        self.symbols[row] = symbol
        self._count(row, symbol, 1)

    def _count(self, row: int, symbol: int, sign: int) -> None:
        self.counts[symbol] += sign
        if not self.space.support:
            self.values[:, symbol] -= sign * self.weights[row]
        elif symbol != LEFT_OUT:
            self.values[:, 1 - symbol] += sign * self.weights[row]

    def _fill(self, rng: np.random.Generator) -> None:
        """Place the classes of the heaviest pairs first, each where it separates the most."""
        k, heaviest = len(self.symbols), self.weights.max(axis=1)
        order = np.argsort(-heaviest * rng.uniform(0.7, 1, k), kind="stable")
        for first in order.tolist():
            partner = int(self.weights[first].argmax())
            for row in (first, partner):
                if self.symbols[row] >= 0:
                    continue
                values = self.values[row] + 1e-9 * rng.random(len(self.counts))
                lacking = (self.fewest - self.counts).clip(0)
                is_tight = lacking.sum() == k - self.counts.sum()
                is_open = lacking > 0 if is_tight else self.counts < self.most
                self._put(row, int(np.where(is_open, values, -np.inf).argmax()))

    def _improve(self, row: int) -> bool:
        """Move a class to its best symbol, swapping it with another if the quotas need that."""
        old, new = int(self.symbols[row]), int(self.values[row].argmax())
        gain, moves = self.values[row, new] - self.values[row, old], [(row, new)]
        if self.counts[old] <= self.fewest[old] or self.counts[new] >= self.most[new]:
            holders = np.flatnonzero(self.symbols == new)
            if not len(holders):
                return False
            gains = self.values[holders, old] - self.values[holders, new]
            if not self.space.support or LEFT_OUT not in (old, new):
                # Each move alone would end the pair's own separation, which a swap keeps.
                gains += 2 * self.weights[row, holders]
            gain += gains.max()
            moves.append((int(holders[gains.argmax()]), old))
        if new == old or gain <= 1e-9:
            return False
        for move in moves:
            self._put(*move)
        return True
