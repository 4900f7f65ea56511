"""The compiled screen gives exactly what the matrix product does."""

import subprocess
import sys

import numpy as np
import pytest

from codebooks import Codebook
from codebooks._decoding.class_losses import Decoding


@pytest.mark.parametrize(
    ("entries", "loss"),
    [
        ((-1, 1), "logistic"),
        ((-1, 1), "hinge"),
        ((-1, 1), "hamming"),
        ((-1, 0, 1), "linear"),
        ((-1, 0, 1), "deviance"),
        ((0, 1, 2), "logistic"),
        (range(20), "hamming"),
    ],
)
@pytest.mark.parametrize(("n_classes", "length"), [(9, 1), (100, 7), (300, 1024), (9000, 33)])
def test_screening_changes_nothing(monkeypatch, entries, loss, n_classes, length):
    rng = np.random.default_rng(0)
    book = Codebook(np.asfortranarray(rng.choice(entries, (n_classes, length))))
    scores = rng.normal(size=(37, length, book.matrix.max() + 1 if book.kind == "q-ary" else 1))
    scores = scores if book.kind == "q-ary" else scores[:, :, 0]
    scores[:10] = scores[:10].round()
    scores[10:20] = np.sign(scores[10:20]) + 1e-9 * scores[10:20]
    scores[20], scores[21], scores[22] = 0, 1e-5 * scores[21], scores[22] ** 3
    results = []
    for is_screened in (False, True):
        monkeypatch.setattr(Decoding, "_is_worth_screening", lambda *_, answer=is_screened: answer)
        leaders = book.decode(scores, loss, top=5, scale="margin")
        results.append((leaders, book.margin(scores, loss, scale="margin")))
    assert np.array_equal(results[0][0], results[1][0])
    np.testing.assert_allclose(results[0][1], results[1][1], atol=1e-10)


def test_a_small_job_imports_nothing_heavy():
    program = """
import sys, numpy as np, codebooks as cb
rng = np.random.default_rng(0)
book, scores = cb.Codebook(rng.choice([-1, 1], (500, 40))), rng.normal(size=(1000, 40))
book.decode(scores, top=5), book.margin(scores), book.probabilities(scores[:9] > 0)
assert not {"numba", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
