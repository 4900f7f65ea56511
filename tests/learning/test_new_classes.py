"""New classes for learners that are already trained."""

import itertools

import numpy as np
import pytest

import codebooks as cb

BOOK = cb.hadamard(list("abcdefgh"), 7)
NOISE = np.random.default_rng(0).normal(0, 0.3, (400, 7))
# Three or more columns from every row of BOOK.
FAR = -BOOK.matrix[1]


def extended(book, means, **options):
    scores = np.asarray(means) + NOISE[:40, : book.length] / 100
    return cb.extend(book, classes=["new"], scores=scores, y=["new"] * 40, **options)


@pytest.mark.filterwarnings("error")
def test_a_new_class_gets_the_signs_of_its_mean_scores():
    book = extended(BOOK, FAR * 2)
    assert book == cb.Codebook(np.vstack([BOOK.matrix, FAR]), [*BOOK.classes, "new"])
    assert book.provenance["row_distance"] == cb.row_distance(book) == 3
    assert extended(BOOK, 0.5 + FAR / 5, scale="probability") == book


def test_a_taken_word_gives_way_to_the_best_free_one_with_a_warning():
    rng = np.random.default_rng(0)
    words = np.array(list(itertools.product([-1, 1], repeat=5)))
    for _ in range(20):
        mean = rng.permutation([0.5, 1, 2, 4, 8]) * rng.choice([-1, 1], 5)
        order = np.argsort(-words @ mean)
        taken = rng.integers(2, 31)
        book = cb.Codebook(words[order[:taken]], [f"old{row}" for row in range(taken)])
        assert (extended(book, mean).matrix[-1] == words[order[taken]]).all()
    with pytest.warns(UserWarning, match="new class 'new' is too near that of 'c'") as caught:
        assert cb.row_distance(extended(BOOK, BOOK.matrix[2])) == 1
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="no codeword of 5 columns is left"):
        extended(cb.Codebook(words), words[0])


def test_a_ternary_word_leaves_out_the_learners_that_waver():
    scores = np.column_stack([np.full((400, 3), [1, -1, 1]), 9 * NOISE[:, :3]])
    book = cb.extend(cb.one_vs_one(4), classes=1, scores=scores, y=[4] * 400)
    assert book.matrix[-1, :3].tolist() == [1, -1, 1]
    assert (book.matrix[-1, 3:] == 0).any()
    assert cb.row_distance(book) == 1


def test_a_q_ary_word_takes_only_symbols_that_its_learners_know():
    book = cb.Codebook([[0, 0, 0], [0, 1, 1], [1, 2, 0]])
    chances = [[[0.1, 0.3, 0.6], [0.7, 0.2, 0.1], [0.1, 0.9, 0]]]
    with pytest.warns(UserWarning, match="too near"):
        word = cb.extend(book, classes=1, scores=[[0, 1, 1]], y=[3]).matrix[-1]
    assert (word != book.matrix[1]).sum() == 1
    assert cb.extend(book, classes=1, scores=chances, y=[3]).matrix[-1].tolist() == [1, 0, 1]


def test_a_class_without_samples_is_named():
    with pytest.raises(ValueError, match="no sample of the new classes 'other'"):
        cb.extend(BOOK, classes=["new", "other"], scores=[FAR], y=["new"])


@pytest.mark.filterwarnings("ignore:the codeword")
@pytest.mark.parametrize("degrees", [1000, 3], ids=["light tails", "heavy tails"])
def test_a_decoder_adds_a_class_nearly_as_well_as_it_learns_it(degrees):
    rng = np.random.default_rng(1)
    y = np.array([*BOOK.classes, "new"] * 1100)
    means = np.vstack([BOOK.matrix, BOOK.matrix[:3].mean(axis=0)])
    scores = np.tile(means, (1100, 1)) + 0.6 * rng.standard_t(degrees, (len(y), 7))
    train, test = np.arange(len(y)) < 900, np.arange(len(y)) >= 900
    old = cb.learn_decoder(BOOK, scores[train & (y != "new")], y[train & (y != "new")])
    added = old.add_classes(scores[train & (y == "new")], y[train & (y == "new")])
    whole = cb.learn_decoder(added.codebook, scores[train], y[train])
    for rows in (test & (y == "new"), test & (y != "new")):
        ours, best = (np.mean(one.decode(scores[rows]) == y[rows]) for one in (added, whole))
        assert ours > best - 0.05
    np.testing.assert_allclose(added.logits(scores)[:, :-1], old.logits(scores))
    with pytest.raises(ValueError, match="no new class"):
        old.add_classes(scores[:2], y[:2])
