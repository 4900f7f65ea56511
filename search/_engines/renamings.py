"""For each pair of columns, two ways to match their symbols, and the distance under each."""

from itertools import combinations

import numpy as np

from codebooks._types import Array, Kind


def column_tables(symbols: Array, kind: Kind, previous: Array) -> tuple[Array, Array]:
    """Return renamed[slot, c, d, s], the symbol of c that matches s in d, and the distances.

    Signs have only two renamings. Q-ary symbols have too many, so we keep the best one now and
    the best one before, and the search asks again when it has escaped both.
    """
    (k, n), q = symbols.shape, previous.shape[-1]
    renamed = np.tile(np.arange(q, dtype=np.uint8), (2, n, n, 1))
    members = [(symbols == symbol).astype(np.float32) for symbol in range(q)]
    if kind != "q-ary":
        renamed[1, :, :, :2] = 1, 0
        pairings = [zip(renamed[slot, 0, 0], members, strict=True) for slot in (0, 1)]
        agreed = [sum(members[s].T @ member for s, member in pairing) for pairing in pairings]
        return renamed, (k - np.array(agreed)).astype(np.int32)

    from scipy.optimize import linear_sum_assignment

    if previous.size:
        renamed[1] = previous[0]
    distances, wide = np.zeros((2, n, n), dtype=np.int32), symbols.T.astype(np.int64)
    for c, d in combinations(range(n), 2):
        table = np.bincount(wide[d] * q + wide[c], minlength=q * q).reshape(q, q)
        theirs, ours = linear_sum_assignment(table, maximize=True)
        renamed[0, c, d], renamed[0, d, c, ours] = ours, theirs
        distances[:, c, d] = distances[:, d, c] = k - table[theirs, renamed[:, c, d]].sum(axis=1)
    return renamed, distances
