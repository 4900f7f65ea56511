"""Design, search for and audit error-correcting output codes.

>>> import codebooks as cb
>>> report = cb.audit(cb.design(10, 15))
>>> report.row_distance, report.is_optimal
(8, True)
"""

import importlib
from typing import TYPE_CHECKING, Any

from codebooks import _stored_names
from codebooks._version import __version__ as __version__

if TYPE_CHECKING:
    from codebooks import search as search
    from codebooks._audit import audit as audit
    from codebooks._bounds.rows import Bound as Bound, upper_bound as upper_bound
    from codebooks._codebook.codebook import Codebook as Codebook
    from codebooks._codebook.measures import (
        closest_pairs as closest_pairs,
        column_distance as column_distance,
        distance_histogram as distance_histogram,
        distance_matrix as distance_matrix,
        nearest_codeword as nearest_codeword,
        row_distance as row_distance,
    )
    from codebooks._estimators.costing import Costing as Costing
    from codebooks._estimators.ecoc import ECOCClassifier as ECOCClassifier
    from codebooks._estimators.label_sets import (
        label_set_accuracy as label_set_accuracy,
        label_set_scorer as label_set_scorer,
    )
    from codebooks._estimators.one_against_all import WeightedOneAgainstAll as WeightedOneAgainstAll
    from codebooks._formats.decoder_file import (
        load_decoder as load_decoder,
        save_decoder as save_decoder,
    )
    from codebooks._formats.files import load as load, save as save
    from codebooks._formats.options import FileFormatError as FileFormatError
    from codebooks._generators.algebraic import bch as bch, hadamard as hadamard
    from codebooks._generators.classic import (
        exhaustive as exhaustive,
        one_vs_all as one_vs_all,
        one_vs_one as one_vs_one,
        ordinal as ordinal,
        ternary_complete as ternary_complete,
    )
    from codebooks._generators.random_codes import (
        random_dense as random_dense,
        random_sparse as random_sparse,
    )
    from codebooks._learning.decoder import (
        LearnedDecoder as LearnedDecoder,
        learn_decoder as learn_decoder,
    )
    from codebooks._plots import (
        plot_audit as plot_audit,
        plot_diagnosis as plot_diagnosis,
        plot_frontier as plot_frontier,
    )
    from codebooks._reports.audit_report import AuditReport as AuditReport
    from codebooks._reports.diagnosis.diagnose import diagnose as diagnose
    from codebooks._reports.diagnosis.report import Diagnosis as Diagnosis
    from codebooks._reports.guarantees import (
        GuaranteeReport as GuaranteeReport,
        hamming_decoding_bound as hamming_decoding_bound,
        importance_weights as importance_weights,
        one_against_all_bound as one_against_all_bound,
        weighted_one_against_all_bound as weighted_one_against_all_bound,
    )
    from codebooks._runtime.progress import Progress as Progress
    from codebooks.search._assign import assign as assign
    from codebooks.search._design import design as design
    from codebooks.search._extend import extend as extend
    from codebooks.search._frontier import (
        FrontierPoint as FrontierPoint,
        frontier as frontier,
    )
    from codebooks.search._likeness.discriminant import discriminant as discriminant
    from codebooks.search._run import Interrupted as Interrupted
    from codebooks.search._select import select as select

# Names load on first use: numba, scikit-learn and OR-Tools take seconds to import.
_EXPORTS = {
    "_audit": ["audit"],
    "_bounds.rows": ["Bound", "upper_bound"],
    "_codebook.codebook": ["Codebook"],
    "_reports.diagnosis.diagnose": ["diagnose"],
    "_reports.diagnosis.report": ["Diagnosis"],
    "_codebook.measures": [
        "closest_pairs",
        "column_distance",
        "distance_histogram",
        "distance_matrix",
        "nearest_codeword",
        "row_distance",
    ],
    "_reports.guarantees": [
        "GuaranteeReport",
        "hamming_decoding_bound",
        "importance_weights",
        "one_against_all_bound",
        "weighted_one_against_all_bound",
    ],
    "_learning.decoder": ["LearnedDecoder", "learn_decoder"],
    "_formats.decoder_file": ["load_decoder", "save_decoder"],
    "_reports.audit_report": ["AuditReport"],
    "_runtime.progress": ["Progress"],
    "search._run": ["Interrupted"],
    "_formats.files": ["load", "save"],
    "_formats.options": ["FileFormatError"],
    "_estimators.costing": ["Costing"],
    "_estimators.ecoc": ["ECOCClassifier"],
    "_estimators.label_sets": ["label_set_accuracy", "label_set_scorer"],
    "_estimators.one_against_all": ["WeightedOneAgainstAll"],
    "_generators.algebraic": ["bch", "hadamard"],
    "_generators.classic": [
        "exhaustive",
        "one_vs_all",
        "one_vs_one",
        "ordinal",
        "ternary_complete",
    ],
    "_generators.random_codes": ["random_dense", "random_sparse"],
    "_plots": ["plot_audit", "plot_diagnosis", "plot_frontier"],
    "search._assign": ["assign"],
    "search._design": ["design"],
    "search._extend": ["extend"],
    "search._select": ["select"],
    "search._frontier": ["FrontierPoint", "frontier"],
    "search._likeness.discriminant": ["discriminant"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = ["search", *_HOMES]

# Users meet these types inside a model or a report, and never make one. Pickles look for them here.
_HOMES["LossDecoder"] = "_learning.loss_decoder"
_HOMES |= dict.fromkeys(
    ["ConfusedPair", "CorrelatedColumns", "HardClass"], "_reports.diagnosis.report"
)

_stored_names.install()


def __getattr__(name: str) -> Any:
    if name == "search":
        return importlib.import_module("codebooks.search")
    if name not in _HOMES:
        raise AttributeError(f"module 'codebooks' has no attribute {name!r}")
    value = getattr(importlib.import_module(f"codebooks.{_HOMES[name]}"), name)
    value.__module__ = __name__
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
