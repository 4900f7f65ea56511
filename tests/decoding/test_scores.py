"""Scores are read rightly or refused, by every function that takes them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import codebooks as cb

BOOKS = {"dense": cb.exhaustive(5), "pairs": cb.one_vs_one(5)}
BOOK = BOOKS["dense"]
SYMBOLS = cb.Codebook([[a, b, (a + b) % 3] for a in range(3) for b in range(3)])
NAMES = [f"f{column}" for column in range(BOOK.length)]
DNA = {"symbols": "ACGT"}


def trained(book, n_samples=200):
    rng = np.random.default_rng(0)
    y = rng.integers(book.n_classes, size=n_samples)
    margins = book.encode(y) + rng.normal(size=(n_samples, book.length))
    return margins, 1 / (1 + np.exp(-margins)), y


def or_refused(call, *arguments):
    try:
        return call(*arguments)
    except ValueError as error:
        if "pass scale=" not in str(error):
            raise
        return None


@pytest.mark.parametrize("name", BOOKS)
def test_probabilities_without_labels_are_refused(name):
    book = BOOKS[name]
    _, chances, y = trained(book)
    for call in (book.decode, book.losses, book.margin):
        with pytest.raises(ValueError, match="scale='probability'"):
            call(chances)
    with pytest.raises(ValueError, match="scale='probability'"):
        cb.extend(book, classes=["new"], scores=chances[y == 0], y=["new"] * sum(y == 0))


@pytest.mark.parametrize("name", BOOKS)
def test_labels_show_that_scores_are_probabilities(name):
    book = BOOKS[name]
    margins, chances, y = trained(book)
    assert cb.diagnose(book, chances, y, learn=False).error == np.mean(book.decode(margins) != y)
    stated = cb.learn_decoder(book, chances, y, scale="probability")
    assert np.array_equal(
        cb.learn_decoder(book, chances, y).logits(chances), stated.logits(chances)
    )


def test_labels_do_not_turn_small_positive_margins_into_probabilities():
    margins = np.random.default_rng(0).uniform(size=(100, BOOK.length))
    all_plus = BOOK.decode(np.ones(BOOK.length))
    for call in (cb.diagnose, cb.learn_decoder):
        with pytest.raises(ValueError, match="scale='margin'"):
            call(BOOK, margins, [all_plus] * 100)


def test_a_sample_is_decoded_where_its_scale_cannot_matter():
    sample = np.full(BOOK.length, 0.8)
    assert BOOK.decode(sample) == BOOK.decode(sample, scale="margin")


@given(st.integers(0, 2**32), st.sampled_from(["binary", "ternary", "sides", "q-ary"]))
def test_no_class_depends_on_the_batch(seed, form):
    rng = np.random.default_rng(seed)
    signs = rng.choice([-1, 0, 1] if form == "ternary" else [-1, 1], (6, 3))
    book = SYMBOLS if form == "q-ary" else cb.Codebook(np.vstack([signs, [-1, 1, 1]]))
    shape = (3, book.alphabet) if form in ("sides", "q-ary") else (3,)
    samples = [
        rng.integers(2, size=shape),
        rng.integers(2, size=shape),
        rng.integers(-1, 2, size=shape),
        rng.uniform(size=shape),
        rng.dirichlet([0.3] * shape[-1], shape[:-1]),
        rng.normal(size=shape),
    ]
    for sample in samples:
        batches = [[sample], *([sample, other] for other in samples)]
        results = [or_refused(book.decode, batch) for batch in batches]
        assert len({result[0] for result in results if result is not None}) <= 1


def test_logits_from_0_to_1_are_not_taken_for_probabilities():
    logits = np.random.default_rng(0).uniform(size=(200, 3, 3)) ** 4
    stated = [SYMBOLS.decode(logits, scale=scale) for scale in ("margin", "probability")]
    assert (stated[0] != stated[1]).any()
    assert or_refused(SYMBOLS.decode, logits) is None


def test_booleans_are_bits_on_any_scale():
    bits = trained(BOOK)[0] > 0
    assert np.array_equal(BOOK.losses(bits, scale="margin"), BOOK.losses(2.0 * bits - 1))


def test_a_decoder_of_margins_refuses_bits_and_probabilities():
    margins, chances, y = trained(BOOK)
    decoder = cb.learn_decoder(BOOK, margins, y)
    for scores in (margins > 0, (margins > 0).astype(int), chances):
        for call in (decoder.decode, decoder.margin, decoder.probabilities, decoder.logits):
            with pytest.raises(ValueError, match="the decoder was fitted to"):
                call(scores)
    together = decoder.decode(np.vstack([chances, margins]))
    assert decoder.decode(chances[0]) == together[0]
    assert np.array_equal(decoder.decode(chances, scale="margin"), together[: len(y)])


@pytest.mark.parametrize(
    "names", [NAMES, [f"V{n}" for n in range(1, 16)], [f"score_{n}" for n in range(15)], range(15)]
)
def test_numbered_columns_are_matched_in_any_order(names):
    margins, _, y = trained(BOOK)
    frame = pd.DataFrame(margins, columns=names)[sorted(names, key=str)]
    expected = BOOK.losses(margins)
    assert np.array_equal(BOOK.losses(frame), expected)
    assert np.array_equal(BOOK.losses(frame.reset_index().assign(label="cat")), expected)
    assert np.array_equal(BOOK.losses(frame.iloc[7]), expected[7])
    assert cb.diagnose(BOOK, frame, y, learn=False) == cb.diagnose(BOOK, margins, y, learn=False)


def test_names_that_say_nothing_are_taken_in_order():
    margins = trained(BOOK)[0]
    frame = pd.DataFrame(margins, columns=list("onmlkjihgfedcba"))
    assert np.array_equal(BOOK.losses(frame), BOOK.losses(margins))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Unnamed: 0", *NAMES[:-1]], "lacks the columns 'f14'"),
        ([*NAMES, "f15"], "also has the columns 'f15'"),
        ([*NAMES, "F3"], "repeats the columns 'f3'"),
        (["index", *"abcdefghijklmn"], "14 columns, row numbers aside"),
        (["id", *(f"s{n}" for n in range(14))], "14 numbered columns and 'id'"),
    ],
)
def test_columns_that_do_not_match_are_refused(names, message):
    with pytest.raises(ValueError, match=message):
        BOOK.decode(pd.DataFrame(-np.ones((2, len(names))), columns=names))


def test_masked_scores_are_missing():
    with pytest.raises(ValueError, match=r"scores\[0, 0\] is nan"):
        BOOK.decode(np.ma.masked_less(-np.ones((1, BOOK.length)), 0))


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
def test_tensors_are_read(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(trained(BOOK)[0], dtype=getattr(torch, dtype), requires_grad=True)
    assert np.array_equal(BOOK.losses(tensor), BOOK.losses(tensor.tolist()))


def test_a_lettered_codebook_decodes_its_letters():
    book = cb.Codebook([[0, 1, 2], [3, 3, 0], [1, 0, 1]], list("xyz"), provenance=DNA)
    for words in (["TTC", "acg"], pd.Series(["TTC", "ACG"]), [list("TTC"), list("ACG")]):
        assert book.decode(words).tolist() == ["y", "x"]
    assert book.decode("CAC") == book.decode(b"CAC") == "z"
    for words, message in ((["ACG", "AXG"], "letters are ACGT"), (["ACG", "AC"], "3 letters")):
        with pytest.raises(ValueError, match=message):
            book.decode(words)


def test_symbols_from_one_take_a_score_for_each():
    book, logits = cb.Codebook(SYMBOLS.matrix + 1), np.random.default_rng(0).normal(size=(9, 3, 3))
    for scores in (logits, np.exp(logits) / np.exp(logits).sum(axis=2, keepdims=True)):
        np.testing.assert_allclose(book.losses(scores), SYMBOLS.losses(scores))
    with pytest.raises(ValueError, match="symbols 1 to 3"):
        book.decode(SYMBOLS.matrix)
