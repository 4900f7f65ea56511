import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

import codebooks as cb
from codebooks._formats.contents import opened
from codebooks._formats.inputs import hierarchies, likeness, scores as score_files
from codebooks._formats.options import ReadOptions

NAMES = ("cat", "sour cherry", "Äpfel", "eel")
VECTORS = np.random.default_rng(0).normal(size=(4, 3)).round(4)
COUNTS = np.array([[0, 1, 2, 3], [1, 100, 10, 0], [2, 11, 101, 4], [3, 0, 12, 110]])
BOOK = cb.Codebook([[1, 1, -1], [1, -1, 1], [-1, 1, 1], [-1, -1, -1]], NAMES)
PATHS = {"cat": ("animal", "mammal"), "dog": ("animal", "mammal"), "owl": ("animal", "bird")}


def read_likeness(kind, path, count):
    classes, values, _ = likeness.read_likeness(kind, path, count, None)
    return None if classes == count else classes, values


def read_embedding(path, count=4):
    return read_likeness("embedding", path, count)


def read_square(path, count=4):
    return read_likeness("similarity", path, count)


def read_scores(path, book, truth=None):
    return score_files.read_scores(path, book, truth=truth)[:2]


def read_hierarchy(path):
    with opened(path, ReadOptions()) as (contents, _):
        return hierarchies.read_hierarchy(contents)[0]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return str(tmp_path / "table.csv")

    return save


def exports(frame, **options):
    text = frame.to_csv(**options)
    yield text
    yield f"Exported from the model\n\n{text}\nSource: our own run\n".replace("\n", "\r\n")
    yield frame.to_csv(sep=";", decimal=",", **options)
    yield frame.to_csv(sep="\t", **options)
    yield frame.to_csv(sep=" ", **options)
    yield frame.to_csv(quoting=1, **options)


@pytest.mark.parametrize("labels", [NAMES, (7, 3, 12, 40), (1, 2, 3, 4), None])
@pytest.mark.parametrize("columns", [None, ["x", "y", "z"], ["dim1", "dim2", "dim3"]])
@pytest.mark.parametrize("header", [True, False])
def test_embeddings(saved, labels, columns, header):
    frame = pd.DataFrame(VECTORS, index=labels, columns=columns)
    for text in exports(frame, header=header, index=labels is not None):
        found, vectors = read_embedding(saved(text))
        assert (found, vectors.tolist()) == (labels, VECTORS.tolist()), text


@pytest.mark.parametrize("labels", [NAMES, (7, 3, 12, 40), (1, 2, 3, 4)])
@pytest.mark.parametrize("values", [COUNTS, COUNTS / 8])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
def test_square_matrices(saved, labels, values, header, index):
    for text in exports(pd.DataFrame(values, labels, labels), header=header, index=index):
        found, matrix = read_square(saved(text))
        assert (found, matrix.tolist()) == (labels if header or index else None, values.tolist())


def test_a_crosstab_with_margins_and_columns_in_another_order(saved):
    frame = pd.DataFrame(COUNTS, NAMES, NAMES).iloc[:, ::-1].rename_axis("true")
    frame["All"] = frame.sum(axis=1)
    frame.loc["All"] = frame.sum()
    labels, matrix = read_square(saved(frame.to_csv(), "utf-16"))
    assert (labels, matrix.tolist()) == (NAMES, COUNTS.tolist())


def test_arrays_and_workbooks(tmp_path):
    np.save(tmp_path / "t.npy", COUNTS)
    scipy.io.savemat(tmp_path / "t.mat", {"C": COUNTS, "ClassNames": list(NAMES)})
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet()
    for name, row in zip(NAMES, (COUNTS + 0.5).tolist(), strict=True):
        sheet.append([name, *row])
    workbook.save(tmp_path / "t.xlsx")
    for name, labels, shift in [("t.npy", None, 0), ("t.mat", NAMES, 0), ("t.xlsx", NAMES, 0.5)]:
        for read in (read_square, read_embedding):
            found, values = read(str(tmp_path / name))
            assert (found, values.tolist()) == (labels, (COUNTS + shift).tolist())


@pytest.mark.parametrize("book", [BOOK, cb.Codebook(BOOK.matrix)])
@pytest.mark.parametrize("scores", [VECTORS, np.sign(VECTORS).astype(int)])
@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize(("header", "index"), [(True, True), (True, False), (False, False)])
def test_scores(saved, book, scores, place, header, index):
    y = [book.classes[row] for row in (2, 0, 3, 2)]
    frame = pd.DataFrame(scores).add_prefix("s")
    frame.insert(place, "y", y)
    for text in exports(frame, header=header, index=index):
        found, truth = read_scores(saved(text), book)
        assert (found.tolist(), truth) == (scores.tolist(), y), text


def test_scores_of_nothing_but_numbers(tmp_path, saved):
    book, y = cb.Codebook(BOOK.matrix), [2, 0, 3, 2]
    np.save(tmp_path / "s.npy", np.column_stack([VECTORS, y]))
    np.savetxt(tmp_path / "s.txt", np.column_stack([y, VECTORS]))
    for name in ("s.npy", "s.txt"):
        scores, truth = read_scores(str(tmp_path / name), book)
        assert (scores.tolist(), truth) == (VECTORS.tolist(), y)
    bits = saved("1,0,1,1\n0,1,1,0\n1,1,0,0\n")
    with pytest.raises(cb.FileFormatError, match="--truth"):
        read_scores(bits, book)
    assert read_scores(bits, book, truth="4")[1] == [1, 0, 0]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_embedding, "cat,0.5,1\ndog,0.1,nan\neel,2,0.3", "line 2, column 3"),
        (
            read_embedding,
            "cat,0.5,1\ncat,0.1,2\ndog,0.2,3\neel,0.3,4",
            "duplicate class label 'cat'",
        ),
        (read_square, "cat,0.5,1,3\ndog,0.1,2,3", "2 x 3, not square"),
        (lambda path: read_square(path, 2), ",cat,dgo\ncat,5,1\ndog,0,2", "'dgo', 'dog'"),
        (lambda path: read_scores(path, BOOK), "cat,.5,1\neel,.1,2", "the codebook has 3"),
        (lambda path: read_scores(path, BOOK), "cat,.5,1,2\nfox,.1,2,2", "'fox' are not"),
        (read_hierarchy, "cat\ndog\n", "no paths"),
        (read_hierarchy, "a/cat\nb/cat\n", "duplicate class label 'cat'"),
        (read_hierarchy, "cat,a\na,b\nb,a\n", "loop"),
    ],
)
def test_errors_name_the_file_and_the_cause(saved, read, text, cause):
    with pytest.raises(cb.FileFormatError, match=f"table.csv: .*{cause}"):
        read(saved(text))


def test_rows_are_matched_to_classes_as_text(saved):
    path = saved("class,x\n3,.3\n1,.1\n2,.2")
    assert read_embedding(path, ("1", "2"))[1].tolist() == [[0.1], [0.2]]
    with pytest.raises(cb.FileFormatError, match="no row for 'c'"):
        read_embedding(path, ("1", "c"))
    assert read_embedding(saved("class,x\n1,.1\n0,.5"), 2)[1].tolist() == [[0.5], [0.1]]


@pytest.mark.parametrize(
    "text",
    [
        "animal/mammal/cat\nanimal/mammal/dog\n\nanimal/bird/owl",
        "Path\nanimal > mammal > cat\nanimal > mammal > dog\nanimal > bird > owl",
        "cat,animal,mammal\ndog,animal,mammal\nowl,animal,bird",
        "cat mammal animal\ndog mammal animal\nowl bird animal",
        "animal;mammal;cat;\nanimal;mammal;dog;\nanimal;bird;owl;",
        "Our tree\n\nLabel\tPath\ncat\tanimal/mammal\ndog\tanimal/mammal\nowl\tanimal/bird",
        "cat,animal/mammal/cat\ndog,animal/mammal/dog\nowl,animal/bird/owl",
        "id,kingdom,class,species\n1,animal,mammal,cat\n2,animal,mammal,dog\n3,animal,bird,owl",
        "child,parent\ncat,mammal\ndog,mammal\nowl,bird\nmammal,animal\nbird,animal",
        json.dumps(PATHS),
        json.dumps({label: "/".join(path) for label, path in PATHS.items()}, indent=2),
        json.dumps({"animal": {"mammal": ["cat", "dog"], "bird": ["owl"]}}),
    ],
)
def test_hierarchies(saved, text):
    assert read_hierarchy(saved(text)) == PATHS


def test_paths_of_unequal_length(saved):
    expected = {3: ("a", "b"), 5: ("a",), 8: ("c", "d", "e")}
    assert read_hierarchy(saved("3,a,b\n5,a\n8,c,d,e\n")) == expected


@pytest.mark.parametrize("book", [BOOK, cb.Codebook(BOOK.matrix)])
def test_predictions_and_a_shuffled_index_are_not_taken_for_the_truth(saved, book):
    y, guesses = book.classes, book.classes[::-1]
    frame = pd.DataFrame(VECTORS, index=[70, 3, 41, 9]).assign(species=y, predicted=guesses)
    scores, truth = read_scores(saved(frame.to_csv()), book)
    assert (scores.tolist(), truth) == (VECTORS.tolist(), list(y))


def test_two_columns_of_labels_need_a_choice(saved):
    frame = pd.DataFrame(VECTORS).assign(first=NAMES, second=NAMES[::-1])
    with pytest.raises(cb.FileFormatError, match="--truth"):
        read_scores(saved(frame.to_csv(index=False)), BOOK)


def test_a_class_that_was_never_predicted_gets_a_column_of_zeros(saved):
    table = pd.crosstab(pd.Series(["a", "b", "c", "c"]), pd.Series(["a", "c", "c", "c"]))
    labels, counts = read_square(saved(table.to_csv()), 3)
    assert (labels, counts.tolist()) == (("a", "b", "c"), [[1, 0, 0], [0, 0, 1], [0, 0, 2]])


def test_an_embedding_is_no_hierarchy(saved):
    with pytest.raises(cb.FileFormatError, match="--embedding"):
        read_hierarchy(saved(pd.DataFrame(VECTORS, NAMES).to_csv()))
