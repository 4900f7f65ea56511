"""Where the things that a release pickled live now.

Public names pickle under ``codebooks``, so the private layout is free to change. The releases
before 0.2 stored the private module of each name instead. When pickle asks for one of those that
is gone, it gets a stand-in that looks the name up here.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each of these held public names, which are found by name.
_PUBLIC_HOMES = [
    "_audit",
    "_core.audit",
    "_core.bounds",
    "_core.codebook",
    "_core.diagnosis.diagnose",
    "_core.diagnosis.report",
    "_core.distance",
    "_core.guarantees",
    "_core.learning.decoder",
    "_core.progress",
    "_core.report",
    "_estimators.costing",
    "_estimators.ecoc",
    "_estimators.label_sets",
    "_estimators.one_against_all",
    "_formats.decoder_file",
    "_formats.files",
    "_formats.options",
    "_generators.algebraic",
    "_generators.classic",
    "_generators.random_codes",
    "_plots.audit",
    "_plots.diagnosis",
    "_plots.frontier",
    "search._assign",
    "search._design.entry",
    "search._design.extend",
    "search._design.frontier",
    "search._likeness.discriminant",
    "search._methods",
]

# From a private name as it was stored to what stands for it today.
_PRIVATE_NAMES = {
    "_core.codebook._restore": "_stored_names.restored_codebook",
    "_core.diagnosis.confusions.ConfusedPair": "_reports.diagnosis.report.ConfusedPair",
    "_core.diagnosis.confusions.HardClass": "_reports.diagnosis.report.HardClass",
    "_core.diagnosis.together.CorrelatedColumns": "_reports.diagnosis.report.CorrelatedColumns",
    "_core.diagnosis.report.Evidence": "_stored_names.Fields",
    "_core.diagnosis.together.Together": "_stored_names.Fields",
    "_core.learning.discriminant.Spread": "_stored_names.Fields",
    "_estimators.columns.Column": "_stored_models.Column",
    "_estimators.learned_decoder.LearnedDecoder": "_stored_models.FirstDecoder",
    "_estimators.loss_decoder.LossDecoder": "_learning.loss_decoder.LossDecoder",
}


def restored_codebook(matrix: Any, labels: Any, provenance: dict[str, Any]) -> Any:
    return importlib.import_module("codebooks").Codebook(matrix, labels, provenance=provenance)


class Fields:
    """Takes the attributes of a private object, until its owner has been upgraded."""


def upgraded_diagnosis(state: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(old := state["_evidence"], Fields):
        return state
    fields = vars(old) | vars(vars(old)["together"])
    names = ("rows", "decoded", "counts", "independent_counts", "correlations")
    return state | {"_evidence": {name: fields[name] for name in names}, "length_errors": {}}


class _StandIns:
    """The last of Python's module finders, so it is asked only for modules that do not exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stored = (f"codebooks.{home}." for home in [*_PUBLIC_HOMES, *_PRIVATE_NAMES])
        if not name.startswith("codebooks.") or not any(s.startswith(f"{name}.") for s in stored):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = module.__name__.removeprefix("codebooks.")
        vars(module)["__getattr__"] = lambda name: _find(home, name)


def _find(home: str, name: str) -> Any:
    if today := _PRIVATE_NAMES.get(f"{home}.{name}"):
        module, _, name = today.rpartition(".")
        return getattr(importlib.import_module(f"codebooks.{module}"), name)
    for package in map(importlib.import_module, ["codebooks", "codebooks.search"]):
        if name in package.__all__:
            return getattr(package, name)
    raise AttributeError(f"no release stored the name codebooks.{home}.{name}")


def install() -> None:
    sys.meta_path.append(_StandIns())
