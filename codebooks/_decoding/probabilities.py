"""Class probabilities from the columns' probabilities."""

from typing import Literal, TypeAlias

import numpy as np

from codebooks._decoding.class_losses import TILE, Decoding, softmax
from codebooks._decoding.coupling import Sides, couple
from codebooks._decoding.losses import PER_NAT
from codebooks._decoding.ranking import slices
from codebooks._decoding.scores import Scores
from codebooks._types import Array, Kind

Method: TypeAlias = Literal["coupling", "likelihood"]

# Reading a large codebook takes as long for one sample as for several.
_FEWEST_COUPLED = 8


def class_probabilities(matrix: Array, kind: Kind, scores: Scores, method: str) -> Array:
    if method not in ("coupling", "likelihood"):
        raise ValueError(f"method must be 'coupling' or 'likelihood', not {method!r}")
    if scores.reading == "symbol":
        raise ValueError(
            "a q-ary codebook needs a probability for every symbol, in the shape "
            f"(samples, {matrix.shape[1]}, {matrix.max() + 1}), not the symbols themselves"
        )
    if method == "likelihood":
        result = Decoding(matrix, kind, scores, "logistic").losses(relative=True)
        for rows in slices(len(result), TILE // len(matrix)):
            result[rows] = softmax(result[rows] / -PER_NAT)
        return result

    sides = Sides(matrix, kind)
    result = np.empty((len(scores.values), len(matrix)))
    widest = max(len(matrix), sides.count * sides.length)
    for rows in slices(len(result), max(_FEWEST_COUPLED, TILE // widest)):
        chunk = scores.rows(rows)
        by_side = chunk.transpose(0, 2, 1) if kind == "q-ary" else np.stack([1 - chunk, chunk], 1)
        result[rows] = couple(by_side[:, : sides.count], sides)
    return result
