"""CODEBOOKS_LAYOUTS=300000 pytest -s tests/formats/test_random_layouts.py gives the long run."""

import ast
import collections
import io
import os
import re

import pytest
from random_layouts import random_case

import codebooks as cb

N_CASES = int(os.environ.get("CODEBOOKS_LAYOUTS", "1000"))
FIRST_SEED = int(os.environ.get("CODEBOOKS_FIRST_SEED", "0"))
RARE_SEEDS = [41004317, 42010521, 43006220, 43006357, 43008560, 43023895, 50000905, 50108709]
RARE_SEEDS += [50247177, 60067305, 60221300, 80216291, 90191712]
RARE_SEEDS += [100254339, 100271795, 110033487, 110256128, 130216925, 140077663, 140149174]
RARE_SEEDS += [150127063]


def outcome(case, **options):
    """Return "right" or "wrong", or the message of a refusal."""
    try:
        book = cb.load(io.BytesIO(case.text.encode(case.encoding)), **options)
    except cb.FileFormatError as error:
        return str(error)
    has_labels = case.labels is None or list(book.classes) == case.labels
    return "right" if book.matrix.tolist() == case.matrix and has_labels else "wrong"


def advice_leads_to_the_matrix(case, message, options):
    """Try each option that a refusal names, or else delete the line that it blames."""
    advised = re.findall(r"(\w+)=('[^']*'|\w+) \(--", message)
    attempts = [(case, options | {name: ast.literal_eval(value)}) for name, value in advised]
    if blamed := re.match(r"line (\d+).*delete it", message):
        lines = case.text.splitlines(keepends=True)
        del lines[int(blamed[1]) - 1]
        attempts.append((case._replace(text="".join(lines)), options))
    for changed, more in attempts:
        result = outcome(changed, **more) if (changed, more) != (case, options) else "wrong"
        if result == "right" or (
            len(more) < 4 and advice_leads_to_the_matrix(changed, result, more)
        ):
            return True
    return False


def verdict(case):
    result = outcome(case)
    if result in ("right", "wrong"):
        return result
    return "refused" if advice_leads_to_the_matrix(case, result, {}) else "misadvised"


def test_a_file_gives_its_own_matrix_and_labels_or_advice_that_does():
    every, usual = collections.defaultdict(list), collections.Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + N_CASES):
        case = random_case(seed)
        every[found := verdict(case)].append(seed)
        usual[found] += bool(case.has_header and case.labels)
    print("all files:", {found: len(seeds) for found, seeds in every.items()})
    print("with a header and labels:", dict(usual))
    assert (every["wrong"], every["misadvised"]) == ([], [])
    assert usual["refused"] <= 0.01 * usual.total()
    assert len(every["refused"]) < 0.08 * N_CASES


@pytest.mark.parametrize("seed", RARE_SEEDS)
def test_rare_layouts_that_invite_a_misreading(seed):
    assert verdict(random_case(seed)) in ("right", "refused")
