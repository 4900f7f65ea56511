"""Add classes to a trained classifier from their samples alone, beside training it all again.

Figures are test errors in percent, as means over random choices of the classes that come late.
"""

import argparse
import copy
import warnings
from typing import Any

import numpy as np
import pandas as pd
from contenders import fitted
from data_sets import Split, add_data_option, reported_splits
from threadpoolctl import threadpool_limits

# The base, the columns, the classes that come late, and how many times those are chosen.
SETS = {
    "banking77:tfidf": ("svc", 0, 5, 3),
    "plants_texture": ("logistic", 31, 7, 10),
}


def errors(split: Split, base: str, length: int, n_added: int, draws: int) -> pd.DataFrame:
    X, y, rows = split.X_train, split.y_train, []

    def train(samples: Any) -> Any:
        return fitted("default", base, X[samples], y[samples], length, 0)

    whole = train(slice(None))
    for seed in range(draws):
        added = np.random.default_rng(seed).choice(np.unique(y), n_added, replace=False)
        is_new, is_new_test = np.isin(y, added), np.isin(split.y_test, added)
        old, firsts = train(~is_new), (y[:, None] == added).argmax(axis=0)
        models = {
            "the old classes only": old,
            "add_classes": copy.deepcopy(old).add_classes(X[is_new], y[is_new]),
            "from one sample each": copy.deepcopy(old).add_classes(X[firsts], y[firsts]),
            "trained again on all": whole,
        }
        for name, model in models.items():
            is_wrong = 100 * (model.predict(split.X_test) != split.y_test)
            rows.append((name, is_wrong[~is_new_test].mean(), is_wrong[is_new_test].mean()))
    table = pd.DataFrame(rows, columns=["model", "old classes", "new classes"])
    return table.groupby("model", sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--sets", nargs="+", choices=list(SETS), default=list(SETS))
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The number of unique classes")
    threadpool_limits(1)
    for name in options.sets:
        table = errors(reported_splits(options.data, name)[0], *SETS[name])
        print(f"\n{name}\n{table.round(1)}", flush=True)


if __name__ == "__main__":
    main()
