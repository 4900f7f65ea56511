import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import codebooks as cb

FIGURE_1 = """110000101001101 001111010110010 100100011110101 001101110000101 111010110010001
010011011100001 101110000101001 000111101011001 110101100100011 011100001010011"""
BITS = np.array([[int(bit) for bit in word] for word in FIGURE_1.split()])
SIGNS = 2 * BITS - 1
FRUIT = ("Äpfel", "Birnen", "sour cherry", "Datteln", "Feigen", "café", "g", "h", "i", "São Tomé")


def read(text, **options):
    return cb.load(io.StringIO(text), **options)


def table(separator=",", spell=("0", "1"), header=True, labels=FRUIT):
    rows = [[spell[bit] for bit in row] for row in BITS]
    names = [f"f{column}" for column in range(15)]
    if labels:
        rows = [[str(label), *row] for label, row in zip(labels, rows, strict=True)]
        names = ["class", *names]
    return "".join(separator.join(row) + "\n" for row in [names] * header + rows)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("figure1.csv", tuple(range(10))),
        ("figure1_r.csv", tuple("abcdefghij")),
        ("figure1_savetxt.txt", None),
        ("figure1_bits.txt", None),
    ],
)
def test_samples_of_figure_1(samples, name, classes):
    book = cb.load(samples / name)
    assert book == cb.Codebook(SIGNS, classes)
    assert book.is_labelled == (classes is not None)


def test_spreadsheet_sample(samples):
    book = cb.load(samples / "figure1_spreadsheet.csv")
    assert np.array_equal(book, SIGNS)
    assert (book.classes[0], book.classes[-2:]) == ("Äpfel", ("Kürbis", "Limetten"))


@pytest.mark.parametrize(
    ("name", "row_distance", "is_trainable"),
    [
        ("figure1.csv", 7, True),
        ("figure2.csv", 8, True),
        ("sklearn_iris_seed13.csv", 0, False),
        ("sylvester_first_ten_rows.csv", 16, False),
    ],
)
def test_samples_give_their_published_distances(samples, name, row_distance, is_trainable):
    report = cb.audit(cb.load(samples / name))
    assert (report.row_distance, not report.problems) == (row_distance, is_trainable)


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "   ", ", ", " | "])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("labels", [FRUIT, tuple(range(10)), tuple(range(1, 11)), None])
def test_separators_headers_and_labels(separator, header, labels):
    spellings = [("0", "1"), ("-1", "+1"), ("-1.0", "1.0"), ("FALSE", "True"), ("\u22121", "1")]
    spellings += [('"0"', '"1"'), ("-", "+")] + [("-1,0", "1,0")] * ("," not in separator)
    for spell in spellings:
        text = table(separator, spell, header, labels)
        assert read(text) == cb.Codebook(SIGNS, labels), text


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("labels", [FRUIT, None])
def test_what_surrounds_a_table(separator, header, labels):
    text = table(separator, header=header, labels=labels)
    for dressed in [
        f"Figure 1\n{text}",
        f"A code for 10 classes, by Dietterich and Bakiri\n\n{text}",
        f"Classes{separator}10\nsep={separator}\n{text}",
        f"# classes: 10\n{text}# the end\n",
        f"\n\n{text}\n{separator * 15}\n\nSource: the paper, 1995\n",
        text.replace("\n", "\n\n"),
        text.replace("\n", "\r"),
        text.replace("\n", f"{separator * 2}\r\n"),
        "".join(separator + line for line in text.splitlines(keepends=True)),
        text.rstrip(),
    ]:
        assert read(dressed) == cb.Codebook(SIGNS, labels), dressed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_encodings(encoding):
    assert cb.load(io.BytesIO(table().encode(encoding))) == cb.Codebook(SIGNS, FRUIT)
    assert cb.load(io.BytesIO("niño,1\n€5,0".encode(encoding))).classes == ("niño", "€5")


def test_an_accent_late_in_a_long_file_and_a_named_encoding():
    text = "".join(f"class number {row},1,0\n" for row in range(15_000)) + "thé,0,1\n"
    assert cb.load(io.BytesIO(text.encode("cp1252"))).classes[-1] == "thé"
    russian = io.BytesIO("кит,1\nлиц,0".encode("cp1251"))
    assert cb.load(russian, encoding="cp1251").classes == ("кит", "лиц")
    with pytest.raises(cb.FileFormatError, match="--encoding"):
        cb.load(io.BytesIO(text.encode("cp1252")), encoding="utf-8")


@pytest.mark.parametrize("rule", ["|---", "|:-:", "| --: ", "|-"])
def test_markdown(rule):
    head, *rows = (f"| {line} |" for line in table(" | ").splitlines())
    text = "\n".join(["## Our code", "", head, rule * 16 + "|", *rows, "", "Ten classes in all."])
    assert read(text.replace("Birnen", "**Birnen**")) == cb.Codebook(SIGNS, FRUIT)


@pytest.mark.parametrize(
    "top",
    [
        "",
        "Our code\n\n",
        "|a|b|c|\n|-|-|-|\n",
        "| | | |\n|-|-|-|\n",
        "|by|\n|-|\n|me|\n\n|a|b|c|\n|-|-|-|\n",
    ],
)
@pytest.mark.parametrize("at", range(4))
def test_a_row_of_minus_signs_is_no_markdown_rule(top, at):
    rows = ["++-", "+-+", "-++"]
    rows.insert(at, "---")
    text = top + "".join(f"|{'|'.join(row)}|\n" for row in rows)
    assert read(text).matrix.tolist() == [[int(sign + "1") for sign in row] for row in rows]


@pytest.mark.parametrize("labels", [None, tuple("abcdefghij"), tuple(range(10, 110, 10))])
def test_what_pandas_writes(labels):
    frame, book = pd.DataFrame(SIGNS, index=labels), cb.Codebook(SIGNS, labels)
    assert read(frame.to_csv()) == book
    assert read(frame.to_csv()).is_labelled == book.is_labelled
    assert read(frame.to_string()) == book
    assert read(frame.add_prefix("V").to_csv(sep=" ", index_label=False)) == book
    assert read(frame.T.to_csv(), transpose=True) == book
    assert read(frame.T.to_csv(index=False), transpose=True) == book
    assert read(frame.to_csv(index=False)) == cb.Codebook(SIGNS)
    if labels:
        named = frame.add_prefix("f")
        assert read(named.rename_axis("class").reset_index().to_csv()) == book
        assert read(named.assign(label=labels).to_csv(index=False)) == book
        assert read(named.assign(notes=["checked"] + [""] * 9).to_csv()) == book


@pytest.mark.parametrize(
    ("text", "matrix", "classes"),
    [
        ("cat 0110\ndog 1010", [[0, 1, 1, 0], [1, 0, 1, 0]], ["cat", "dog"]),
        ("class,codeword\n1,011\n2,101", [[0, 1, 1], [1, 0, 1]], [1, 2]),
        ("++--\n----\n+0-+", [[1, 1, -1, -1], [-1, -1, -1, -1], [1, 0, -1, 1]], None),
        ("cat: 1, 0\ndog: 0, 1", [[1, 0], [0, 1]], ["cat", "dog"]),
        ('V1,V2,""\n1,0,a\n0,1,b', [[1, 0], [0, 1]], "ab"),
        ("a,-1,1\nb,-1,-1\nTotal,-2,0", [[-1, 1], [-1, -1]], "ab"),
        ("Class 1\t1\t0\nClass 2\t0\t1", [[1, 0], [0, 1]], ["Class 1", "Class 2"]),
        ("no,id,x\n1,1,0\n1,0,1\n0,1,1", [[1, 1, 0], [1, 0, 1], [0, 1, 1]], None),
        ("[[1 0\n  1]\n [0 1\n  1]]", [[1, 0, 1], [0, 1, 1]], None),
        ("array([[ 1, -1],\n       [-1,  1]], dtype=int8)", [[1, 0], [0, 1]], None),
        ("M = [1 -1 1;\n     0 1 -1];", [[1, -1, 1], [0, 1, -1]], None),
        ("1 -1;\n-1 1;", [[1, 0], [0, 1]], None),
        ("Figure 1\n011\n101", [[0, 1, 1], [1, 0, 1]], None),
        ("class,f0,f1\n1,1,0\n0,0,1", [[1, 0], [0, 1]], [1, 0]),
        ("# 1,1,0\nc,1,1\nd,0,0", [[1, 0], [1, 1], [0, 0]], ["# 1", "c", "d"]),
        ("# a code\n[[1 0 1]\n [0 1 1]]", [[1, 0, 1], [0, 1, 1]], None),
        ("% fat,1,0\nb,0,1", [[1, 0], [0, 1]], ["% fat", "b"]),
        ("|Row|Column| |\n|-|-|-|\n| |1|2|\n|1|1|0|\n|2|0|1|", [[1, 0], [0, 1]], [1, 2]),
        ("1\n-1", [[1], [-1]], None),
        ("1,0\n0,1", [[1, 0], [0, 1]], None),
        ("1,0;0,0\n0,0;1,0", [[1, 0], [0, 1]], None),
        ("1,0,cat\n0,1,dog", [[1, 0], [0, 1]], ["cat", "dog"]),
        ("class,f0\n007,1\n7,0", [[1], [0]], ["007", "7"]),
        ("#f00,1\n#0f0,0", [[1], [0]], ["#f00", "#0f0"]),
        ('5" pipe,1,0\n"a,\nb",0,1', [[1, 0], [0, 1]], ['5" pipe', "a,\nb"]),
        ("a,1,1\nb,0,1\nc,1,0\nTotal,2,2", [[1, 1], [0, 1], [1, 0]], "abc"),
        ("2,0,1\n0,2,1\n1,1,0\n2,1,2", [[2, 0, 1], [0, 2, 1], [1, 1, 0], [2, 1, 2]], None),
        ("[[1, 0], [0, 1]]", [[1, 0], [0, 1]], None),
        ('{"cat": [1, 0], "dog": [0, 1]}', [[1, 0], [0, 1]], ["cat", "dog"]),
    ],
)
def test_small_files(text, matrix, classes):
    assert read(text) == cb.Codebook(matrix, classes and list(classes))


def test_labels_or_symbols_is_left_to_the_user():
    text = "0,0,0\n1,1,2\n2,2,1\n"
    with pytest.raises(cb.FileFormatError, match=r"labels=True \(--labels\)"):
        read(text)
    assert read(text, labels=True) == cb.Codebook([[0, 0], [1, 2], [2, 1]])
    assert read(text, labels=False).length == 3


def test_header_or_symbols_is_left_to_the_user():
    text = "0,1,2\n2,0,1\n1,2,0\n1,1,1\n"
    with pytest.raises(cb.FileFormatError, match=r"header=True \(--header\)"):
        read(text)
    assert read(text, header=True).n_classes == 3
    assert read(text, header=False).n_classes == 4


@pytest.mark.parametrize(
    "bad", ["x", "", "0.5", "NaN", "NA", "-2", "300", "65537", "7", "11", "-", "1 1", "--1", "1-"]
)
@pytest.mark.parametrize("labels", [FRUIT, None])
@pytest.mark.parametrize("header", [True, False])
def test_a_bad_cell_is_reported_by_line_and_column(bad, labels, header):
    rows = [line.split(",") for line in table(header=header, labels=labels).splitlines()]
    for row in (header + 0, 4, len(rows) - 1):
        for column in (0 if labels is None else 1, 6, len(rows[0]) - 1):
            damaged = [list(cells) for cells in rows]
            damaged[row][column] = bad
            text = "Title\n\n" + "\n".join(map(",".join, damaged))
            with pytest.raises(cb.FileFormatError, match=f"^line {row + 3}, column {column + 1}:"):
                read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("Dear all,\nsee the attachment", "no rows of entries"),
        ("class,f0,f1\ncat,1,0", "at least 2 classes"),
        ("cat,1,0\ndog,0,1\ncat,1,1", "line 3, column 1: duplicate class label 'cat'"),
        ("cat,1,0\n,0,1\neel,1,1", "line 2, column 1: the class label is missing"),
        ("cat,1\ndog,0,1,1,0\neel,1,1,0,0", "line 1, column 3: the table is ragged"),
        ("1,0,1\n0,1,1,0\n1,1,0", "line 2, column 4: the table is ragged"),
        ("cat,1,0\ndog\neel,1,1", "line 2"),
        ("cat,1,0\ndog,0,1\neel", "line 3"),
        ("class,f0,f1,f2\ncat,1,0\ndog,0,1", "column 4 ('f2') is empty"),
        ("class,A,B\na,x,y\nb,0,1\nc,1,1", "line 2, column 2: 'x' is not a number"),
        ("0110\n101\n1100", "line 2"),
        ("1,-1,1\n-1,2,1\n1,1,-1", "line 2, column 2: 2 does not fit"),
        ('cat,1,0\n"dog,0,1\neel,1,1', "line 2 opens a quote"),
        ("cat 1,0,1,1,0\ndog 0,1,1,0,0\neel 1,1,0,1,1", "one separator"),
        ("class,cat,dog\nf0,1,0\nf1,0,1\nf2,1,1", "--transpose"),
    ],
)
def test_errors_name_their_cause(text, cause):
    with pytest.raises(cb.FileFormatError, match=re.escape(cause)):
        read(text)


def test_kind_settles_a_rare_symbol_and_checks_the_rest():
    text = table().replace("h,0", "h,2")
    with pytest.raises(cb.FileFormatError, match="--kind q-ary"):
        read(text)
    assert read(text, kind="q-ary").matrix[7, 0] == 2
    with pytest.raises(cb.FileFormatError, match="is binary, not ternary"):
        read(table(), kind="ternary")


def test_a_bad_cell_far_down_a_long_file():
    lines = [f"c{row}," + ",".join(["1", "-1"] * 32) for row in range(9000)]
    lines[8500] = lines[8500].replace("-1", "-1.0")
    assert read("\n".join(lines)).matrix.tolist() == [[1, -1] * 32] * 9000
    lines[8700] = lines[8700].replace("-1", "-l", 1)
    with pytest.raises(cb.FileFormatError, match="line 8701, column 3: '-l' is not a number"):
        read("\n".join(lines))


PIECES = ["0", "1", "-1", "2", "10", "1.0", "1e999", "nan", "TRUE", "+", "-", "---", "0110", "é"]
PIECES += [
    "cat",
    "class",
    "total",
    "f0",
    "f1",
    "f2",
    '"',
    '""',
    "'",
    "# ",
    "# codebooks classes: ",
    "[",
    "\0",
]
PIECES += 3 * [",", "\n", " "] + [";", "\t", "|", "\r", "\xa0", "\u0661"]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(["header", "labels", "transpose", "positions"], st.booleans()),
        **dict.fromkeys(["column", "label_column"], st.sampled_from([1, 2, "f0", "1:2", "1,2"])),
    },
)


@st.composite
def damaged_tables(draw):
    separator = draw(st.sampled_from(",;\t |"))
    cells = st.lists(st.sampled_from(["0", "1"] * 20 + ["", *PIECES]), min_size=1, max_size=5)
    return "\n".join(map(separator.join, draw(st.lists(cells, max_size=6)))).encode()


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: "".join(parts).encode())
    | damaged_tables()
    | st.binary(max_size=40),
    OPTIONS,
)
def test_fuzz_ends_in_a_codebook_or_our_own_error(data, options):
    try:
        outcome = cb.load(io.BytesIO(data), **options)
    except cb.FileFormatError as error:
        outcome = error
    assert isinstance(outcome, cb.Codebook) or "\n" not in str(outcome)
