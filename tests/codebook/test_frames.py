import io

import pandas as pd
import pytest

import codebooks as cb

BITS = [[1, 1, 0, 0], [1, 1, 0, 1], [0, 1, 1, 0], [0, 0, 0, 1]]
NAMES = ["eel", "cat", "fox", "dog"]
FRAME = pd.DataFrame(BITS, index=NAMES)


def test_every_function_keeps_the_index(tmp_path):
    assert cb.Codebook(FRAME) == cb.Codebook(BITS, NAMES)
    assert cb.closest_pairs(FRAME) == cb.audit(FRAME).closest_classes == [("eel", "cat")]
    assert cb.extend(FRAME, classes=["owl"]).classes == (*NAMES, "owl")
    assert cb.search.tabu(4, 4, start=FRAME, effort=0.01).codebook.classes == tuple(NAMES)
    cb.save(FRAME, tmp_path / "book.csv")
    assert cb.load(tmp_path / "book.csv") == cb.Codebook(BITS, NAMES)


def test_an_index_of_numbers_is_kept_unless_it_counts_the_rows():
    numbered = pd.DataFrame(BITS)
    assert not cb.Codebook(numbered).is_labelled
    assert not cb.Codebook(pd.concat([numbered, numbered])).is_labelled
    assert cb.Codebook(numbered[::-1]).classes == (3, 2, 1, 0)
    assert cb.Codebook(numbered, [3, 2, 1, 0]).classes == (3, 2, 1, 0)
    assert cb.Codebook(FRAME, list("abcd")).classes == tuple("abcd")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FRAME, sorted(NAMES)), "another order"),
        ((pd.concat([FRAME, FRAME[:1]]),), "repeats 'eel'"),
        ((FRAME.reset_index(names="gene"),), r"set_index\('gene'\)"),
        ((pd.read_csv(io.StringIO(pd.DataFrame(BITS).to_csv())),), "Unnamed: 0"),
    ],
)
def test_doubtful_frames_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.Codebook(*arguments)
