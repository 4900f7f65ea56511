"""`design`, `extend` and `audit` for codebooks whose rows share one weight."""

import re

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._codebook.space import Space
from codebooks.search._constructions import power_sums
from codebooks.search._engines.walks.swaps import SwapWalk
from codebooks.search._request import Request
from codebooks.search._run import Budget, Run


def weights(book):
    return set((book.matrix > 0).sum(axis=1).tolist())


@pytest.mark.parametrize(
    ("k", "length", "weight", "distance", "source"),
    [
        (140, 16, 4, 4, "catalogue"),
        (140, 16, 12, 4, "catalogue"),
        (759, 24, 8, 8, "catalogue"),
        (2000, 64, 4, 4, "labels sum to zero"),
        (60, 64, 32, 32, "words of weight 32"),
        (49, 49, 7, 12, "one column for each symbol"),
        (100, 40, 4, 6, "catalogue"),
        (37, 37, 9, 14, "CP-SAT"),
        (37, 37, 28, 14, "CP-SAT"),
        (500, 16, 4, 2, "random words"),
    ],
)
def test_each_source_reaches_an_optimum(k, length, weight, distance, source):
    book = cb.design(k, length, weight=weight, effort=0.3, n_jobs=1)
    assert (weights(book), naive.row_distance(book.matrix)) == ({weight}, distance)
    assert naive.is_trainable(book)
    assert book.provenance["is_optimal"]
    assert source in book.provenance["steps"][0]


def test_a_code_with_lopsided_columns_gives_way_to_one_as_distant():
    book = cb.design(3000, 48, weight=6, effort=0)
    assert naive.row_distance(book.matrix) == 6
    mean_column_distance = 3000 * 6 * 42 / (48 * 47 / 2)
    assert cb.column_distance(book) > 0.9 * mean_column_distance


def test_the_largest_gene_panel():
    book = cb.design(7084, 24, weight=6)
    assert (weights(book), cb.row_distance(book)) == ({6}, 4)


def test_any_size_is_designed_truthfully_or_refused():
    rng, designed = np.random.default_rng(0), 0
    for _ in range(60):
        k, length = int(rng.integers(3, 60)), int(rng.integers(4, 40))
        weight = int(rng.integers(1, length))
        if not Space(k, weight=weight).allows(length):
            with pytest.raises(ValueError, match=r"impossible|no length gives"):
                cb.design(k, length, weight=weight)
            continue
        book = cb.design(k, length, weight=weight, effort=0.01, n_jobs=1)
        assert (weights(book), naive.is_trainable(book)) == ({weight}, True)
        distance = naive.row_distance(book.matrix)
        assert book.provenance["row_distance"] == distance <= book.provenance["upper_bound"]
        designed += 1
    assert designed > 30


def test_threads_do_not_change_the_result():
    one, two = (cb.design(30, 41, weight=9, effort=0.05, n_jobs=n) for n in (1, 2))
    assert one == two


def test_without_a_length_it_finds_the_shortest():
    assert cb.design(140, distance=4, weight=4).length == 16
    assert cb.design(141, distance=4, weight=4).length == 17


@pytest.mark.parametrize(("length", "distance", "weight"), [(40, 4, 5), (32, 6, 7), (37, 8, 9)])
def test_power_sums_keep_their_distance(length, distance, weight):
    run = Run(Request(Space(400, weight=weight), length), Budget.checked(1, None, 0, 1, None))
    words = power_sums.words(length, distance, weight, 1, 400, run)
    assert (len(words), set(words.sum(axis=1))) == (400, {weight})
    assert naive.row_distance(words) >= distance


def test_the_swap_search_keeps_its_tables_true():
    start = cb.design(20, 18, weight=5, effort=0).matrix
    lane = SwapWalk(start, Space(20, weight=5), np.random.default_rng(0), (3, 18))
    lane.aim(10, 9)
    lane.advance(1_000_000)
    assert lane.state.counters[0] > 50
    assert np.array_equal(lane.entries[:3], start[:3])
    fresh = SwapWalk(lane.entries, Space(20, weight=5), np.random.default_rng(0), (0, 0))
    fresh.aim(10, 9)
    for name in ("shared", "row_faults", "apart", "tight", "loads"):
        assert np.array_equal(getattr(lane.state, name), getattr(fresh.state, name)), name
    assert np.array_equal(lane.state.counters[1:], fresh.state.counters[1:])


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"classes": 141, "length": 16, "weight": 4, "distance": 4}, r"the most is 2 \(Johnson\)"),
        ({"classes": 2000, "length": 16, "weight": 4}, "too few different codewords"),
        ({"classes": 140, "length": 16, "weight": 16}, "more columns than ones"),
        ({"classes": 140, "length": 16, "weight": 4, "balanced": True}, "half of all the entries"),
        ({"classes": 140, "weight": 4, "balanced": True}, "no length"),
        ({"classes": 10, "length": 40, "weight": 2}, "too few different columns"),
        ({"classes": 6, "length": 15, "balanced": True}, "too few different columns"),
    ],
)
def test_a_refusal_gives_its_cause_and_advice_that_works(request_, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        cb.design(**request_)
    assert "\n" not in str(caught.value)
    advice = re.findall(r"(length|weight)=(\d+)", str(caught.value).rpartition(". ")[2])
    assert advice
    for name, value in advice:
        assert naive.is_trainable(cb.design(**request_ | {name: int(value)}, effort=0.02))


@pytest.mark.parametrize("other", [{"alphabet": 3}, {"density": 0.5}])
def test_only_a_binary_codebook_has_a_weight(other):
    for call in (cb.design, cb.upper_bound):
        with pytest.raises(ValueError, match=f"weight=4 and {next(iter(other))}"):
            call(40, 16, weight=4, **other)


@pytest.mark.parametrize(
    ("k", "added", "length", "weight"), [(100, 40, 16, 4), (500, 259, 24, 8), (900, 100, 64, 4)]
)
def test_a_design_leaves_room_for_blank_words(k, added, length, weight):
    book = cb.design(k, length, weight=weight, effort=0.1)
    grown = cb.extend(book, classes=added, effort=0.1)
    assert np.array_equal(grown.matrix[:k], book.matrix)
    assert weights(grown) == {weight}
    assert naive.row_distance(grown.matrix) == naive.row_distance(book.matrix)


@pytest.mark.parametrize(
    ("k", "added", "length", "weight"),
    [(110, 30, 16, 4), (100, 10, 16, 12), (11, 3, 8, 4), (20, 9, 16, 8), (30, 6, 9, 2)],
)
def test_a_panel_from_a_file_keeps_its_weight(k, added, length, weight, tmp_path):
    designed = cb.design(k, length, weight=weight, effort=0).matrix
    shuffled = designed[:, np.random.default_rng(0).permutation(length)]
    cb.save(cb.Codebook(shuffled), tmp_path / "panel.csv")
    panel = cb.load(tmp_path / "panel.csv")
    grown = cb.extend(panel, classes=added, effort=0.1)
    assert weights(grown) == {weight}
    assert naive.row_distance(grown.matrix) == naive.row_distance(designed)
    assert weights(cb.extend(panel, classes=added + 3, weight=False, effort=0.01)) != {weight}
    with pytest.raises(ValueError, match="or weight=False to let the weights differ"):
        cb.extend(panel, columns=4)


def test_a_full_panel_keeps_its_weight_and_says_what_that_cost():
    panel = cb.design(14, 8, weight=4).matrix
    with pytest.warns(UserWarning, match="fell from 4 to 2"):
        assert weights(cb.extend(panel, classes=2, effort=0.01)) == {4}


@pytest.mark.parametrize("book", [cb.one_vs_all(6), np.eye(6)])
def test_one_against_all_stays_so_only_with_a_column_for_each_new_class(book):
    assert weights(cb.extend(book, classes=2, columns=2, effort=0.01)) == {1}
    assert naive.row_distance(cb.extend(book, classes=2, effort=0.01).matrix) == 2
    assert naive.row_distance(cb.extend(book, columns=6, effort=0.1).matrix) >= 5
    assert cb.extend(book, columns=2, similarity=np.eye(6)[::-1]).length == 8


def test_a_weight_that_nobody_asked_for_binds_no_extension():
    rows = cb.hadamard(16, 15).matrix
    signs = (rows * rows[0])[1:11]  # every row has seven ones
    made_here = cb.Codebook(signs, provenance={"method": "hadamard"})
    assert cb.row_distance(cb.extend(made_here, classes=6)) == 8
    # A file forgets its origin, so a design shares a weight only if it was asked to.
    assert all(len(weights(cb.design(4, 7 - seed % 3, seed=seed))) > 1 for seed in range(30))


def test_new_columns_need_a_larger_weight_or_none():
    book = cb.design(100, 16, weight=4)
    with pytest.raises(ValueError, match=r"new columns would be constant\. Pass weight=6"):
        cb.extend(book, columns=8)
    for weight, expected in ((6, {6}), (False, None)):
        grown = cb.extend(book, columns=8, weight=weight, effort=0.05)
        assert np.array_equal(grown.matrix[:, :16], book.matrix)
        assert naive.is_trainable(grown)
        assert grown.provenance.get("weight") == (weight or None)
        assert expected is None or weights(grown) == expected
    with pytest.raises(ValueError, match="the rows have 1 to 3 ones"):
        cb.extend([[1, 0, 0], [1, 1, 0], [1, 1, 1]], classes=1, weight=True)


def test_the_audit_compares_a_panel_with_its_own_bound_and_with_design():
    best = cb.audit(cb.design(140, 16, weight=4))
    assert (best.row_weights, best.weight_bound, best.design_distance) == ((4, 4), 4, None)
    assert best.is_optimal_for_weight
    assert not best.is_optimal
    poor = cb.audit(cb.design(500, 16, weight=4).matrix[:140])
    assert (poor.row_distance, poor.weight_bound, poor.design_distance) == (2, 4, 4)
    assert not poor.to_dict()["is_optimal_for_weight"]
    assert "4 at weight 4, which is 2 more" in str(poor)
    mixed = cb.audit([[1, 0, 0], [1, 1, 0], [0, 1, 1]])
    assert (mixed.row_weights, mixed.weight_bound) == ((1, 2), None)


def test_design_gives_what_the_audit_says():
    rng, promised = np.random.default_rng(1), 0
    for _ in range(30):
        k, length = int(rng.integers(8, 200)), int(rng.integers(12, 33))
        for weight in (None, int(rng.integers(4, 9))):
            ones = weight or rng.integers(1, length, size=(k, 1))
            bits = rng.permuted(np.broadcast_to(np.arange(length) < ones, (k, length)), axis=1)
            if (said := cb.audit(bits).design_distance) is not None:
                assert cb.row_distance(cb.design(k, length, weight=weight, effort=0)) >= said
                promised += 1
    assert promised > 40


@pytest.mark.parametrize(
    ("k", "length", "weight", "distance"),
    [(100_000, 64, 32, 16), (30_000, 128, 48, 48), (40_000, 48, 27, 12), (5000, 500, 200, 202)],
)
def test_large_codes_reach_what_their_sources_promise(k, length, weight, distance):
    book = cb.design(k, length, weight=weight, effort=0)
    assert weights(book) == {weight}
    assert cb.row_distance(book) >= book.provenance["row_distance"] >= distance
    assert np.ptp((book.matrix > 0).sum(axis=0)) < k / 10


@pytest.mark.parametrize(("length", "weight"), [(64, 32), (40, 17), (70, 20)])
def test_fewer_rows_never_get_less_distance(length, weight):
    books = (cb.design(k, length, weight=weight, effort=0) for k in (500, 2500, 5000, 9000, 20_000))
    distances = [cb.row_distance(book) for book in books]
    assert distances == sorted(distances, reverse=True)
