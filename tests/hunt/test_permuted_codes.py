import itertools

import numpy as np
import pytest

import codebooks as cb
from codebooks._generators.algebra import linear
from codebooks._runtime.jit import random_state
from codebooks.search._catalogue import store
from hunt import files
from hunt.__main__ import search
from hunt.binary.permuted_codes import permuted_code
from hunt.binary.submodules import climb
from hunt.linear import rules
from hunt.origins import made
from hunt.replay import replays

# The factors of x^3 - 1 are x + 1 and x^2 + x + 1, and each is the other's cofactor.
ORDER_THREE = np.array([[1, 1, 1], [1, 1, 0]]), np.array([1, 2])
NO_SHIFT = np.array([[1]]), np.array([1])


def grown(generators, shift, factors, goal):
    state = random_state(np.random.default_rng(0))
    rows = climb(np.array(generators), shift, *factors, goal, 10**7, state)
    columns = np.arange(len(shift))
    bits = rows[:, columns >> 6] >> (columns & 63) & 1
    return np.array(list(itertools.product((0, 1), repeat=len(bits)))) @ bits % 2


def as_set(words):
    return set(map(tuple, words.tolist()))


@pytest.mark.parametrize(("variables", "order", "dimension"), [(4, 2, 11), (7, 1, 8)])
def test_translations_alone_lead_to_the_weights_of_reed_and_muller(variables, order, dimension):
    points = np.arange(2**variables)
    translations = [points ^ 1 << place for place in range(variables)]
    words = grown(translations, points, NO_SHIFT, (dimension, 2 ** (variables - order), 2))
    assert sorted(words.sum(axis=1)) == sorted(
        linear.binary_weights(linear.reed_muller(order, variables))
    )
    assert all(as_set(words[:, images]) == as_set(words) for images in translations)


def test_the_code_is_fixed_by_the_two_group_and_by_the_shift():
    # Six copies of A4 acting on four points.
    blocks, points = np.divmod(np.arange(24), 4)
    swaps = [4 * blocks + (points ^ 1), 4 * blocks + (points ^ 2)]
    shift = 4 * blocks + np.array([0, 2, 3, 1])[points]
    words = grown(swaps, shift, ORDER_THREE, (16, 8, 4))
    assert len(words) >= 2**6
    assert set(words[1:].sum(axis=1)) <= {8, 12, 16, 20, 24}
    for images in (*swaps, shift):
        assert as_set(words[:, images]) == as_set(words)


@pytest.mark.parametrize("group", range(12))
def test_any_group_gives_a_code_of_the_distance_and_divisor_asked_for(group):
    code = permuted_code(group, 0, 70, 9, 24, 4, 0)
    weights = code.words()[1:].sum(axis=1)
    assert weights.min() == code.distance >= 24
    assert not (weights % 4).any()


def test_a_rebuild_finds_golays_code_and_replays_it(tmp_path):
    files.write(tmp_path, 2, [made(rules.single_check, 2, 12).entry()])
    (aims := tmp_path / "aims.csv").write_text("length,dimension,lower\n24,12,8\n")
    search(
        ["permuted"],
        folder=tmp_path,
        rounds=1,
        dimension=[12],
        aims=aims,
        tasks_per_round=1,
        jobs=1,
        effort=0.1,
    )
    (golay,) = (e for e in store.read(tmp_path, 2) if (e.kernel, e.length) == (12, 24))
    assert np.bincount(golay.code().words().sum(axis=1, dtype=int))[::4].tolist() == [
        1,
        0,
        759,
        2576,
        759,
        0,
        1,
    ]
    assert golay.method.startswith("permuted code")
    assert replays(golay)


def test_design_reaches_the_shortened_code_of_cheng_and_sloane():
    assert cb.row_distance(cb.design(2**16, 31, effort=0)) == 8
