"""The Codebook type."""

import json
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from codebooks._checks.entries import (
    check_same_order,
    index_labels,
    is_frame,
    normalise,
    symbols_of,
)
from codebooks._checks.labels import label_array, row_numbers
from codebooks._checks.validation import resolve_classes
from codebooks._codebook.letters import letters_of
from codebooks._codebook.notebook import codebook_html
from codebooks._decoding.class_losses import Decoding
from codebooks._decoding.losses import LossName
from codebooks._decoding.probabilities import Method, class_probabilities
from codebooks._decoding.ranking import check_top
from codebooks._decoding.scores import Scale, Scores, read_scores
from codebooks._types import Array, Classes, Kind, Labels


class Codebook:
    """An immutable matrix with one row for each class and one column for each learner.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, length)
        Binary (-1/+1, 0/1 or booleans; stored as -1/+1), ternary (-1/0/+1, where 0 leaves a
        class out) or q-ary (0..q-1, or 1..q). It need not be trainable.
    classes : sequence of labels, optional
        One label for each row. By default a data frame's index, or else the numbers from 0.
    provenance : mapping, optional
        How the codebook was made; anything that JSON can hold.

    See Also
    --------
    design : Make a codebook.
    load : Read one from a file.
    audit : Measure one.

    Examples
    --------
    >>> book = Codebook([[1, 1, 0], [1, 0, 1], [0, 1, 1]], ["cat", "dog", "eel"])
    >>> book.kind, book.n_classes, book.length
    ('binary', 3, 3)
    """

    __module__ = "codebooks"

    __slots__ = ("_kind", "_label_array", "_labels", "_matrix", "_provenance")

    def __init__(
        self,
        matrix: ArrayLike,
        classes: Classes | None = None,
        *,
        provenance: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(matrix, Codebook):
            classes = matrix._labels if classes is None else classes
            provenance = matrix.provenance if provenance is None else provenance
        elif is_frame(matrix) and classes is None:
            classes = index_labels(matrix)
        entries, self._kind = normalise(matrix)
        entries.flags.writeable = False
        # Unlike its owner, a view of a read-only array cannot be made writable again.
        self._matrix: Array = entries.view()
        self._labels: Labels | None = None
        self._label_array: Array | None = None
        if classes is not None:
            count, self._labels = resolve_classes(classes)
            if count != len(entries):
                raise ValueError(f"classes has {count} labels, but matrix has {len(entries)} rows")
        if is_frame(matrix) and self._labels is not None:
            check_same_order(matrix, self._labels)
        self._provenance: str = json.dumps(dict(provenance or {}))

    @property
    def matrix(self) -> Array:
        """The read-only entries: int8, or int16 for a q-ary codebook."""
        return self._matrix

    @property
    def classes(self) -> Labels:
        """The label of each row."""
        return self._labels or tuple(range(self.n_classes))

    @property
    def is_labelled(self) -> bool:
        """Whether the classes were named, and not only counted."""
        return self._labels is not None

    @property
    def kind(self) -> Kind:
        """``"binary"``, ``"ternary"`` or ``"q-ary"``."""
        return self._kind

    @property
    def alphabet(self) -> int:
        """The number of sides that a learner may have to tell apart: q if q-ary, else 2.

        The symbols are 0 to q - 1, or 1 to q in a codebook that holds no 0.
        """
        return len(symbols_of(self._matrix)) if self._kind == "q-ary" else 2

    @property
    def n_classes(self) -> int:
        """The number of rows."""
        return len(self._matrix)

    @property
    def length(self) -> int:
        """The number of columns."""
        return int(self._matrix.shape[1])

    @property
    def provenance(self) -> dict[str, Any]:
        """A copy of the record of how the codebook was made."""
        record: dict[str, Any] = json.loads(self._provenance)
        return record

    def encode(self, y: Iterable[Hashable]) -> Array:
        """Return the codeword of each label: the learners' targets, one column for each.

        In a ternary codebook, a learner is not to be trained on the samples whose target is 0.

        >>> book = Codebook([[1, 1, -1], [1, -1, 1], [-1, 1, 1]], ["cat", "dog", "eel"])
        >>> book.encode(["eel", "cat"]).tolist()
        [[-1, 1, 1], [1, 1, -1]]
        """
        targets: Array = self._matrix[row_numbers(y, self.classes)]
        return targets

    def decode(
        self,
        scores: ArrayLike,
        loss: LossName = "logistic",
        *,
        weighted: bool = False,
        scale: Scale = "auto",
        top: int | None = None,
    ) -> Any:
        """Return, for each sample, the class whose codeword has the least loss.

        Parameters
        ----------
        scores : array-like of shape (samples, length) or (samples, length, alphabet)
            The learners' outputs: bits, margins (positive for +1), or probabilities of +1. For a
            q-ary codebook, the predicted symbols, or each symbol's probability or logit. A
            codebook that was read from letters also takes words. A data frame's columns are
            matched by name, if they are numbered as f0, f1, ... are.
        loss : str, default="logistic"
            ``"hamming"``, ``"euclidean"``, ``"linear"``, ``"hinge"``, ``"exponential"``,
            ``"logistic"``, ``"deviance"`` or ``"quadratic"``. The default sums log-probabilities.
            A q-ary codebook takes ``"hamming"``, ``"linear"`` and ``"logistic"``.
        weighted : bool, default=False
            Average the loss over a codeword's non-zero entries (loss-weighted decoding), where
            the default sums it over all, with a zero counting as a margin of 0 (loss-based).
            Weighting is better where codewords differ in their number of zeros.
        scale : {"auto", "margin", "probability"}, default="auto"
            What the scores are. ``"auto"`` knows margins by a score outside 0 to 1, bits by
            holding only 0 and 1, and each side's probabilities by their adding up to 1. It refuses
            other scores if the scale would change the result, as it does for probabilities of +1.
        top : int, optional
            Return this many classes for each sample, the best first.

        Returns
        -------
        ndarray of shape (samples,), or (samples, top)
            The labels; or one sample's, if `scores` has one dimension. The first row wins a tie.

        See Also
        --------
        margin : How far the best class leads, for abstaining.
        codebooks.learn_decoder : A decoder that is fitted to the scores.

        Examples
        --------
        >>> book = Codebook([[1, 1, -1], [1, -1, 1], [-1, 1, 1]], ["cat", "dog", "eel"])
        >>> book.decode([[2.0, 0.1, 0.9], [-1.0, 0.5, 0.2]]).tolist()
        ['dog', 'eel']
        >>> book.decode([[2.0, 0.1, 0.9], [-1.0, 0.5, 0.2]], top=2).tolist()
        [['dog', 'cat'], ['eel', 'cat']]
        """
        count = 1 if top is None else check_top(top, self.n_classes)

        def decide(checked: Scores) -> Array:
            return Decoding(self._matrix, self._kind, checked, loss, weighted).best(count)[0]

        checked = read_scores(scores, self, scale, decide=decide)
        rows = decide(checked)
        return checked.shaped(self._labels_of(rows[:, 0] if top is None else rows))

    def losses(
        self,
        scores: ArrayLike,
        loss: LossName = "logistic",
        *,
        weighted: bool = False,
        scale: Scale = "auto",
    ) -> Array:
        """Return every class's loss, as (samples, n_classes). The arguments are `decode`'s.

        Notes
        -----
        With z the codeword's entry times the learner's margin, a column costs:

        ===========  ==============================  ===================================
        loss         Cost                            A probability p becomes the margin
        ===========  ==============================  ===================================
        hamming      (1 - sign z) / 2                2p - 1
        linear       (1 - z) / 2                     2p - 1
        hinge        max(0, 1 - z) / 2               2p - 1
        quadratic    (1 - z)^2 / 2                   2p - 1
        euclidean    (entry - margin)^2              2p - 1
        logistic     log(1 + exp(-z)) / (2 log 2)    log-odds
        deviance     log(1 + exp(-2z)) / (2 log 2)   half the log-odds
        exponential  exp(-z) / 2                     half the log-odds
        ===========  ==============================  ===================================

        All but ``euclidean`` are MATLAB's. On margins and a binary codebook, all but ``hamming``,
        ``hinge`` and ``exponential`` choose the same class. A loss that no float can hold is
        infinite; `decode` still ranks it rightly.

        A q-ary column costs -log p / (2 log 2) under ``logistic``, and 1 - p under ``linear``. Bare
        symbols are always compared by Hamming distance. Log-odds and log-probabilities are cut off
        at 16, so that one learner that is sure and wrong can be outvoted.

        Examples
        --------
        >>> Codebook([[1, 1, 1], [0, 0, 0]]).losses([[1, 1, 0]], "hamming").tolist()
        [[1.0, 2.0]]
        """
        decoding = self._decoding(scores, loss, weighted, scale)
        losses: Array = decoding.scores.shaped(decoding.losses())
        return losses

    def margin(
        self,
        scores: ArrayLike,
        loss: LossName = "logistic",
        *,
        weighted: bool = False,
        scale: Scale = "auto",
    ) -> Any:
        """Return by how much the best class beats the next. The arguments are `decode`'s.

        It is 0 at a tie. To abstain, pass over the samples where it is small.

        >>> Codebook([[1, 1, 1], [0, 0, 0]]).margin([[1, 1, 0], [0, 0, 0]], "hamming").tolist()
        [1.0, 3.0]
        """
        decoding = self._decoding(scores, loss, weighted, scale)
        return decoding.scores.shaped(decoding.margin())

    def probabilities(self, columns: ArrayLike, method: Method = "coupling") -> Array:
        """Return the classes' probabilities, as (samples, n_classes), from the columns'.

        Parameters
        ----------
        columns : array-like of shape (samples, length) or (samples, length, alphabet)
            Each learner's probability of +1, or of each symbol.
        method : {"coupling", "likelihood"}, default="coupling"
            ``"coupling"`` finds the class probabilities that best explain the columns', in
            Kullback-Leibler divergence. It stops when it settles, or after the equivalent of 1,000
            rounds of Huang, Weng and Lin's iteration, so trust two decimals. ``"likelihood"``
            multiplies the columns' as if they were independent: it is quicker and always agrees
            with `decode`, but counts shared evidence many times.

        Examples
        --------
        >>> book = Codebook([[1, 1, -1], [1, -1, 1], [-1, 1, 1]])
        >>> book.probabilities([[0.9, 0.8, 0.3]]).round(2).tolist()
        [[0.7, 0.2, 0.1]]
        """
        scores = read_scores(columns, self, "probability")
        result: Array = scores.shaped(class_probabilities(self._matrix, self._kind, scores, method))
        return result

    @property
    def _letters(self) -> str:
        return letters_of(self.provenance)

    def _labels_of(self, rows: Array) -> Array:
        if self._labels is None:
            return rows
        # Kept, because converting many labels takes longer than decoding one sample.
        if self._label_array is None:
            self._label_array = label_array(self._labels)
        labels: Array = self._label_array[rows]
        return labels

    def _decoding(self, scores: ArrayLike, loss: str, weighted: bool, scale: str) -> Decoding:
        checked = read_scores(scores, self, scale)
        return Decoding(self._matrix, self._kind, checked, loss, weighted)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self._matrix, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Codebook):
            return NotImplemented
        return np.array_equal(self._matrix, other._matrix) and self.classes == other.classes

    def __hash__(self) -> int:
        return hash((self._matrix.tobytes(), self.classes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Codebook, (self._matrix, self._labels), self._provenance

    def __setstate__(self, provenance: str) -> None:
        self._provenance = provenance

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Codebook: {self.n_classes} classes x {self.length} columns, {self._kind}>"

    def _repr_html_(self) -> str:
        return codebook_html(self._matrix, self._kind, self._labels)


def as_codebook(book: Codebook | ArrayLike) -> Codebook:
    return book if isinstance(book, Codebook) else Codebook(book)
