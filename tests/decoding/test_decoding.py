import math
import tracemalloc
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from codebooks import Codebook
from codebooks._decoding import class_losses

# As MATLAB's documentation writes them, for an entry y and a score s.
FORMULAS = {
    "hamming": lambda y, s: (1 - np.sign(y * s)) / 2,
    "euclidean": lambda y, s: (y - s) ** 2,
    "linear": lambda y, s: (1 - y * s) / 2,
    "hinge": lambda y, s: max(0, 1 - y * s) / 2,
    "exponential": lambda y, s: math.exp(-y * s) / 2,
    "logistic": lambda y, s: math.log(1 + math.exp(-y * s)) / (2 * math.log(2)),
    "deviance": lambda y, s: math.log(1 + math.exp(-2 * y * s)) / (2 * math.log(2)),
    "quadratic": lambda y, s: (1 - y * s) ** 2 / 2,
}
PETS = Codebook([[1, 1, -1], [1, -1, 1], [-1, 1, 1]], ["eel", "cat", "dog"])
PAIRS = Codebook([[1, 1, 0], [-1, 0, 1], [0, -1, -1]])
SYMBOLS = Codebook([[a, b, (a + b) % 3, (a + 2 * b) % 3] for a, b in product(range(3), repeat=2)])
seeds = st.integers(0, 2**32)


def random_book(rng, entries):
    matrix = rng.choice(entries, (rng.integers(2, 9), rng.integers(1, 8)))
    matrix[:, 0] = rng.choice([entries[0], entries[-1]], len(matrix))
    matrix[:2, 0] = entries[0], entries[-1]
    return Codebook(matrix)


def naive_loss(word, sample, loss, weighted):
    terms = [FORMULAS[loss](y, s) for y, s in zip(word, sample, strict=True) if y or not weighted]
    return np.mean(terms) if weighted else sum(terms)


def assert_follows(book, expected, scores, *rule, **options):
    np.testing.assert_allclose(book.losses(scores, *rule, **options), expected, atol=1e-9)
    ranked = np.sort(expected, axis=1)
    chosen = expected[np.arange(len(expected)), book.decode(scores, *rule, **options)]
    np.testing.assert_allclose(chosen, ranked[:, 0], atol=1e-9)
    margin = book.margin(scores, *rule, **options)
    np.testing.assert_allclose(margin, ranked[:, 1] - ranked[:, 0], atol=1e-9)
    top = min(3, book.n_classes)
    leaders = book.decode(scores, *rule, top=top, **options)
    np.testing.assert_allclose(np.take_along_axis(expected, leaders, 1), ranked[:, :top], atol=1e-9)


def shrink_tiles(patch):
    patch.setattr(class_losses, "TILE", 8)
    patch.setattr(class_losses, "_BLOCK", 16)


@pytest.mark.parametrize("loss", FORMULAS)
@given(seeds, st.sampled_from([(-1, 1), (-1, 0, 1)]), st.booleans(), st.booleans())
def test_every_loss_follows_its_formula(loss, seed, entries, weighted, small_tiles):
    rng = np.random.default_rng(seed)
    book = random_book(rng, entries)
    scores = rng.normal(0, 2, (7, book.length)).round(1)
    expected = np.array(
        [[naive_loss(word, row, loss, weighted) for word in book.matrix] for row in scores]
    )
    with pytest.MonkeyPatch.context() as patch:
        if small_tiles:
            shrink_tiles(patch)
        assert_follows(book, expected, scores, loss, weighted=weighted, scale="margin")


@given(seeds, st.sampled_from([4, 300]), st.booleans())
def test_q_ary_decoding_sums_log_probabilities(seed, alphabet, small_tiles):
    rng = np.random.default_rng(seed)
    book = random_book(rng, (0, 1, 2, alphabet - 1))
    chances = rng.dirichlet([9] * book.alphabet, (5, book.length))
    own = chances[:, np.arange(book.length), book.matrix]
    nats = -np.log(own).sum(axis=2)
    words = rng.choice(book.matrix.ravel(), (5, book.length))
    with pytest.MonkeyPatch.context() as patch:
        if small_tiles:
            shrink_tiles(patch)
        assert_follows(book, nats / (2 * math.log(2)), chances)
        assert_follows(book, nats / (2 * math.log(2)), np.log(chances) - 3)
        assert_follows(book, (1 - own).mean(axis=2), chances, "linear", weighted=True)
        mismatches = (words[:, None] != book.matrix).sum(axis=2)
        assert_follows(book, mismatches, chances + np.eye(book.alphabet)[words], "hamming")
        assert_follows(book, mismatches, words)


@pytest.mark.parametrize("top", [1, 5, 60, 5000])
@pytest.mark.parametrize("noise", [0, 2**-40, 2**-16])
def test_the_best_few_of_many_classes_are_those_of_a_full_sort(top, noise):
    """Without noise, ties abound. With a little, 16-bit sums cannot tell them apart."""
    rng = np.random.default_rng(0)
    book = Codebook(rng.choice([-1, 1], (5000, 21)))
    scores = rng.choice([-1, 1], (40, 21)) + noise * rng.integers(-(2**16), 2**16, (40, 21))
    expected = np.argsort(-scores @ book.matrix.T, axis=1, kind="stable")[:, :top]
    assert np.array_equal(book.decode(scores, "linear", top=top), expected)


@pytest.mark.parametrize("alphabet", [3, 1000])
@pytest.mark.parametrize("steps", [2, 2**20])
def test_the_best_few_of_many_q_ary_classes_are_those_of_a_full_sort(alphabet, steps):
    rng = np.random.default_rng(0)
    book = Codebook(rng.integers(alphabet, size=(5000, 6)))
    chances = rng.integers(steps, size=(40, 6, alphabet)) / steps
    losses = (1 - chances[:, np.arange(6), book.matrix]).sum(axis=2)
    expected = np.argsort(losses, axis=1, kind="stable")[:, :5]
    assert np.array_equal(book.decode(chances, "linear", top=5, scale="probability"), expected)
    margins = book.margin(chances, "linear", scale="probability")
    assert np.array_equal(margins, np.diff(np.sort(losses))[:, 0])


def test_many_symbols_need_no_table_of_classes_by_symbols():
    rng = np.random.default_rng(0)
    matrix = rng.integers(2**15, size=(3000, 4))
    book, chances = Codebook(matrix), np.full((1, 4, 2**15), 0.1 / 2**15)
    chances[0, np.arange(4), matrix[1234]] = 0.9
    book.probabilities(chances)  # imports SciPy, which would count
    tracemalloc.start()
    assert book.decode(chances) == book.decode(matrix[1234]) == 1234
    assert book.probabilities(chances).argmax() == 1234
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.size * 2**15 / 10


def test_the_best_few_come_as_labels_for_one_sample_or_none():
    assert PETS.decode([2.0, 0.1, 0.9], top=3).tolist() == ["cat", "eel", "dog"]
    assert PETS.decode(np.empty((0, 3)), top=2).shape == (0, 2)


@pytest.mark.parametrize("loss", FORMULAS)
def test_figure_1_corrects_any_three_errors(samples, loss):
    book = Codebook([list(map(int, line)) for line in bit_lines(samples)])
    flips = np.ones((math.comb(15, 3), 15), dtype=int)
    for row, columns in zip(flips, combinations(range(15), 3), strict=True):
        row[list(columns)] = -1
    for label, word in enumerate(book.matrix):
        signs = word * flips
        for scores in (signs, signs > 0, (signs > 0).astype(np.uint8), (signs + 1) / 2):
            assert (book.decode(scores, loss) == label).all()


def bit_lines(samples):
    return (samples / "figure1_bits.txt").read_text().split()


@pytest.mark.parametrize("book", [PETS, PAIRS, SYMBOLS])
def test_a_codeword_decodes_to_its_class_alone_or_in_a_batch(book):
    assert tuple(book.decode(book.encode(book.classes))) == book.classes
    for label in book.classes:
        assert book.decode(book.encode([label])[0]) == label


def test_a_ternary_codeword_without_minus_is_not_taken_for_bits():
    book = Codebook([[1, 1, 0, 0, 0, 0], [1, -1, -1, -1, -1, -1]])
    assert book.decode(book.encode([0]), "hamming").tolist() == [0]
    assert book.decode(book.encode([0]) > 0, "hamming").tolist() == [1]


@pytest.mark.parametrize(
    "labels", [("b", "a", "c"), (10, -3, 7), (1, "1", None), ((0, 1), (1, 0), (2, 2)), (0.5, 2, 3)]
)
def test_labels_come_back_with_their_types(labels):
    book = Codebook(PETS.matrix, labels)
    back = book.decode(book.encode(labels)).tolist()
    assert [(type(label), label) for label in back] == [(type(label), label) for label in labels]


@pytest.mark.parametrize("holder", [list, iter, np.array, pd.Series, pd.Categorical, pd.DataFrame])
def test_encode_takes_any_container(holder):
    assert PETS.encode(holder(["dog", "eel", "dog"])).tolist() == PETS.matrix[[2, 0, 2]].tolist()


def test_no_samples_give_no_results():
    assert PETS.encode([]).shape == (0, 3)
    assert PETS.decode(np.empty((0, 3))).shape == (0,)
    assert PETS.probabilities(np.empty((0, 3))).shape == (0, 3)


def test_probabilities_go_through_the_link_of_the_loss():
    chances = np.random.default_rng(0).uniform(0.01, 0.99, (20, 3))
    odds = np.log(chances / (1 - chances))
    for loss, margins in [("logistic", odds), ("deviance", odds / 2), ("hinge", 2 * chances - 1)]:
        expected = PAIRS.losses(margins, loss)
        assert_follows(PAIRS, expected, chances, loss, scale="probability")
        assert_follows(PAIRS, expected, np.stack([1 - chances, chances], axis=2), loss)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("loss", FORMULAS)
@pytest.mark.parametrize("size", [1e4, np.inf])
def test_huge_margins_do_not_overflow(loss, size):
    assert PETS.decode(PETS.matrix * size, loss).tolist() == list(PETS.classes)


def test_one_learner_that_is_sure_and_wrong_is_outvoted():
    chances = np.eye(3)[[[1, 2, 0, 0]]]
    assert SYMBOLS.matrix[SYMBOLS.decode(chances)].tolist() == [[1, 2, 0, 2]]


@pytest.mark.parametrize("loss", FORMULAS)
def test_ties_go_to_the_first_row_whatever_the_batch(loss):
    rng = np.random.default_rng(0)
    book = Codebook([rng.permutation([-1] * 9 + [0] * 9 + [1] * 9) for _ in range(40)])
    signs = rng.choice([-1, 1], (200, 27))
    assert (book.decode(signs, loss) == (signs @ book.matrix.T).argmax(axis=1)).all()


def test_margins_that_are_whole_numbers_tie_exactly():
    rng = np.random.default_rng(0)
    book, scores = Codebook(rng.choice([-1, 1], (40, 9))), rng.integers(-7, 8, (500, 9))
    products = scores @ book.matrix.T
    assert np.array_equal(book.decode(scores), products.argmax(axis=1))
    assert np.array_equal(book.margin(scores) == 0, np.diff(np.sort(products))[:, -1] == 0)


def test_memory_does_not_grow_with_samples_times_classes():
    rng = np.random.default_rng(0)
    book, scores = Codebook(rng.choice([-1, 1], (1000, 20))), rng.normal(size=(10_000, 20))
    tracemalloc.start()
    book.decode(scores, "hinge")
    book.margin(scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 1000 * 8 / 10


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: PETS.encode(["cat", "cow"]), ValueError, "'cow'.*'eel', 'cat', 'dog'"),
        (lambda: PETS.encode("cat"), TypeError, r"pass \['cat'\]"),
        (lambda: PETS.encode(np.eye(3)), ValueError, "one label for each sample"),
        (lambda: PETS.encode([["cat"]]), TypeError, "hashable"),
        (lambda: PETS.decode(np.ones((3, 5))), ValueError, r"\(samples, 3\).*samples first"),
        (lambda: PETS.decode([[1, np.nan, 1]]), ValueError, r"scores\[0, 1\] is nan"),
        (lambda: PETS.decode([[-1, np.nan, 1]]), ValueError, "0 as the margin"),
        (lambda: PETS.decode([[0.2, np.nan, 1]]), ValueError, "0.5 as the probability"),
        (lambda: PETS.probabilities([[1, np.nan, 1]]), ValueError, "0.5 as the probability"),
        (lambda: SYMBOLS.probabilities(np.full((1, 4, 3), np.nan)), ValueError, "same score"),
        (lambda: PETS.decode([[1, 1, 1]], top=4), ValueError, "number of classes, 3, not 4"),
        (lambda: PETS.decode([[1, 1, 1]], top=0), ValueError, "top must be at least 1"),
        (lambda: PETS.decode([["a", "b", "c"]]), TypeError, "real numbers"),
        (lambda: PETS.decode([[1, 1, 1]], "log"), ValueError, "logistic.*not 'log'"),
        (lambda: PETS.decode([[1, 1, 1]], scale="bits"), ValueError, "scale must be"),
        (lambda: PETS.decode([[1, 1, 1]], weighted="no"), TypeError, "True or False"),
        (lambda: PETS.probabilities([[1, 2, 1]]), ValueError, r"scores\[0, 1\] is 2"),
        (lambda: PETS.probabilities([[1, 1, 1]], "mean"), ValueError, "method must be"),
        (lambda: SYMBOLS.decode([[0, 1, 3, 0]]), ValueError, "symbols 0 to 2"),
        (lambda: SYMBOLS.decode([[0, 1, 0.5, 0]]), ValueError, "symbols 0 to 2"),
        (lambda: SYMBOLS.decode([[0, 1, 2, 0]], "hinge"), ValueError, "q-ary"),
        (lambda: SYMBOLS.probabilities([[0, 1, 2, 0]]), ValueError, "every symbol"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
