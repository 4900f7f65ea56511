"""The driver: deadlines, Ctrl-C, effort, open lengths and what the provenance claims."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._codebook.space import Space
from codebooks.search._driver import STRATEGIES
from codebooks.search._request import Request
from codebooks.search._run import Budget, Deadline, Run

ENDLESS = 1e7  # days of work, so a stage that ignores the deadline never returns
POINTS = np.random.default_rng(0).normal(size=(60, 8))
KINDS = {
    "binary": {"classes": 70, "length": 45},
    "past the catalogue": {"classes": 700, "length": 270},
    "few classes": {"classes": 10, "length": 48},
    "column floor": {"classes": 40, "length": 60, "column_distance": 12},
    "weight": {"classes": 60, "length": 40, "weight": 9},
    "block design": {"classes": 45, "length": 70, "weight": 14},
    "balanced": {"classes": 100, "length": 43, "balanced": True},
    "q-ary": {"classes": 100, "length": 20, "alphabet": 6},
    "ternary": {"classes": 30, "length": 70, "density": 0.5},
}
OPEN_KINDS = {
    "no length": {"classes": 60, "alphabet": 6},
    "distance": {"classes": 90, "distance": 21},
    "distance and weight": {"classes": 100, "distance": 10, "weight": 7},
    "similar classes": {"classes": 60, "length": 30, "embedding": POINTS},
}


@pytest.fixture
def readings(monkeypatch):
    """Replace the clock by one that gains a second each time that it is read."""
    read = []

    def elapsed(deadline):
        read.append(deadline.seconds)
        return len(read)

    monkeypatch.setattr(Deadline, "elapsed", property(elapsed))
    return read


@pytest.mark.parametrize("kind", KINDS)
def test_every_stage_heeds_the_deadline(kind, readings):
    request = Request.checked(**KINDS[kind])
    strategy = next(strategy for strategy in STRATEGIES if strategy.serves(request))
    run = Run(request, Budget.checked(0, None, 0, 1, None), STRATEGIES)
    run.raise_rows()
    best = run.best
    for stage in (*strategy.rows, *strategy.columns):
        readings.clear()
        run.best, run.budget = best, replace(run.budget, effort=ENDLESS, deadline=Deadline(6))
        stage(run)
        assert len(readings) < 40


@pytest.mark.parametrize("limit", [0, 12])
@pytest.mark.parametrize("kind", [*KINDS, *OPEN_KINDS])
def test_a_time_limit_leaves_a_true_codebook(kind, limit, readings):
    arguments = (KINDS | OPEN_KINDS)[kind] | {"column_distance": None}
    book = cb.design(**arguments, effort=ENDLESS, time_limit=limit, n_jobs=1)
    assert book.provenance["time_limit_fired"]
    assert book.provenance["effort"] == ENDLESS
    assert cb.row_distance(book) == book.provenance["row_distance"] >= arguments.get("distance", 1)
    assert cb.audit(book).is_trainable


@pytest.mark.parametrize(
    ("options", "added"), [({}, 90), ({}, 3000), ({"weight": 6}, 400), ({"density": 0.6}, 5)]
)
def test_extend_heeds_the_deadline(options, added, readings):
    book = cb.design(40, 48, effort=0, **options)
    with pytest.warns(UserWarning, match="fell") if "weight" in options else np.errstate():
        grown = cb.extend(book, classes=added, effort=ENDLESS, time_limit=8)
    assert grown.provenance["time_limit_fired"]
    assert cb.audit(grown).is_trainable


def test_a_frontier_ends_at_its_time_limit(readings):
    points = cb.frontier(100, 30, effort=ENDLESS, time_limit=25)
    assert 0 < len(points) < 30
    assert [point.length for point in points[:2]] == [7, 8][: len(points)]


@pytest.mark.parametrize("kind", [*KINDS, *OPEN_KINDS])
def test_ctrl_c_at_the_first_report_keeps_a_codebook(kind):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(cb.Interrupted) as caught:
        cb.design(**(KINDS | OPEN_KINDS)[kind], effort=ENDLESS, progress=interrupt, n_jobs=1)
    book = caught.value.codebook
    assert (book.provenance["interrupted"], book.provenance["time_limit_fired"]) == (True, False)
    assert cb.audit(book).is_trainable
    assert cb.row_distance(book) == book.provenance["row_distance"]


def test_a_large_effort_does_the_usual_work_first(readings):
    design = partial(cb.design, 200, 24, weight=9, n_jobs=1)
    usual = design(time_limit=1e9)
    limit = len(readings) + 1
    readings.clear()
    assert design(effort=ENDLESS, time_limit=limit) == usual


@pytest.mark.parametrize("options", [{}, {"distance": 3, "embedding": POINTS[:9]}])
def test_an_open_length_shrinks_to_keep_a_column_floor(options):
    book = cb.design(9, column_distance=3, effort=0.05, **options)
    assert naive.column_distance(book.matrix) >= 3
    assert naive.row_distance(book.matrix) >= 3


@pytest.mark.parametrize("limit", [None, 3])
def test_a_column_floor_out_of_reach_ends_the_search_for_a_length(limit, monkeypatch, readings):
    lengths, raise_rows = [], Run.raise_rows
    monkeypatch.setattr(
        Run, "raise_rows", lambda run: (lengths.append(run.length), raise_rows(run))
    )
    with pytest.raises(ValueError, match="distance=6 and column_distance=7"):
        cb.design(12, density=0.6, distance=6, column_distance=7, effort=0, time_limit=limit)
    assert max(lengths) < (60 if limit else 300)


def test_the_provenance_says_when_both_distances_are_optimal():
    for size in [(16, 15), (10, 15), (12, 11), (70, 45), (40, 97)]:
        book = cb.design(*size, effort=0.02)
        record, report = book.provenance, cb.audit(book)
        assert record["column_bound"] == report.column_bound >= naive.column_distance(book.matrix)
        assert record["is_jointly_optimal"] == report.is_jointly_optimal == (size[0] < 20)


def test_a_run_stops_when_both_bounds_are_met():
    assert cb.design(32, 31, effort=ENDLESS).provenance["is_jointly_optimal"]


def test_a_new_kind_of_request_is_one_strategy():
    def identity(run):
        run.offer(run.measure(2 * np.eye(5, dtype=np.int8) - 1, ("identity",)))

    added = replace(STRATEGIES[0], serves=lambda request: request.length == 5, rows=[identity])
    for length, is_served in ((5, True), (6, False)):
        budget = Budget.checked(0, None, 0, 1, None)
        run = Run(Request(Space(5), length), budget, [added, *STRATEGIES])
        run.raise_rows()
        assert (run.best.steps == ("identity",)) == is_served


def test_a_design_that_a_construction_settles_needs_no_heavy_import():
    code = """
import sys, codebooks as cb
for size in [(16, 15), (32, 31), (12, 11), (64, 32), (10, 15), (26, 31), (1000, 40), (8, 127)]:
    cb.design(*size)
cb.design(140, 16, weight=4), cb.design(100, 16, weight=4), cb.design(16, 5, alphabet=4)
cb.design(64, 32, balanced=True), cb.design(32, distance=16)
print(*{"numba", "scipy", "galois", "ortools", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
