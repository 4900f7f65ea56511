import math

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._generators.families import sparse
from codebooks.search._constructions.q_ary import field_plans
from codebooks.search._run import Run


@pytest.mark.parametrize(
    ("size", "rows", "columns"),
    [
        ((10, 15), 8, 4),
        ((10, 20), 10, 3),
        ((12, 24), 12, 4),
        ((20, 44), 22, 6),
        ((26, 15), 7, 11),
        ((26, 47), 24, 8),
        ((50, 59), 30, 21),
        ((100, 67), 33, 40),
        ((100, 127), 64, 42),
    ],
)
def test_rows_and_columns_together(size, rows, columns):
    book = cb.design(*size)
    assert naive.row_distance(book.matrix) == book.provenance["row_distance"] == rows
    assert naive.column_distance(book.matrix) == book.provenance["column_distance"] >= columns
    assert book.provenance["is_optimal"]
    assert cb.audit(book).is_optimal


@pytest.mark.parametrize("order", [20, 52, 100, 172])
def test_a_square_of_a_hadamard_order_has_orthogonal_rows_and_columns(order):
    signs = cb.design(order, order, effort=0.05).matrix.astype(int)
    assert (signs @ signs.T == order * np.eye(order)).all()
    assert np.abs(signs.sum(axis=0)).max() < order / 2


@pytest.mark.parametrize(("n_classes", "first"), [(1500, 273), (600, 254)])
def test_one_more_column_never_lowers_the_distance_past_the_catalogue(n_classes, first):
    books = [cb.design(n_classes, first + more, effort=0.1) for more in range(7)]
    distances = [cb.row_distance(book) for book in books]
    assert distances == sorted(distances)


def test_a_parity_column_that_would_repeat_is_paid_for_with_spare_words():
    book, declined = cb.design(600, 230, effort=0), cb.design(600, 230, column_distance=2, effort=0)
    assert (naive.row_distance(book.matrix), cb.column_distance(book)) == (112, 1)
    assert naive.is_trainable(book)
    assert cb.column_distance(declined) > 200


def test_a_shortened_code_that_would_repeat_a_column_is_paid_for_in_the_same_way():
    # Shortening the [192, 14, 88] code makes two columns equal. Grassl's table has [191, 13, 88].
    book = cb.design(5000, 191, effort=0)
    assert cb.row_distance(book) == book.provenance["row_distance"] == 88
    assert cb.column_distance(book) > 0


def test_gupta_and_amins_sizes_are_optimal():
    reports = [cb.audit(cb.design(k, 2 * k, effort=0.1)) for k in range(10, 18)]
    assert [report.row_distance for report in reports] == [10, 12, 12, 14, 14, 16, 16, 18]
    assert all(report.is_optimal and report.is_trainable for report in reports)


@pytest.mark.parametrize("n_classes", [2, 3, 4, 5, 6])
def test_few_classes_are_proven_optimal_at_every_length(n_classes):
    for length in range(math.ceil(math.log2(n_classes)), 2 ** (n_classes - 1)):
        book = cb.design(n_classes, length, effort=0.1)
        assert naive.is_trainable(book)
        assert naive.row_distance(book.matrix) == book.provenance["upper_bound"]


@pytest.mark.parametrize(
    ("size", "distance"),
    [((1000, 400), 192), ((50, 700), 356), ((70_000, 64), 24), ((140_000, 40), 8)],
)
def test_sizes_outside_the_catalogue(size, distance):
    book = cb.design(*size, effort=0.2)
    assert cb.row_distance(book) >= book.provenance["row_distance"] >= distance
    assert cb.column_distance(book) == book.provenance["column_distance"] > 0


@pytest.mark.parametrize("options", [{}, {"density": 0.5}, {"alphabet": 6}])
def test_the_seed_alone_decides_the_result(options):
    first, second, other = (
        cb.design(45, 38, effort=0.1, seed=seed, n_jobs=n_jobs, **options)
        for seed, n_jobs in ((3, 1), (3, 4), (4, 1))
    )
    assert first == second != other


@pytest.mark.parametrize(
    ("n_classes", "distance", "length"), [(100, 20, 43), (1000, 16, 40), (6, 9, 17)]
)
def test_shortest_length_for_a_distance(n_classes, distance, length):
    book = cb.design(n_classes, distance=distance, effort=0.2)
    assert (book.length, naive.row_distance(book.matrix)) == (length, distance)


def test_frontier_matches_the_published_table():
    # A(n, d) >= 100 first holds at these lengths (Brouwer's table of binary codes).
    points = cb.frontier(100, 8, effort=0.05)
    assert [point.length for point in points] == [7, 8, 11, 12, 14, 15, 18, 19]
    assert all(point.shortest_possible <= point.length for point in points)
    assert points[0].is_optimal


@pytest.mark.parametrize("n_classes", [10, 26, 100, 3000])
def test_default_length_wastes_no_column(n_classes):
    book = cb.design(n_classes, effort=0.2)
    assert book.length == pytest.approx(10 * math.log2(n_classes), rel=0.13)
    assert cb.row_distance(cb.design(n_classes, book.length - 1, effort=0.2)) < cb.row_distance(
        book
    )


def test_a_column_floor_is_paid_for_in_rows():
    free, floored = cb.design(10, 18), cb.design(10, 18, column_distance=3)
    assert (cb.row_distance(free), cb.column_distance(free)) == (10, 2)
    assert naive.column_distance(floored.matrix) >= 3
    assert 8 <= naive.row_distance(floored.matrix) < 10


def test_a_column_floor_on_symbols():
    book = cb.design(12, 9, alphabet=3, column_distance=5)
    assert naive.column_distance(book.matrix, "q-ary") >= 5


@pytest.mark.parametrize(("size", "distance"), [((10, 50), 6), ((26, 71), 8), ((100, 100), 10)])
def test_sparse(size, distance):
    entries = cb.design(*size, density=0.5).matrix
    assert naive.row_distance(entries, "ternary") >= distance
    assert np.count_nonzero(entries, axis=0).max() <= size[0] // 2
    assert np.ptp(np.count_nonzero(entries, axis=1)) <= 2


@pytest.mark.parametrize(("size", "density"), [((64, 126), 0.5), ((25, 60), 0.4), ((49, 168), 0.3)])
def test_concatenation_meets_the_averaging_bound(size, density):
    entries = cb.design(*size, density=density, effort=0).matrix
    support = int(size[0] * density)
    mean = size[1] * (support**2 // 4) / math.comb(size[0], 2)
    assert naive.row_distance(entries, "ternary") == int(mean)


@pytest.mark.parametrize("seed", range(12))
def test_concatenation_keeps_its_guarantee_and_its_density(seed):
    rng = np.random.default_rng(seed)
    n_classes, length = int(rng.integers(20, 150)), int(rng.integers(120, 260))
    support = int(n_classes * rng.uniform(0.3, 0.8))
    codes = list(sparse.concatenations(n_classes, length, support, field_plans, rng))
    assert codes
    for code in codes:
        assert naive.row_distance(code.entries, "ternary") >= code.distance
        assert np.count_nonzero(code.entries, axis=0).max() <= support


@pytest.mark.parametrize(
    ("size", "distance"),
    [((26, 8), 7), ((82, 8), 6), ((100, 12), 10), ((1000, 112), 92)],
)
def test_q_ary(size, distance):
    entries = cb.design(*size, alphabet=10, effort=0.3).matrix
    assert naive.row_distance(entries) >= distance
    assert all(np.ptp(np.bincount(column, minlength=10)) <= 1 for column in entries.T)


def test_ten_symbols_borrow_from_the_field_of_eleven():
    entries = cb.design(300, 12, alphabet=10, effort=0).matrix
    assert (naive.row_distance(entries), entries.max()) == (10, 9)


def test_fewest_q_ary_fits():
    # Singleton's bound: 81 words at distance 7 need 8 columns, and Reed-Solomon codes meet it.
    assert cb.design(81, distance=7, alphabet=9).length == 8


def test_a_time_limit_is_recorded():
    book = cb.design(70, 45, effort=1e4, time_limit=0.05)
    assert book.provenance["time_limit_fired"]
    assert naive.is_trainable(book)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"length": 15, "distance": 9}, "the most is 8"),
        ({"length": 15, "column_distance": 5}, "the most is 4"),
        ({"distance": 300}, "511 columns, which give at most 256"),
        ({"length": 20, "density": 0.2}, "the minimum is 45"),
        ({"alphabet": 1}, "at least 2"),
        ({"effort": -1}, "effort must be finite"),
        ({"time_limit": "1"}, "time_limit must be a number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"progress": True}, "progress must be a function"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.design(10, **arguments)


@pytest.mark.parametrize("options", [{}, {"density": 0.5}, {"weight": 9}, {"balanced": True}])
def test_ctrl_c_at_the_first_length_tried_keeps_a_codebook(options, monkeypatch):
    offer = Run.offer

    def interrupted(run, candidate):
        if offer(run, candidate):
            raise KeyboardInterrupt

    monkeypatch.setattr(Run, "offer", interrupted)
    with pytest.raises(cb.Interrupted) as caught:
        cb.design(40, distance=14, **options)
    book = caught.value.codebook
    assert naive.is_trainable(book)
    assert book.provenance["row_distance"] == naive.row_distance(book.matrix, book.kind)
