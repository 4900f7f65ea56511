import json
from itertools import combinations

import naive
import numpy as np
from hypothesis import given, strategies as st

import codebooks as cb


def test_figure_one(samples):
    report = cb.audit(cb.load(samples / "figure1.csv"))
    assert (report.row_distance, report.correctable_errors, report.column_distance) == (7, 3, 2)
    assert (report.row_bound, report.is_optimal, report.problems) == (8, False, [])


def test_figure_two(samples):
    book = cb.load(samples / "figure2.csv")
    assert np.array_equal(book.matrix, cb.exhaustive(5).matrix)
    assert (cb.audit(book).row_distance, cb.audit(book).is_optimal) == (8, True)


def test_scikit_learns_draw_for_iris(samples):
    report = cb.audit(cb.load(samples / "sklearn_iris_seed13.csv"))
    assert (report.row_distance, report.closest_classes) == (0, [("setosa", "versicolor")])
    assert report.problems == [
        "classes 'setosa' and 'versicolor' share a codeword",
        "column 0 is constant, which leaves nothing to learn",
        "columns 2 and 3 are equal, and column 1 is the complement of column 2: "
        "one problem is repeated",
    ]


def test_first_rows_of_sylvesters_matrix(samples):
    report = cb.audit(cb.load(samples / "sylvester_first_ten_rows.csv"))
    assert (report.row_distance, report.column_distance) == (16, 0)
    assert report.problems[0].startswith("columns 0 and 16 are constant")
    assert sum("are equal" in problem for problem in report.problems) == 16


@given(naive.matrices(st.integers(1, 9)))
def test_every_figure_matches_the_reference(matrix):
    book = cb.Codebook(matrix)
    report, histogram = cb.audit(book), naive.histogram(book.matrix, book.kind)
    assert (report.problems == []) == naive.is_trainable(book) == report.is_trainable
    assert report.histogram == histogram
    assert report.row_distance == min(histogram) <= report.row_bound
    assert report.n_closest_pairs == len(report.closest_classes) == histogram[min(histogram)]
    assert report.column_distance <= report.column_bound
    assert json.loads(json.dumps(report.to_dict()))["row_distance"] == min(histogram)
    if book.kind == "ternary":
        products = [u @ v for u, v in combinations(matrix, 2)]
        assert report.generalized_distance == (book.length - max(products)) / 2
        assert "opposed" in str(report)


def test_column_balance():
    assert cb.audit([[1, 1], [1, 0], [0, 0], [0, 0]]).column_balance == (1 / 3, 1)


def test_a_thoroughly_broken_matrix_gets_a_short_report():
    report = cb.audit(np.repeat(np.repeat(np.eye(50), 20, axis=0), 3, axis=1))
    assert "30 more codewords are shared" in report.problems
    assert len(str(report).splitlines()) < 60


def test_labels_stay_text_in_html():
    html = cb.audit(cb.Codebook([[1], [1]], ["<script>", "a&b"]))._repr_html_()
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
