"""Every loss ranks as its formula does, however large or small the margins."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

import numpy as np
import pytest

from codebooks import Codebook

pytestmark = pytest.mark.filterwarnings("error")

POLYNOMIALS = {
    "euclidean": lambda y, s: (y - s) ** 2,
    "linear": lambda y, s: (1 - y * s) / 2,
    "hinge": lambda y, s: max(Decimal(0), 1 - y * s) / 2,
    "quadratic": lambda y, s: (1 - y * s) ** 2 / 2,
}


def exp(z):
    if abs(z) < 1e-30:
        return 1 + z
    return z.exp(Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN))


def softplus(z):
    if abs(z) < 1e-30:
        return Decimal(2).ln(Context(prec=60)) + z / 2
    return max(z, 0) + (1 + exp(-min(abs(z), Decimal(999)))).ln(Context(prec=60))


FORMULAS = POLYNOMIALS | {
    "logistic": lambda y, s: softplus(-y * s),
    "deviance": lambda y, s: softplus(-2 * y * s),
    "exponential": lambda y, s: exp(-y * s) / 2,
}


def true_order(book, sample, loss, weighted):
    with localcontext(prec=3000, Emax=MAX_EMAX, Emin=MIN_EMIN):
        costs = [{y: FORMULAS[loss](y, Decimal(s)) for y in (-1, 0, 1)} for s in sample]
        terms = [
            [cost[y] for y, cost in zip(word, costs, strict=True) if y or not weighted]
            for word in book.matrix.tolist()
        ]
        losses = [sum(each) / (len(each) if weighted else 1) for each in terms]
    return sorted(range(book.n_classes), key=losses.__getitem__)


def random_book(rng, entries):
    words = np.unique(rng.choice(entries, (12, 7)), axis=0)
    return Codebook(np.column_stack([words, np.ones(len(words), dtype=int)]))


@pytest.mark.parametrize("loss", FORMULAS)
@pytest.mark.parametrize(
    ("entries", "weighted"), [((-1, 1), False), ((-1, 0, 1), False), ((-1, 0, 1), True)]
)
def test_the_best_classes_are_those_of_exact_arithmetic(loss, entries, weighted):
    rng = np.random.default_rng(0)
    book = random_book(rng, entries)
    large = [40, 700] if loss == "exponential" else [700, 1e12, 1e200]
    plain = rng.normal(size=(3, book.length))
    scores = [size * plain for size in (1e-200, 1e-12, *large)]
    scores += [plain * np.where(np.arange(book.length) == 2, size, 1) for size in large]
    scores = np.vstack(scores)
    scores[:, -1] = -np.abs(scores[:, -1])  # a column that is wrong for every class
    expected = [true_order(book, sample, loss, weighted)[:3] for sample in scores]
    assert book.decode(scores, loss, weighted=weighted, top=3).tolist() == expected
    assert (book.margin(scores, loss, weighted=weighted) > 0).all()


def test_the_exponential_loss_of_huge_margins_is_settled_by_the_worst_ones():
    rng = np.random.default_rng(0)
    book, scores = random_book(rng, (-1, 1)), 1e200 * rng.normal(size=(20, 8))
    for sample, label in zip(scores, book.decode(scores, "exponential"), strict=True):
        worst_first = [sorted(-word * sample, reverse=True) for word in book.matrix]
        assert worst_first[label] == min(worst_first)


def test_a_loss_is_its_true_value_or_infinite():
    losses = Codebook([[1, 1], [-1, 1], [1, -1]]).losses([700, 720], "exponential")
    np.testing.assert_allclose(losses, [0, np.exp(700) / 2, np.inf], atol=1e-12)


def test_an_infinite_margin_outweighs_a_huge_one():
    assert Codebook([[-1, 1], [1, -1]]).decode([np.inf, 1e200]) == 1


@pytest.mark.parametrize("loss", ["linear", "logistic"])
def test_tiny_logits_rank_by_their_sums(loss):
    rng = np.random.default_rng(0)
    book, logits = Codebook(rng.integers(3, size=(9, 5))), rng.normal(size=(20, 5, 3))
    sums = logits[:, np.arange(5), book.matrix].sum(axis=2)
    assert np.array_equal(book.decode(1e-200 * logits, loss), sums.argmax(axis=1))
