"""Which classical codes to try, and which rules to apply to a code and where."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from codebooks._generators.algebra import cyclic
from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.projective import ProjectiveSpace
from codebooks._runtime.jit import kernel, popcount
from codebooks._types import Array
from codebooks.search._catalogue.store import Entry
from hunt.linear import rules
from hunt.linear.factors import constacyclic_factors
from hunt.linear.spaces import projective_space
from hunt.linear.table import LinearTable
from hunt.origins import Effort, Found, loaded, made

_LIGHTEST_WATCHED = 256
_MOST_LIFT = 12


def simple_codes(table: LinearTable) -> Iterator[Found]:
    q = table.alphabet
    for dimension in range(1, table.largest + 1):
        yield made(rules.single_check, q, dimension) if dimension > 1 else made(rules.simplex, q, 1)
        if len(projective_space(q, dimension)) <= 2 * table.longest:
            yield made(rules.simplex, q, dimension)
        if 1 < dimension <= q:
            yield made(rules.reed_solomon, q, dimension)
    for variables in range(1, 9) if q == 2 else []:
        for order in range(1, variables + 1):
            if sum(math.comb(variables, i) for i in range(order + 1)) <= table.largest:
                yield made(rules.reed_muller, order, variables)
    for prime in rules.RESIDUE_PRIMES if q == 2 else []:
        found = made(rules.quadratic_residue, prime)
        while found.code.dimension > table.largest:
            found = made(rules.shorten, found, 0)
        yield found


def _twists(order: int) -> list[int]:
    return [twist for twist in range(1, order) if (order - 1) % twist == 0]


def _inequivalent_nonzeros(order: int, length: int, twist: int, most: int) -> Iterator[list[int]]:
    """Yield sets of factors of total degree up to `most`, one of each class under multipliers."""
    period = length * twist
    cosets = [c for c in cyclic.cyclotomic_cosets(period, order) if (c[0] - 1) % twist == 0]
    owner = {exponent: index for index, coset in enumerate(cosets) for exponent in coset}
    units = [coset[0] for coset in cosets if math.gcd(coset[0], period) == 1]

    def grow(chosen: list[int], room: int) -> Iterator[list[int]]:
        for index in range(chosen[-1] + 1 if chosen else 0, len(cosets)):
            if len(cosets[index]) <= room:
                grown = [*chosen, index]
                images = (sorted(owner[cosets[i][0] * u % period] for i in grown) for u in units)
                if all(grown <= image for image in images):
                    yield grown
                    yield from grow(grown, room - len(cosets[index]))

    return grow([], most)


def constacyclic_codes(table: LinearTable, most: int | None, effort: Effort) -> Iterator[Found]:
    """Yield every constacyclic code, Golay's and BCH among them, or `most` of each length."""
    q = table.alphabet
    for length, twist in product(range(table.longest, 1, -1), _twists(q)):
        if constacyclic_factors(q, length, twist, rules.MAX_ROOT_DEGREE):
            every = list(_inequivalent_nonzeros(q, length, twist, table.largest))
            for index in effort.rng.permutation(len(every))[:most]:
                nonzeros = effort.rng.permutation(every[index]).tolist()
                yield made(rules.constacyclic, q, length, twist, nonzeros, 0)


def shortened_constacyclic(table: LinearTable, dimension: int, effort: Effort) -> Found:
    """Draw a constacyclic code that may be too large to measure, and shorten it."""
    q, rng = table.alphabet, effort.rng
    while True:
        length, twist = int(rng.integers(dimension + 1, table.longest)), int(rng.choice(_twists(q)))
        factors = constacyclic_factors(q, length, twist, rules.MAX_ROOT_DEGREE)
        wanted, total, nonzeros = dimension + int(rng.choice([0, 0, 1, 2, 4, 8])), 0, []
        for index in rng.permutation(len(factors)).tolist():
            if total + len(factors[index]) - 1 <= wanted:
                nonzeros.append(index)
                total += len(factors[index]) - 1
        if total >= dimension:
            return made(rules.constacyclic, q, length, twist, nonzeros, total - dimension)


def concatenated_codes(table: LinearTable, others: list[Entry]) -> Iterator[Found]:
    """Concatenate Reed-Solomon codes, and the catalogue's over the larger fields."""
    p = table.alphabet
    outers = [loaded(e) for e in others if e.kind != "nonlinear" and e.is_replayable]
    for degree in range(2, 6) if field(p).degree == 1 else []:
        dimensions = range(2, min(p**degree, table.largest // degree) + 1)
        outers += [made(rules.reed_solomon, p**degree, k) for k in dimensions if p**degree <= 32]
    for outer in outers:
        large, code = field(outer.code.alphabet), outer.code
        dimension = code.dimension * field(code.scalars).degree
        if (
            large.prime != p
            or large.degree == 1
            or dimension > table.largest
            or large.degree > dimension
        ):
            continue
        for inner, cut in product(table.corners(large.degree), range(code.distance)):
            length, distance = code.length - cut, (code.distance - cut) * inner.code.distance
            if table.beats(dimension, length * inner.code.length, distance):
                yield made(rules.concatenate, outer, inner, length)


def combined_codes(table: LinearTable, effort: Effort) -> Iterator[Found]:
    """Juxtapose the table's codes, and join them as (u | u + v)."""
    corners = {dimension: table.corners(dimension) for dimension in range(1, table.largest + 1)}
    for dimension, codes in corners.items():
        for left in codes:
            length, distance = left.code.length, left.code.distance
            for right in codes if dimension > 1 else []:
                if table.beats(
                    dimension, length + right.code.length, distance + right.code.distance
                ):
                    yield made(rules.juxtapose, left, right, effort.seed())
            for extra in range(1, table.largest - dimension + 1):
                for right in corners[extra]:
                    reached = min(2 * distance, right.code.distance)
                    fits = right.code.length <= length
                    if fits and table.beats(dimension + extra, 2 * length, reached):
                        yield made(rules.plotkin_sum, left, right)


@kernel
def _least_weights(numbers: Array, weights: Array, order: int, least: Array) -> None:
    """Lower least[first, count] to the weight of each message with that cyclic run of zeros."""
    k = len(least)
    for i in range(len(numbers)):
        used = numbers[i] if order == 2 else 0
        for place in range(0 if order == 2 else k):
            used |= (numbers[i] // order**place % order > 0) << place
        for first in range(k):
            turned = (used | used << k) >> first
            count = popcount((turned & -turned) - 1)
            least[first, count] = min(least[first, count], weights[i])


def lifted_codes(parent: Found, table: LinearTable) -> Iterator[Found]:
    """Try Construction X on the cyclic runs of rows without which the distance is largest."""
    code, k = parent.code, parent.code.dimension
    space, points = rules.points_of(code)
    weights, ceiling = code.length - space.loads(points), code.distance + _MOST_LIFT
    light, least = np.flatnonzero(weights < ceiling), np.full((k, k), ceiling)
    _least_weights(space.numbers[light], weights[light].astype(np.int64), code.alphabet, least)
    inner = np.minimum.accumulate(least[:, ::-1], axis=1)[:, ::-1]
    for count in (1 + np.flatnonzero(np.diff(inner.max(axis=0)))).tolist():
        first = int(inner[:, count].argmax())
        for kept in range(count, 0, -1):
            for tail in table.corners(kept):
                reached = min(int(inner[first, count]), code.distance + tail.code.distance)
                if table.beats(k - count + kept, code.length + tail.code.length, reached):
                    yield made(rules.construction_x, parent, tail, first, count)
                if reached == inner[first, count]:
                    break


def _secants(space: ProjectiveSpace, points: Array) -> Array:
    """Count, for each point of the space, the lines through it and two of these points."""
    vectors, (first, second) = space.vectors(points), np.triu_indices(len(points), 1)
    between = space.field.sums[vectors[first], space.field.products[1:, vectors[second]]]
    return np.bincount(space.points(between.reshape(-1, space.dimension)), minlength=len(space))


def smaller_codes(parent: Found, effort: Effort) -> Iterator[Found]:
    """Yield a code's best shortened, sub- and residual codes."""
    code, rng = parent.code, effort.rng
    if code.dimension < 2 or code.length <= code.dimension:
        return
    space, points = rules.points_of(code)
    loads = space.loads(points)
    lightest = rng.permutation(np.flatnonzero(loads == loads.max()))
    # Passing to a subcode merges two columns if the line through them holds its point.
    merged = _secants(space, points)
    shuffled = rng.permutation(code.length)
    yield made(rules.shorten, parent, int(shuffled[merged[points[shuffled]].argmin()]))
    watched = lightest if code.alphabet == 2 else lightest[:_LIGHTEST_WATCHED]
    survivors = space.loads(watched) + np.where(merged, len(space), 0)
    yield made(rules.subcode, parent, int(survivors.argmin()), 0)
    yield made(rules.residual, parent, int(lightest[0]))
    for shortenings in range(1, min(4, code.dimension - 1)):
        yield made(rules.subcode, parent, int(merged.argmax()), shortenings)
