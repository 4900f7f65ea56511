import naive
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.spatial.distance import cdist, pdist

import codebooks as cb
from codebooks._distance import avx2, pairs

LENGTHS = st.sampled_from(
    [1, 2, 7, 63, 64, 65, 127, 128, 129, 191, 192, 193, 256, 257, 320, 449, 512]
)


@pytest.fixture(autouse=True, scope="module", params=["popcount", "avx2", "numpy"])
def each_kernel(request):
    if request.param == "avx2" and not avx2.IS_AVAILABLE:
        pytest.skip("this processor has no AVX2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(avx2, "IS_FASTER", request.param == "avx2")
        if request.param != "numpy":
            patch.setattr(pairs, "_PLAIN_WORDS", 0)
        yield


@given(naive.matrices(LENGTHS, most_symbols=200))
def test_row_functions_match_the_reference(matrix):
    book = cb.Codebook(matrix)
    distances = naive.row_distances(book.matrix, book.kind)
    least, square = min(distances.values()), cb.distance_matrix(book)
    assert cb.row_distance(book) == least
    assert cb.distance_histogram(book) == naive.histogram(book.matrix, book.kind)
    assert cb.closest_pairs(book) == [pair for pair, d in distances.items() if d == least]
    assert all(square[i, j] == square[j, i] == d for (i, j), d in distances.items())


@given(naive.matrices(st.sampled_from([2, 3, 8, 63, 64, 65, 129])), st.booleans())
def test_column_distance_matches_the_reference(matrix, is_tall):
    book = cb.Codebook(matrix.T if is_tall else matrix)
    assert cb.column_distance(book) == naive.column_distance(book.matrix, book.kind)


@given(naive.matrices(LENGTHS, most_symbols=9))
def test_nearest_codeword_matches_the_reference(matrix):
    book = cb.Codebook(matrix)
    symbols = range(book.alphabet) if book.kind == "q-ary" else [-1, 1]
    words = np.random.default_rng(0).choice(symbols, (5, book.length))
    table = np.array([[naive.separation(w, row, book.kind) for row in book.matrix] for w in words])
    rows, distances = cb.nearest_codeword(book, words)
    assert rows.tolist() == table.argmin(axis=1).tolist()
    assert distances.tolist() == table.min(axis=1).tolist()


@pytest.mark.parametrize("length", [40, 128, 200, 1000])
def test_many_blocks_and_threads_match_scipy(length):
    rng = np.random.default_rng(length)
    bits, words = (
        rng.random((rows, length)) < 0.5 for rows in (4500 if length < 100 else 1700, 50)
    )
    expected = np.bincount(np.rint(pdist(bits, "hamming") * length).astype(int))
    for n_jobs in (1, 3):
        found = cb.distance_histogram(bits, n_jobs=n_jobs)
        assert found == {d: count for d, count in enumerate(expected) if count}
        assert cb.row_distance(bits, n_jobs=n_jobs) == min(found)
        rows, _ = cb.nearest_codeword(bits, words, n_jobs=n_jobs)
        assert rows.tolist() == cdist(words, bits, "hamming").argmin(axis=1).tolist()


@pytest.mark.parametrize("length", [255, 256, 8192, 8193, 70_000])
def test_distances_outgrow_a_byte_and_a_short(length):
    word = np.random.default_rng(length).random(length) < 0.5
    assert cb.row_distance([word, ~word]) == length


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cb.nearest_codeword([[1], [0]], [[1, 0]]), r"shape \(samples, 1\)"),
        (lambda: cb.nearest_codeword([[1], [0]], [[np.nan]]), "NaN"),
        (lambda: cb.nearest_codeword([[2], [0]], [[3]]), "symbols from 0 to 2"),
        (lambda: cb.nearest_codeword([[1], [0]], [[0.2], [0.9]]), "probabilities"),
        (lambda: cb.row_distance([[1], [0]], n_jobs=0), "n_jobs"),
        (lambda: cb.distance_matrix(np.ones((30_000, 1))), "distance_histogram"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
