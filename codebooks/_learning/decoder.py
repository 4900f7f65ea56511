"""A decoder that is fitted to the learners' scores."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from codebooks._checks.labels import row_numbers
from codebooks._codebook.codebook import Codebook, as_codebook
from codebooks._decoding.scores import Scale, Scores
from codebooks._learning.base import Decoder
from codebooks._learning.discriminant import CAUTIONS, Discriminant, Spread, fit_discriminant
from codebooks._learning.new_words import extend_from_scores, new_labels
from codebooks._learning.newcomers import fit_newcomers
from codebooks._learning.refinement import refine
from codebooks._learning.samples import (
    Link,
    Samples,
    features_of,
    ideal_features,
    labelled,
    possible_links,
    read,
    scale_of,
)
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
    spread : object
        The classes' mean features and the covariance within a class, which `add_classes` uses.
    left_out_error : float
        The leave-one-out error on the samples that it was fitted to, before the refinement.

    See Also
    --------
    save_decoder, load_decoder : Keep one in a JSON file.
    """

    __module__ = "codebooks"

    codebook: Codebook
    link: Link
    coefficients: Array
    intercepts: Array
    spread: Spread | None = None
    left_out_error: float | None = None

    def add_classes(
        self, scores: ArrayLike, y: Iterable[Hashable], *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Return a decoder that also knows the new labels in `y`, from their samples alone.

        Each new class is fitted against stand-ins that are drawn about the old classes' means. Its
        row comes last in `codebook`, and is the one that `extend` gives. The old classes' logits
        stay as they were, and their samples are ignored.
        """
        if self.spread is None:
            raise ValueError("this decoder has no record of the scores' spread: learn it again")
        values, old = self._read(scores, scale_of(self.link)).rows(slice(None)), self.codebook
        y = y if hasattr(y, "__array__") else list(y)
        book = extend_from_scores(
            old, new_labels(old, y), scores, y, scale=scale_of(self.link), weights=sample_weight
        )
        samples = labelled(features_of(old, values, self.link), y, book.classes, sample_weight)
        is_new = samples.y >= old.n_classes
        new = Samples(
            samples.features[is_new], samples.y[is_new] - old.n_classes, samples.weights[is_new]
        )
        slopes, offsets, spread = fit_newcomers(
            self.spread, self.coefficients, self.intercepts, new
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
        return replace(
            self,
            codebook=Codebook(book.matrix[order], labels, provenance=book.provenance),
            coefficients=self.coefficients[:, order],
            intercepts=self.intercepts[order],
            spread=spread
            and replace(spread, means=spread.means[order], totals=spread.totals[order]),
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
    decoder is a linear discriminant of the scores, refined by multinomial logistic regression.
    It is held towards the codewords as far as leave-one-out validation advises. The heavier the
    tails of the scores, the more is left to the regression.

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
        towards the codewords, so the decoder then trusts the codewords less than it is advised.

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
    P. Lachenbruch and M. Mickey, "Estimation of error rates in discriminant analysis", 1968.
    K. Mardia, "Measures of multivariate skewness and kurtosis with applications", 1970.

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
    if (width := feature_count(book)) > MAX_FEATURES:
        raise ValueError(
            f"the learners give {width:,} scores for each sample, and a decoder can be learned "
            f"from at most {MAX_FEATURES:,}: use the codebook's own decode"
        )
    ideal, y = ideal_features(book), y if hasattr(y, "__array__") else list(y)
    fits: list[tuple[float, Link, Samples, Discriminant]] = []
    for link in possible_links(book, scores, y, scale):
        values = read(book, scores, link, scale_of(link)).rows(slice(None))
        features = features_of(book, values, link)
        samples = labelled(features, y, book.classes, sample_weight)
        for caution in CAUTIONS if held_out else CAUTIONS[:-1]:
            fit = fit_discriminant(samples, ideal, caution)
            # Rounded, so that the order of the sums cannot break a tie.
            fits.append((round(fit.left_out_error(samples), 10), link, samples, fit))
    error, link, samples, fit = min(fits, key=lambda entry: entry[0])

    # The means would double the decoder's size, and need few digits.
    spread = Spread(fit.centre, fit.whitening, fit.means.astype(np.float32), fit.totals)
    return LearnedDecoder(book, link, *refine(samples, fit), spread, error)


def feature_count(book: Codebook) -> int:
    """Return how many scores the learners give for one sample."""
    return book.length * (book.alphabet if book.kind == "q-ary" else 1)
