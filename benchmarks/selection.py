"""Compare `select` with taking words in order, on pools of DNA words and on a million words."""

import resource
import time

import numpy as np
from timing import machine, print_table

import codebooks as cb


def dna_words(length: int, gc_counts: list[int]) -> np.ndarray:
    """List the words with so many of C and G, and no letter three times running."""
    words = np.indices((4,) * length, dtype=np.int8).reshape(length, -1).T
    has_run = ((words[:, 2:] == words[:, 1:-1]) & (words[:, 2:] == words[:, :-2])).any(axis=1)
    return words[np.isin(np.isin(words, (1, 2)).sum(axis=1), gc_counts) & ~has_run]


def in_order(words: np.ndarray, distance: int) -> int:
    """Count the words that DNABarcodes' rule takes: each one that is far from those before."""
    count, columns = 0, np.ascontiguousarray(words.T)
    while columns.size:
        is_far = (columns != columns[:, :1]).sum(axis=0, dtype=np.uint8) >= distance
        count, columns = count + 1, columns.compress(is_far, axis=1)
    return count


def row(name: str, words: np.ndarray, distance: int) -> list[object]:
    started = time.perf_counter()
    book = cb.select(words, distance=distance)
    seconds = time.perf_counter() - started
    assert cb.row_distance(book) >= distance
    counts = len(words), distance, in_order(words, distance), book.n_classes
    return [name, *(f"{count:,}" for count in counts), f"{seconds:.1f} s"]


def main() -> None:
    print(machine())
    cb.select(dna_words(5, [2]), distance=3)  # compile
    random_words = np.random.default_rng(0).integers(4, size=(10**6, 12), dtype=np.int8)
    pools = [
        ("length 8, GC 4", dna_words(8, [4]), 4),
        ("length 8, GC 4", dna_words(8, [4]), 3),
        ("length 10, GC 4 to 6", dna_words(10, [4, 5, 6]), 5),
        ("length 12, random", random_words, 7),
    ]
    header = ["pool", "words", "distance", "in order", "select", "time"]
    print_table(header, (row(*pool) for pool in pools))
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:,} MB")


if __name__ == "__main__":
    main()
