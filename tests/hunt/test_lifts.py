"""Short binary codes, built from their residual codes."""

import itertools

import numpy as np
import pytest

from codebooks._generators.algebra import linear
from codebooks.search._catalogue import store
from hunt.__main__ import search
from hunt.binary import lifts
from hunt.replay import replays


def weight_counts(code):
    weights, counts = np.unique(code.words().sum(axis=1), return_counts=True)
    return dict(zip(weights.tolist(), counts.tolist(), strict=True))


def can_be_lifted(residual, distance, divisor):
    """Try every head for every row."""
    messages = np.array(list(itertools.product((0, 1), repeat=len(residual) + 1)))[1:]
    heads = np.array(list(itertools.product((0, 1), repeat=len(residual) * distance)))
    heads = heads.reshape(-1, len(residual), distance)
    head_weights = ((messages[:, 1:] @ heads + messages[:, :1]) % 2).sum(axis=2)
    weights = head_weights + (messages[:, 1:] @ residual % 2).sum(axis=1)
    return bool(((weights >= distance) & (weights % divisor == 0)).all(axis=1).any())


@pytest.mark.parametrize("divisor", [1, 2, 4])
def test_a_residual_code_is_lifted_exactly_when_brute_force_can(divisor):
    rng, outcomes = np.random.default_rng(divisor), set()
    for _ in range(100):
        rows = np.hstack([np.eye(3, dtype=np.int64), rng.integers(2, size=(3, 3))])
        code = lifts._lifted(rows, 4, divisor, np.array([10**9]), rng)
        assert (code is not None) == can_be_lifted(rows, 4, divisor)
        assert code is None or (*code.shape, linear.binary_distance(code)) == (4, 10, 4)
        outcomes.add(code is None)
    assert outcomes == {True, False}


def test_lifting_finds_the_golay_code():
    seed = next(seed for seed in range(50) if lifts.try_lift(24, 12, 8, 4, seed)[0] is not None)
    golay = {0: 1, 8: 759, 12: 2576, 16: 759, 24: 1}
    assert weight_counts(lifts.lift(24, 12, 8, 4, seed)) == golay


@pytest.mark.parametrize("shape", [(16, 8, 6, 2), (12, 9, 8, 4)])
def test_a_code_that_cannot_exist_is_not_lifted(shape):
    with pytest.raises(ValueError, match="lifts no"):
        lifts.lift(*shape, 0)


def test_the_catalogue_holds_the_unique_code_of_kurz():
    # The weights are those of "The [46, 9, 20]_2 code is unique" (Kurz, 2021).
    (entry,) = (e for e in store.shipped(2) if (e.length, e.size, e.distance) == (46, 512, 20))
    assert weight_counts(entry.code()) == {0: 1, 20: 235, 24: 171, 28: 97, 32: 8}


def test_a_rebuild_lifts_the_code_that_it_is_aimed_at(tmp_path):
    (tmp_path / "aims.csv").write_text("length,dimension,lower\n26,8,10\n")
    search(
        ["lifts"],
        folder=tmp_path,
        rounds=1,
        dimension=[8],
        aims=tmp_path / "aims.csv",
        effort=0.1,
        jobs=1,
    )
    held = {(e.length, e.size, e.distance): e for e in store.read(tmp_path, 2)}
    assert held[26, 256, 10].method == "lift"
    assert min(weight_counts(held[26, 256, 10].code()).keys() - {0}) == 10
    assert replays(held[26, 256, 10])
