"""Measure the recipes of docs/trainers.md on the text sets. `pytorch` needs PyTorch."""

import argparse
import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from data_sets import Split, add_data_option, text_split
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.svm import LinearSVC
from timing import print_table

import codebooks as cb

Load = Callable[[str, str], Split]
SETS = ("banking77", "naics")
BASES = {"tfidf": LinearSVC(random_state=0), "minilm": RidgeClassifier()}
EPOCHS, WIDTH = 20, 64


def percent(marks: Any) -> str:
    return f"{100 * np.mean(marks):.1f}"


def trained_head(sizes: list[int], X: Any, targets: Any) -> Callable[[Any], Any]:
    """Train linear layers by cross-entropy. The schedule was chosen with --validation."""
    import torch
    from torch.nn import Linear, Sequential, functional

    torch.manual_seed(0)
    network = Sequential(*map(Linear, [X.shape[1], *sizes], sizes))
    is_code = targets.ndim == 2
    loss = functional.binary_cross_entropy_with_logits if is_code else functional.cross_entropy
    X, targets = torch.tensor(X).float(), torch.tensor(targets)
    optimizer = torch.optim.AdamW(network.parameters(), lr=0.03, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(X)).split(256):
            optimizer.zero_grad()
            loss(network(X[batch]), targets[batch]).backward()
            optimizer.step()
        schedule.step()
    return lambda X: network(torch.tensor(X).float()).detach()


def heads(data: Split) -> list[str]:
    X, X_test = (part - data.X_train.mean(axis=0) for part in (data.X_train, data.X_test))
    classes, y = np.unique(data.y_train, return_inverse=True)
    y_test, errors = np.searchsorted(classes, data.y_test), []
    means = np.array([X[y == row].mean(axis=0) for row in range(len(classes))])
    for embedding in (None, means):
        book = cb.design(len(classes), WIDTH, embedding=embedding)
        logits = trained_head([WIDTH], X, (book.encode(y) > 0).astype(np.float32))
        errors.append(percent(book.decode(logits(X_test)) != y_test))
    decoder = cb.learn_decoder(book, logits(X), y, held_out=False)
    errors.append(percent(decoder.decode(logits(X_test)) != y_test))
    for sizes in ([WIDTH, len(classes)], [len(classes)]):
        errors.append(percent(trained_head(sizes, X, y)(X_test).argmax(1).numpy() != y_test))
    return errors


def pytorch(load: Load) -> None:
    header = ["error (%)", "plain code", "embedding=", "and learn_decoder", "low rank", "softmax"]
    print_table(header, ([name, *heads(load(name, "minilm"))] for name in SETS))


def caught(data: Split, base: Any) -> list[str]:
    """Hide a fifth of the classes, and set each threshold to keep 95% of the others' samples."""
    classes = np.unique(data.y_train)
    known = np.random.default_rng(0).permutation(classes)[len(classes) // 5 :]
    is_trained, is_known = np.isin(data.y_train, known), np.isin(data.y_test, known)
    model = cb.ECOCClassifier(base, random_state=0)
    model.fit(data.X_train[is_trained], data.y_train[is_trained])
    signs = [
        model.margin(data.X_test),
        model.predict_proba(data.X_test).max(axis=1),
        model.decision_function(data.X_test).max(axis=1),
        -model.codebook_.losses(model.column_scores(data.X_test), "linear").min(axis=1),
    ]
    return [percent(sign[~is_known] < np.quantile(sign[is_known], 0.05)) for sign in signs]


def unknown(load: Load) -> None:
    header = ["caught (%)", "margin", "top probability", "top logit", "least linear loss"]
    rows = ([name, *caught(load("banking77", name), base)] for name, base in BASES.items())
    print_table(header, rows)


def mean_costs(data: Split, base: Any) -> list[str]:
    """A mistake costs 1 for each of the five levels of the industry code that is wrong."""
    classes = np.unique(data.y_train)
    prefixes = [classes.astype(f"U{digits}") for digits in range(2, 7)]
    costs = sum((prefix[:, None] != prefix).astype(float) for prefix in prefixes)
    truth, means = np.searchsorted(classes, data.y_test), []
    for model in (
        cb.ECOCClassifier(base, cb.design(classes, WIDTH)),
        cb.ECOCClassifier(base, cb.design(classes, WIDTH, similarity=-costs)),
        cb.ECOCClassifier(base, length=WIDTH),
    ):
        model.set_params(random_state=0).fit(data.X_train, data.y_train)
        chances = model.predict_proba(data.X_test)
        choices = chances.argmax(axis=1), (chances @ costs).argmin(axis=1)
        means.append(" / ".join(f"{costs[truth, chosen].mean():.2f}" for chosen in choices))
    return means


def costs(load: Load) -> None:
    header = ["likeliest / least expected cost", "plain code", "similarity=-costs", "default code"]
    rows = ([name, *mean_costs(load("naics", name), base)] for name, base in BASES.items())
    print_table(header, rows)


def shortened(data: Split) -> list[str]:
    model = cb.ECOCClassifier(BASES["tfidf"], random_state=0)
    errors = [data.error_of(model), data.error_of(clone(model).set_params(length=32))]
    X, y = data.X_test, data.y_test
    errors.append(model.diagnose(X, y).length_errors[32])
    errors.append(1 - copy.deepcopy(model).shorten(32, data.X_train, data.y_train).score(X, y))
    # Each half of the test samples shortens the model for the other half.
    halves = KFold(2, shuffle=True, random_state=0).split(X)
    scores = [copy.deepcopy(model).shorten(32, X[a], y[a]).score(X[b], y[b]) for a, b in halves]
    return [str(model.codebook_.length), *map(percent, [*errors, 1 - np.mean(scores)])]


def shorten(load: Load) -> None:
    header = ["error (%)", "columns", "all", "refit with 32", "length_errors[32]"]
    header += ["shorten, training samples", "shorten, held-out samples"]
    print_table(header, ([name, *shortened(load(name, "tfidf"))] for name in SETS))


def main() -> None:
    parts = {part.__name__: part for part in (pytorch, unknown, costs, shorten)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--validation", action="store_true", help="leave the test texts alone")
    add_data_option(parser)
    options = parser.parse_args()
    parts[options.part](partial(text_split, options.data, validation=options.validation))


if __name__ == "__main__":
    main()
