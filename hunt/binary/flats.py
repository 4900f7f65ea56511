"""Lines and planes among a code's columns, which are cheap to delete (Solomon and Stiffler, 1965).

A codeword has at most 2 ones on the 3 columns of a line, and at most 4 on the 7 of a plane.
"""

from collections.abc import Iterator

import numpy as np

from codebooks._generators.algebra import linear
from hunt.linear import rules
from hunt.origins import Found, made

# The columns and the distance that deleting a line or a plane costs.
COSTS = ((3, 2), (7, 4))


def without_flats(parent: Found) -> Iterator[Found]:
    """Delete a line and then another, and a plane. Columns that repeat are the first to go."""
    columns = linear.column_numbers(parent.code.basis)
    copies = np.bincount(columns, minlength=parent.code.size)
    copies[0] = 0
    left, right = np.nonzero(copies[columns[:, None] ^ columns])
    lines = np.column_stack([columns[left], columns[right], columns[left] ^ columns[right]])
    lines = lines[(lines[:, 0] < lines[:, 1]) & (lines[:, 1] < lines[:, 2])]
    lines = lines[np.argsort(-copies[lines].sum(axis=1), kind="stable")]
    others = lines[~np.isin(lines, lines[:1]).any(axis=1)]
    flats = [*lines[:1], *(np.append(lines[0], line) for line in others[:1])]
    for line in lines:
        if len(fourth := columns[copies[columns[:, None] ^ line].all(axis=1)]):
            flats.append(np.concatenate([line, fourth[:1], line ^ fourth[0]]))
            break
    for flat in flats:
        yield made(rules.puncture, parent, (flat[:, None] == columns).argmax(axis=1).tolist())
