"""The caller's BLAS threads are restored, and change no result."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
import scipy.linalg  # noqa: F401 - its BLAS must be loaded before a limit can reach it
from threadpoolctl import threadpool_info, threadpool_limits

import codebooks as cb
from codebooks._learning.class_means import class_means

POINTS = np.random.default_rng(0).normal(size=(40, 8))


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def three_threads():
    """Set them as a machine of three cores would, with no thread left in control of the limit."""
    limit = threadpool_limits(3, "blas")
    with threadpool_limits(None):
        pass
    yield
    with limit:
        pass


class Paused:
    """A design on another thread, which waits at its first report until it is finished."""

    def __init__(self):
        self.has_started, self.may_end = Event(), Event()
        self.pool = ThreadPoolExecutor(1)  # its thread outlives the design, as a server's does
        self.book = self.pool.submit(
            cb.design, 40, 12, embedding=POINTS, effort=0.2, progress=self.wait
        )
        assert self.has_started.wait(60)

    def wait(self, progress):
        self.has_started.set()
        self.may_end.wait(20)
        self.may_end.set()  # so that a failed test cannot hang

    def finish(self):
        self.may_end.set()
        return self.book.result()


def test_designs_that_overlap_on_threads_restore_the_limit(three_threads):
    alone = cb.design(40, 12, embedding=POINTS, effort=0.2)
    first, second = Paused(), Paused()
    assert first.finish() == alone
    assert blas_threads() == {1}
    assert second.finish() == alone
    assert blas_threads() == {3}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_during_a_design_gets_its_threads_back(three_threads):
    paused = Paused()
    assert blas_threads() == {1}
    if not (child := os.fork()):
        os._exit(blas_threads() != {3})
    paused.finish()
    assert os.waitpid(child, 0)[1] == 0


def test_results_do_not_depend_on_the_threads():
    rng, y = np.random.default_rng(0), np.arange(1500) % 60
    X = rng.normal(size=(60, 300))[y] + rng.normal(size=(1500, 300))

    def results(threads):
        with threadpool_limits(threads, "blas"):
            points = class_means(X, y, 60).points
            book = cb.design(60, 20, embedding=points, effort=0.2)
            return points.tobytes(), book, cb.discriminant(X, y)

    assert results(1) == results(2)
