"""The same call gives the same codebook on every processor."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import codebooks as cb

DESIGNS = """
import hashlib, codebooks as cb
quick = {"effort": 0.02, "n_jobs": 1}
for book in [
    cb.design(20000, 8, alphabet=600, **quick),
    cb.design(300, 12, alphabet=40, balanced=True, **quick),
    cb.design(500, 70, alphabet=4, **quick),
    cb.design(2000, 64, weight=6, **quick),
    cb.design(45, 38, balanced=True, **quick),
    cb.design(40, 60, density=0.5, **quick),
    cb.extend(cb.hadamard(40, 59), classes=12, **quick),
]:
    print(hashlib.sha1(book.matrix.tobytes()).hexdigest())
"""


def test_vector_instructions_do_not_change_a_design():
    if not (features := np.show_config("dicts")["SIMD Extensions"].get("found")):
        pytest.skip("this processor has no optional vector instructions")
    plain = {"NPY_DISABLE_CPU_FEATURES": " ".join(features), "OPENBLAS_CORETYPE": "Nehalem"}
    command = [sys.executable, "-c", DESIGNS]
    first, second = (subprocess.check_output(command, env=os.environ | e) for e in ({}, plain))
    assert first.split() == second.split()


def test_no_sort_that_makes_a_codebook_leaves_ties_to_the_processor():
    folders = Path(cb.__file__).parent / "_generators", Path(cb.search.__file__).parent
    unstable = [
        f"{path.name}:{node.lineno}"
        for folder in folders
        for path in folder.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") in ("argsort", "argpartition")
        and "kind='stable'" not in map(ast.unparse, node.keywords)
    ]
    assert not unstable
