"""The learned decoder, on plain scores."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import special
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import codebooks as cb
from codebooks._formats.decoder_file import load_decoder, save_decoder
from codebooks._learning import regression
from codebooks._learning.decoder import learn_decoder
from codebooks._learning.samples import Samples

FIXTURES = Path(__file__).parents[1] / "fixtures" / "decoders"
BOOK = cb.hadamard(list("abcdefgh"), 7)
Q_ARY = cb.Codebook([[0, 0, 0, 0], [0, 1, 1, 2], [1, 0, 1, 1], [1, 2, 0, 2], [2, 1, 2, 0]])


def weak_scores(book, per_class, noise=0.5):
    """Margins of learners that each leak into the others' columns."""
    rng = np.random.default_rng(0)
    y = np.array(book.classes * per_class)
    mixing = np.eye(book.length) + rng.normal(size=(book.length, book.length)) / 2
    return (book.encode(y) + rng.normal(0, noise, (len(y), book.length))) @ mixing, y


def test_it_matches_a_discriminant_where_the_fixed_loss_fails():
    scores, y = weak_scores(BOOK, 201, noise=1)
    train, test = slice(800), slice(800, None)
    ours = np.mean(learn_decoder(BOOK, scores[train], y[train]).decode(scores[test]) == y[test])
    peer = LinearDiscriminantAnalysis().fit(scores[train], y[train]).score(scores[test], y[test])
    assert ours > peer - 0.02 > np.mean(BOOK.decode(scores[test]) == y[test]) + 0.1


def test_its_outputs_agree():
    scores, y = weak_scores(BOOK, 20, noise=2)
    decoder = learn_decoder(BOOK, scores, y)
    chances = decoder.probabilities(scores)
    order = np.argsort(-chances, axis=1)
    best_two = np.log(np.take_along_axis(chances, order[:, :2], axis=1))
    assert (decoder.decode(scores, top=3) == np.array(BOOK.classes)[order[:, :3]]).all()
    assert (decoder.decode(scores) == decoder.decode(scores, top=1)[:, 0]).all()
    np.testing.assert_allclose(decoder.margin(scores), best_two[:, 0] - best_two[:, 1])
    assert decoder.decode(scores[5]) == decoder.decode(scores)[5]
    assert decoder.decode(scores[:0], top=2).shape == (0, 2)


@pytest.mark.parametrize("n_classes", [6, 70])
def test_weights_equal_repeated_rows(n_classes):
    book = cb.hadamard(n_classes, 7)
    scores, y = weak_scores(book, 6)
    rng = np.random.default_rng(1)
    weights = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), weights))
    weighted = learn_decoder(book, scores, y, sample_weight=weights).probabilities(scores)
    repeated = learn_decoder(book, scores[rows], y[rows]).probabilities(scores)
    np.testing.assert_allclose(weighted, repeated, atol=1e-7)


def test_weights_that_sum_to_one_are_not_taken_for_one_sample():
    scores, y = weak_scores(BOOK, 10)
    shares = learn_decoder(BOOK, scores, y, sample_weight=np.full(len(y), 1 / len(y)))
    plain = learn_decoder(BOOK, scores, y)
    np.testing.assert_allclose(shares.probabilities(scores), plain.probabilities(scores), atol=1e-7)


def test_the_regression_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(regression, "_STEPS", 500)
    monkeypatch.setattr(regression, "_TOLERANCE", 1e-13)
    monkeypatch.setattr(regression, "_INTERCEPT_PENALTY", 1e-9)
    scores, y = weak_scores(cb.hadamard(8, 7), 20, noise=2)
    weights = np.random.default_rng(1).uniform(0.2, 5, len(y))
    points = np.column_stack([scores, np.ones(len(y))])
    table = regression.regress(Samples(points, y, weights), np.zeros((8, 8)), penalty=4)
    peer = LogisticRegression(C=1 / 4, tol=1e-10, max_iter=1000).fit(scores, y, weights)
    ours = special.softmax(points @ table.T, axis=1)
    np.testing.assert_allclose(ours, peer.predict_proba(scores), atol=1e-4)


@pytest.mark.parametrize(("per_class", "noise"), [(4, 0.8), (10, 1.2), (10, 2), (60, 1.5)])
def test_it_is_as_good_as_the_best_penalty_and_as_sure_as_it_is_right(per_class, noise):
    book = cb.hadamard(40, 31)
    scores, y = weak_scores(book, per_class + 50, noise)
    train, test = (scores[2000:], y[2000:]), (scores[:2000], y[:2000])
    decoder = learn_decoder(book, *train)
    chances, error = decoder.probabilities(test[0]), np.mean(decoder.decode(test[0]) != test[1])
    peers = (LogisticRegression(C=C, max_iter=500).fit(*train) for C in (0.003, 0.03, 0.3))
    best = min(log_loss(test[1], peer.predict_proba(test[0])) for peer in peers)
    assert log_loss(test[1], chances) < best
    assert chances.max(axis=1).mean() == pytest.approx(1 - error, abs=0.07)
    assert decoder.left_out_error == pytest.approx(error, abs=0.1)


@pytest.mark.parametrize("noise", [0.7, 3])
def test_drawn_rivals_lose_nothing_against_every_rival(noise, monkeypatch):
    book = cb.hadamard(200, 15)
    scores, y = weak_scores(book, 16, noise)

    def loss():
        decoder = learn_decoder(book, scores[:1600], y[:1600])
        return log_loss(y[1600:], decoder.probabilities(scores[1600:]))

    complete = loss()
    monkeypatch.setattr(regression, "_RIVALS", 64)
    monkeypatch.setattr(regression, "_BATCH", 32)
    assert complete != loss() < 1.02 * complete


@pytest.mark.parametrize("weight", [10, 1000])
def test_a_heavy_class_gains_as_much_as_its_odds_call_for(weight):
    scores, y = weak_scores(BOOK, 200, noise=1.2)
    train, test = (scores[:800], y[:800]), scores[800:]
    heavy = np.where(np.array(BOOK.classes) == "c", weight, 1)
    ours = learn_decoder(BOOK, *train, sample_weight=np.tile(heavy, 100)).decode(test)
    # The classes are Gaussian, so this is about the best rule there is.
    best = LinearDiscriminantAnalysis(priors=heavy / heavy.sum()).fit(*train).predict(test)
    assert np.sum(ours == "c") - 100 == pytest.approx(np.sum(best == "c") - 100, rel=0.4)


@pytest.mark.parametrize("size", [1e200, 1e-200])
@pytest.mark.filterwarnings("error")
def test_the_size_of_the_scores_does_not_matter(size):
    scores, y = weak_scores(BOOK, 20, noise=1)
    new = np.random.default_rng(1).normal(-BOOK.matrix[1], 0.5, (5, 7))
    plain, sized = (
        learn_decoder(BOOK, scores * each, y)
        .add_classes(new * each, ["new"] * 5)
        .probabilities(scores * each)
        for each in (1, size)
    )
    np.testing.assert_allclose(sized, plain, atol=1e-4)


def test_heavy_tails_do_not_mislead_it():
    book, rng = cb.hadamard(30, 15), np.random.default_rng(0)
    y = np.arange(3300) % 30
    scores = book.encode(y) + 0.6 * rng.standard_t(3, (len(y), 15))
    train, test = (scores[:300], y[:300]), (scores[300:], y[300:])
    ours = learn_decoder(book, *train, held_out=False).probabilities(test[0])
    gaussian = LinearDiscriminantAnalysis().fit(*train).predict_proba(test[0])
    regression = LogisticRegression().fit(*train).predict_proba(test[0])
    assert log_loss(test[1], ours) < min(
        log_loss(test[1], gaussian), 1.05 * log_loss(test[1], regression)
    )


def test_one_learner_with_huge_margins_does_not_drown_the_rest():
    scores, y = weak_scores(BOOK, 100, noise=1)
    plain, loud = (
        np.mean(learn_decoder(BOOK, form[:400], y[:400]).decode(form[400:]) == y[400:])
        for form in (scores, scores * [1e6, 1, 1, 1, 1, 1, 1e-6])
    )
    assert loud > plain - 0.02


def test_squashed_scores_are_unsquashed():
    scores, y = weak_scores(BOOK, 50, noise=1)
    expected = learn_decoder(BOOK, scores, y).probabilities(scores)
    chances = special.expit(scores)
    for form in (chances, 2 * chances - 1, np.stack([1 - chances, chances], axis=2)):
        seen = learn_decoder(BOOK, form, y).probabilities(form)
        np.testing.assert_allclose(seen, expected, atol=1e-4)


def test_every_form_of_q_ary_scores_is_read():
    y = np.arange(200) % 5
    logits = 3.0 * np.eye(3)[Q_ARY.encode(y)] + np.random.default_rng(0).normal(size=(200, 4, 3))
    for form in (logits, special.softmax(logits, axis=2), logits.argmax(axis=2)):
        assert np.mean(learn_decoder(Q_ARY, form, y).decode(form) == y) > 0.95
    with pytest.raises(ValueError, match="fitted to a score for every symbol"):
        learn_decoder(Q_ARY, logits, y).decode(logits.argmax(axis=2))


def test_a_class_without_samples_is_decoded_from_its_codeword():
    y = np.array(BOOK.classes * 20)
    scores = BOOK.encode(y) + np.random.default_rng(0).normal(0, 0.4, (len(y), 7))
    decoder = learn_decoder(BOOK, scores[y != "c"], y[y != "c"])
    assert np.mean(decoder.decode(scores[y == "c"]) == "c") > 0.8


@pytest.mark.parametrize("scores", [np.zeros((8, 7)), BOOK.matrix, BOOK.matrix * np.inf])
@pytest.mark.filterwarnings("error")
def test_scores_without_noise_give_finite_probabilities(scores):
    decoder = learn_decoder(BOOK, scores, BOOK.classes)
    np.testing.assert_allclose(decoder.probabilities(scores).sum(axis=1), 1)
    assert not scores.any() or tuple(decoder.decode(scores)) == BOOK.classes


def test_bad_input_is_named():
    scores, y = weak_scores(BOOK, 2)
    with pytest.raises(ValueError, match="16 samples and y has 15"):
        learn_decoder(BOOK, scores, y[1:])
    with pytest.raises(ValueError, match="label 'A'"):
        learn_decoder(BOOK, scores, np.char.upper(y))
    with pytest.raises(ValueError, match="top must be at most the number of classes, 8"):
        learn_decoder(BOOK, scores, y).decode(scores, top=9)
    with pytest.raises(ValueError, match="at most 16,384"):
        learn_decoder(cb.one_vs_one(182), [], [])


def test_a_saved_decoder_is_whole(tmp_path):
    book = cb.Codebook(BOOK, [1, "1", (2, "b"), None, 2.5, "é", "=A1", -1])
    scores, _ = weak_scores(BOOK, 10)
    decoder = learn_decoder(book, special.expit(scores), book.classes * 10)
    save_decoder(decoder, tmp_path / "decoder.json")
    loaded = load_decoder(tmp_path / "decoder.json")
    assert (loaded.codebook, loaded.codebook.provenance) == (book, book.provenance)
    chances = special.expit(scores)
    assert (loaded.logits(chances) == decoder.logits(chances)).all()
    np.testing.assert_equal(loaded.spread, decoder.spread)


def test_version_1_still_opens():
    decoder = load_decoder(FIXTURES / "version1.json")
    fields = json.loads((FIXTURES / "version1.json").read_text())
    scores = np.array([[2.0, -1.5, 0.5], [-1, 2, -2]])
    assert decoder.decode(scores).tolist() == ["dog", "eel"]
    expected = scores @ fields["coefficients"] + fields["intercepts"]
    np.testing.assert_allclose(decoder.logits(scores), expected)
    assert decoder.add_classes([[-2, -2, -2]], ["fox"]).decode([-2, -2, -1]) == "fox"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade codebooks"),
        ({"format": "codebooks"}, "holds no decoder"),
        ({"link": "logit"}, '"link" must be'),
        ({"intercepts": [1, 2]}, r"shape \(3,\)"),
        ({"matrix": "none"}, "not a readable decoder file"),
    ],
)
def test_a_damaged_file_is_named(change, message, tmp_path):
    fields = json.loads((FIXTURES / "version1.json").read_text())
    (tmp_path / "bad.json").write_text(json.dumps(fields | change))
    with pytest.raises(cb.FileFormatError, match=message):
        load_decoder(tmp_path / "bad.json")


def test_a_loaded_decoder_needs_neither_numba_nor_scipy():
    code = (
        "import sys, codebooks as cb; cb.load_decoder(sys.argv[1]).decode([[2, -1.5, 0.5]], top=2);"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, FIXTURES / "version1.json"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_probabilities_without_a_mistake_are_read_as_log_odds():
    y = np.array(BOOK.classes * 20)
    margins = 6 * BOOK.encode(y) + np.random.default_rng(0).normal(size=(160, 7))
    assert learn_decoder(BOOK, special.expit(margins), y, held_out=False).link == "log-odds"


def test_a_heavy_class_is_only_given_better_odds():
    scores, y = weak_scores(BOOK, 20, noise=1)
    heavy = np.where(np.array(BOOK.classes) == "c", 1000, 1)
    weighted = learn_decoder(BOOK, scores, y, sample_weight=np.tile(heavy, 20)).logits(scores)
    plain = learn_decoder(BOOK, scores, y).logits(scores)
    np.testing.assert_allclose(weighted, plain + np.log(heavy), atol=1e-6)
