import numpy as np
import pytest

import codebooks as cb
from codebooks._decoding.scores import read_scores
from codebooks._learning.column_choice import best_columns, column_order

RNG = np.random.default_rng(0)
BOOKS = {
    "binary": cb.Codebook(RNG.choice([-1, 1], (12, 24))),
    "ternary": cb.Codebook(RNG.choice([-1, -1, 0, 1, 1], (12, 24))),
    "q-ary": cb.Codebook(RNG.integers(4, size=(12, 24))),
}
IS_GOOD = np.arange(24) % 3 > 0


def trained(book, is_good=IS_GOOD):
    """Scores in which only some columns know anything."""
    rng = np.random.default_rng(1)
    y = rng.integers(book.n_classes, size=1500)
    signal = book.encode(y)
    if book.kind == "q-ary":
        signal = np.eye(book.alphabet)[signal] * is_good[:, None]
    else:
        signal = signal * is_good
    return signal + rng.normal(size=signal.shape), y


@pytest.mark.parametrize("kind", BOOKS)
def test_the_columns_that_know_nothing_go_first(kind):
    book = BOOKS[kind]
    scores, y = trained(book)
    assert IS_GOOD[best_columns(book, read_scores(scores, book, "auto"), y, 16)].all()


@pytest.mark.parametrize("kind", BOOKS)
def test_rows_are_kept_apart_until_no_column_can_go(kind):
    book = BOOKS[kind]
    scores, y = trained(book)
    checked = read_scores(scores, book, "auto")
    order, shortest = column_order(book, checked, y)
    assert sorted(order) == list(range(24))
    assert cb.row_distance(book.matrix[:, order[:shortest]]) == 1
    for column in range(shortest):
        words = book.matrix[:, np.delete(order[:shortest], column)].astype(int)
        apart = words[:, None] != words if kind == "q-ary" else words[:, None] * words < 0
        assert not apart.any(axis=2)[np.triu_indices(12, 1)].all()
    for count in (shortest, 13, 24):
        assert best_columns(book, checked, y, count).tolist() == sorted(order[:count])
    with pytest.raises(ValueError, match=f"fewer than {shortest}"):
        best_columns(book, checked, y, shortest - 1)


@pytest.mark.parametrize("unit", [2.0**-700, 2.0**700])
def test_the_unit_of_the_margins_does_not_matter(unit):
    book = BOOKS["binary"]
    scores, y = trained(book)
    orders = [
        column_order(book, read_scores(s, book, "auto"), y)[0] for s in (scores, unit * scores)
    ]
    assert np.array_equal(*orders)


def test_the_samples_that_weigh_most_decide():
    book = BOOKS["binary"]
    (first, y), (second, _) = trained(book), trained(book, ~IS_GOOD)
    checked = read_scores(np.vstack([first, second]), book, "auto")
    weights = np.repeat([1e-3, 1], len(y))
    assert (~IS_GOOD[best_columns(book, checked, np.tile(y, 2), 10, weights)]).sum() >= 7
