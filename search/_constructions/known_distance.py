"""The row distance that `design` is known to reach, without building anything."""

from codebooks._codebook.space import Space
from codebooks.search._catalogue.store import of_one_weight
from codebooks.search._constructions.binary import is_catalogued, planner


def known_distance(n_classes: int, length: int, weight: int | None) -> int | None:
    """Read it from the catalogues and the plans, where those settle it."""
    space = Space(n_classes, weight=weight)
    if not space.allows(length):
        return None
    if weight is not None:
        # With fewer classes than columns, the chosen words may leave columns equal.
        shapes = [
            (length, d, min(weight, length - weight)) for d in (8, 6, 4) if n_classes >= length
        ]
        entries = (of_one_weight().get(shape) for shape in shapes)
        return next((e.distance for e in entries if e and e.size >= n_classes), None)
    # Where different columns are scarce, a plan repeats some and loses distance in the repair.
    if not is_catalogued(n_classes, length) or length > space.most_columns // 8:
        return None
    return min(planner(n_classes, length).distance(length), space.row_bound(length).value)
