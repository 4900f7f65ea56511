import json
import pickle

import naive
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix, roc_auc_score

import codebooks as cb
from codebooks._decoding.scores import read_scores
from codebooks._learning.column_choice import best_columns

LABELS = list("abcdefghijkl")
ENTRIES = {"binary": [-1, 1], "ternary": [-1, -1, 0, 1, 1], "q-ary": [0, 1, 2, 3]}
every_kind = pytest.mark.parametrize("kind", ENTRIES)


class Model:
    """Learners that see their targets through independent noise, until a test plants a fault."""

    def __init__(self, kind, n_samples=1200, length=20):
        self.rng = np.random.default_rng(0)
        self.book = cb.Codebook(self.rng.choice(ENTRIES[kind], (len(LABELS), length)), LABELS)
        self.rows = np.arange(n_samples) % len(LABELS)
        self.y = np.array(LABELS)[self.rows]
        self.signal = self.ideal(self.rows)
        self.noise = self.rng.normal(size=self.signal.shape)

    def ideal(self, rows):
        targets = self.book.matrix[rows]
        return 1.5 * np.eye(4)[targets] if self.book.kind == "q-ary" else targets * 0.8

    @property
    def scores(self):
        return self.signal + self.noise

    def diagnose(self, learn=False, **options):
        return cb.diagnose(self.book, self.scores, self.y, learn=learn, **options)


def says(report, words):
    return any(words in advice for advice in report.advice)


@every_kind
def test_a_sound_model_raises_no_alarm(kind):
    report = Model(kind).diagnose()
    assert (report.dead_columns, report.inverted_columns, report.correlated_columns) == ((), (), [])
    assert not report.errors_are_correlated
    assert report.wrong_variance == pytest.approx(report.independent_variance, rel=0.1)
    assert report.independent_error == pytest.approx(report.decoder_errors["hamming"], abs=0.03)


@every_kind
@pytest.mark.parametrize("is_constant", [False, True])
def test_a_dead_column_is_named(kind, is_constant):
    model = Model(kind)
    model.signal[:, 7] = 0
    if is_constant:
        model.noise[:, 7] = model.noise[0, 7]
    report = model.diagnose()
    assert report.dead_columns == (7,)
    assert report.advice[0].startswith("Column 7 is dead")


@every_kind
def test_a_confused_pair_is_named_with_its_distance(kind):
    model = Model(kind)
    disguised = np.flatnonzero(model.y == "h")[:40]
    model.signal[disguised] = model.ideal([2] * 40)
    report = model.diagnose()
    first, second, errors, share, distance = report.confused_pairs[0]
    assert (first, second) == ("h", "c")
    table = confusion_matrix(model.y, model.book.decode(model.scores))
    assert np.array_equal(report.confusion_matrix(), table)
    assert (errors, share) == (table[7, 2] + table[2, 7], errors / 200)
    assert distance == naive.row_distances(model.book.matrix, kind)[2, 7]
    assert report.hard_classes[0].label == "h"
    assert says(report, "Classes 'h' and 'c' are confused")


@every_kind
def test_correlated_errors_are_named(kind):
    model = Model(kind)
    model.signal[model.rng.random(len(model.y)) < 0.3] = 0
    model.signal *= 3
    report = model.diagnose()
    assert report.errors_are_correlated
    assert report.wrong_variance > 3 * report.independent_variance
    assert report.independent_error < report.decoder_errors["hamming"] / 2
    assert says(report, "errors are correlated")
    assert not says(report, "independently")


def test_two_columns_that_err_together_are_named():
    model = Model("binary")
    model.noise[:, 11] = model.noise[:, 4] * np.sign(model.signal[:, 4] * model.signal[:, 11])
    report = model.diagnose()
    assert report.correlated_columns == [(4, 11, pytest.approx(1))]


def test_mix_ups_are_told_apart():
    model = Model("binary")
    model.signal[:, [3, 5]] *= -1
    assert says(model.diagnose(), "Columns 3, 5 are inverted")
    model.signal = -model.ideal(model.rows)
    assert model.diagnose().advice[0].startswith("The learners are inverted")
    model.signal = model.rng.permutation(model.signal)
    assert says(model.diagnose(), "same order")


def test_a_learner_whose_threshold_is_off_is_not_dead():
    model = Model("binary")
    model.noise[:, 0] += 10
    assert model.diagnose().dead_columns == ()


def test_a_class_that_the_learners_never_saw_is_named():
    model = Model("binary")
    model.signal[model.y == "e"] = model.ideal(model.rng.integers(5, 12, 100))
    assert says(model.diagnose(), "Class 'e': nearly every sample is wrong")


@every_kind
def test_the_figures_match_their_definitions(kind):
    model = Model(kind, n_samples=240)
    book, scores, report = model.book, model.scores, model.diagnose()
    targets = book.encode(model.y)
    outputs = scores.argmax(axis=2) if kind == "q-ary" else np.sign(scores)
    for column, (due, said) in enumerate(zip(targets.T, outputs.T, strict=True)):
        asked = (due != 0) | (kind == "q-ary")
        assert report.column_errors[column] == pytest.approx(np.mean(due[asked] != said[asked]))
        if kind == "q-ary":
            skill = cohen_kappa_score(due, said)
        else:
            skill = 2 * roc_auc_score(due[asked], scores[asked, column]) - 1
        assert report.column_skills[column] == pytest.approx(skill)
    for name, error in report.decoder_errors.items():
        decoded = book.decode(scores, name.removeprefix("weighted-"), weighted="weighted" in name)
        assert error == np.mean(decoded != model.y)
    assert report.error == report.decoder_errors["logistic"]
    assert report.bound >= report.decoder_errors["hamming"]
    distances = naive.row_distances(book.matrix, kind).values()
    assert report.mean_distance == pytest.approx(np.mean(list(distances)))
    if kind != "ternary":
        wrong = outputs != targets
        assert report.wrong_variance == pytest.approx(wrong.sum(axis=1).var(), rel=1e-5)
        assert report.independent_variance == pytest.approx(wrong.var(axis=0).sum())


def test_the_learned_decoder_is_advised_where_it_helps():
    model = Model("binary", n_samples=360)
    model.noise = 0.3 * model.noise + 4 * model.rng.normal(size=(360, 1))
    report = model.diagnose(learn=None)
    assert report.decoder_errors["learned"] < report.error / 5
    assert says(report, "learn_decoder")


@every_kind
def test_the_learned_decoder_is_not_scored_on_its_own_samples(kind):
    """It could learn these few samples of pure noise by heart."""
    model = Model(kind, n_samples=60, length=40)
    model.signal[:] = 0
    assert model.diagnose(learn=True).decoder_errors["learned"] > 0.75


def test_given_predictions_are_the_ones_examined():
    model = Model("binary")
    report = model.diagnose(predicted=np.where(model.y == "a", "b", model.y))
    assert (report.decoder, report.error) == ("predicted", 1 / 12)
    assert [pair[:3] for pair in report.confused_pairs] == [("a", "b", 100)]


@pytest.mark.filterwarnings("error")
def test_probabilities_and_bits_are_read_as_such():
    model = Model("binary")
    margins = model.diagnose()
    chances = cb.diagnose(model.book, 1 / (1 + np.exp(-model.scores)), model.y, learn=False)
    bits = cb.diagnose(model.book, model.scores > 0, model.y, learn=False)
    assert margins.column_errors == chances.column_errors == bits.column_errors
    assert chances.error == margins.error
    assert says(chances, "scale='probability'")
    assert says(bits, "hard votes")
    assert not says(margins, "hard votes")


def test_a_bound_of_100_percent_or_more_is_called_empty():
    model = Model("binary")
    assert "which is empty" in str(model.diagnose())
    assert "137.2%, which is empty" in str(cb.GuaranteeReport((0.3,), 0.3, 1.372, 0.4, 0.3, 9))
    model.signal *= 10
    assert "empty" not in str(model.diagnose())


@pytest.mark.filterwarnings("error")
def test_a_report_with_gaps_goes_to_json_html_and_pickle():
    book = cb.Codebook([[1, 1, 0], [-1, 0, 0], [0, -1, 1], [0, 0, -1]], ["<b>", (1, 2), 3, 4])
    report = cb.diagnose(book, [[-2, 0, 0], [-2, 1, 0]], ["<b>", (1, 2)])
    figures = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert figures["column_errors"] == [0.5, 0.5, None]
    assert figures["confused_pairs"] == [["<b>", "(1, 2)", 1, 0.5, 1]]
    assert "&lt;b&gt;" in report._repr_html_()
    assert "<b>" not in report._repr_html_()
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.parametrize(
    ("scores", "y", "message"),
    [
        ([[1, -1]], [0, 1], "scores has 1 samples and y has 2"),
        (np.empty((0, 2)), [], "at least one sample"),
        ([[1, -1]], [5], "label 5"),
        ([[1, -1, 1]], [0], r"shape \(samples, 2\)"),
    ],
)
def test_bad_input_is_named(scores, y, message):
    with pytest.raises(ValueError, match=message):
        cb.diagnose([[1, 1], [1, 0], [0, 1]], scores, y)


def test_a_pickled_report_names_no_private_module():
    model = Model("binary")
    model.noise[:, 11] = model.noise[:, 4] * np.sign(model.signal[:, 4] * model.signal[:, 11])
    model.signal[model.y == "h"] = model.ideal([2] * 100)
    report = model.diagnose()
    assert all([report.correlated_columns, report.confused_pairs, report.hard_classes])
    assert b"codebooks." not in pickle.dumps(report)
    assert pickle.loads(pickle.dumps(report)) == report


def kept_columns(book, scores, y, count):
    rows = np.searchsorted(LABELS, y)
    return best_columns(book, read_scores(scores, book, "auto"), rows, count)


@every_kind
def test_the_error_at_each_length_is_that_of_new_samples(kind):
    model = Model(kind, n_samples=3000)
    model.signal[:, ::2] *= 0.3
    book, errors = model.book, model.diagnose().length_errors
    shortest = min(errors)
    assert list(errors) == list(range(shortest, 21))
    assert errors[20] == np.mean(book.decode(model.scores) != model.y)
    with pytest.raises(ValueError, match="too few"):
        kept_columns(book, model.scores, model.y, shortest - 1)
    new = model.signal + model.rng.normal(size=model.signal.shape)
    for length in (8, 11, 15):
        kept = kept_columns(book, model.scores, model.y, length)
        decoded = cb.Codebook(book.matrix[:, kept], LABELS).decode(new[:, kept])
        assert errors[length] == pytest.approx(np.mean(decoded != model.y), abs=0.03)


def test_columns_are_not_judged_by_the_samples_that_chose_them():
    """The best few of so many columns of pure noise would seem to know something."""
    rng = np.random.default_rng(0)
    book, y = cb.Codebook([[1] * 400, [-1] * 400]), np.arange(300) % 2
    report = cb.diagnose(book, rng.normal(size=(300, 400)), y, learn=False)
    assert min(report.length_errors.values()) > 0.38


@every_kind
def test_the_lengths_follow_predictions_that_beat_the_default_loss(kind):
    model = Model(kind)
    sound = model.diagnose().length_errors
    model.signal[:, :8] *= -1
    decoder = cb.learn_decoder(model.book, model.scores, model.y)
    report = model.diagnose(learn=None, predicted=decoder.decode(model.scores))
    assert report.length_errors[20] == report.error
    # A learned decoder is not harmed by the inverted columns, where the default loss would be.
    assert report.length_errors[12] == pytest.approx(sound[12], abs=0.06)


def test_a_shorter_code_is_advised_only_where_columns_are_idle():
    model = Model("binary")
    assert not says(model.diagnose(), "select(")
    assert says(model.diagnose(), "a longer code")
    model.signal[:, 12:] = 0
    assert says(model.diagnose(), "select(book, columns=")
    assert not says(model.diagnose(), "a longer code")
