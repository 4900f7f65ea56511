"""`audit`: the core's measurements, and what `design` would give instead."""

from dataclasses import replace

from numpy.typing import ArrayLike

from codebooks._codebook.codebook import Codebook
from codebooks._reports.audit import measured_report
from codebooks._reports.audit_report import AuditReport
from codebooks._runtime.progress import ProgressCallback


def audit(
    book: Codebook | ArrayLike,
    *,
    n_jobs: int | None = None,
    progress: ProgressCallback | None = None,
) -> AuditReport:
    """Measure a codebook's distances against their bounds, and list its problems.

    Every figure is computed from the entries; nothing in the provenance is trusted. The report
    also says what `design` gives at this size, if that is known without a search.

    Parameters
    ----------
    book : Codebook or array-like of shape (n_classes, length)
    n_jobs : int, optional
        Threads; every core by default.
    progress : callable, optional
        Called with a `Progress` as the work goes on.

    See Also
    --------
    AuditReport : What each figure means.
    upper_bound : The bounds, for any size.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", 1995. Why both rows and columns should be far apart.

    Examples
    --------
    >>> audit(Codebook([[1, 1], [1, 1], [0, 1]], ["cat", "dog", "eel"])).problems[0]
    "classes 'cat' and 'dog' share a codeword"
    """
    report = measured_report(book, n_jobs, progress)
    # An optimal codebook has nothing to gain, so it need not wait for the catalogues to load.
    if report.kind != "binary" or report.is_optimal or report.is_optimal_for_weight:
        return report
    from codebooks.search._constructions.binary import known_distance

    known = known_distance(report.n_classes, report.length, report.weight)
    return replace(report, design_distance=known)
