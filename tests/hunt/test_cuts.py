import itertools

import naive
import numpy as np
import pytest

import codebooks as cb
from codebooks._generators.algebra.fields import field
from codebooks.search._catalogue import store
from hunt import tasks
from hunt.aims import Aims
from hunt.linear import rules
from hunt.nonlinear import cut_search
from hunt.nonlinear.linear_cuts import dependent_columns, linear_cut
from hunt.origins import Effort, made
from hunt.replay import replays

PARENTS = [rules.quadratic_residue(17), rules.constacyclic(3, 11, 1, [0, 1], 0)]
PARENTS += [rules.reed_solomon(4, 3), rules.reed_solomon(7, 3)]


@pytest.mark.parametrize("parent", PARENTS)
def test_a_linear_cut_holds_as_many_words_as_the_fullest_ball(parent):
    rng, words = np.random.default_rng(0), parent.words()
    dependent = min(dependent_columns(field(parent.alphabet), parent.basis, rng).values(), key=len)
    for columns, radius in itertools.product([dependent, [0, 2, 3], [3, 1, 0, 4]], (1, 2)):
        if 2 * radius >= parent.distance:
            continue
        centres = itertools.product(range(parent.alphabet), repeat=len(columns))
        fullest = max(((words[:, columns] != c).sum(axis=1) <= radius).sum() for c in centres)
        code = linear_cut(parent, columns, radius)
        assert code.words().shape == (fullest, parent.length - len(columns))
        assert naive.row_distance(code.words()) >= code.distance == parent.distance - 2 * radius


def test_the_dependent_columns_of_golays_code_are_its_lightest_words():
    golay = rules.quadratic_residue(23)
    sets = dependent_columns(field(2), golay.basis, np.random.default_rng(0))
    assert sets.keys() == {8, 12}
    for size, columns in sets.items():
        assert len(set(columns)) == size
        assert not (golay.basis[:, columns].sum(axis=1) % 2).any()


@pytest.mark.parametrize(("prime", "distance"), [(17, 6), (23, 8), (31, 8), (41, 10), (47, 12)])
def test_quadratic_residue_codes_have_the_published_distances(prime, distance):
    code = rules.quadratic_residue(prime)
    assert (code.length, 2 * code.dimension, code.distance) == (prime + 1, prime + 1, distance)


def test_cutting_golays_code_gives_the_nordstrom_robinson_code():
    golay = rules.quadratic_residue(23)
    octad = dependent_columns(field(2), golay.basis, np.random.default_rng(0))[8]
    words = linear_cut(golay, octad, 1).words()
    assert (words.shape, naive.row_distance(words)) == ((256, 16), 6)


def test_the_search_keeps_only_cuts_that_pass_the_codes_held():
    parent = made(rules.constacyclic, 3, 11, 1, [0, 1], 0).entry()
    job = tasks.Job("cuts", Aims(3), [], [])
    found = tasks.cuts(job, [parent], [], Effort(0, np.random.default_rng(0)))
    assert (7, 81, 3) in {(entry.length, entry.size, entry.distance) for entry in found}
    assert all(map(replays, found))
    assert tasks.cuts(job, [parent, *found], [], Effort(0, np.random.default_rng(0))) == []


def test_kerdock_cuts_start_from_columns_whose_sum_is_constant():
    rng = np.random.default_rng(0)
    (twelve,) = (each for each in cut_search.parity_checks(64, 4096, rng) if len(each) == 12)
    words = cut_search.kerdock_like(64, 4096).leaders
    assert len(set(words[:, twelve].sum(axis=1) % 2)) == 1
    for entry in cut_search.search_cuts(64, 4096, 1, twelve, rng):
        assert entry.code().size == entry.size


def test_designs_deliver_linear_cuts_and_their_shortenings():
    entries = [e for q in store.ALPHABETS for e in store.shipped(q) if e.origin[0] == "linear_cut"]
    small = [entry for entry in entries if entry.size <= 3000]
    assert {entry.alphabet for entry in small} == {2, 3, 4}
    for entry in small:
        for cut in (0, 1) if entry.alphabet == 2 else (0,):
            shape = entry.size >> cut, entry.length - cut
            book = cb.design(*shape, alphabet=entry.alphabet, effort=0)
            assert cb.row_distance(book) >= entry.distance, book.provenance
            assert cb.column_distance(book) > 0


@pytest.mark.parametrize(("n_classes", "length"), [(422, 187), (1214, 87), (4961, 179)])
def test_a_cut_that_only_ties_yields_to_a_code_with_better_columns(n_classes, length):
    book = cb.design(n_classes, length)
    assert cb.column_distance(book) > 0.35 * n_classes
