"""Slips that a new user makes are served, warned of, or answered with the remedy."""

import numpy as np
import pandas as pd
import pytest

import codebooks as cb


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: cb.audit("book.csv"), "codebooks.load"),
        (lambda: cb.audit(10), "length="),
        (lambda: cb.design(pd.DataFrame({"gene": ["a", "b", "c"]})), "one column"),
    ],
)
def test_an_error_names_the_remedy(call, remedy):
    with pytest.raises(TypeError, match=remedy):
        call()


def test_a_full_panel_keeps_its_weight_and_warns_that_it_loses_distance():
    panel = cb.design(140, 16, weight=4)
    for given in (panel, panel.matrix):
        with pytest.warns(UserWarning, match="fell from 4 to 2"):
            grown = cb.extend(given, classes=3, effort=0)
        assert set((grown.matrix > 0).sum(axis=1)) == {4}


def test_counted_classes_take_the_labels_of_a_frame():
    vectors = np.random.default_rng(0).normal(size=(6, 3))
    book = cb.design(6, 7, embedding=pd.DataFrame(vectors, list("abcdef")))
    assert book == cb.design(list("abcdef"), 7, embedding=vectors)
    backwards = pd.DataFrame(vectors).iloc[::-1]
    assert cb.design(6, 7, embedding=backwards) == cb.design(6, 7, embedding=vectors)


def test_a_path_may_be_written_with_slashes():
    paths = {label: ("all", f"group {label % 2}") for label in range(6)}
    slashed = {label: "/".join(path) for label, path in paths.items()}
    assert cb.design(6, 7, hierarchy=slashed) == cb.design(6, 7, hierarchy=paths)


@pytest.mark.parametrize(("low", "is_advised"), [(0, True), (-1, False)])
def test_a_regression_on_bits_is_noticed(low, is_advised):
    book, y = cb.hadamard(8), np.arange(400) % 8
    noise = np.random.default_rng(0).normal(0, 0.3, (400, book.length))
    report = cb.diagnose(book, np.where(book.encode(y) > 0, 1, low) + noise, y, learn=False)
    assert any("2 * scores - 1" in advice for advice in report.advice) == is_advised
