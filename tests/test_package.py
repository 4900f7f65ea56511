"""The package as a whole: its names, its imports, and the places it must be safe to run in."""

import ast
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import pytest

import codebooks as cb


def run_python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=200, **options
    )
    assert done.returncode == 0, done.stderr
    return done


def test_type_checkers_see_every_public_name():
    tree = ast.parse(Path(cb.__file__).read_text())
    block = next(node for node in tree.body if isinstance(node, ast.If))
    assert {alias.asname for line in block.body for alias in line.names} == set(cb.__all__)
    assert all(getattr(cb, name).__doc__ for name in cb.__all__ if name != "label_set_scorer")


def test_import_loads_nothing_heavy_and_ignores_a_users_search_module(tmp_path):
    (tmp_path / "search.py").write_text("raise SystemExit('shadowed')")
    code = """
import sys, codebooks as cb
assert not {"numba", "scipy", "sklearn", "ortools", "galois"} & set(sys.modules)
cb.design(26, 31, effort=0.1)
assert not {"sklearn", "ortools", "galois", "search"} & set(sys.modules)
"""
    run_python(code, cwd=tmp_path)


def test_threads_get_the_serial_results():
    def work(seed):
        book = cb.design(40 + seed, 37, seed=seed, effort=0.05)
        return book, cb.audit(book).to_dict()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [work(seed) for seed in range(8)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_threads():
    code = """
import multiprocessing, codebooks as cb
book = cb.design(9000, 40, effort=0)
def distance(n_jobs):
    return cb.row_distance(book, n_jobs=n_jobs)
expected = distance(2)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(distance, [2, 3]) == [expected] * 2
"""
    run_python(code)


@pytest.mark.skipif(numba.version_info.short < (0, 62), reason="needs a choice of cache locators")
def test_works_where_no_cache_can_be_written_and_says_that_it_compiles():
    # Root can write anywhere, so numba is given only a cache location that does not exist.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    environment.pop("NUMBA_CACHE_DIR", None)
    code = """
import codebooks as cb, numba, numpy
assert cb.row_distance(numpy.eye(1000)) == 2
print(numba.config.CACHE_DIR)
"""
    done = run_python(code, env=environment)
    assert done.stderr.count("compiling") == 1
    assert "codebooks-" in done.stdout
    assert not Path(done.stdout.strip()).exists()
