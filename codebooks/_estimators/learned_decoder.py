"""A classifier's last step when it is fitted to the columns' scores."""

from dataclasses import dataclass

from codebooks._codebook.codebook import Codebook
from codebooks._learning import decoder
from codebooks._types import Array


@dataclass(frozen=True)
class LearnedDecoder:
    """The decoder as the first release pickled it. Pickles name this module and class."""

    coefficients: Array
    intercepts: Array

    def upgraded(self, book: Codebook, has_margins: bool) -> decoder.LearnedDecoder:
        """Return the same model on `column_scores`, which give a probability p as 2p - 1."""
        if book.kind == "q-ary":
            return decoder.LearnedDecoder(book, "log-odds", self.coefficients, self.intercepts)
        if has_margins:
            return decoder.LearnedDecoder(book, "margin", self.coefficients, self.intercepts)
        halved = self.coefficients / 2
        return decoder.LearnedDecoder(book, "margin", halved, self.intercepts + halved.sum(axis=0))
