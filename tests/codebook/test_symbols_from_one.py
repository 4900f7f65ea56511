"""Symbols 1 to q are q symbols: every call gives what it gives for the symbols 0 to q - 1."""

import io
import pickle

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB

import codebooks as cb

FROM_ZERO = np.array(
    [
        [0, 1, 2, 3, 0],
        [1, 0, 3, 2, 0],
        [2, 3, 0, 1, 1],
        [3, 2, 1, 0, 2],
        [0, 0, 0, 3, 3],
        [1, 1, 1, 1, 3],
    ]
)
BOOK = cb.Codebook(FROM_ZERO + 1)


def test_the_sample_has_no_fifth_channel(samples):
    book = cb.load(samples / "doubtful" / "channels_from_one.csv")
    report = cb.audit(book)
    assert (book.alphabet, report.alphabet, report.row_bound) == (
        4,
        4,
        cb.upper_bound(4, 4, 4).value,
    )
    grown = cb.extend(book, classes=list("abcdefgh"), effort=0.05)
    assert np.unique(grown.matrix).tolist() == [1, 2, 3, 4]
    assert grown.matrix[:4].tolist() == [[1, 2, 3, 4], [2, 1, 4, 3], [3, 4, 1, 2], [4, 3, 2, 1]]


@pytest.mark.parametrize("symbols", [FROM_ZERO, np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1]])])
def test_audit_and_extend_of_an_array(symbols):
    ours, theirs = cb.audit(symbols + 1), cb.audit(symbols)
    for figure in ("alphabet", "row_bound", "column_bound", "column_balance"):
        assert getattr(ours, figure) == getattr(theirs, figure)
    more = {"classes": 2, "columns": 1, "effort": 0.05}
    assert cb.extend(symbols + 1, **more) == cb.Codebook(
        cb.extend(symbols, **more).matrix.clip(0) + 1
    )


@pytest.mark.parametrize("format", ["csv", "txt", "json", "npy", "mat"])
def test_the_entries_are_kept_as_they_were_given(format):
    stream = io.BytesIO()
    cb.save(pickle.loads(pickle.dumps(BOOK)), stream, format=format)
    assert np.array_equal(cb.load(io.BytesIO(stream.getvalue())), FROM_ZERO + 1)
    assert BOOK.decode(BOOK.encode([3, 0])).tolist() == [3, 0]


@pytest.mark.parametrize("decoder", ["logistic", "learned"])
def test_a_model(decoder):
    X, y = make_blobs(300, centers=6, cluster_std=2, random_state=0)
    ours, theirs = (
        cb.ECOCClassifier(GaussianNB(), book, decoder=decoder, assign=False).fit(X, y)
        for book in (BOOK, cb.Codebook(FROM_ZERO))
    )
    if decoder == "logistic":
        assert np.array_equal(ours.predict(X), theirs.predict(X))
    # A learned decoder keeps a feature for the symbol 0, as released ones do, so its fit differs.
    assert ours.diagnose(X, y).error == pytest.approx(theirs.diagnose(X, y).error, abs=0.02)


def test_a_score_for_each_of_the_four_symbols():
    y = np.arange(120) % 6
    scores = 3 * np.eye(4)[FROM_ZERO[y]] + np.random.default_rng(0).normal(size=(120, 5, 4))
    assert np.array_equal(BOOK.decode(scores), cb.Codebook(FROM_ZERO).decode(scores))
    assert np.mean(cb.learn_decoder(BOOK, scores, y).decode(scores) == y) > 0.95
    known = cb.Codebook(BOOK.matrix[:5])
    assert cb.extend(known, scores=scores[y == 5], y=y[y == 5]) == BOOK
