"""The one list of headings that mean something. Only a whole heading counts."""

import enum
import re

from codebooks._formats.tables.cells import plain


class Heading(enum.Enum):
    LABEL = (
        "class, classes, class (text), class name, label, labels, name, names, gene, genes, "
        "gene name, gene symbol, target, category, categories, species, sample id, sampleid, "
        "sample name"
    )
    ID = "id, index, no., row, #, unnamed: 0, accession, transcript id"
    WORD = "barcode, codeword, word"
    FLAG = "flag, expressed, is blank, is control"
    REMARK = "remark, remarks, note, notes, comment, comments, description"
    TOTAL = "total, totals, grand total, sum, all, weight"
    CAPTION = "figure, table, version"
    TRUTH = "y, y true, true, truth, actual, true class, true label"
    LEVEL = (
        "path, parent, child, leaf, hierarchy, lineage, taxonomy, genus, family, level 1, level1, "
        "coarse, fine, superclass, subclass, subcategory"
    )
    PREDICTION = "y pred, pred, predicted, prediction"


_MEANINGS = {name: meaning for meaning in Heading for name in meaning.value.split(", ")}


def spelled(cell: str) -> str:
    """Spell a heading as the list does, whatever its case, underscores and final colon."""
    return plain(cell).replace("_", " ").rstrip(":,")


def meaning_of(cell: str) -> Heading | None:
    return _MEANINGS.get(spelled(cell))


def is_learner(cell: str) -> bool:
    """Whether this is a name that `save` gives to a learner."""
    return bool(re.fullmatch(r"[fq]\d+", plain(cell)))
