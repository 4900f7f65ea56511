"""A file has one reading or gets a message, and nothing that could be code is dropped."""

import io
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import codebooks as cb
from codebooks._formats.tables.headings import Heading

MANUAL = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")
BITS = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1]]
TREES = ("alder", "birch", "cedar", "hazel")
INDEXES = ["ACGTCAGT", "CATGGTCA", "GTACACTG", "TGCATGAC"]


def read(text, **options):
    return cb.load(io.StringIO(text), **options)


def rows(template, joint=",", spell=("0", "1")):
    """Write a line for each of the classes a, b and c."""
    words = (joint.join(spell[bit] for bit in row) for row in BITS)
    return "".join(template.format(x, word) + "\n" for x, word in zip("abc", words, strict=True))


PLAIN = "class,f0,f1,f2,f3\n" + rows("{},{}")
ACCEPTED = {
    "Separators": [
        *(PLAIN.replace(",", mark) for mark in (",", ";", "\t", " ")),
        "|class|w|x|y|z|\n|-|-|-|-|-|\n" + rows("|{}|{}|", "|"),
        "array([" + rows("[{1}],") + "], dtype=int8)",
        "tensor([" + rows("[{1}],") + "], device='cuda:0')",
        "M = [" + rows("{1};", " ") + "];",
        rows("{}: {}", ""),
    ],
    "Entries": [
        rows("{};{}", ";", spell)
        for spell in [
            *[("0", one) for one in ("+1", "1.0", "1,0", "1e+00", '"1"')],
            *[("FALSE", "TRUE"), ("\u22121", "1"), ("\u20131", "1"), ("-", "+")],
        ]
    ],
    "A word in one cell": [
        rows("{},{}", ""),
        rows("{},{}", "", "-+"),
        rows("{},{}", " "),
        rows("{},[{}]", ", "),
    ],
    "Header": [
        PLAIN,
        rows("{},{}"),
        ",0,1,2,3\n" + rows("{},{}"),
        "V1 V2 V3 V4\n" + rows('"{}" {}', " "),
    ],
    "Labels": [rows("{1}"), rows("{1},{0}"), "plate,gene,w,x,y,z\n" + rows("P{0},{0},{1}")],
    "Ignored, and reported": [
        f"Our code\nversion,1\n{PLAIN}\nMade last week\n",
        f"[Header]\nLanes,2\n[Data]\n{PLAIN}[Settings]\nTrim,1\n",
        f"# ours\n{PLAIN}Total,2,2,2,1\n",
        "id,name,flag,w,x,y,z,Remarks\n" + rows("T{0},{0},1,{1},checked"),
    ],
    "Ignored": ["\n,,,,,,\n" + rows(",{},{},\n")],
}


@pytest.mark.parametrize(
    ("row", "text"), [(row, text) for row, texts in ACCEPTED.items() for text in texts]
)
def test_the_accepted_table(row, text):
    book = read(text)
    assert book == cb.Codebook(BITS, list("abc") if re.search(r"\bb\b", text) else None)
    if row.startswith("Ignored"):
        assert book.provenance["read"].endswith("ignored nothing") == (row == "Ignored")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_the_accepted_encodings_are_named(encoding, ending):
    book = cb.load(io.BytesIO(PLAIN.replace("b", "é").replace("\n", ending).encode(encoding)))
    assert book == cb.Codebook(BITS, list("aéc"))
    assert (encoding[:6] in book.provenance["read"]) == (not encoding.startswith("utf-8"))


def test_the_manual_lists_these_rows_and_every_heading():
    table = MANUAL.split("| Accepted |")[1].split("\n\n")[0]
    assert re.findall(r"^\| ([^|]+) \|", table, re.MULTILINE) == [*ACCEPTED, "Encodings"]
    text = " ".join(MANUAL.split())
    assert [meaning for meaning in Heading if meaning.value not in text] == []


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("last_learner_named", (4, 4)),
        ("last_learner_like_a_total", (4, 4)),
        ("label_with_hash", (4, 3)),
    ],
)
def test_samples_that_lose_nothing(samples, name, shape):
    assert cb.load(samples / "doubtful" / f"{name}.csv").matrix.shape == shape


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("last_row_unfilled.csv", "line 5"),
        ("positions_of_ones.csv", "positions=True.*kind='q-ary'"),
        ("positions_of_ones.json", "positions=True.*kind='q-ary'"),
        ("two_word_columns.csv", "column='index,index2'"),
        ("flags_beside_words.csv", "column='Index'"),
        ("rounded_by_a_spreadsheet.csv", "spreadsheet has rounded.*as text"),
        ("missing_value.json", "null.*birch"),
    ],
)
def test_samples_that_are_refused(samples, name, cause):
    with pytest.raises(cb.FileFormatError, match=cause):
        cb.load(samples / "doubtful" / name)


def test_samples_of_words(samples):
    folder = samples / "doubtful"
    expected = cb.Codebook([["ACGT".index(base) for base in word] for word in INDEXES], TREES)
    assert cb.load(folder / "sample_sheet.csv") == expected
    assert cb.load(folder / "flags_beside_words.csv", column="Index") == expected
    dual = cb.load(folder / "two_word_columns.csv", column="index,index2")
    assert (dual.matrix.shape, cb.row_distance(dual), dual.classes) == ((4, 16), 8, TREES)
    assert dual.matrix[0].tolist() == ["ACGT".index(base) for base in "ACGTCAGTTTGGAACC"]


@pytest.mark.parametrize("name", ["positions_of_ones.csv", "positions_of_ones.json"])
def test_samples_of_positions(samples, name):
    book = cb.load(samples / "doubtful" / name, positions=True)
    assert np.argwhere(book.matrix > 0)[:, 1].tolist() == [0, 1, 4, 0, 2, 5, 1, 2, 3, 3, 4, 5]
    assert cb.load(samples / "doubtful" / name, kind="q-ary").matrix.shape == (4, 3)


@pytest.mark.parametrize(
    "text",
    [
        "a,2,3,\nb,1,3,\nc,1,2,4",
        "gene,on\na,1 2\nb,2 0\nc,0 1 3",
        'a,"[2, 3]"\nb,"[1, 3]"\nc,"[1, 2, 4]"',
        '{"a": [1, 2], "b": [0, 2], "c": [0, 1, 3]}',
    ],
)
def test_lists_of_positions_may_differ_in_length(text):
    assert read(text, positions=True) == cb.Codebook(BITS, list("abc"))


def test_positions_that_are_wrong_or_in_no_order():
    with pytest.raises(cb.FileFormatError, match="word 2 lists a position twice"):
        read("a,1,3\nb,3,3", positions=True)
    lists = np.random.default_rng(0).random((40, 16)).argsort(kind="stable")[:, :4]
    with pytest.raises(cb.FileFormatError, match="--positions"):
        read(json.dumps(lists.tolist()))


@pytest.mark.parametrize("name", ["unused", "blanket", "control", "weight", "total", "note", "y"])
@pytest.mark.parametrize(
    "header", ["class,f0,f1,f2,{}", "class,{},f1,f2,f3", "class,big,{},red,hot"]
)
def test_a_learner_is_not_dropped_for_its_name(header, name):
    assert read(header.format(name) + "\n" + rows("{},{}")) == cb.Codebook(BITS, list("abc"))


@pytest.mark.parametrize("name", ["# of rooms", "# 1", "total", "Figure", "Note: the last one"])
@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("header", ["", "Animal,w,x,y,z\n"])
def test_a_class_is_not_dropped_for_its_name(name, at, header):
    labels = ["a", "cat", "7"]
    labels[at] = name
    text = "".join(f"{x},{','.join(map(str, row))}\n" for x, row in zip(labels, BITS, strict=True))
    assert read(header + text) == cb.Codebook(BITS, labels)


@pytest.mark.parametrize("name", ["d", "great white shark pup of the north", '"Smith, Ann"'])
@pytest.mark.parametrize("padding", ["", ",,,,"])
@pytest.mark.parametrize("at", [1, 2, 4])
@pytest.mark.parametrize("corner", ["class", "Animal"])
def test_a_class_without_entries_is_an_error(name, padding, at, corner):
    lines = PLAIN.replace("class", corner).splitlines()
    lines.insert(at, name + padding)
    with pytest.raises(cb.FileFormatError, match=f"^line {at + 1},"):
        read("\n".join(lines))


def test_either_half_of_a_dual_index_is_no_code():
    with pytest.raises(cb.FileFormatError, match="column='barcode,barcode2'"):
        read("name,barcode,barcode2\na,ACGT,TTGA\nb,CATG,TTGC\nc,GTAC,CCAG")


@pytest.mark.parametrize("header", [",0\n", "name,barcode\n"])
def test_words_that_lost_their_leading_zeros(header):
    with pytest.raises(cb.FileFormatError, match="leading zeros"):
        read(header + "a,110\nb,1010\nc,11\nd,1101")


def test_a_workbook_shows_leading_zeros_and_keeps_15_digits(tmp_path):
    path, workbook = tmp_path / "b.xlsx", openpyxl.Workbook()
    for row, (label, word) in enumerate(zip("abc", (110, 1010, 1101), strict=True), 1):
        workbook.active.append([label, word])
        workbook.active.cell(row, 2).number_format = "0000"
    workbook.save(path)
    assert cb.load(path) == cb.Codebook(BITS, list("abc"))
    for row in (1, 2, 3):
        workbook.active.cell(row, 2).value *= 10**13
    workbook.save(path)
    with pytest.raises(cb.FileFormatError, match="rounded"):
        cb.load(path)


@pytest.mark.parametrize("start", [b"MATLAB 7.3 MAT-file".ljust(512), bytes(512), b""])
def test_a_mat_file_of_version_7_3(start):
    with pytest.raises(cb.FileFormatError, match=r"-v7\.3"):
        cb.load(io.BytesIO(start + b"\x89HDF\r\n\x1a\n" + bytes(99)))


def test_what_r_and_matlab_print():
    r = "     [,1] [,2] [,3] [,4]\n[1,]  0 1 1 0\n[2,]  1 0 1 0\n[3,]  1 1 0 1\n"
    matlab = "ans =\n\n  3\u00d74 int8 matrix\n\n" + rows("   {1}", "   ")
    assert read(r) == read(matlab) == cb.Codebook(BITS)


def test_a_frame_that_pandas_printed_in_part():
    with pytest.raises(cb.FileFormatError, match=r"'\.\.\.'|\.\.' is not"):
        read(pd.DataFrame(np.eye(80, dtype=int)).to_string(max_rows=10, max_cols=10))


def test_learners_with_listed_names_are_compared_with_each_other():
    assert read("Animal,table,total,sum\na,14,1,4\nb,7,9,1\nc,15,0,1\nd,0,0,7").length == 3
    assert read("class,x,y,z,sum\na,1,1,0,2\nb,0,1,0,1\nc,1,1,1,3").length == 3


@pytest.mark.parametrize(
    "text",
    [
        rows('{}: "{}"', ""),
        rows("- {}: {}", ""),
        rows("{}={}", ""),
        "class,code\n" + rows('{},="{}"', ""),
        rows("{1}  # {0}", " "),
        rows("{} {}", " ").replace("\n", " # checked\n", 1),
        "gene,barcode,FPKM\na,0110,1.5\nb,1010,20.25\nc,1101,0.5\n",
        "class,f0,f1,f2,y\n" + rows("{},{}"),
        PLAIN + "Grand Total,2,2,2,1\n",
        pd.DataFrame(BITS, pd.Index(list("abc"), name="animal"), list("wxyz")).to_string(),
    ],
)
def test_files_as_people_type_them(text):
    assert read(text) == cb.Codebook(BITS, list("abc"))


def test_a_comment_is_never_an_entry():
    assert read("0 1 1 0 # 1\n1 0 1 0 # 0\n1 1 0 1 # 1\n") == cb.Codebook(BITS)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("class,w,x,y,Sum\na,1,1,-1,1\nb,-1,1,-1,-1\nc,1,-1,1,1", "2:4"),
        (
            "class,v,w,x,y,z,ones,zeros\na,1,1,0,1,0,3,2\nb,0,1,1,0,0,2,3\nc,1,0,1,0,1,3,2\nd,0,0,0,1,1,2,3",
            "2:6",
        ),
        ("name,class_id,w,x,y\na,0,0,1,2\nb,1,1,2,0\nc,2,2,0,1\nd,3,0,2,1", "3:5"),
    ],
)
def test_counts_beside_the_code_are_asked_about(text, column):
    with pytest.raises(cb.FileFormatError, match=f"column='{column}'"):
        read(text)
    first, last = map(int, column.split(":"))
    assert read(text, column=column).length == last - first + 1


def test_sums_under_any_name_are_no_class():
    with pytest.raises(cb.FileFormatError, match=r"^line 5.*total"):
        read(PLAIN + "Summe,2,2,2,1\n")


@pytest.mark.parametrize("title", ["My codebook,,,,", "codebook,,,,,"])
def test_a_padded_title_can_be_called_the_header(title):
    text = f"{title}\n" + rows("{},{}")
    with pytest.raises(cb.FileFormatError, match="header=True"):
        read(text)
    assert read(text, header=True) == cb.Codebook(BITS, list("abc"))


def test_a_title_over_a_printed_array():
    assert read(f"The code we used\n{np.array(BITS)}") == cb.Codebook(BITS)


@pytest.mark.parametrize(
    ("cell", "cause"), [("0.5", "fraction"), ("1e-1", "fraction"), ("", "empty"), ("1,0", "ragged")]
)
def test_one_bad_cell_among_many_rows(cell, cause):
    lines = [f"g{row},{row % 2},{row // 2 % 2},1" for row in range(3000)]
    lines[1501] = f"g1501,1,0,{cell}"
    with pytest.raises(cb.FileFormatError, match=f"^line 1502,.*{cause}"):
        read("\n".join(lines))
