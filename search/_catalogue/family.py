"""The catalogue as a code family, for binary plans and for q-ary ones."""

from collections.abc import Iterator

from codebooks._generators.assembly.plan import Block, fitted
from codebooks.search._catalogue.store import Entry, shipped


def blocks(n_classes: int, longest: int) -> Iterator[Block]:
    for entry in shipped(2):
        if entry.kind != "linear" and n_classes <= entry.size:
            yield from fitted([_block(entry)], n_classes)
        elif n_classes <= entry.size < 4 * n_classes:
            yield _block(entry)


def symbol_blocks(alphabet: int, n_classes: int) -> Iterator[Block]:
    return (_block(e) for e in shipped(alphabet) if n_classes <= e.size <= n_classes * alphabet**2)


def _block(entry: Entry) -> Block:
    over = "" if entry.alphabet == 2 else f" over GF({entry.alphabet})"
    return Block(
        f"{entry.kind} code{over} from the catalogue ({entry.method})",
        entry.length,
        entry.size,
        entry.distance,
        lambda _: entry.code(),
        entry.alphabet,
        is_linear=entry.kind == "linear",
        # Two columns of a linear cut may differ in only one of its cosets.
        has_close_columns=entry.origin[0] == "linear_cut",
    )
