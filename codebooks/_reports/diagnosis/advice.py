"""Turn a diagnosis's figures into what to do next, the most urgent first."""

import math
from collections.abc import Iterator

import numpy as np

from codebooks._checks.labels import listed
from codebooks._decoding.scores import Scores
from codebooks._reports.diagnosis.classes import outstanding_pairs
from codebooks._reports.diagnosis.learners import NOTABLE_RATIO
from codebooks._reports.diagnosis.report import LEARNED, WEIGHTED, Diagnosis, known_mean

# A learner is weak if it makes this share of the errors of a constant guess.
_WEAK = 0.5
# The share that counts as all, or as much, in the advice.
_MOST = 0.9
# A shorter code is advised if it has at most this share of the columns, and loses at most this.
_SHORTER, _LARGEST_LOSS = 0.75, 0.01
_FEWEST_TO_SHORTEN = 100


def advise(report: Diagnosis, better_decoder: str | None, scores: Scores, scale: str) -> list[str]:
    notes = list(_on_scale(report, scores, scale))
    if mix_up := _mix_up(report):
        return [*notes, mix_up]
    notes += _on_columns(report)
    if not report.error:
        notes.append("No sample is wrong. If the learners trained on these, try unseen ones.")
        return [*notes, *_on_length(report)]
    return [
        *notes,
        *_on_decoding(report, better_decoder, scores),
        *_on_classes(report),
        *_on_length(report),
        *_on_learners(report),
    ]


def _on_scale(report: Diagnosis, scores: Scores, scale: str) -> Iterator[str]:
    book = report.codebook
    if book.kind == "q-ary":
        return
    if scores.reading == "probability" and scale == "auto":
        yield "The scores are probabilities. Tell decode so, with scale='probability'."
    elif scores.reading == "margin" and scores.largest < 10:
        targets = book.matrix[report._evidence["rows"]]
        low, high = (scores.values[targets == side] for side in (-1, 1))
        if len(low) and len(high) and -0.05 < low.mean() < 0.45 and 0.55 < high.mean() < 1.05:
            yield (
                "The scores divide the sides at 0.5, but margins should divide them at 0. If the "
                "learners were fitted to 0 and 1, decode 2 * scores - 1."
            )


def _mix_up(report: Diagnosis) -> str | None:
    """Notice scores that do not belong with these labels or this codebook."""
    n_measured = np.count_nonzero(~np.isnan(report.column_skills))
    if len(report.inverted_columns) >= _MOST * n_measured > 0:
        return (
            "The learners are inverted: a high score should mean +1. Negate the margins, or give "
            "the probability of the other side."
        )
    n_useless = len(report.dead_columns) + len(report.inverted_columns)
    if n_useless >= _MOST * n_measured > 0:
        return (
            "The learners do no better than chance. Check that the scores and the labels are in "
            "the same order, and that this is the codebook that they were trained with."
        )
    return None


def _columns_are(columns: tuple[int, ...]) -> str:
    return f"Columns {listed(columns)} are" if len(columns) > 1 else f"Column {columns[0]} is"


def _on_columns(report: Diagnosis) -> Iterator[str]:
    if report.inverted_columns:
        yield (
            f"{_columns_are(report.inverted_columns)} inverted: wrong more often than chance. "
            "Check which side each learner calls +1."
        )
    if report.dead_columns:
        yield (
            f"{_columns_are(report.dead_columns)} dead: the scores say no more than a guess does. "
            "Train again, or drop from the codebook and the scores."
        )


def _on_decoding(report: Diagnosis, name: str | None, scores: Scores) -> Iterator[str]:
    if name:
        gain = f"{report.decoder_errors[name]:.1%}, against {report.error:.1%} now"
        if name == LEARNED:
            yield (
                f"Learn the decoder from held-out samples like these: its cross-validated error is "
                f"{gain}. Use learn_decoder, or refit_decoder('learned', X, y) on an "
                "ECOCClassifier. The columns need no new training."
            )
        else:
            weighted = ", weighted=True" if name.startswith(WEIGHTED) else ""
            yield (
                f"Decode with loss={name.removeprefix(WEIGHTED)!r}{weighted}: its error is {gain}. "
                f"In ECOCClassifier that is decoder={name!r}."
            )
    no = -1 if scores.reading == "margin" else 0
    if scores.reading == "symbol" or ((scores.values == no) | (scores.values == 1)).all():
        yield (
            "The scores are hard votes. If the learners can give margins or probabilities, decode "
            "those: a learner that is unsure then counts for less."
        )


def _on_classes(report: Diagnosis) -> Iterator[str]:
    if pairs := outstanding_pairs(report):
        worst, share = pairs[0], sum(pair.errors for pair in pairs) / report.n_errors
        others = f" {len(pairs):,} pairs stand out, and make" if pairs[1:] else " That is"
        remedy = "Check their labels, and look for features that tell them apart."
        if not worst.distance:
            remedy = "No column separates them: add some, with extend(book, columns=)."
        yield (
            f"Classes {worst.first!r} and {worst.second!r} are confused {worst.errors:,} times."
            f"{others} {share:.0%} of the errors. {remedy}"
        )
    lost = [hard.label for hard in report.hard_classes if hard.errors >= _MOST * hard.n_samples]
    if lost:
        yield (
            f"{'Classes' if lost[1:] else 'Class'} {listed(lost)}: nearly every sample is wrong. "
            "Check that the learners were trained on such samples. A class that was added later "
            "needs a codeword from its own scores: extend(book, classes=, scores=, y=)."
        )


def _on_length(report: Diagnosis) -> Iterator[str]:
    errors, length = report.length_errors, report.codebook.length
    # The rule of one standard error (Breiman, Friedman, Olshen and Stone, 1984).
    noise = math.sqrt(report.error * (1 - report.error) / report.n_samples)
    allowed = report.error + min(noise, _LARGEST_LOSS)
    enough = min((count for count, error in errors.items() if error <= allowed), default=length)
    if enough <= _SHORTER * length and report.n_samples >= _FEWEST_TO_SHORTEN:
        yield (
            f"{enough:,} of the {length:,} columns do about as well: they err on "
            f"{errors[enough]:.1%}. Keep them with select(book, columns={enough}, scores=, y=), "
            f"or shorten({enough}, X, y) on an ECOCClassifier. They need no new training."
        )
    elif report.error and report.wrong_variance <= NOTABLE_RATIO * report.independent_variance:
        yield (
            "The learners err nearly independently, so a longer code should lower the error: "
            "extend(book, columns=) keeps the trained ones."
        )


def _on_learners(report: Diagnosis) -> Iterator[str]:
    if report.errors_are_correlated:
        cost = (
            "More columns will help less than their distance suggests. Give the learners more data "
            "or better features, or make them differ, as random subsets of the features do."
        )
        if report.independent_error >= _MOST * report.decoder_errors["hamming"]:
            cost = "That is not the main fault: as many independent errors would do about as badly."
        yield (
            "The learners' errors are correlated: the number of wrong ones has a variance of "
            f"{report.wrong_variance:.1f}, against {report.independent_variance:.1f} if they were "
            f"independent. {cost}"
        )
    elif report.correlated_columns:
        first, second, correlation = report.correlated_columns[0]
        yield (
            f"Columns {first} and {second} err together (correlation {correlation:.2f}), so they "
            "count as little more than one. Check whether they pose nearly the same problem."
        )
    baseline = known_mean(report.column_baselines)
    if report.mean_column_error > _WEAK * baseline > 0:
        yield (
            f"The columns are hard for these learners: they err on {report.mean_column_error:.1%}, "
            f"and a constant guess on {baseline:.1%}. Use a stronger learner, or columns that "
            "keep similar classes together: design(embedding=) or assign."
        )
