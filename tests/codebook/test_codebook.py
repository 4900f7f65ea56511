import copy
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import codebooks as cb


@pytest.mark.parametrize(
    ("given", "kind", "stored"),
    [
        ([[0, 1], [1, 0]], "binary", [[-1, 1], [1, -1]]),
        ([[False, True], [True, False]], "binary", [[-1, 1], [1, -1]]),
        ([[-1.0, 1.0], [1.0, -1.0]], "binary", [[-1, 1], [1, -1]]),
        ([[0, 1], [1, -1]], "ternary", [[0, 1], [1, -1]]),
        (np.array([[0, 255], [1, 2]], dtype=np.uint8), "q-ary", [[0, 255], [1, 2]]),
    ],
)
def test_kinds(given, kind, stored):
    book = cb.Codebook(given)
    assert (book.kind, np.asarray(book).tolist(), book.classes) == (kind, stored, (0, 1))


@pytest.mark.parametrize(
    ("matrix", "classes", "message"),
    [
        ([[1, np.nan], [1, 0]], None, r"matrix\[0, 1\] is nan: NaN"),
        ([[1, np.inf], [1, 0]], None, r"matrix\[0, 1\] is inf"),
        ([[1, 0], [1]], None, "ragged: row 1 has 1"),
        ([[1, 0], [0.5, 1]], None, r"matrix\[1, 0\] is 0.5.*fractions"),
        ([[1, -1], [2, 1]], None, r"matrix\[1, 0\] is 2"),
        ([[1, 0], [32768, 1]], None, "symbols 0 to 32767"),
        ([[1, 0], ["x", 1]], None, r"matrix\[1, 0\] is 'x'"),
        ([[1, 0]], None, "at least 2 classes"),
        ([[], []], None, "at least 1 column"),
        ([1, 0], None, "2 dimensions"),
        ("book.csv", None, "not the str"),
        ([[1], [0]], ["a", "a"], "duplicate class label 'a'"),
        ([[1], [0]], ["a", "b", "c"], "3 labels, but matrix has 2 rows"),
        ([[1], [0]], "ab", "count or a sequence"),
        ([[1], [0]], {"a", "b"}, "a set has none"),
        (np.broadcast_to(1, (2**22, 2**10)), None, "the limit is"),
    ],
)
def test_bad_input_names_its_cause(matrix, classes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cb.Codebook(matrix, classes)


@pytest.mark.parametrize(
    "duplicate", [lambda book: book, clone, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))]
)
def test_stays_equal_and_immutable(duplicate):
    source = np.array([[1, -1], [-1, -1]], dtype=np.int8)
    original = cb.Codebook(source, np.array(["a", "b"]), provenance={"steps": ["x"]})
    source[0, 0] = -1
    book = duplicate(original)
    book.provenance["steps"].append("y")
    assert book == original != cb.Codebook(original.matrix)
    assert hash(book) == hash(original)
    assert (book.matrix[0, 0], book.provenance, book.is_labelled) == (1, {"steps": ["x"]}, True)
    with pytest.raises(ValueError, match="WRITEABLE"):
        book.matrix.flags.writeable = True
