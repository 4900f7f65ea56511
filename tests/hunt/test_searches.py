"""The catalogue's searches and rules, against brute force and codes that every textbook has."""

import itertools

import naive
import numpy as np
import pytest
from typer.testing import CliRunner

from codebooks._generators.algebra.code import Code
from codebooks._generators.algebra.projective import ProjectiveSpace
from codebooks.search._catalogue import store
from hunt import files
from hunt.__main__ import app, search
from hunt.aims import Aims
from hunt.distances import undominated
from hunt.linear import derivations, orbit_search, rules
from hunt.linear.spaces import projective_space
from hunt.linear.table import LinearTable
from hunt.nonlinear import cliques, word_lists
from hunt.nonlinear.symmetric_cosets import (
    exchanged_cosets,
    symmetric_cosets,
)
from hunt.origins import Effort, entry_of, made
from hunt.replay import replays


def measured(code):
    return code.length, code.size, naive.row_distance(code.words())


def test_the_binary_shortcuts_agree_with_the_general_space():
    quick, general = projective_space(2, 6), ProjectiveSpace(2, 6)
    points = np.random.default_rng(0).choice(63, 20, replace=False)
    assert (quick.loads(points) == general.loads(points)).all()
    assert (quick.points(general.vectors(points)) == points).all()


@pytest.mark.parametrize(
    "shape", [(2, 2, 7), (2, 4, 7), (3, 3, 4), (4, 4, 3), (4, 2, 7), (9, 3, 5)]
)
def test_a_group_gives_codes_of_the_distance_that_its_orbits_claim(shape):
    held, aims = np.zeros(300, dtype=int), np.zeros(300, dtype=int)
    held[:], aims[14:20] = 3, 4
    trials = orbit_search.GroupTrials(
        orbit_search.Shape(*shape), held, aims, Effort(0, np.random.default_rng(0))
    )
    found = [each for group in range(8) for each in itertools.islice(trials.codes(group), 1)]
    assert len(found) > 2
    for each in found:
        assert naive.row_distance(each.code.words()) == each.code.distance
        assert replays(each.entry())


def test_the_rules_make_the_codes_of_the_textbooks():
    golay = rules.constacyclic(3, 11, 1, [0, 1], 0)
    hexacode, parity = rules.reed_solomon(4, 3), rules.single_check(2, 2)
    extended = rules.extend(rules.constacyclic(2, 15, 1, [0, 1], 0))
    expected = [
        (golay, (11, 729, 5)),
        (rules.shorten(golay, 0), (10, 243, 5)),
        (rules.constacyclic(3, 11, 1, [0, 1], 2), (9, 81, 5)),
        (rules.walk(golay, "+", 0), (12, 729, 6)),
        (extended, (16, 32, 8)),
        (rules.residual(extended, 1), (8, 16, 4)),
        (rules.plotkin_sum(rules.single_check(2, 7), rules.reed_muller(1, 3)), (16, 2048, 4)),
        (rules.concatenate(hexacode, parity, 6), (18, 64, 8)),
        (word_lists.generalised_hadamard(5, 10), (10, 50, 8)),
        (word_lists.kronecker_sum(word_lists.generalised_hadamard(3, 6), 3), (18, 54, 12)),
    ]
    for code, parameters in expected:
        assert measured(code) == parameters
        assert code.distance == parameters[2]


def test_construction_x_finds_the_run_of_rows_to_lift():
    # The [15, 7, 5] BCH code holds a [15, 4, 8] one, and a [4, 3, 2] tail lifts the other words.
    table = LinearTable(2, (entry for entry in store.shipped(2) if entry.size <= 8))
    bch = made(rules.constacyclic, 2, 15, 1, [0, 1, 3], 0)
    lifted = {measured(found.code) for found in derivations.lifted_codes(bch, table)}
    assert measured(bch.code) == (15, 128, 5)
    assert (19, 128, 7) in lifted


@pytest.mark.parametrize(
    ("problem", "most"),
    [
        ((2, 2, 16, 6, 5), 256),
        ((2, 4, 16, 6, 2), 256),
        ((3, 3, 6, 4, 1), 18),
        ((4, 4, 6, 4, 1), 64),
    ],
)
@pytest.mark.parametrize("recipe", [symmetric_cosets, exchanged_cosets])
def test_symmetric_unions_of_cosets_reach_the_optimal_codes(recipe, problem, most):
    codes = (recipe(*problem, seed, 1) for seed in range(300))
    for code in codes:
        assert code.size == 1 or naive.row_distance(code.words()) >= problem[3]
        if code.size >= most:
            break
    assert code.size == most


def test_exchanges_reach_the_record_of_chen_zhu_and_long_where_greedy_choice_does_not():
    problem = 2, 4, 24, 9, 2, 2
    assert measured(exchanged_cosets(*problem, 100)) == (24, 256, 9)
    assert symmetric_cosets(*problem, 100).size < 256


def test_enlarging_puts_back_what_was_taken_from_a_perfect_code():
    hamming = rules.constacyclic(2, 7, 1, [0, 1], 0)
    enlarged = cliques.enlarge(Code.of_words(hamming.words()[:11], 3), 0)
    assert measured(enlarged) == measured(hamming) == (7, 16, 3)


def test_a_code_with_a_recipe_replaces_an_equal_one_without():
    found = made(rules.simplex, 2, 4)
    old = entry_of(found.code, [store.UNRECORDED, "cyclic"])
    weaker = made(rules.walk, found, "-", 0).entry()
    assert [e.is_replayable for e in undominated([old, weaker, found.entry()])] == [True]
    assert len(undominated([old, weaker])) == 2


@pytest.mark.parametrize(
    ("alphabet", "options", "effort"),
    [
        (2, {"names": ["linear"], "dimension": [7]}, 0.002),
        (3, {"names": ["linear"], "dimension": [4]}, 0.002),
        (3, {"names": ["nonlinear"], "cell": ["6,3"]}, 0.002),
    ],
)
def test_rebuilding_is_seeded_and_resumes(tmp_path, alphabet, options, effort):
    start = [
        e for e in store.shipped(alphabet) if e.kind == "linear" and e.size < 300 and e.length < 12
    ]

    def run(name, **rounds):
        if not (folder := tmp_path / name).exists():
            files.write(folder, alphabet, start)
        settings = {"effort": effort, "tasks_per_round": 1, "jobs": 1, "alphabet": alphabet}
        search(folder=folder, **settings, **rounds, **options)
        return store.read(folder, alphabet)

    straight = run("straight", rounds=2)
    run("resumed", rounds=1)
    assert run("resumed", first_round=1, rounds=1) == straight
    new = [entry for entry in straight if entry not in start]
    assert any("orbit" in entry.method or "search" in entry.method for entry in new)
    assert all(map(replays, new[-5:]))


def test_replay_tells_a_changed_code_from_the_one_that_was_found(tmp_path):
    found = made(rules.simplex, 3, 3)
    changed = Code.spanned(found.code.basis[:, ::-1], 9, 3)
    for code, status, verdict in ((found.code, 0, "the same"), (changed, 1, "DIFFERENT")):
        files.write(tmp_path, 3, [entry_of(code, found.origin)])
        result = CliRunner().invoke(app, ["replay", "--folder", str(tmp_path), "--length", "13"])
        assert result.exit_code == status
        assert f"(13, 27, 9)_3 {verdict}: simplex(3, 3)" in result.output


def test_the_command_searches_the_cells_that_are_named(tmp_path):
    options = ["--folder", str(tmp_path), "--alphabet", "3", "--rounds", "1", "--jobs", "1"]
    command = ["search", "nonlinear", *options, "--effort", "0.003", "--cell"]
    assert CliRunner().invoke(app, [*command, "6,3"]).exit_code == 0
    found = [measured(e.code()) for e in store.read(tmp_path, 3) if e.length == 6]
    # The best linear code has 27 words.
    assert any(size > 27 and distance == 3 for _, size, distance in found)
    for mistake in ([*command, "5"], ["search", "towers", *options]):
        assert CliRunner().invoke(app, mistake).exit_code == 2


def test_aims_come_from_either_kind_of_table(tmp_path):
    (tmp_path / "linear.csv").write_text("length,dimension,lower\n24,12,8\n")
    (tmp_path / "general.csv").write_text("alphabet,length,distance,lower\n3,6,3,38\n")
    assert Aims.read(tmp_path, 2).distances(4096, linear=True)[22:25].tolist() == [6, 7, 8]
    assert Aims.read(tmp_path, 3).words([(6, 3)]) == {(6, 3): 38}
    (tmp_path / "other.csv").write_text("n,d\n1,1\n")
    with pytest.raises(ValueError, match="needs the columns"):
        Aims.read(tmp_path, 2)
