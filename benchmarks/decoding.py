"""Time decoding beside faiss, and coupling beside its plain iteration, all on one thread.

Name some of `top`, `nearest`, `coupling` and `wide` to run only those.
"""

import sys
import time

import faiss
import numpy as np
from threadpoolctl import threadpool_limits
from timing import best_seconds, machine, print_table

import codebooks as cb

RNG = np.random.default_rng(0)


def noisy_scores(book: cb.Codebook, n_samples: int) -> np.ndarray:
    """Margins of learners that are wrong about 30% of the time."""
    signal = book.matrix[RNG.integers(book.n_classes, size=n_samples)] / 2
    return (signal + RNG.normal(size=signal.shape)).astype(np.float32)


def beside(size: str, ours: float, theirs: float) -> list[str]:
    return [size, f"{ours * 1e3:.0f} ms", f"{theirs * 1e3:.0f} ms", f"{theirs / ours:.1f}x"]


def best_five(n_classes: int, length: int, n_samples: int) -> list[str]:
    """In CPU time. faiss's index is built beforehand, and ours includes packing the codebook."""
    book = cb.Codebook(RNG.choice([-1, 1], (n_classes, length)))
    scores, index = noisy_scores(book, n_samples), faiss.IndexFlatIP(length)
    index.add(book.matrix.astype(np.float32))
    products = np.einsum("ij,ikj->ik", scores, book.matrix[book.decode(scores, top=5)])
    assert np.allclose(products, index.search(scores, 5)[0], atol=1e-3)
    calls = lambda: book.decode(scores, top=5), lambda: index.search(scores, 5)
    times = best_seconds(*calls, clock=time.process_time)
    return beside(f"{n_samples:,} among {n_classes:,} x {length}", *times)


def nearest_one(n_classes: int, length: int, n_samples: int) -> list[str]:
    """faiss's index is built and its queries are packed beforehand. Our time includes both."""
    book = cb.design(n_classes, length)
    words, index = noisy_scores(book, n_samples) > 0, faiss.IndexBinaryFlat(length)
    index.add(np.packbits(book.matrix > 0, axis=1))
    packed = np.packbits(words, axis=1)
    assert (cb.nearest_codeword(book, words)[1] == index.search(packed, 1)[0][:, 0]).all()
    times = best_seconds(
        lambda: cb.nearest_codeword(book, words, n_jobs=1), lambda: index.search(packed, 1)
    )
    return beside(f"{n_samples:,} among {n_classes:,} x {length}", *times)


def single_rounds(book: cb.Codebook, columns: np.ndarray) -> np.ndarray:
    """A thousand rounds of Huang, Weng and Lin's iteration, for a binary codebook."""
    taken = np.hstack([book.matrix > 0, book.matrix < 0]).astype(float)
    seen = np.hstack([columns, 1 - columns])
    chances = np.full((len(columns), book.n_classes), 1 / book.n_classes)
    for _ in range(1000):
        chances *= (seen / (chances @ taken)) @ taken.T
        chances /= chances.sum(axis=1, keepdims=True)
    return chances


def top() -> None:
    sizes = [(100, 32, 50_000), (100, 100, 50_000), (1000, 100, 20_000)]
    sizes += [(10_000, 64, 2000), (100_000, 128, 2000)]
    header = ["samples", "decode(top=5)", "IndexFlatIP", "speed-up"]
    print_table(header, (best_five(*size) for size in sizes))


def nearest() -> None:
    sizes = [(100_000, 128, 2000), *((1000, length, 100_000) for length in (64, 128, 256))]
    header = ["samples", "nearest_codeword", "IndexBinaryFlat", "speed-up"]
    print_table(header, (nearest_one(*size) for size in sizes))


def coupling() -> None:
    book, columns = cb.design(1000, 100), RNG.random((1000, 100))
    started = time.perf_counter()
    expected = single_rounds(book, columns)
    plain = time.perf_counter() - started
    (ours,) = best_seconds(lambda: book.probabilities(columns))
    difference = np.abs(book.probabilities(columns) - expected).max()
    print_table(
        ["samples", "probabilities", "single rounds", "speed-up", "largest difference"],
        [[*beside("1,000 among 1,000 x 100", ours, plain), f"{difference:.0e}"]],
    )


def wide() -> None:
    book = cb.design(670_091, 32, alphabet=3000)
    logits = RNG.normal(size=(64, 32, 3000)).astype(np.float32)
    words = RNG.integers(3000, size=(1000, 32))
    jobs = {
        "decode(top=5), 64 samples of logits": lambda: book.decode(logits, top=5),
        "decode(top=5), 64 samples of symbols": lambda: book.decode(words[:64], top=5),
        "nearest_codeword, 1,000 words": lambda: cb.nearest_codeword(book, words, n_jobs=1),
        "row_distance": lambda: cb.row_distance(book, n_jobs=1),
    }
    rows = zip(jobs, best_seconds(*jobs.values()), strict=True)
    header = ["670,091 x 32, 3,000 symbols", "time"]
    print_table(header, ([name, f"{seconds:.2f} s"] for name, seconds in rows))


def main() -> None:
    parts = {part.__name__: part for part in (top, nearest, coupling, wide)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown part {unknown.pop()!r}: choose from {', '.join(parts)}")
    print(f"{machine()}, faiss {faiss.__version__}")
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
