"""Plans of q-ary codes.

One more column must never lower the distance. So whatever a plan may use at one length, it may use
at every greater one, and no plan claims more than it keeps.
"""

from codebooks._bounds.rows import shortest_length
from codebooks._generators.assembly import symbols
from codebooks._generators.assembly.plan import Block, puncturing_reach
from codebooks._generators.assembly.symbols import SymbolPlan
from codebooks._generators.families import field_codes
from codebooks._types import Array
from codebooks.search._catalogue import family as catalogue, store

_SIEVED_LENGTH = 64


def _field_blocks(order: int, n_classes: int, length: int) -> list[Block]:
    blocks = list(catalogue.symbol_blocks(order, n_classes))
    is_catalogued = order in store.ALPHABETS and n_classes <= store.MAX_CLASSES
    if is_catalogued and length <= store.MAX_Q_ARY_LENGTH:
        return blocks
    # Dimension 1 would give every column the same problem.
    dimension = max(2, shortest_length(n_classes, order))
    blocks += field_codes.blocks(order, dimension, puncturing_reach(max(length, order)))
    blocks += field_codes.grown_blocks(order, _best_start(order, dimension), length)
    return blocks


def _best_start(order: int, dimension: int) -> Array:
    """Return the generator matrix that a long code is best grown from."""
    linear = [e for e in store.shipped(order) if e.kind == "linear" and e.kernel == dimension]
    if linear:
        return max(linear, key=lambda entry: entry.distance / (entry.length + 8)).code().basis
    return field_codes.short_code(order, dimension)


def field_plans(order: int, n_classes: int, length: int) -> list[SymbolPlan]:
    """Plan with linear codes, whose groups are the most even, and then with any if that gains."""
    blocks, longest = _field_blocks(order, n_classes, length), max(length, order)
    linear = symbols.sound_plan((block for block in blocks if block.is_linear), length, longest)
    best = symbols.sound_plan(blocks, length, longest)
    return [linear, best] if best.distance > linear.distance else [linear]


def exact_plan(alphabet: int, n_classes: int, length: int) -> SymbolPlan:
    """Plan a code whose symbols all fit the alphabet, though it may leave some unused."""
    below, *above = symbols.nearest_fields(alphabet)
    blocks = _field_blocks(below, n_classes, length)
    blocks += symbols.checksum_blocks(n_classes, alphabet)
    for order in above:
        for spare in (1, order):
            larger = _field_blocks(order, spare * n_classes, min(length, _SIEVED_LENGTH))
            blocks += symbols.sieved(larger, alphabet, n_classes)
    return symbols.sound_plan(blocks, length, max(length, *above, below))
