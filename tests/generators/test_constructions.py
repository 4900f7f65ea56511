import math

import galois
import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._codebook.space import Space
from codebooks._distance.transform import span
from codebooks._generators import random_codes
from codebooks._generators.algebra import cyclic, linear
from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.hadamard_matrices import constructions
from codebooks._generators.families import (
    bch,
    concatenated,
    conference,
    field_codes,
    hadamard,
    kerdock,
    single_error,
)
from codebooks.search._constructions.even_words import evened

RNG = np.random.default_rng(0)


def test_every_hadamard_order():
    for order in (2, *range(4, 265, 4)):
        assert constructions(order), order
        for name, build in constructions(order).items():
            matrix = build().astype(float)
            assert (np.abs(matrix) == 1).all()
            assert np.array_equal(matrix @ matrix.T, order * np.eye(order)), (order, name)


@pytest.mark.parametrize("n_classes", [13, 18, 23, 30, 47])
def test_juxtaposed_hadamard_codes_meet_plotkins_bound(n_classes):
    for length in range(n_classes, 4 * n_classes, 7):
        book = cb.hadamard(n_classes, length)
        assert naive.row_distance(book.matrix) == cb.upper_bound(n_classes, length).value
        assert naive.is_trainable(book)


@pytest.mark.parametrize(
    ("family", "n_classes", "longest"),
    [
        (hadamard, 10, 40),
        (conference, 36, 30),
        (conference, 52, 30),
        (single_error, 20, 12),
        (kerdock, 40, 20),
        (kerdock, 300, 70),
        (kerdock, 5000, 70),
        (bch, 10, 70),
        (bch, 1000, 260),
        (concatenated, 200, 100),
    ],
)
def test_each_block_keeps_its_promise(family, n_classes, longest):
    blocks = list(family.blocks(n_classes, longest))
    assert blocks
    for block in blocks:
        code = block.build(RNG)
        assert code.size >= block.size >= n_classes
        words = code.words(RNG.choice(code.size, min(code.size, 10_000), replace=False))
        assert words.shape[1] == block.length
        assert cb.row_distance(words) >= block.distance, block


@pytest.mark.parametrize(
    ("family", "length", "size", "distance"),
    [
        (single_error, 10, 40, 4),
        (single_error, 12, 144, 4),
        (conference, 9, 20, 4),
        (kerdock, 16, 256, 6),
        (kerdock, 20, 2048, 6),
        (kerdock, 64, 4096, 28),
        (kerdock, 256, 65536, 120),
    ],
)
def test_famous_nonlinear_codes(family, length, size, distance):
    block = next(
        b for b in family.blocks(size, length) if (b.length, b.distance) == (length, distance)
    )
    assert cb.row_distance(block.build(RNG).words(np.arange(size))) == distance


@pytest.mark.parametrize("degree", [4, 6])
def test_bch_polynomials_match_galois(degree):
    length = 2**degree - 1
    extension = galois.GF(2**degree, irreducible_poly=galois.conway_poly(2, degree))
    for dimension, nonzeros, designed in list(cyclic.bch_chain(degree))[:-1]:
        oracle = galois.BCH(length, d=designed, extension_field=extension)
        assert oracle.k == dimension
        assert (
            cyclic.cyclic_code(length, nonzeros, 1)[0].tolist()
            == oracle.generator_poly.coeffs.tolist()
        )


def test_golay_code_has_its_weight_distribution():
    weights = np.bincount(
        linear.binary_weights(linear.extended(cyclic.cyclic_code(23, (0, 1), 12)))
    )
    assert weights[[0, 8, 12, 16, 24]].tolist() == [1, 759, 2576, 759, 1]


@pytest.mark.parametrize(
    ("order", "length", "twist"), [(3, 10, 2), (4, 21, 3), (8, 9, 1), (9, 10, 4), (64, 13, 1)]
)
def test_minimal_polynomials_factor_x_to_the_n_minus_a(order, length, twist):
    period, arithmetic = length * twist, field(order)
    leaders = [c[0] for c in cyclic.cyclotomic_cosets(period, order) if c[0] % twist == 1 % twist]
    product = cyclic.multiply((cyclic.minimal_polynomial(period, e, order) for e in leaders), order)
    assert product[1:] == (0,) * (length - 1) + (1,)
    logarithm = arithmetic.logs[arithmetic.negatives[product[0]]]
    assert (order - 1) // math.gcd(logarithm, order - 1) == twist


@pytest.mark.parametrize("order", [2, 4, 7, 8, 9, 25, 27, 32])
def test_field_axioms(order):
    arithmetic, (a, b, c) = field(order), np.indices((order,) * 3)
    add, times = arithmetic.add, arithmetic.multiply
    assert (times(a, add(b, c)) == add(times(a, b), times(a, c))).all()
    assert (add(add(a, b), b, -1) == a).all()
    assert sorted(arithmetic.powers) == list(range(1, order))


@pytest.mark.parametrize(
    ("order", "dimension"), [(3, 2), (3, 5), (4, 3), (5, 4), (8, 3), (9, 3), (11, 2)]
)
def test_field_codes_keep_their_promise(order, dimension):
    for code in field_codes.blocks(order, dimension, 100):
        words = code.build(RNG).words()[1:]
        assert words.shape[1] == code.length
        assert np.count_nonzero(words, axis=1).min() >= code.distance, code


def test_evening_changes_no_more_than_it_must():
    entries = np.repeat(np.arange(4, dtype=np.int16), [6, 3, 2, 1])[:, None]
    column = evened(entries, Space(len(entries), 3), RNG)[:, 0]
    assert np.bincount(column).tolist() == [4, 4, 4]
    assert np.count_nonzero(column != entries[:, 0]) == 3


def parameters(rows):
    return rows.shape[1], len(rows), int(span(rows)[1:].sum(axis=1).min())


def test_rules_give_the_textbook_parameters():
    first_order, hexacode = linear.reed_muller(1, 4), linear.reed_solomon(3, 4)
    assert parameters(first_order) == (16, 5, linear.binary_distance(first_order)) == (16, 5, 8)
    assert parameters(first_order[:, 1:]) == (15, 5, 7)
    assert parameters(linear.extended(first_order[:, 1:])) == (16, 5, 8)
    assert parameters(linear.subcode(first_order, first_order[:, 5])) == (15, 4, 8)
    assert parameters(linear.concatenated(hexacode, linear.simplex(2), 4)) == (18, 6, 8)


def test_our_conway_polynomials_are_those_of_galois():
    from galois._databases import ConwayPolyDatabase  # conway_poly compiles for each prime

    for prime, numbers in cyclic._CONWAY.items():
        for degree in range(1, len(numbers) + 1):
            terms = dict(zip(*ConwayPolyDatabase().fetch(prime, degree), strict=True))
            expected = tuple(terms.get(power, 0) for power in range(degree + 1))
            assert cyclic.conway_polynomial(prime, degree) == expected


@pytest.mark.parametrize("k", [3, 4, 6])
def test_classic_designs_match_matlabs_table(k):
    lengths_and_distances = {
        cb.one_vs_all: (k, 2),
        cb.one_vs_one: (math.comb(k, 2), 1),
        cb.ordinal: (k - 1, 1),
        cb.exhaustive: (2 ** (k - 1) - 1, 2 ** (k - 2)),
        cb.ternary_complete: ((3**k - 2 ** (k + 1) + 1) // 2, 3 ** (k - 2)),
    }
    for make, expected in lengths_and_distances.items():
        book = make(k)
        assert (book.length, naive.row_distance(book.matrix, book.kind)) == expected


@pytest.mark.parametrize("make", [cb.random_dense, cb.random_sparse])
def test_the_kernel_picks_the_draw_that_numpy_does(make, monkeypatch):
    monkeypatch.setattr(random_codes, "repays_numba", lambda *_: False)
    plain = make(30, 70, trials=1200)
    monkeypatch.setattr(random_codes, "repays_numba", lambda *_: True)
    assert make(30, 70, trials=1200) == plain


def test_random_codes_follow_the_rule():
    dense, sparse = cb.random_dense(100, trials=5), cb.random_sparse(100, trials=5)
    assert (dense.length, sparse.length) == (67, 100)
    assert abs(dense.matrix.mean()) < 0.05
    assert np.bincount(sparse.matrix.ravel() + 1) / 10_000 == pytest.approx(
        [0.25, 0.5, 0.25], abs=0.02
    )
    assert cb.row_distance(cb.random_dense(100)) > cb.row_distance(dense)
    assert dense == cb.random_dense(100, trials=5, seed=np.random.default_rng(0))
    assert dense != cb.random_dense(100, trials=5, seed=1)
    with pytest.raises(ValueError, match="none of 10 draws"):
        cb.random_dense(1000, 10, trials=10)
