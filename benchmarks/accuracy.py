"""Test error, fit time and size of ECOCClassifier, beside the models that it competes with.

A figure is the mean of three random splits with 2/3 for training, unless the set has a split of
its own. A split's number is also its seed. Every run is added to a file as it ends, and is not made
again: the script can be stopped and resumed. Times are CPU time on one thread.
"""

import argparse
import json
import pickle
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from contenders import WITHOUT_COLUMNS, fitted
from data_sets import Split, add_data_option, reported_splits
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[1]
PLANTS = ("plants_margin", "plants_shape", "plants_texture")
MANY_CLASSES = dict.fromkeys(PLANTS, 31) | {"hangul": 64}
LENGTHS = {
    "vowel": (7, 15),
    "pendigits": (7, 15),
    "letter": (15, 31),
    "bach_chorales": (15, 31, 63),
} | dict.fromkeys(PLANTS, (15, 31, 63))
# Each kind of features, its base, and the plain model that does best with it.
TEXT_MODELS = {"tfidf": ("svc", "OvR"), "minilm": ("ridge", "multinomial")}


class Setting(NamedTuple):
    set: str
    base: str
    model: str
    columns: int
    is_stratified: bool = True


def text() -> Iterator[Setting]:
    for name in ("banking77", "naics"):
        for features, (base, peer) in TEXT_MODELS.items():
            yield from (
                Setting(f"{name}:{features}", base, model, 0) for model in ("default", peer)
            )


def many_classes() -> Iterator[Setting]:
    for name, length in MANY_CLASSES.items():
        for model in ("default", "OvR", "plain", "LDA", "OutputCode"):
            yield Setting(name, "logistic", model, length)


def other_bases() -> Iterator[Setting]:
    for model in ("default", "plain", "OutputCode"):
        yield Setting("plants_margin", "boosted", model, 31)
    for name in ("plants_margin", "hangul"):
        for model in ("coded head", "plain"):
            yield Setting(name, "network", model, MANY_CLASSES[name])


def lengths() -> Iterator[Setting]:
    for base, peer in (("logistic", "plain"), ("tree", "OutputCode")):
        for name, columns in LENGTHS.items():
            for length in columns:
                for model in ("default", peer):
                    yield Setting(name, base, model, length, is_stratified=False)


STUDIES = {study.__name__: study for study in (text, many_classes, other_bases, lengths)}


def measure(setting: Setting, split: Split, seed: int) -> dict[str, float]:
    def error(model: Any) -> float:
        return 100 * float(np.mean(model.predict(split.X_test) != split.y_test))

    def confidence(model: Any) -> float:
        return 100 * float(model.predict_proba(split.X_test).max(axis=1).mean())

    start, train = time.process_time(), (split.X_train, split.y_train)
    model = fitted(setting.model, setting.base, *train, setting.columns, seed)
    seconds = time.process_time() - start
    found = {"error": error(model), "seconds": seconds, "kB": len(pickle.dumps(model)) / 1000}
    if setting.model == "default":
        found["confidence"] = confidence(model)
        model.refit_decoder("auto")
        found |= {"with a loss": error(model), "its confidence": confidence(model)}
    return found


def results(settings: list[Setting], folder: Path, cache: Path, again: list[str]) -> pd.DataFrame:
    """Return each setting's means over its splits, and make the runs that `cache` lacks."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.touch()
    known = {(*key,): run for key, run in map(json.loads, cache.read_text().splitlines())}
    known = {key: run for key, run in known.items() if Setting(*key[:-1]).model not in again}
    rows = []
    for setting in settings:
        shared = setting._replace(columns=0) if setting.model in WITHOUT_COLUMNS else setting
        runs = []
        for seed, split in enumerate(reported_splits(folder, setting.set, setting.is_stratified)):
            if (key := (*shared, seed)) not in known:
                known[key] = measure(setting, split, seed)
                with cache.open("a") as file:
                    print(json.dumps([key, known[key]]), file=file)
            runs.append(known[key])
        rows.append(setting._asdict() | pd.DataFrame(runs).mean().to_dict())
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--studies", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    parser.add_argument("--sets", nargs="+", help="such as vowel or naics:tfidf; otherwise all")
    parser.add_argument("--models", nargs="+", help="such as default OvR plain; otherwise all")
    parser.add_argument("--again", nargs="+", default=[], help="models whose saved runs are stale")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "accuracy.jsonl")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The number of unique classes")
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    threadpool_limits(1)
    # Loading the kernels is not to be timed.
    fitted("default", "logistic", *make_blobs(400, centers=40, random_state=0), 15, 0)

    for study in options.studies:
        settings = [
            setting
            for setting in STUDIES[study]()
            if setting.set in (options.sets or [setting.set])
            and setting.model in (options.models or [setting.model])
        ]
        if not settings:
            continue
        table = results(settings, options.data, options.cache, options.again)
        shown = table.drop(columns="is_stratified").round(1).to_string(index=False, na_rep="")
        print(f"\n{study}\n{shown}", flush=True)


if __name__ == "__main__":
    main()
