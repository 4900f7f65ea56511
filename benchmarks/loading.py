"""Time `load` on 100,000 x 64 in the usual layouts, beside pandas reading the same file."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import best_seconds, machine, print_table

import codebooks as cb


def main() -> None:
    bits = np.random.default_rng(0).integers(0, 2, (100_000, 64))
    book = cb.Codebook(bits, [f"gene{row}" for row in range(len(bits))])
    frame = pd.DataFrame(book.matrix, book.classes)
    words = pd.Series(["".join(map(str, row)) for row in bits.tolist()], book.classes)
    writers = {
        "our CSV": partial(cb.save, book, format="csv"),
        "our text": partial(cb.save, book, format="txt"),
        "pandas": frame.to_csv,
        "quoted labels, as from R": partial(frame.to_csv, quoting=2),
        "labels last": partial(frame.assign(label=book.classes).to_csv, index=False),
        "packed words": words.rename("barcode").to_csv,
    }
    print(machine())
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book")
        for name, write in writers.items():
            write(path)
            layout = {"sep": " ", "skiprows": 1} if name == "our text" else {}
            calls = partial(cb.load, path), partial(pd.read_csv, path, **layout)
            seconds = best_seconds(*calls, seconds=0, clock=time.process_time)
            rows.append([name, *(f"{each:.2f} s" for each in seconds)])
    print_table(["layout", "load", "pandas.read_csv"], rows)


if __name__ == "__main__":
    main()
