"""Turn a diagnosis's figures into what to do next, the most urgent first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from codebooks._checks.labels import listed
from codebooks._reports.diagnosis.confusions import ConfusedPair
from codebooks._reports.diagnosis.decoders import LEARNED, WEIGHTED
from codebooks._reports.diagnosis.report import Diagnosis, known_mean
from codebooks._reports.diagnosis.together import NOTABLE_RATIO

# A learner is weak if it makes this share of the errors of a constant guess.
_WEAK = 0.5
# The share that counts as all, or as much, in the advice.
_MOST = 0.9


@dataclass(frozen=True)
class Findings:
    """What the advice needs to know beyond the report's figures."""

    has_soft_scores: bool
    guessed_probabilities: bool
    divides_at_half: bool
    better_decoder: str | None
    outstanding_pairs: list[ConfusedPair]


def advise(report: Diagnosis, findings: Findings) -> list[str]:
    notes = []
    if findings.guessed_probabilities:
        notes.append(
            "The labels show that the scores are probabilities. "
            "Tell decode so too, with scale='probability'."
        )
    if findings.divides_at_half:
        notes.append(
            "The scores divide the sides at 0.5, but margins should divide them at 0. If the "
            "learners were fitted to 0 and 1, decode 2 * scores - 1."
        )
    if mix_up := _mix_up(report):
        return [*notes, mix_up]
    notes += _on_columns(report)
    if not report.error:
        return [*notes, "No sample is wrong. If the learners trained on these, try unseen ones."]
    return [
        *notes,
        *_on_decoding(report, findings),
        *_on_classes(report, findings.outstanding_pairs),
        *_on_code(report),
    ]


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


def _on_decoding(report: Diagnosis, findings: Findings) -> Iterator[str]:
    if name := findings.better_decoder:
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
    if not findings.has_soft_scores:
        yield (
            "The scores are hard votes. If the learners can give margins or probabilities, decode "
            "those: a learner that is unsure then counts for less."
        )


def _on_classes(report: Diagnosis, pairs: list[ConfusedPair]) -> Iterator[str]:
    if pairs:
        worst, share = pairs[0], sum(pair.errors for pair in pairs) / report.n_errors
        others = f" {len(pairs):,} pairs stand out, and make" if pairs[1:] else " That is"
        yield (
            f"Classes {worst.first!r} and {worst.second!r} are confused {worst.errors:,} times."
            f"{others} {share:.0%} of the errors. {_remedy(report, pairs)}"
        )
    lost = [hard.label for hard in report.hard_classes if hard.errors >= _MOST * hard.n_samples]
    if lost:
        yield (
            f"{'Classes' if lost[1:] else 'Class'} {listed(lost)}: nearly every sample is wrong. "
            "Check that the learners were trained on such samples. A class that was added later "
            "needs a codeword from its own scores: extend(book, classes=, scores=, y=)."
        )


def _remedy(report: Diagnosis, pairs: list[ConfusedPair]) -> str:
    more_columns = "extend(book, columns=, similarity=report.confusion_matrix())"
    if not pairs[0].distance:
        return f"No column separates them: add some, with {more_columns}."
    distance = np.average([pair.distance for pair in pairs], weights=[p.errors for p in pairs])
    figures = f"{distance:.3g} columns apart, and the average pair {report.mean_distance:.3g}"
    if distance < _MOST * report.mean_distance:
        return f"Their codewords are {figures}. Add columns for them, with {more_columns}."
    return (
        f"Their codewords are {figures}, so they do not lack distance. Check their labels, and "
        "look for features that tell them apart."
    )


def _on_code(report: Diagnosis) -> Iterator[str]:
    if report.correlated_columns and not report.errors_are_correlated:
        first, second, correlation = report.correlated_columns[0]
        yield (
            f"Columns {first} and {second} err together (correlation {correlation:.2f}), so they "
            "count as little more than one. Check whether they pose nearly the same problem."
        )
    if report.errors_are_correlated:
        yield (
            "The learners' errors are correlated: the number of wrong ones has a variance of "
            f"{report.wrong_variance:.1f}, against {report.independent_variance:.1f} if they were "
            f"independent. {_cost_of_correlation(report)}"
        )
    elif report.wrong_variance <= NOTABLE_RATIO * report.independent_variance:
        yield (
            "The learners err nearly independently, so a longer code should lower the error: "
            "extend(book, columns=) keeps the trained ones."
        )
    baseline = known_mean(report.column_baselines)
    if report.mean_column_error > _WEAK * baseline > 0:
        yield (
            f"The columns are hard for these learners: they err on {report.mean_column_error:.1%}, "
            f"and a constant guess on {baseline:.1%}. Use a stronger learner, or columns that "
            "keep similar classes together: design(embedding=) or assign."
        )


def _cost_of_correlation(report: Diagnosis) -> str:
    if report.independent_error >= _MOST * report.decoder_errors["hamming"]:
        return "That is not the main fault: as many independent errors would do about as badly."
    return (
        "More columns will help less than their distance suggests. Give the learners more data or "
        "better features, or make them differ, as random subsets of the features do."
    )
