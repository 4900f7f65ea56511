import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import codebooks as cb


def panels(figure):
    return [axes for axes in figure.axes if axes.get_title()]


def test_the_panels_hold_the_matrix_its_distances_and_the_bound(samples, tmp_path):
    book = cb.load(samples / "figure1.csv")
    figure = cb.plot_audit(book, tmp_path / "audit.png")
    matrix, distances, histogram = panels(figure)
    naive = (book.matrix[:, None] != book.matrix).sum(axis=2)
    assert np.array_equal(matrix.images[0].get_array(), book.matrix)
    assert np.array_equal(distances.images[0].get_array().filled(0), naive)
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in histogram.patches}
    assert bars == {7: 24, 8: 20, 15: 1}
    assert histogram.lines[0].get_xdata()[0] == 8
    assert (tmp_path / "audit.png").read_bytes().startswith(b"\x89PNG")


def test_one_close_pair_shows_among_thousands_of_classes():
    matrix = np.random.default_rng(0).integers(0, 2, (3000, 64))
    matrix[2222] = matrix[1111]
    _, distances, histogram = panels(cb.plot_audit(matrix))
    assert distances.images[0].get_array().min() == 0
    assert len(distances.lines[0].get_xdata()) == 2
    assert histogram.get_yscale() == "log"


@pytest.mark.parametrize("matrix", [[[1], [0]], [[1, 0], [-1, 1]], [[0, 2], [1, 3]]])
def test_every_kind_shows_in_a_notebook_with_labels_as_text(matrix):
    figure = cb.plot_audit(cb.Codebook(matrix, [r"$\nonsense$", "b"]))
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert panels(figure)[0].get_yticklabels()[0].get_text() == r"$\nonsense$"


def test_frontier_tells_optimal_lengths_from_the_rest():
    points = [cb.FrontierPoint(1, 7, 7), cb.FrontierPoint(2, 9, 8)]
    figure = Figure()
    assert cb.plot_frontier(points, figure=figure) is figure
    assert {line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines} == {
        "shortest possible": [[1, 7], [2, 8]],
        "shortest found, optimal": [[1, 7]],
        "shortest found": [[2, 9]],
    }


def test_a_diagnosis_shows_its_figures_and_marks_a_dead_column(tmp_path):
    book, y = cb.Codebook(cb.hadamard(4, 3), [r"$\nonsense$", "b", "c", "d"]), np.arange(400) % 4
    scores = book.matrix[y] * [2, 2, 0] + np.random.default_rng(0).normal(size=(400, 3))
    report = cb.diagnose(book, scores, np.array(book.classes)[y], learn=False)
    figure = cb.plot_diagnosis(report, tmp_path / "why.png")
    columns, lengths, _, pairs, _, decoders = panels(figure)
    assert lengths.lines[0].get_xdata().tolist() == list(report.length_errors)
    every, marked = columns.containers
    assert np.allclose(every.datavalues, 100 * (scores * book.matrix[y] < 0).mean(axis=0))
    assert [round(bar.get_center()[0]) for bar in marked] == [2]
    assert list(pairs.containers[0].datavalues) == [pair.errors for pair in report.confused_pairs]
    assert any(r"$\nonsense$" in label.get_text() for label in pairs.get_yticklabels())
    assert max(decoders.containers[0].datavalues) == pytest.approx(
        100 * report.decoder_errors["hamming"], abs=0.1
    )


def test_labels_that_the_font_lacks_are_drawn_as_row_numbers():
    report = cb.diagnose(cb.Codebook([[1], [0]], ["가", "나"]), [[-2], [-2]], ["가", "나"])
    assert panels(cb.plot_diagnosis(report))[3].get_yticklabels()[0].get_text() == "rows 0 / 1"


def test_errors_say_what_works(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"use \.png"):
        cb.plot_audit([[1], [0]], tmp_path / "audit.csv")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        cb.plot_audit([[1], [0]])
