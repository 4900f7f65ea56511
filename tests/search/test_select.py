"""`select`, against brute force on small pools and against known codes on large ones."""

import itertools

import naive
import numpy as np
import pandas as pd
import pytest

import codebooks as cb
from codebooks._distance.packed import Packed
from codebooks.search._selection import independent_sets

QUICK = {"effort": 0.05}


def all_words(alphabet, length):
    return np.indices((alphabet,) * length).reshape(length, -1).T


def dna_words(length=8):
    words = map("".join, itertools.product("ACGT", repeat=length))
    half = (word for word in words if 2 * (word.count("C") + word.count("G")) == length)
    return [word for word in half if not any(3 * letter in word for letter in "ACGT")]


def random_pool(kind, shape, seed):
    symbols = {"binary": [-1, 1], "ternary": [-1, 0, 1, -1, 1], "q-ary": [0, 1, 2, 3]}[kind]
    return cb.Codebook(np.random.default_rng(seed).choice(symbols, shape))


def distances(pool):
    left, right = pool.matrix[:, None], pool.matrix
    return (left * right < 0 if pool.kind == "ternary" else left != right).sum(axis=2)


def least(table, rows):
    return min(table[pair] for pair in itertools.combinations(rows, 2))


KINDS = pytest.mark.parametrize("kind", ["binary", "ternary", "q-ary"])


@KINDS
@pytest.mark.parametrize("seed", range(3))
def test_small_pools_give_the_rows_that_brute_force_does(kind, seed):
    pool = random_pool(kind, (13, 9), seed)
    table, subsets = (
        distances(pool),
        {k: itertools.combinations(range(13), k) for k in range(2, 14)},
    )
    best = {k: max(least(table, rows) for rows in each) for k, each in subsets.items()}
    for count in (2, 4, 7):
        book = cb.select(pool, classes=count)
        record = book.provenance
        assert np.array_equal(book.matrix, pool.matrix[record["rows"]])
        assert least(table, record["rows"]) == record["row_distance"] == best[count]
        assert (book.n_classes, record["upper_bound"], record["is_optimal"]) == (
            count,
            best[count],
            True,
        )
    for distance in range(1, best[2] + 1):
        record = cb.select(pool, distance=distance).provenance
        most = max(k for k in best if best[k] >= distance)
        assert len(record["rows"]) == record["most_classes"] == most
        assert least(table, record["rows"]) == record["row_distance"] == best[most]
        assert record["is_optimal"]
    with pytest.raises(ValueError, match=r"has no|impossible"):
        cb.select(pool, distance=best[2] + 1)


@KINDS
@pytest.mark.parametrize("seed", range(3))
def test_small_books_give_the_columns_that_brute_force_does(kind, seed):
    pool = random_pool(kind, (9, 14), seed)
    choices = (pool.matrix[:, each] for each in itertools.combinations(range(14), 10))
    books = (cb.Codebook(choice) for choice in choices)
    scored = sorted(books, key=lambda book: -least(distances(book), range(9)))
    best = least(distances(next(filter(naive.is_trainable, scored))), range(9))
    book = cb.select(pool, columns=10)
    assert np.array_equal(book.matrix, pool.matrix[:, book.provenance["columns"]])
    assert naive.row_distance(book.matrix, kind) == book.provenance["upper_bound"] == best
    assert naive.is_trainable(book)
    assert book.provenance["is_optimal"]


def test_dna_barcodes_beat_taking_words_in_order(tmp_path):
    words = dna_words()
    book = cb.select(words, distance=4, effort=0.3)
    kept = [words[row] for row in book.provenance["rows"]]
    assert (len(words), len(kept) >= 200) == (14_696, True)
    assert min(sum(map(str.__ne__, *pair)) for pair in itertools.combinations(kept, 2)) == 4
    assert not book.provenance["is_optimal"]
    cb.save(book, tmp_path / "tags.csv")
    assert kept[-1] in (tmp_path / "tags.csv").read_text().replace(",", "")


@pytest.mark.parametrize(
    ("alphabet", "length", "distance", "size"), [(2, 12, 4, 144), (5, 5, 3, 125), (2, 15, 5, 256)]
)
def test_a_whole_space_gives_the_optimal_code(alphabet, length, distance, size):
    pool = np.random.default_rng(0).permutation(all_words(alphabet, length))
    book = cb.select(pool, distance=distance, **QUICK)
    assert (book.n_classes, naive.row_distance(book.matrix)) == (size, distance)
    assert cb.row_distance(cb.select(pool, classes=size, **QUICK)) == distance


def test_a_code_is_found_among_random_words():
    rng, code = np.random.default_rng(0), cb.hadamard(24, 23).matrix
    pool = rng.permutation(np.vstack([code, rng.choice([-1, 1], (300, 23))]))
    assert cb.row_distance(cb.select(pool, classes=24)) == 12


def test_columns_are_found_among_many_and_for_many_rows():
    assert cb.row_distance(cb.select(cb.exhaustive(12), columns=11)) == 6
    assert cb.row_distance(cb.select(cb.exhaustive(12), columns=300, effort=0.5)) >= 160
    rng, code = np.random.default_rng(0), cb.design(2048, 23, effort=0).matrix
    pool = rng.permutation(np.hstack([code, rng.choice([-1, 1], (2048, 12))]), axis=1)
    assert cb.row_distance(cb.select(pool, columns=23)) == 8


@pytest.mark.parametrize(
    ("kind", "shape", "distance"), [("binary", (3000, 70), 3), ("q-ary", (3000, 7), 2)]
)
def test_the_buckets_lose_no_neighbour_when_memory_is_short(kind, shape, distance, monkeypatch):
    monkeypatch.setattr(independent_sets, "_REMEMBERED", 50)
    rng, entries = np.random.default_rng(0), random_pool(kind, shape, 0).matrix.copy()
    entries[1500:] = entries[rng.integers(1500, size=1500)]
    entries[np.arange(3000), rng.integers(shape[1], size=3000)] = 1
    found = independent_sets.IndependentSet(Packed.of(entries, kind), entries, distance, rng)
    found.restart(np.arange(3000))
    found.advance(10**12, 3000)
    expected = [0]
    for row in range(1, 3000):
        if (entries[expected] != entries[row]).sum(axis=1).min() >= distance:
            expected.append(row)
    assert found.best.tolist() == expected
    found.advance(10**7, 3000, 0.01)
    assert len(found.best) == found.record >= len(expected)
    assert cb.row_distance(entries[found.best]) >= distance


def test_ties_go_to_fewer_closest_pairs():
    pool = random_pool("q-ary", (400, 8), 0)
    plain, thinned = (cb.select(pool, classes=48, effort=effort) for effort in (0, 1))
    assert cb.row_distance(plain) == cb.row_distance(thinned) == 4
    assert 3 * cb.distance_histogram(thinned)[4] < cb.distance_histogram(plain)[4]


def test_labels_are_kept_or_given():
    pool = cb.Codebook([[0, 0, 0], [0, 0, 0], [0, 0, 1], [1, 1, 2], [2, 2, 1]], list("abcde"))
    assert cb.select(pool, distance=3).classes == ("a", "d", "e")
    assert cb.select(pool, distance=1).classes == ("a", "c", "d", "e")
    assert cb.select(pool, classes=["e", "c"]).matrix.tolist() == [[0, 0, 1], [2, 2, 1]]
    assert cb.select(pool, classes=["x", "y", "z"]).classes == ("x", "y", "z")
    kit = pd.Series(["aaa", "AAC", "CGT"], index=["D1", "D2", "D3"])
    assert cb.select(kit[1:], distance=3).classes == ("D2", "D3")
    assert not cb.select(pool.matrix, classes=3).is_labelled
    assert cb.select(cb.exhaustive(list("abcd")), columns=3).classes == tuple("abcd")


def test_scores_choose_the_learners_that_are_right():
    rng, book = np.random.default_rng(0), cb.design(8, 28, effort=0)
    y, is_good = rng.integers(8, size=600), np.arange(28) % 2 == 1
    scores = book.encode(y) * is_good + rng.normal(size=(600, 28))
    assert is_good[cb.select(book, columns=10, scores=scores, y=y).provenance["columns"]].all()
    assert (
        cb.row_distance(
            cb.select(cb.exhaustive(8), columns=3, scores=rng.normal(size=(600, 127)), y=y)
        )
        == 1
    )


@pytest.mark.parametrize("request_", [{"distance": 3}, {"classes": 60}, {"columns": 5}])
def test_the_seed_the_clock_and_ctrl_c(request_):
    pool = random_pool("q-ary", (20, 40) if "columns" in request_ else (2000, 6), 0)
    updates = []
    first = cb.select(pool, **request_, **QUICK, progress=updates.append)
    assert first == cb.select(pool, **request_, **QUICK, n_jobs=2)
    assert all(0 <= update.fraction <= 1 for update in updates)
    hurried = cb.select(pool, **request_, effort=10**6, time_limit=0.05)
    assert hurried.provenance["time_limit_fired"]

    def interrupt(update):
        if update.row_distance:
            raise KeyboardInterrupt

    with pytest.raises(cb.Interrupted) as caught:
        cb.select(pool, **request_, progress=interrupt)
    for book in (hurried, caught.value.codebook):
        assert (
            book.provenance["row_distance"] == cb.row_distance(book) >= request_.get("distance", 1)
        )


@pytest.mark.parametrize(
    ("pool", "request_", "message"),
    [
        ([[0, 1], [1, 0], [0, 1]], {"classes": 3}, "only 2 different rows among its 3"),
        ([[0, 1], [0, 1]], {"distance": 1}, "only 1 different"),
        ([[0, 1], [1, 0]], {"distance": 3}, "impossible"),
        ([[1, 0], [0, -1], [1, 1]], {"classes": 3}, "has no 3 rows apart"),
        (all_words(2, 4), {"classes": 3, "distance": 3}, "the most is 2"),
        (all_words(2, 4)[:8], {"classes": 2, "distance": 4}, "the best had 3"),
        (all_words(2, 4), {"columns": 3}, "has no 3 columns that keep the rows apart"),
        (all_words(2, 4), {"columns": 5}, "has 4 that pose different problems"),
        (all_words(2, 9)[[*range(512), 7]], {"columns": 8}, "has no 8 columns"),
        (all_words(2, 4), {}, "say what to select"),
        (all_words(2, 4), {"classes": 3, "columns": 3}, "either rows or columns"),
        (all_words(2, 4), {"columns": 3, "y": [0]}, "go together"),
        (all_words(2, 4), {"distance": 0}, "distance must be at least 1"),
        (["ACGT", "ACG"], {"classes": 2}, r"pool\[1\] is 'ACG'"),
        (["ACGT", "AC-T"], {"classes": 2}, r"pool\[1\] is 'AC-T'"),
        (cb.one_vs_all(list("abc")), {"classes": ["a", "x"]}, "mixes the pool's labels"),
    ],
)
def test_bad_requests_name_the_cause(pool, request_, message):
    with pytest.raises(ValueError, match=message):
        cb.select(pool, **request_)
