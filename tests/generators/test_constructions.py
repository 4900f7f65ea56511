import math

import galois
import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._distance.low_rank import span
from codebooks._generators.algebra import cyclic
from codebooks._generators.algebra.field_codes import bch_code, concatenate, encode, field_codes
from codebooks._generators.algebra.fields import field
from codebooks._generators.algebra.hadamard_matrices import constructions
from codebooks._generators.algebra.linear import LinearCode, reed_muller
from codebooks._generators.families import (
    bch,
    concatenated,
    conference,
    hadamard,
    kerdock,
    q_ary,
    single_error,
)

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
        assert bch_code(2, length, nonzeros, 1)[0].tolist() == oracle.generator_poly.coeffs.tolist()


def test_golay_code_has_its_weight_distribution():
    weights = np.bincount(LinearCode.from_rows(bch_code(2, 23, (0, 1), 12)).extended().weights())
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
    for code in field_codes(order, dimension, 100):
        words = encode(field(order), code.generator(), np.arange(1, order**dimension))
        assert words.shape[1] == code.length
        assert np.count_nonzero(words, axis=1).min() >= code.distance, code


def test_evening_changes_no_more_than_it_must():
    entries = np.repeat(np.arange(4, dtype=np.int16), [6, 3, 2, 1])[:, None]
    column = q_ary.evened(entries, 3, RNG)[:, 0]
    assert np.bincount(column).tolist() == [4, 4, 4]
    assert np.count_nonzero(column != entries[:, 0]) == 3


def parameters(code):
    return len(code), code.dimension, int(span(code.rows)[1:].sum(axis=1).min())


def test_rules_give_the_textbook_parameters():
    first_order, simplex = reed_muller(1, 4), LinearCode(range(1, 4), 2)
    lightest = int((first_order.weights() == 8).argmax())
    hexacode = next(iter(field_codes(4, 3, 6))).generator()
    assert parameters(first_order) == (16, 5, first_order.distance) == (16, 5, 8)
    assert parameters(first_order.punctured()) == (15, 5, 7)
    assert parameters(first_order.punctured().extended()) == (16, 5, 8)
    assert parameters(first_order.subcode(int(first_order.columns[5]))) == (15, 4, 8)
    assert parameters(first_order.residual(lightest)) == (8, 4, 4)
    assert parameters(first_order.with_tail(first_order)) == (32, 5, 16)
    assert parameters(reed_muller(2, 3).plotkin_sum(reed_muller(1, 3))) == (16, 11, 4)
    assert parameters(concatenate(hexacode, simplex)) == (18, 6, 8)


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
