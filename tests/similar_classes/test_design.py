"""`design` with an embedding, a similarity or a hierarchy."""

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings, strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeClassifier

import codebooks as cb

QUICK = {"effort": 0.15}
PETS = ["cat", "lynx", "dog", "wolf", "eel", "cod"]


def clustered(k, width=12, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(k // 5, width))[np.arange(k) % (k // 5)] + rng.normal(
        0, 0.5, (k, width)
    )


def agreement(points, book):
    """The rank correlation between the distances of the points and those of their codewords."""
    return spearmanr(pdist(points), list(naive.row_distances(book.matrix, book.kind).values()))[0]


def assert_holds(book, floor):
    record = book.provenance
    assert naive.is_trainable(book)
    assert naive.row_distance(book.matrix, book.kind) == record["row_distance"]
    assert record["row_distance"] >= record["distance_floor"] >= (floor or 1)


LIKENESSES = {
    "scattered": lambda k, rng: {"embedding": rng.normal(size=(k, 7))},
    "equal vectors": lambda k, rng: {"embedding": np.ones((k, 3))},
    "two huge vectors": lambda k, rng: {"embedding": 1e200 * np.eye(2)[rng.integers(2, size=k)]},
    "one dimension": lambda k, rng: {"embedding": np.arange(k)},
    "no confusions": lambda k, rng: {"similarity": np.eye(k)},
    "confusions": lambda k, rng: {"similarity": rng.poisson(0.3, (k, k))},
    "flat hierarchy": lambda k, rng: {"hierarchy": dict.fromkeys(range(k), ())},
    "hierarchy": lambda k, rng: {"hierarchy": {i: (i % 2, i % 6)[: i % 3] for i in range(k)}},
}
KINDS = [{}, {}, {"alphabet": 3}, {"alphabet": 5}, {"density": 0.6}, {"balanced": True}]


@pytest.mark.parametrize("likeness", LIKENESSES)
@settings(max_examples=12)
@given(seed=st.integers(0, 2**32))
def test_any_floor_that_design_reaches_holds(likeness, seed):
    rng = np.random.default_rng(seed)
    k = int(rng.choice([2, 3, 4, 5, 7, 11, 18, 30, 50]))
    size = k, int(rng.integers(1, min(2 ** (k - 1), 36)))
    options = KINDS[rng.integers(len(KINDS))] | {"effort": float(rng.choice([0, 0.02]))}
    try:
        best = cb.design(*size, **options).provenance["row_distance"]
    except ValueError:
        assume(False)
    floor = [None, best, int(rng.integers(1, best + 1))][rng.integers(3)]
    book = cb.design(*size, distance=floor, **options, **LIKENESSES[likeness](k, rng))
    assert book.matrix.shape == size
    assert_holds(book, floor)
    if "density" in options:
        assert np.count_nonzero(book.matrix, axis=0).max() <= 0.6 * k
    if "balanced" in options:
        assert np.abs(book.matrix.sum(axis=0)).max() <= 1


@pytest.mark.parametrize(
    ("length", "options", "kind", "least"),
    [
        (24, {}, "binary", 0.6),
        (24, {"effort": 0}, "binary", 0.6),
        (24, {"balanced": True}, "binary", 0.6),
        (12, {"alphabet": 4}, "q-ary", 0.6),
        (40, {"density": 0.7}, "ternary", 0.5),
    ],
)
def test_near_classes_get_near_codewords(length, options, kind, least):
    points = clustered(60)
    book = cb.design(60, length, embedding=points, **QUICK | options)
    assert_holds(book, 2)
    assert book.kind == kind
    assert agreement(points, book) > least


def test_a_similarity_does_as_well_as_its_embedding():
    points = clustered(60)
    book = cb.design(60, 24, similarity=-squareform(pdist(points)), **QUICK)
    assert book.provenance["follows"] == "similarity"
    embedded = cb.design(60, 24, embedding=points, **QUICK)
    assert agreement(points, book) > max(0.65, agreement(points, embedded) - 0.05)


def test_confused_classes_get_near_codewords():
    confusions = 90 * np.eye(30)
    confusions[range(0, 30, 2), range(1, 30, 2)] = np.geomspace(1, 1000, 15)
    distances = cb.distance_matrix(cb.design(30, 20, similarity=confusions, distance=3, **QUICK))
    assert np.diag(distances, 1)[::2].max() < np.median(distances)


def test_each_step_up_a_hierarchy_is_further():
    paths = {f"{a}{b}{c}": (a, b) for a in "abc" for b in "xyz" for c in range(4)}
    book = cb.design(list(paths), 24, hierarchy=paths, **QUICK)
    by_shared_steps = [[], [], []]
    for (i, j), distance in naive.row_distances(book.matrix).items():
        first, second = book.classes[i], book.classes[j]
        by_shared_steps[(first[0] == second[0]) + (first[:2] == second[:2])].append(distance)
    strangers, cousins, siblings = map(np.mean, by_shared_steps)
    assert siblings + 1 < cousins < strangers - 1


def test_a_ternary_column_leaves_out_the_classes_near_its_boundary():
    book = cb.design(20, 30, embedding=np.arange(20), density=0.7, distance=1, effort=0)
    used = np.count_nonzero(book.matrix, axis=1)
    assert used[[0, -1]].min() > used[8:12].max()


def test_linear_learners_do_better_than_with_an_assigned_code():
    rng, points = np.random.default_rng(1), clustered(60)
    y = np.tile(np.arange(60), 20)
    train, test = points[y] + rng.normal(0, 0.3, (2, len(y), 12))

    def error(book):
        learners = [RidgeClassifier().fit(train, targets) for targets in book.encode(y).T]
        scores = np.column_stack([learner.decision_function(test) for learner in learners])
        return np.mean(book.decode(scores, loss="linear") != y)

    assigned = cb.assign(cb.design(60, 24, effort=0), -squareform(pdist(points)), effort=0.1)
    assert error(cb.design(60, 24, embedding=points)) < 0.6 * error(assigned)


def test_the_default_floor_is_half_the_best_distance():
    book = cb.design(32, 31, embedding=clustered(32), **QUICK)
    assert book.provenance["distance_floor"] == 8
    assert_holds(book, 8)


def test_the_best_distance_gives_the_record_code_assigned():
    points = clustered(100)
    book = cb.design(100, 31, embedding=points, distance=13, **QUICK)
    assert_holds(book, 13)
    assert "assigned" in book.provenance["steps"][-1]
    assert agreement(points, book) > agreement(points, cb.design(100, 31, effort=0)) + 0.15


def test_without_a_length_the_floor_leaves_room():
    points = clustered(30)
    book = cb.design(30, embedding=points, distance=30, **QUICK)
    assert_holds(book, 30)
    assert agreement(points, book) > 0.7


def test_a_column_floor_and_a_weight_hold():
    points = clustered(30)
    spread = cb.design(30, 15, embedding=points, column_distance=10, **QUICK)
    assert naive.column_distance(spread.matrix) >= 10
    panel = cb.design(30, 15, embedding=points, weight=4, distance=4, **QUICK)
    assert_holds(panel, 4)
    assert ((panel.matrix > 0).sum(axis=1) == 4).all()


@pytest.mark.parametrize(("floor", "least"), [(6, 0.5), (16, 0.05)])
def test_thousands_of_classes(floor, least):
    points = np.random.default_rng(0).normal(size=(4200, 6))
    book = cb.design(4200, 48, embedding=points, distance=floor, effort=0)
    assert cb.row_distance(book) >= floor
    assert cb.column_distance(book) > 0
    assert agreement(points[:80], cb.Codebook(book.matrix[:80])) > least


def test_the_seed_decides_and_the_threads_do_not():
    points = clustered(300)
    one, two, other = (
        cb.design(300, 20, embedding=points, effort=0.2, **options)
        for options in ({"n_jobs": 1}, {"n_jobs": 2}, {"seed": 1})
    )
    assert one == two != other


def test_labelled_input_is_matched_by_label():
    points = clustered(6, 3)
    frame = pd.DataFrame(points, index=PETS)[::-1]
    plain = cb.design(PETS, 7, embedding=points, **QUICK)
    assert plain.classes == tuple(PETS)
    for embedding in (frame, dict(frame.iterrows()), points.tolist()):
        assert cb.design(PETS, 7, embedding=embedding, **QUICK) == plain
    table = pd.DataFrame(points @ points.T, PETS, PETS)
    by_label = cb.design(PETS, 7, similarity=table.iloc[::-1], **QUICK)
    assert by_label == cb.design(PETS, 7, similarity=table.to_numpy(), **QUICK)


def test_a_wide_sparse_embedding():
    points = clustered(300)
    wide = sparse.csr_array(points) @ sparse.random_array((12, 2000), density=0.05, random_state=0)
    book = cb.design(300, 32, embedding=wide, effort=0)
    assert agreement(wide[:60].toarray(), cb.Codebook(book.matrix[:60])) > 0.6


def test_time_limit_and_interrupt_keep_the_floor():
    points = clustered(60)
    hurried = cb.design(60, 24, embedding=points, distance=8, time_limit=0)
    assert hurried.provenance["time_limit_fired"]
    assert_holds(hurried, 8)

    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(cb.Interrupted) as caught:
        cb.design(60, 24, embedding=points, distance=8, progress=interrupt)
    assert_holds(caught.value.codebook, 8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embedding": np.ones((3, 6))}, "each of the 6 classes.*transpose"),
        ({"embedding": np.ones((6, 2, 2))}, r"not the shape \(6, 2, 2\)"),
        ({"embedding": [[0, 1]] * 5 + [[0, np.nan]]}, r"embedding\[5, 1\] is nan"),
        ({"embedding": PETS}, "must hold real numbers"),
        ({"embedding": {"cat": [1]}}, "no vector named 'lynx'"),
        ({"similarity": np.ones((6, 5))}, r"shape \(6, 6\)"),
        ({"similarity": np.full((6, 6), np.inf)}, r"similarity\[0, 1\] is inf"),
        ({"hierarchy": dict.fromkeys([*PETS, "yak"], ())}, "names 'yak'"),
        ({"hierarchy": dict.fromkeys(PETS[1:], ())}, "no path for 'cat'"),
        ({"hierarchy": dict.fromkeys(PETS, ("pet", np.nan))}, "holds NaN"),
        ({"hierarchy": PETS}, "must map each label"),
        ({"embedding": range(6), "similarity": np.eye(6)}, "only one of embedding and similarity"),
        ({"embedding": range(6), "distance": 5}, "impossible.*the most is 4"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cb.design(PETS, 7, **options)


def test_a_floor_that_is_not_found_names_the_best():
    best = cb.design(300, 40, effort=0).provenance["row_distance"]
    assert best < cb.upper_bound(300, 40).value
    with pytest.raises(ValueError, match=f"the best had {best}"):
        cb.design(300, 40, embedding=clustered(300), distance=best + 1, effort=0)


def test_a_column_floor_shortens_the_usual_length():
    book = cb.design(9, distance=3, column_distance=3, embedding=clustered(9), **QUICK)
    assert_holds(book, 3)
    assert naive.column_distance(book.matrix) >= 3


@pytest.mark.parametrize("kind", [*KINDS[1:], {"weight": 3}], ids=str)
@settings(max_examples=3)
@given(seed=st.integers(0, 2**32))
def test_no_request_is_refused_for_following_the_classes(kind, seed):
    rng = np.random.default_rng(seed)
    k, floor, columns = (int(rng.integers(*span)) for span in ((6, 14), (0, 5), (1, 4)))
    options = kind | {"distance": floor or None, "column_distance": columns, "effort": 0.02}
    try:
        cb.design(k, **options)
    except ValueError:
        assume(False)
    book = cb.design(k, embedding=rng.normal(size=(k, 4)), **options)
    assert_holds(book, floor)
    assert naive.column_distance(book.matrix, book.kind) >= columns


@pytest.mark.parametrize("source", ["embedding", "similarity", "hierarchy"])
def test_a_large_table_is_not_read_once_the_time_is_up(source):
    k = 9000 if source == "hierarchy" else 1500
    data = dict.fromkeys(range(k), ()) if source == "hierarchy" else np.eye(k, dtype=np.float32)
    book = cb.design(k, 32, distance=6, time_limit=0, **{source: data})
    assert book.provenance["time_limit_fired"]
    assert "assigned" not in book.provenance["steps"][-1]
    assert cb.row_distance(book) >= 6


def test_a_large_design_has_a_codebook_for_an_interrupt():
    def interrupt(progress):
        if progress.stage == "moving codewords apart":
            raise KeyboardInterrupt

    points = np.random.default_rng(0).normal(size=(9000, 4))
    with pytest.raises(cb.Interrupted) as caught:
        cb.design(9000, 240, embedding=points, distance=10, effort=0, progress=interrupt)
    assert cb.row_distance(caught.value.codebook) >= 10
    assert agreement(points[:80], cb.Codebook(caught.value.codebook.matrix[:80])) > 0.5
