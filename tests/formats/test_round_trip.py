import csv
import datetime
import decimal
import io
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

import codebooks as cb

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"
AWKWARD = ["=1+1", "'=1+1", "-1", "+", "@a", "1", "0", "007", "1.0", "True", "False", "NA", ""]
AWKWARD += [
    "class",
    "index",
    "f0",
    "f1",
    "total",
    "# a",
    " a",
    "a ",
    "a,b",
    'a"b',
    "a\nb",
    "猫",
    "1 0",
]
TEXT = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["C"]), max_size=5)
PLAIN = [TEXT, st.integers(-2, 12), st.integers(-(2**62), 2**62), st.floats(-9, 9)]
ANY_LABEL = st.recursive(
    st.one_of(
        *[st.text(), st.integers(), st.floats(allow_nan=False), st.booleans(), st.none()],
        *[st.binary(), st.dates(), st.datetimes(), st.times(), st.timedeltas(), st.uuids()],
        *[st.decimals(allow_nan=False), st.fractions()],
    ),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=2),
    max_leaves=3,
)


@st.composite
def codebooks(draw, label_kinds):
    shape = draw(st.integers(2, 6)), draw(st.integers(1, 6))
    symbols = draw(
        st.sampled_from([(-1, 1), (-1, 0, 1), range(3), range(10), (10, 11), range(256)])
    )
    matrix = draw(arrays(np.int16, shape, elements=st.sampled_from(symbols)))
    label = draw(st.sampled_from([None, *label_kinds]))
    if label is None:
        return cb.Codebook(matrix)
    return cb.Codebook(
        matrix, draw(st.lists(label, min_size=shape[0], max_size=shape[0], unique=True))
    )


def saved(book, format, **options):
    stream = io.BytesIO()
    cb.save(book, stream, format=format, **options)
    stream.seek(0)
    return stream


@pytest.mark.parametrize("format", ["csv", "tsv", "txt", "mat", "npy"])
@given(book=codebooks(PLAIN), transpose=st.booleans())
def test_every_format_round_trips_every_kind(format, book, transpose):
    again = cb.load(saved(book, format, transpose=transpose), transpose=transpose)
    expected = cb.Codebook(book.matrix) if format == "npy" else book
    assert (again, again.kind, again.is_labelled) == (expected, book.kind, expected.is_labelled)


@given(codebooks([ANY_LABEL]))
def test_json_is_lossless(book):
    book = cb.Codebook(book, provenance={"steps": ["made up"], "seed": 3})
    again = cb.load(saved(book, "json"))
    assert (again, again.provenance, again.is_labelled) == (book, book.provenance, book.is_labelled)
    assert list(map(type, again.classes)) == list(map(type, book.classes))


def test_numpy_times_keep_their_unit():
    labels = [np.datetime64("2024-01-02T03:04:05.000000006"), np.timedelta64(3, "ns")]
    assert cb.load(saved(cb.Codebook([[1], [0]], labels), "json")).classes == tuple(labels)


def test_json_version_1_still_opens():
    book = cb.load(FIXTURES / "version1.json")
    labels = (
        "Äpfel",
        7,
        2.5,
        None,
        ("a", b"\x01"),
        datetime.date(2024, 2, 29),
        decimal.Decimal("1.10"),
    )
    assert book == cb.Codebook(np.tri(7, 3, -2) - np.eye(7, 3), labels)
    assert book.provenance == {"steps": ["fixture"]}


@pytest.mark.parametrize("format", ["csv", "tsv", "txt", "mat", "npy"])
def test_files_of_the_first_release_still_open(format):
    labels = None if format == "npy" else ["=1+1", "Äpfel", "a,b"]
    assert cb.load(FIXTURES / f"version1.{format}") == cb.Codebook(
        [[1, 0], [-1, 1], [0, -1]], labels
    )


def test_a_stored_distance_is_never_trusted():
    document = json.load(saved([[1, 1, 1], [1, 1, 0]], "json"))
    document["provenance"] = {"row_distance": 3, "upper_bound": 3, "is_optimal": True}
    report = cb.audit(cb.load(io.StringIO(json.dumps(document))))
    assert (report.row_distance, report.is_optimal) == (1, False)


def test_other_programs_read_what_we_write():
    book = cb.Codebook([[1, -1], [-1, 1], [1, 1]], ["=1+1", 'say "a,b"', "-x"])
    assert list(csv.reader(io.TextIOWrapper(saved(book, "csv")))) == [
        ["class", "f0", "f1"],
        ["'=1+1", "1", "-1"],
        ['say "a,b"', "-1", "1"],
        ["'-x", "1", "1"],
    ]
    assert np.array_equal(np.loadtxt(saved(book, "txt")), book)
    assert np.array_equal(np.load(saved(book, "npy", transpose=True)), book.matrix.T)
    assert scipy.io.loadmat(saved(book, "mat"))["Coding"].dtype == np.float64
    assert saved(book, "csv", bare=True, zero_one=True).read() == b"1,0\n0,1\n1,1\n"


@pytest.mark.parametrize("format", ["csv", "txt", "json"])
def test_a_codebook_of_several_batches(format):
    book = cb.Codebook(np.random.default_rng(0).integers(-1, 2, (9000, 128)))
    assert cb.load(saved(book, format)) == book


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ([1, "1"], {"format": "csv"}, "differ only in type"),
        (["a\0", "b"], {"format": "csv"}, "save as .json"),
        ([object(), "b"], {"format": "json"}, "cannot be saved"),
        (None, {"format": "xlsx"}, "Excel opens CSV"),
        (None, {"format": "mat", "zero_one": True}, "leave this class out"),
        (None, {"format": "json", "transpose": True}, "one layout"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(labels, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        saved(cb.Codebook([[1], [0]], labels), **options)


def test_zero_one_never_merges_minus_one_with_zero():
    with pytest.raises(ValueError, match="this one is ternary"):
        saved([[1], [0], [-1]], "csv", zero_one=True)


@pytest.mark.parametrize("options", [{}, {"letters": "BG"}])
def test_labels_that_outweigh_a_short_code(options):
    labels = [
        "[1,]",
        "ACGTACGA",
        "ACGTACGC",
        "10203040",
        "10203041",
        "10203042",
        "x",
        "Note: the last",
    ]
    book = cb.Codebook([[1], [0]] * 4, labels)
    assert cb.load(saved(book, "csv", **options)) == book


@pytest.mark.parametrize("format", ["csv", "tsv", "txt"])
@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("labels", [["(1", "0)", "x"], ["[2", "3", "4]"], ["00", "01", "010"]])
def test_labels_that_look_like_a_codeword_stay_labels(format, transpose, labels):
    book = cb.Codebook([[1, 0, 1], [0, 1, 1], [1, 1, 0]], labels)
    assert cb.load(saved(book, format, transpose=transpose), transpose=transpose) == book


@pytest.mark.parametrize(
    "others", [[[1, 1], [1, -1], [-1, 1]], [[1, 1], [-1, 1], [1, -1], [-1, -1]]]
)
def test_a_class_that_looks_like_totals_stays_a_class(others):
    book = cb.Codebook([*others, np.sum(others, axis=0)], [*"abcd"[: len(others)], "Total"])
    assert cb.load(saved(book, "csv")) == book


@pytest.mark.parametrize("blank", ["", "  ", ",,"])
def test_a_blank_line_in_a_saved_file(blank):
    book = cb.Codebook([[1, 1], [1, 0], [0, 1]], list("abc"))
    text = saved(book, "csv").read().decode().replace("\nb", f"\n{blank}\nb")
    assert cb.load(io.StringIO(text)) == book
