"""Programs and pickles from each release still work."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from release_aids import outputs, public_objects, record, sample_data, surface
from sklearn.base import clone

import codebooks as cb

RELEASES = sorted((Path(__file__).parents[1] / "fixtures" / "releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def unpickled(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


def expected(release):
    return json.loads((release / "expected.json").read_text())


def test_no_name_argument_or_flag_is_gone(release):
    today = surface()
    for name, then in json.loads((release / "surface.json").read_text()).items():
        assert name in today
        if then is None:
            continue
        now = today[name]
        assert now["positional"][: len(then["positional"])] == then["positional"], name
        assert then["defaults"].keys() <= now["defaults"].keys(), name
        for argument, default in now["defaults"].items():
            if argument not in then["defaults"]:
                assert default is not None, f"{name} now requires {argument}"
            elif then["defaults"][argument] is not None:
                assert default == then["defaults"][argument], (name, argument)


def test_pickled_functions_and_classes_are_todays(release):
    today = public_objects()
    for name, value in unpickled(release, "names").items():
        assert value is today[name] or repr(value) == repr(today[name])


def test_pickled_codebooks_are_whole(release):
    books = unpickled(release, "books")
    for kind, (matrix, classes, provenance) in expected(release)["books"].items():
        book = books[kind]
        assert (book.kind, book.matrix.tolist()) == (kind, matrix)
        assert (repr(book.classes), book.provenance) == (classes, provenance)


def test_pickled_results_still_report(release):
    results = unpickled(release, "results")
    report = results["audit"]
    assert report.to_dict()["row_distance"] == cb.row_distance(report.codebook) == 4
    assert "optimal" in str(report)
    assert "optimal" in report._repr_html_()
    assert results["bound"] == cb.upper_bound(10, 15)
    assert [point.distance for point in results["frontier"]] == [1, 2, 3]
    assert cb.row_distance(results["search"].codebook) == 4
    assert "bound" in str(results["guarantee"])


def test_pickled_models_predict_as_they_did(release):
    models, then = unpickled(release, "models"), expected(release)
    for name, answers in then["models"].items():
        for model in (models[name], pickle.loads(pickle.dumps(models[name]))):
            now = outputs(model, np.array(then["X"]))
            assert now["predict"] == answers["predict"], name
            for method in answers.keys() - {"predict"}:
                np.testing.assert_allclose(now[method], answers[method], atol=1e-9, err_msg=name)


def test_pickled_models_can_be_trained_on(release):
    X, y = sample_data()
    for name, model in unpickled(release, "models").items():
        assert type(model).__name__ in repr(model)
        if hasattr(model, "partial_fit"):
            assert model.partial_fit(X, y).score(X, y) > 0.6, name
        assert clone(model).fit(X, y).score(X, y) > 0.6, name


@pytest.mark.filterwarnings("ignore:the codeword of the new class")
def test_pickled_classifiers_take_new_classes(release):
    X, y = sample_data()
    new = np.random.default_rng(0).normal([-6, 6, 6, -6], 0.3, size=(12, 4))
    for name, model in unpickled(release, "models").items():
        if not isinstance(model, cb.ECOCClassifier):
            continue
        # The first release's learned decoder kept nothing of the old classes' samples.
        if getattr(model.decoder_, "spread", True) is None:
            model.refit_decoder("learned", X, y)
        model.add_classes(new, ["new"] * 12)
        assert model.classes_.tolist() == [*"abcdef", "new"], name
        # In one-vs-one, hard votes cannot part a new class from the old one that wins its pairs.
        assert name == "given" or "new" in model.predict(new), name
        assert model.score(X, y) > 0.6, name


def releases_with(name):
    folders = [folder for folder in RELEASES if name in expected(folder)]
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@releases_with("decoders")
def test_saved_and_pickled_decoders_decode_as_they_did(folder):
    pickled = unpickled(folder, "decoders")
    for name, (scores, probabilities) in expected(folder)["decoders"].items():
        for decoder in (pickled[name], cb.load_decoder(folder / f"decoder_{name}.json")):
            now = decoder.probabilities(np.array(scores))
            np.testing.assert_allclose(now, probabilities, atol=1e-9, err_msg=name)


@releases_with("decoders")
def test_saved_and_pickled_decoders_take_new_classes(folder):
    pickled = unpickled(folder, "decoders")["margins"]
    scores = np.random.default_rng(0).normal(3, 0.1, size=(10, 9))
    for decoder in (pickled, cb.load_decoder(folder / "decoder_margins.json")):
        assert set(decoder.add_classes(scores, ["new"] * 10).decode(scores)) == {"new"}


@releases_with("diagnosis")
def test_a_pickled_diagnosis_is_whole(folder):
    report = unpickled(folder, "results")["diagnosis"]
    now = json.loads(json.dumps(report.to_dict()))
    assert expected(folder)["diagnosis"].items() <= now.items()
    assert report.confusion_matrix().sum() == 72
    assert "error" in str(report)
    assert b"codebooks." not in pickle.dumps(report)
    assert cb.plot_diagnosis(report).axes


def test_a_pickle_opens_before_anything_is_imported(release):
    code = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb'))['binary'])"
    command = [sys.executable, "-c", code, release / "books.pickle"]
    assert "5 classes x 7 columns" in subprocess.check_output(command, text=True)


def test_new_pickles_name_no_private_module(tmp_path):
    record(tmp_path)
    for path in tmp_path.glob("*.pickle"):
        assert not re.findall(rb"codebooks(?:\.search)?\._[\w.]+", path.read_bytes()), path.name
