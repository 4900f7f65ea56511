"""Write random codebooks as people and programs lay them out. Nothing here imports the reader.

What no reader could recover is left out: a flag without a heading beside entries, numeric labels
that are in no order or stand beside ids of text, and an empty cell before the labels where spaces
separate the cells.
"""

import random
from typing import NamedTuple

WORDS = """cat dog tag act eel fox confused overweight unused blanket controller prototype subtotal
flagship weight type used control blank total sum all note table figure version size colour small
round striped furry data code sequence pattern number count length age price area rooms parity
valid solid grid kid classic labelled named generic targeted indexed wordy summit commented lane
well sample group level value score other unknown none yes no x y A B C T""".split()  # noqa: SIM905
CLASSES = [*WORDS, "Äpfel", "sour cherry", "café", "Blank-1", "Blank-2", "ACTB", "CAT", "Gad1"]
CLASSES += ["T cell", "a,b", "chr1:100-200", "TP53|7157", "5-HT", "São Tomé", "NA", "March1", "CD4"]
CLASSES += ["# of rooms", "#1 seed", "great white shark pup", "class", "name", "target", "flag"]
TITLES = [
    ["Codebook for the second run"],
    ["Figure 1"],
    ["Classes", "10"],
    ["version", "1.0"],
    ["version", "1"],
    ["codebook_name", "toy"],
    ["bit_names", "RS0015", "RS0083", "RS0095", "RS0109"],
    ["Exported: 2021-09-02"],
    ["# made by a script"],
]
SAMPLE_SHEET = [["[Header]"], ["FileFormatVersion", "2"], [], ["[Reads]"], ["151"], ["[Data]"]]
NOTES = [["Source: the paper, 1995"], ["Blanks are controls, and are not expressed"], ["# the end"]]
SPELLINGS = {
    "binary": [["0", "1"]] * 4 + [["-1", "1"], ["-1", "+1"], ["-", "+"], ["FALSE", "TRUE"]],
    "ternary": [["-1", "0", "1"], ["-1.0", "0.0", "1.0"], ["-", "0", "+"]],
    "q-ary": [list("012"), list("0123"), list("0123456789"), list("ACGT"), list("acgt")],
}
SPELLINGS["binary"] += [["0.0", "1.0"], ["-1,0", "1,0"], ["-1.00e+00", "1.00e+00"]]
SPELLINGS["q-ary"] += [[str(symbol) for symbol in range(16)]]
QUOTE = '"'
ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-32"]


class Case(NamedTuple):
    text: str
    encoding: str
    matrix: list
    labels: list | None
    has_header: bool


def random_case(seed):
    rng = random.Random(seed)
    kind = rng.choice(["binary", "binary", "ternary", "q-ary"])
    spelling = rng.choice(SPELLINGS[kind])
    matrix = random_matrix(rng, len(spelling))
    has_header, separator = rng.random() < 0.6, rng.choice(",,;\t |")
    forms = ["cells", "spaced", "packed"] if max(map(len, spelling)) == 1 else ["cells", "cells"]
    forms += ["spaced", "listed"] * (spelling[0] in ("0", "-1") and "," not in spelling[1])
    form = rng.choice(forms)
    rows = [[spelling[symbol] for symbol in word] for word in matrix]
    if form == "cells":
        table = [learner_names(rng, len(rows[0])), *rows]
    else:
        joint = {"packed": "", "spaced": rng.choice([" ", "  "]), "listed": ", "}[form]
        rows = [[("[{}]" if form == "listed" else "{}").format(joint.join(row))] for row in rows]
        table = [[rng.choice(["barcode", "Code", "codeword", "sequence", "pattern"])], *rows]
    labels = add_columns(rng, table, has_header, separator, is_word=form != "cells")
    if separator == " " and "" in table[0][1:]:
        table[0] = [heading or "Animal" for heading in table[0]]
    if has_header and not table[0][0] and rng.random() < 0.3:
        del table[0][0]  # as R writes it, with quotes for an empty cell
        table = [[cell or '""' for cell in row] for row in table]
    text = write(rng, table if has_header else table[1:], separator, len(table[0]) == len(table[1]))
    offset = -1 if kind == "ternary" else 0
    entries = [[2 * s - 1 if kind == "binary" else s + offset for s in word] for word in matrix]
    return Case(text, rng.choice(ENCODINGS), entries, labels, has_header)


def random_matrix(rng, alphabet):
    """Draw distinct words that use the first and last symbols, and the 0 of a ternary code."""
    while True:
        n_classes, length = rng.randint(3, 20), rng.randint(3, 16)
        matrix = [rng.choices(range(alphabet), k=length) for _ in range(n_classes)]
        used = {symbol for word in matrix for symbol in word}
        if len(set(map(tuple, matrix))) == n_classes and {0, 1, alphabet - 1} <= used:
            return matrix


def learner_names(rng, length):
    if rng.random() < 0.5:
        return rng.sample(WORDS, length)
    stem, start = rng.choice(["f", "bit", "V", "RS00", "round "]), rng.randint(0, 1)
    return [f"{stem}{start + at}" for at in range(length)]


def add_columns(rng, table, has_header, separator, is_word):
    """Put labels, ids, flags and remarks beside the entries, and return the labels."""
    count = len(table) - 1

    def add(heading, cells, is_first):
        for row, cell in zip(table, [heading, *map(str, cells)], strict=True):
            row.insert(0 if is_first else len(row), cell)

    labels, style = rng.sample(CLASSES, count), rng.random()
    is_numbered = style < 0.1
    if rng.random() < 0.25:
        ids = rng.sample(range(300, 99999), count)
        ids = ids if is_numbered or rng.random() < 0.5 else [f"TX{n}" for n in range(count)]
        add(rng.choice(["id", "transcript_id", "Accession", "Entrez"]), ids, True)
    if rng.random() < 0.2 and (has_header or is_word):
        flags = rng.choices([0, 1], k=count)
        add(rng.choice(["expressed", "is_blank", "flag"]), flags, rng.random() < 0.3)
    is_last = 0.65 <= style < 0.7
    if rng.random() < 0.15 and not (is_last and separator == " "):
        add("Remarks", rng.choices(["", "checked", "to do"], k=count), False)
    if is_numbered:
        labels = sorted(rng.sample(range(2, 40), count))
    if style < 0.7:
        add(rng.choice(["class", "name", "Gene", "Animal", ""]), labels, not is_last)
    if rng.random() < 0.2 and not is_numbered:
        start = rng.randint(0, 1)
        add(rng.choice(["", "index", "No."]), range(start, start + count), True)
    return labels if style < 0.7 else None


def write(rng, table, separator, may_pad):
    above = rng.sample(TITLES, rng.choice([0, 0, 1, 3]))
    above += [[]] * (bool(above) and rng.random() < 0.5)
    above = SAMPLE_SHEET if rng.random() < 0.03 else above
    below = [[], rng.choice(NOTES)][rng.randint(0, 1) :] if rng.random() < 0.25 else []
    if rng.random() < 0.1:
        table.insert(rng.randint(1, len(table)), [])
    rows = [*above, *table, *below]
    if separator != " " and may_pad and rng.random() < 0.3:  # as a spreadsheet saves it
        margin, width = rng.choice([0, 0, 1]), max(map(len, rows)) + rng.choice([0, 0, 2])
        rows = [[""] * margin + row + [""] * (width - len(row)) for row in rows]
    quotes_all, gap = rng.random() < 0.15, separator + " " * rng.choice([0, 0, 0, 1, 2])

    def spell(row):
        is_prose = separator == " " and len(row) == 1 and row in above + below
        return gap.join(
            f'"{cell.strip(QUOTE)}"' if quotes_all or (separator in cell and not is_prose) else cell
            for cell in row
        )

    end = rng.choice(["\n", "\r\n"])
    return "".join(spell(row) + end for row in rows)
