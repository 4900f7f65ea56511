"""Alphabets too wide for any search: one construction is at or near the bound."""

from codebooks._checks.validation import MAX_NARROW_ALPHABET
from codebooks._generators.assembly.symbols import checksum_words
from codebooks._generators.families.wide import reed_solomon_words
from codebooks.search._run import Run, Strategy


def _construct(run: Run) -> None:
    k, n, q, rng = run.space.n_classes, run.length, run.space.alphabet, run.budget.rng
    entries, distance, name = reed_solomon_words(k, n, q, rng)
    # The field may be so much smaller than the alphabet that it needs one more column.
    if (digits := n - run.space.fewest_columns + 1) <= 2 and distance < digits:
        entries, distance, name = checksum_words(k, q, n), digits, "digits and their sum"
    run.offer(run.mended(entries, (name,), distance))


STRATEGY = Strategy(
    serves=lambda request: request.space.n_classes > request.space.alphabet > MAX_NARROW_ALPHABET,
    rows=[_construct],
)
