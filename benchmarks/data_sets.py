"""The classification data that the benchmarks read: a folder with uci/, many/ and text/ in it."""

import argparse
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler


@dataclass(frozen=True)
class Split:
    X_train: Any
    y_train: NDArray[Any]
    X_test: Any
    y_test: NDArray[Any]

    def error_of(self, model: Any) -> float:
        """Train a model, and return its test error."""
        model.fit(self.X_train, self.y_train)
        return float(np.mean(model.predict(self.X_test) != self.y_test))


def add_data_option(parser: argparse.ArgumentParser) -> None:
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    parser.add_argument("--data", type=Path, default=default, help="holds uci/, many/ and text/")


@functools.lru_cache(maxsize=1)
def reported_splits(folder: Path, name: str, stratified: bool = True) -> list[Split]:
    """Return the accuracy page's splits. A text set is named with its features: naics:tfidf."""
    if ":" in name:
        return [text_split(folder, *name.split(":"))]
    return list(splits(folder, name, 3, standard=name == "hangul", stratified=stratified))


def splits(
    folder: Path, name: str, repeats: int, *, standard: bool, stratified: bool = False
) -> Iterator[Split]:
    """Yield random splits with 2/3 for training; or, if `standard`, the set's own if it has one.

    Nominal features are one-hot, with "missing" as a level, and numeric ones are standardised.
    """
    table = pd.read_csv(_path(folder, name), dtype={"class": str}).dropna(axis=1, how="all")
    y = table.pop("class").to_numpy(dtype=str)
    is_train = table.pop("split").eq("train").to_numpy() if "split" in table else None
    numeric = table.select_dtypes("number").columns
    nominal = table.drop(columns=numeric).fillna("missing")
    levels = pd.get_dummies(nominal) if nominal.shape[1] else nominal
    if standard and is_train is not None:
        parts = [(np.flatnonzero(is_train), np.flatnonzero(~is_train))]
    else:
        rows, strata = np.arange(len(y)), y if stratified else None
        parts = [
            train_test_split(rows, test_size=1 / 3, stratify=strata, random_state=seed)
            for seed in range(repeats)
        ]
    for train, test in parts:
        values = table[numeric].to_numpy(dtype=float)
        if len(numeric):
            values = StandardScaler().fit(values[train]).transform(values)
        X = np.hstack([values, levels.to_numpy(dtype=float)])
        yield Split(X[train], y[train], X[test], y[test])


def text_split(folder: Path, name: str, features: str, *, validation: bool = False) -> Split:
    """Return a text set's own split, with "tfidf" or "minilm" features.

    With `validation`, the test texts are left alone, and a quarter of the others stands for them.
    """
    path = _path(folder, name)
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    y, texts = table["class"].to_numpy(dtype=str), table["text"].to_numpy()
    train, test = (np.flatnonzero(table["split"] == part) for part in ("train", "test"))
    if validation:
        train, test = train_test_split(train, test_size=1 / 4, stratify=y[train], random_state=0)
    if features == "tfidf":
        vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        X = vectoriser.fit(texts[train]).transform(texts)
    else:
        X = np.load(path.with_name(f"{name}_{features}.npz"))["X"].astype(float)
    return Split(X[train], y[train], X[test], y[test])


def _path(folder: Path, name: str) -> Path:
    path = next(folder.glob(f"*/{name}.csv.gz"), None)
    if path is None:
        raise SystemExit(f"no {name}.csv.gz under {folder}: pass --data")
    return path
