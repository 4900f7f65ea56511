"""Words in one cell, the columns beside them, and the account of what was read."""

import io
import json
import re

import numpy as np
import pytest

import codebooks as cb

PANEL = ["11110000", "11001100", "11000011", "10101010", "01010101", "00111100", "00001111"]
GENES = ["ant", "bee", "cod", "doe", "elk", "Blank-1", "Blank-2"]
DNA = cb.Codebook(
    [[0, 1, 1], [1, 2, 3], [2, 0, 2], [1, 1, 0], [3, 1, 2], [2, 3, 1]],
    ["ant", "bee", "cod", "doe", "elk", "fly"],
)
BITS = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1]]


def read(text, **options):
    return cb.load(io.StringIO(text), **options)


@pytest.mark.parametrize("name", ["preamble_packed_bits", "spaced_bits", "spaced_bits_padded"])
def test_gene_panels(samples, name):
    book = cb.load(samples / "barcodes" / f"{name}.csv")
    assert book == cb.Codebook([list(map(int, word)) for word in PANEL], GENES)
    assert book.provenance["read"] == (
        "labels from column 1 ('name'), words from column 3 ('barcode') under the header on "
        "line 4; ignored lines 1-3 and column 2 ('id')"
    )


def test_samples_over_four_symbols(samples):
    folder = samples / "barcodes"
    assert cb.load(folder / "letters.csv") == cb.load(folder / "rounds_channels.json") == DNA
    packed = cb.load(folder / "packed_three_digits.csv").matrix.tolist()
    assert packed == [[0, 1, 1], [1, 2, 3], [2, 0, 2], [1, 1, 0], [2, 3, 1]]


def test_a_printed_array_with_a_mark(samples):
    path = samples / "printed_array_with_mark.txt"
    expected = cb.Codebook([[1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 0]])
    assert cb.load(path) == cb.load(path, encoding="UTF8") == expected
    assert read(path.read_text("utf-8")) == expected


def test_repeated_labels(samples):
    path = samples / "barcodes" / "repeated_label.csv"
    with pytest.raises(cb.FileFormatError, match=r"line 7.*'control'.*--repeated-labels"):
        cb.load(path)
    assert cb.load(path, repeated_labels="drop") == cb.Codebook(DNA.matrix)
    numbered = cb.load(path, repeated_labels="number")
    assert numbered == cb.Codebook(DNA, [*DNA.classes[:4], "control_1", "control_2"])


@pytest.mark.parametrize(
    "text",
    [
        "feat\tcodeword\texpressed\na\t0110\t1\nb\t1010\t0\nc\t1101\t1\nTotal\t\t2",
        "barcode,name,probe sequence\n0110,a,ACGTAC\n1010,b,TTGCAA\n1101,c,GGCATA",
        "name,barcode,bit1,bit2,bit3,bit4\na,0110,0,1,1,0\nb,1010,1,0,1,0\nc,1101,1,1,0,1",
        "bits,4\nname,word\na,'0110\nb,'1010\nc,'1101\n\nNotes\nmade by,us",
        "name id barcode\na TX1 0110\nb TX2 1010\nc TX3 1101",
        "a,10023,0 1 1 0\nb,557,1 0 1 0\nc,9020,1 1 0 1",
        "a: [0, 1, 1, 0]\nb: [1, 0, 1, 0]\nc: [1, 1, 0, 1]",
        "a,{0,1,1,0}\nb,{1,0,1,0}\nc,{1,1,0,1}",
        "name,id,f1,f2,f3,f4,is_blank\na,7,0,1,1,0,0\nb,-1,1,0,1,0,1\nc,-1,1,1,0,1,1",
        "a,20001,0,1,1,0\nb,20345,1,0,1,0\nc,9000,1,1,0,1",
        '{"a": "0110", "b": "1010", "c": "1101"}',
    ],
)
def test_entries_beside_names_ids_and_flags(text):
    assert read(text) == cb.Codebook(BITS, list("abc"))


@pytest.mark.parametrize("labels", [["cat", "tag", "act"], ["AAA", "ACG", "TGA"], [100, 101, 110]])
def test_labels_that_look_like_words(labels):
    text = "".join(f"{x},{','.join(map(str, row))}\n" for x, row in zip(labels, BITS, strict=True))
    assert read(text) == cb.Codebook(BITS, labels)


@pytest.mark.parametrize("rule", ["+----+", "------", "--+--+--"])
@pytest.mark.parametrize("rows", ["101011\n011001\n110000", "a 1 0 1\nb 0 1 1\nc 1 1 0"])
def test_rules_around_a_table_are_no_words(rule, rows):
    assert read(f"{rule}\n{rows}\n{rule}\n") == read(f"{rule}\n{rows}\n------\n") == read(rows)


def test_naming_the_kind_keeps_words_as_words_and_symbols_as_symbols():
    words = read("class,pattern\ncat,111\ndog,100\neel,112\nfox,102", kind="q-ary")
    assert words.matrix.tolist() == [[1, 1, 1], [1, 0, 0], [1, 1, 2], [1, 0, 2]]
    symbols = read("class,group\n" + "".join(f"c{n},{n}\n" for n in range(300)), kind="q-ary")
    assert symbols.matrix.tolist() == [[n] for n in range(300)]
    with pytest.raises(cb.FileFormatError, match="drops leading zeros"):
        read("class,pattern\ncat,111\ndog,100\neel,12\nfox,102", kind="q-ary")


def test_a_word_of_minus_signs_is_no_rule():
    assert read("+--+\n----\n--+-\n+---").n_classes == 4
    assert read("+--+\n----\n+---").matrix.tolist() == [[1, -1, -1, 1], [-1] * 4, [1, -1, -1, -1]]
    assert read("Code,Remarks\n+-+-,old\n----\n++--,new\n+--+,new").n_classes == 4
    assert read("| word\n| +-++\n| ----\n| +--+").n_classes == 3
    assert read("+---+---+\n| a | 1 |\n| b | 0 |\n+---+---+").classes == ("a", "b")


@pytest.mark.parametrize(
    ("text", "named", "options", "matrix"),
    [
        ("a,123\nb,202\nc,231", "--column", {"column": 2}, [[1, 2, 3], [2, 0, 2], [2, 3, 1]]),
        ("123,1\n202,0\n231,0", "--column 1", {"column": 1}, [[1, 2, 3], [2, 0, 2], [2, 3, 1]]),
        ("a,0110,1100\nb,1010,0011", "--column", {"column": "2"}, BITS[:2]),
        ("a,0 1 1,0\nb,1 0 1,0\nc,1 1 0,1", "--column", {"column": 2}, [r[:3] for r in BITS]),
        ("n,dyes\na,RGB\nb,GBY", "--column", {"column": "Dyes"}, [[2, 1, 0], [1, 0, 3]]),
        (
            "n,x,y,z,k\na,0,1,1,7\nb,1,0,1,7",
            "--column 2:4",
            {"column": "x:z"},
            [r[:3] for r in BITS[:2]],
        ),
        ("digit,f0,f1\n1,1,0\n0,0,1", "--labels", {"labels": True}, [[1, 0], [0, 1]]),
        ("a,300,12\nb,20,999\nc,1,2", "--kind", {"kind": "q-ary"}, [[300, 12], [20, 999], [1, 2]]),
        ("a,.3,-1.2,0\nb,-.1,5,2", "--signs", {"signs": True}, [[1, -1, 0], [-1, 1, 1]]),
        ("[[3, -2], [-1, 5]]", "--signs", {"signs": True}, [[1, -1], [-1, 1]]),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(text, named, options, matrix):
    with pytest.raises(cb.FileFormatError, match=named):
        read(text)
    assert np.array_equal(read(text, **options), cb.Codebook(matrix))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("target,word\nant,11\nbee,123\ncod,231", "line 2, column 2: this word has 2 symbols"),
        ("ant,01x0\nbee,1010\ncod,1100", "line 1, column 2: 'x'"),
        ("ant,AXC\nbee,CGT\ncod,GAG", "line 1, column 2: 'x'"),
        ("a,0110\nb,1010\nc,", "line 3"),
        ("cat,,,\ndog,1,0,1\neel,0,1,1", "line 1, column 2: the row has no entries"),
        ("n,f1,f2,f3,flag\na,0,1,1,0\nb,1,0,1\nc,1,1,0,1", "line 3"),
        ("# type: matrix\n1 0\n0 1\n# type: matrix\n1 1\n0 0", "several matrices"),
        ("[1 0 1 1\n[0 1 1 0\n[1 1 0 0", "'[1' seems to hold an entry"),
        (np.array2string(np.eye(40, dtype=int)), "'...' stands for entries"),
    ],
)
def test_no_entry_is_lost_in_silence(text, cause):
    with pytest.raises(cb.FileFormatError, match=re.escape(cause)):
        read(text)


def test_the_totals_of_balanced_columns_are_no_class():
    text = "class,f0,f1\na,1,1\nb,1,-1\nc,-1,1\nd,-1,-1\nTotal,0,0"
    assert (read(text).n_classes, read(text).provenance["read"][-14:]) == (4, "ignored line 6")


@pytest.mark.parametrize("header", ["Animal,x,y,z", "class,f0,f1,f2"])
def test_totals_that_could_be_a_class_are_left_to_the_user(header):
    text = f"{header}\na,1,0,0\nb,0,1,0\nc,0,0,1\nTotal,1,1,1"
    with pytest.raises(cb.FileFormatError, match=r"line 5 could hold totals.*label_column=1"):
        read(text)
    assert read(text, label_column=1).n_classes == 4


def test_naming_the_labels():
    text = "name,id,barcode\na,TX1,0110\nb,TX2,1010"
    assert read(text, label_column="id").classes == ("TX1", "TX2")
    with pytest.raises(cb.FileFormatError, match="no column 'gene'"):
        read(text, label_column="gene")
    with pytest.raises(cb.FileFormatError, match="holds entries"):
        read(text, label_column=3)


@pytest.mark.parametrize("format", ["csv", "tsv", "txt", "json"])
@pytest.mark.parametrize(
    ("words", "options"),
    [(["ACC", "CGT", "GAG"], {}), (["AAC", "CAA", "ACA"], {}), (["RG", "GB", "YR"], {"column": 2})],
)
def test_letters_are_saved_as_letters(format, words, options):
    book = read("".join(f"gene{row},{word}\n" for row, word in enumerate(words)), **options)
    saved, again = io.StringIO(), io.StringIO()
    cb.save(book, saved, format=format)
    cb.save(read(saved.getvalue()), again)
    assert read(saved.getvalue()) == book
    assert [line.split(",")[1] for line in again.getvalue().split()] == ["codeword", *words]


def test_starfish_with_several_channels_in_a_round():
    lit = {"a": [(0, 0), (0, 1)], "b": [(0, 1), (1, 0)], "c": [(1, 0), (1, 1)]}
    targets = [
        {"target": name, "codeword": [{"r": r, "c": c, "v": 1} for r, c in spots]}
        for name, spots in lit.items()
    ]
    expected = cb.Codebook([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]], list(lit))
    assert read(json.dumps(targets)) == read(json.dumps({"mappings": targets})) == expected
    targets[0]["codeword"][0]["c"] = -1
    with pytest.raises(cb.FileFormatError, match="starfish"):
        read(json.dumps(targets))


def test_a_year_under_the_table_is_no_word():
    book = read("a 2011\nb 0121\nc 2301\nSource: the paper, 1995")
    assert book == cb.Codebook([[2, 0, 1, 1], [0, 1, 2, 1], [2, 3, 0, 1]], list("abc"))


def test_a_label_that_is_a_base_shifts_no_row():
    book = read("1 ant T G T G\n2 A T T T C\n3 cod C G C A\n4 doe G A T A")
    assert book.matrix[:2].tolist() == [[3, 2, 3, 2], [3, 3, 3, 1]]
