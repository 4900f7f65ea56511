"""What the generators load, which is most of a small job's time."""

import subprocess
import sys


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_small_codebooks_and_the_catalogue_need_only_numpy():
    run_python("""
import sys, codebooks as cb
from codebooks.search._catalogue import store
for size in [(5, 9), (26, 31), (100, 20), (300, 63), (40, 200)]:
    for make in (cb.bch, cb.hadamard):
        make(*size)
for make in (cb.random_dense, cb.random_sparse):
    make(12), make(300, trials=20)
for make in (cb.exhaustive, cb.one_vs_all, cb.one_vs_one, cb.ordinal, cb.ternary_complete):
    make(6)
for name in (2, 3, store.CONSTANT_WEIGHT):
    store.shipped(name)[40].code().words()
loaded = {"numba", "scipy", "sklearn", "ortools", "galois"} & set(sys.modules)
assert not loaded, loaded
""")


def test_no_polynomial_that_a_design_needs_comes_from_galois():
    # galois compiles a parallel loop, and OpenMP then kills a forked child that runs another.
    run_python("""
import sys, numpy as np
from codebooks._generators.algebra import fields
from codebooks._generators.families import bch, field_codes
from codebooks.search._engines.linear import _random_shift
rng = np.random.default_rng(0)
for order in filter(fields.prime_power, range(3, 257)):
    for block in field_codes.blocks(order, 3, 2 * order + 60):
        block.build(rng)
for block in {block.length.bit_length(): block for block in bch.blocks(2**13, 2**13)}.values():
    block.build(rng)
for dimension in 20 * [*range(10, 15)]:
    _random_shift(dimension, 1000, rng)
assert "galois" not in sys.modules
""")
