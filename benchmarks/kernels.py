"""Time the distance kernels beside faiss, SciPy and NumPy. Packing is included on both sides.

With ``--avx2``, our kernels and faiss's are both held to AVX2.
"""

import os
import sys
from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits
from timing import best_seconds, machine, print_table

import codebooks as cb

ROWS, SCIPY_ROWS = 20_000, 2_000
AVX2_ALONE = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+bmi2,+fma,+popcnt",
    "FAISS_OPT_LEVEL": "avx2",
    "FAISS_SIMD_LEVEL": "AVX2",
}
RNG = np.random.default_rng(0)


def random_bits(rows: int, length: int) -> np.ndarray:
    return RNG.random((rows, length)) < 0.5


def faiss_row_distance(bits: np.ndarray, threads: int) -> int:
    faiss.omp_set_num_threads(threads)
    index, packed = faiss.IndexBinaryFlat(bits.shape[1]), np.packbits(bits, axis=1)
    index.add(packed)
    return index.search(packed, 2)[0][:, 1].min()


def row_distances(length: int) -> list[str]:
    bits = random_bits(ROWS, length)
    few = bits[:SCIPY_ROWS]
    assert cb.row_distance(bits) == faiss_row_distance(bits, 2)
    assert cb.row_distance(few) == round(pdist(few, "hamming").min() * length)
    # Not in turns with faiss, whose idle threads spin on after a call.
    ours = best_seconds(*(partial(cb.row_distance, bits, n_jobs=n) for n in (1, 2)), seconds=5)
    theirs = best_seconds(*(partial(faiss_row_distance, bits, n) for n in (1, 2)), seconds=5)
    small, scipy = best_seconds(
        lambda: cb.row_distance(few, n_jobs=1), lambda: pdist(few, "hamming").min()
    )
    return [
        str(length),
        f"{ours[0] * 1e3:.0f} ms",
        *(f"{peer / own:.1f}x" for peer, own in zip(theirs, ours, strict=True)),
        f"{scipy / small:.0f}x",
        f"{ours[0] / ours[1]:.2f}x",
    ]


def numpy_rule(n_classes: int, length: int, trials: int = 10_000) -> int:
    """The best of so many draws, checking the columns only of a draw that would be the best."""
    best = 0
    for _ in range(trials):
        signs = np.where(RNG.random((n_classes, length)) < 0.5, np.float32(1), np.float32(-1))
        products = signs @ signs.T
        np.fill_diagonal(products, -length)
        if (distance := int(length - products.max()) // 2) > best:
            columns = np.column_stack([signs, np.ones(n_classes)])
            if np.abs(np.triu(columns.T @ columns, 1)).max() < n_classes:
                best = distance
    return best


def random_codes() -> Iterator[list[str]]:
    for size in ((26, 47), (100, 67), (300, 83)):
        with threadpool_limits(1):
            ours, theirs = best_seconds(partial(cb.random_dense, *size), partial(numpy_rule, *size))
        yield [
            "{} x {}".format(*size),
            f"{ours * 1e3:.0f} ms",
            f"{theirs * 1e3:.0f} ms",
            f"{theirs / ours:.0f}x",
        ]


def main() -> None:
    if "--avx2" in sys.argv:
        # Both libraries read these as they load, so the process starts again.
        os.execve(sys.executable, [sys.executable, __file__], os.environ | AVX2_ALONE)
    print(f"{machine()}, faiss {faiss.__version__} ({faiss.get_compile_options().strip()})")
    print_table(
        [
            "bits",
            "one thread",
            "vs faiss, one thread",
            "vs faiss, two",
            "vs pdist",
            "two threads vs one",
        ],
        map(row_distances, (64, 128, 256, 1024)),
    )
    print_table(["size", "random_dense", "NumPy", "speed-up"], random_codes())


if __name__ == "__main__":
    main()
