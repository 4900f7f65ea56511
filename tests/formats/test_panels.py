"""What we write for MERlin and starfish, read by the steps that their own readers take."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import codebooks as cb

BITS = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]])
GENES = ["Gad1", "a,b", "Blank-1"]


def saved(book, **options):
    stream = io.StringIO()
    cb.save(book, stream, **options)
    return stream.getvalue()


@pytest.mark.parametrize("labels", [GENES, None, [7, 8, 9]])
def test_merlin(labels):
    text = saved(cb.Codebook(BITS, labels), format="merlin")
    assert "version" not in text.splitlines()[0]  # which would mean its older layout
    frame = pd.read_csv(io.StringIO(text))
    assert np.array_equal(frame.drop(columns=["name", "id"]), BITS)
    assert frame["name"].str.contains("Blank").tolist() == [False, False, labels == GENES]
    assert cb.load(io.StringIO(text)) == cb.Codebook(BITS, frame["name"])


@pytest.mark.parametrize(
    ("matrix", "lights"),
    [
        (BITS, BITS[:, :, None]),
        ([[0, 2], [1, 0], [2, 1]], np.eye(3)[[[0, 2], [1, 0], [2, 1]]]),
        ([[1, 3], [2, 1], [3, 2]], np.eye(3)[[[0, 2], [1, 0], [2, 1]]]),
    ],
)
def test_starfish(matrix, lights):
    text = saved(cb.Codebook(matrix, GENES), format="starfish")
    document = json.loads(text)
    assert (list(document), document["version"]) == (["version", "mappings"], "0.0.0")
    assert [target["target"] for target in document["mappings"] if target["codeword"]] == GENES
    spots = pd.DataFrame(
        spot | {"row": row} for row, t in enumerate(document["mappings"]) for spot in t["codeword"]
    )
    found = np.zeros(spots[["row", "r", "c"]].max() + 1)
    found[spots["row"], spots["r"], spots["c"]] = spots["v"]
    assert np.array_equal(found, lights)
    assert cb.load(io.StringIO(text)) == cb.Codebook(matrix - np.min(matrix), GENES)


def test_a_null_round_is_named():
    text = saved(cb.Codebook(BITS, GENES), format="starfish").replace('"r": 2', '"r": null')
    with pytest.raises(cb.FileFormatError, match="\"r\" is null in the codeword of 'a,b'"):
        cb.load(io.StringIO(text))


@pytest.mark.parametrize("first", [0, 1])
def test_letters(first):
    book = cb.Codebook(np.array([[0, 1, 3], [2, 3, 0]]) + first, ["a", "b"])
    text = saved(book, letters="ACGT")
    assert text == "class,codeword\na,ACT\nb,GTA\n"
    assert cb.load(io.StringIO(text)).decode(["GTT", "act"]).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("matrix", "options", "cause"),
    [
        ([[0, 2], [1, 0]], {"format": "merlin"}, "binary"),
        ([[1], [0], [-1]], {"format": "starfish"}, "ternary"),
        (BITS, {"format": "merlin", "bare": True}, "one layout"),
        (cb.Codebook(BITS, ["NA", "b", "c"]), {"format": "merlin"}, "'NA'"),
        ([[0, 4], [1, 0]], {"letters": "ACGT"}, "5 letters"),
        (BITS, {"letters": "TA"}, "alphabetical"),
        (BITS, {"letters": "AC", "transpose": True}, "without transpose"),
    ],
)
def test_what_they_cannot_hold_is_refused(matrix, options, cause):
    with pytest.raises(ValueError, match=cause):
        saved(matrix, **options)
