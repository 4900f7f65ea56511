"""A decoder that is fitted to the learners' scores."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.labels import row_numbers
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale, Scores, read_scores
from codebooks._learning.base import Decoder
from codebooks._learning.new_classes import fit_new_classes
from codebooks._learning.new_words import extend_from_scores, new_labels
from codebooks._learning.samples import (
    Link,
    Samples,
    feature_count,
    features_of,
    ideal_features,
    possible_links,
    read,
    weighted,
)
from codebooks._learning.validation import Fold, fit_logits
from codebooks._learning.whitening import Spread, spread_of
from codebooks._types import Array

# The features' covariance is a square matrix of this side, and is diagonalised.
MAX_FEATURES = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class LearnedDecoder(Decoder):
    """A linear model from the learners' scores to the classes. `learn_decoder` makes one.

    The classes' logits are ``features @ coefficients + intercepts``.

    Attributes
    ----------
    codebook : Codebook
    link : str
        How scores become features. ``"margin"`` and ``"probability"`` take a binary learner's
        as they are, ``"log-odds"`` takes log(p / (1 - p)), and ``"centred log-odds"`` does so
        with p = (score + 1) / 2.
    coefficients : ndarray of shape (features, n_classes)
    intercepts : ndarray of shape (n_classes,)
    spread : dict
        The classes' mean features and the covariance within a class, which `add_classes` uses.
    left_out_error : float
        The cross-validated error on the samples that it was fitted to.

    See Also
    --------
    save_decoder, load_decoder : Keep one in a JSON file.
    """

    __module__ = "codebooks"

    name: ClassVar[str] = "learned"

    codebook: Codebook
    link: Link
    coefficients: Array
    intercepts: Array
    spread: Spread | None = None
    left_out_error: float | None = None

    def add_classes(
        self,
        scores: ArrayLike,
        y: Iterable[Hashable],
        *,
        sample_weight: ArrayLike | None = None,
        scale: Scale = "auto",
    ) -> Self:
        """Return a decoder that also knows the new labels in `y`, from their samples alone.

        One sample is enough: a new class is taken to be at least as common as the median old one.
        Its row comes last in `codebook`, and is the one that `extend` gives. The old classes'
        logits stay as they were, and their samples are ignored.
        """
        if self.spread is None:
            raise ValueError("this decoder has no record of the scores' spread: learn it again")
        checked, old = self._read(scores, scale), self.codebook
        values, y = checked.rows(slice(None)), y if hasattr(y, "__array__") else list(y)
        labels = new_labels(old, y)
        book = extend_from_scores(
            old, labels, values, y, scale=checked.scale, weights=sample_weight, for_a_loss=False
        )
        rows = row_numbers(y, book.classes)
        samples = weighted(features_of(old, values, self.link), rows, sample_weight)
        slopes, offsets, spread = fit_new_classes(
            self.spread,
            self.coefficients,
            self.intercepts,
            samples.taken(samples.y >= old.n_classes),
        )
        return replace(
            self,
            codebook=book,
            coefficients=np.hstack([self.coefficients, slopes]),
            intercepts=np.append(self.intercepts, offsets),
            spread=spread,
        )

    def reordered(self, classes: Iterable[Hashable]) -> Self:
        """Return the same decoder, with the rows of its codebook in the order of `classes`."""
        book, spread = self.codebook, self.spread
        order = row_numbers(classes, book.classes, "the decoder")
        labels = [book.classes[row] for row in order]
        if spread is not None:
            spread = spread | {"means": spread["means"][order], "totals": spread["totals"][order]}
        return replace(
            self,
            codebook=Codebook(book.matrix[order], labels, provenance=book.provenance),
            coefficients=self.coefficients[:, order],
            intercepts=self.intercepts[order],
            spread=spread,
        )

    def softened(self, factor: float) -> Self:
        """Return a decoder whose logits are `factor` times these: it is only more or less sure."""
        coefficients, intercepts = factor * self.coefficients, factor * self.intercepts
        return replace(self, coefficients=coefficients, intercepts=intercepts)

    def _read(self, scores: ArrayLike, scale: Scale) -> Scores:
        return read(self.codebook, scores, self.link, scale)

    def _logits(self, values: Array) -> Array:
        logits: Array = features_of(self.codebook, values, self.link) @ self.coefficients
        logits += self.intercepts
        return logits

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Before 0.2 the spread was an object with the same fields.
        spread = getattr(state["spread"], "__dict__", state["spread"])
        vars(self).update(state, spread=spread)

    def __repr__(self) -> str:
        book = self.codebook
        return f"<LearnedDecoder: {book.n_classes} classes x {book.length} columns, {self.link}>"


def learn_decoder(
    book: Codebook | ArrayLike,
    scores: ArrayLike,
    y: Iterable[Hashable],
    *,
    scale: Scale = "auto",
    sample_weight: ArrayLike | None = None,
    held_out: bool = True,
) -> LearnedDecoder:
    """Fit a decoder to the scores of trained learners, whatever trained them.

    A weak learner seldom fits its column, yet its scores still place the classes apart. The
    decoder is a multinomial logistic regression on the scores, blended with the codewords.
    Cross-validation chooses its penalty and the blend, and calibrates its probabilities.

    Parameters
    ----------
    book : Codebook or array-like
    scores : array-like of shape (samples, length) or (samples, length, alphabet)
        The learners' outputs, in any form that `Codebook.decode` takes. Give the decoder the
        same form later. Learners that fit their training samples exactly, as trees do, must
        score samples that they have not seen.
    y : array-like of shape (samples,)
        The samples' labels. A class that has no sample is decoded from its codeword.
    scale : {"auto", "margin", "probability"}, default="auto"
        What the scores are. ``"auto"`` is that of `Codebook.decode`, but the labels can show that
        scores from 0 to 1 are probabilities.
    sample_weight : array-like of shape (samples,), optional
        A weight of 3 equals three copies of the sample. Weights whose mean is below 1 are
        first scaled up to that mean.
    held_out : bool, default=True
        Pass False if the learners were trained on these samples. Training drew their scores
        towards the codewords, which then get no say of their own. The probabilities will be as
        much too sure as the scores are too good.

    Returns
    -------
    LearnedDecoder
        It has ``decode(scores, top=)``, ``margin(scores)`` and ``probabilities(scores)``.

    See Also
    --------
    Codebook.decode : Decode by a fixed loss, which needs no data.
    save_decoder : Keep the decoder in a file.

    References
    ----------
    D. Wolpert, "Stacked generalization", 1992. C. Guo, G. Pleiss, Y. Sun and K. Weinberger, "On
    calibration of modern neural networks", 2017.

    Examples
    --------
    The second learner has its sides the wrong way round, which a fixed loss cannot know.

    >>> book = Codebook([[1, 1], [1, -1], [-1, 1]], ["cat", "dog", "eel"])
    >>> y = ["cat", "dog", "eel"] * 20
    >>> scores = book.encode(y) * [2, -2] + np.random.default_rng(0).normal(size=(60, 2)) / 2
    >>> decoder = learn_decoder(book, scores, y)
    >>> book.decode([2.1, -1.8]).item(), decoder.decode([2.1, -1.8]).item()
    ('dog', 'cat')
    """
    book = as_codebook(book)
    check_width(book)
    rows = row_numbers(y, book.classes, "the decoder")
    checked = read_scores(scores, book, scale, true_rows=rows)
    samples = weighted(checked.rows(slice(None)), rows, sample_weight)
    return fit_decoder(book, possible_links(checked), samples, use_codewords=held_out)


def fit_decoder(
    book: Codebook,
    links: tuple[Link, ...],
    samples: Samples,
    *,
    use_codewords: bool,
    fold: Fold | None = None,
) -> LearnedDecoder:
    """Fit to samples whose features are checked scores, through the better of one or two links."""

    def linked(some: Samples, link: Link) -> Samples:
        return replace(some, features=features_of(book, some.features, link))

    ideal, fits = ideal_features(book), {}
    for link in links:
        linked_fold = fold and Fold(linked(fold.train, link), linked(fold.test, link))
        fits[link] = fit_logits(linked(samples, link), ideal, use_codewords, linked_fold)
    # Scores without mistakes favour the link that squashes them, so a lower loss is not enough.
    first, last = (fits[link] for link in (links[0], links[-1]))
    link = links[-1] if last.loss < first.loss and last.error < first.error - 1e-9 else links[0]
    fit, spread = fits[link], spread_of(linked(samples, link), book.n_classes)
    return LearnedDecoder(book, link, fit.coefficients, fit.intercepts, spread, fit.error)


def check_width(book: Codebook) -> None:
    if (width := feature_count(book)) > MAX_FEATURES:
        raise ValueError(
            f"the learners give {width:,} scores for each sample, and a decoder can be learned "
            f"from at most {MAX_FEATURES:,}: use the codebook's own decode"
        )
