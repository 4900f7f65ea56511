import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import codebooks as cb
from codebooks._cli import console

DOCS = Path(__file__).parents[2] / "docs"


def parsed(output):
    return cb.load(io.StringIO(output))


def test_design_keeps_results_and_messages_apart(run):
    status, output, errors = run("design 10 15")
    assert (status, parsed(output)) == (0, cb.design(10, 15))
    assert errors.endswith("10 classes x 15 columns, binary; row distance 8, optimal\n")
    assert run("design 10 15 -o book.json -q") == (0, "", "")
    assert cb.load("book.json").provenance["row_distance"] == 8


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--distance 5", {"distance": 5}),
        ("15 --column-distance 3 --seed 2 -j 1", {"length": 15, "column_distance": 3, "seed": 2}),
        ("6 --alphabet 4 --effort 0.1", {"length": 6, "alphabet": 4, "effort": 0.1}),
        ("30 --density 0.5 --effort 0.1", {"length": 30, "density": 0.5, "effort": 0.1}),
    ],
)
def test_design_mirrors_the_library(run, flags, options):
    assert parsed(run(f"design 10 {flags}")[1]) == cb.design(10, **options)


@pytest.mark.parametrize("search", ["tabu", "hill-climb", "cpsat"])
def test_a_single_search_never_loses_its_start(run, search):
    _, output, _ = run(f"design 10 15 --search {search} --start figure1.csv --effort 0.02")
    assert cb.row_distance(parsed(output)) >= 7


@pytest.mark.parametrize(
    ("argument", "contents", "classes"),
    [
        ("'cat, dog ,eel'", b"", ("cat", "dog", "eel")),
        ("3,5,8", b"", (3, 5, 8)),
        ("-1,0,1", b"", (-1, 0, 1)),
        ("names.txt", b"# our classes\n# 1\n# 2\ncat\n", ("# 1", "# 2", "cat")),
        ("""'"a,b",c,d'""", b"", ("a,b", "c", "d")),
        (
            "names.txt",
            "Class\r\nÄpfel\r\n\r\na, b\r\nc;\r\n".encode("cp1252"),
            ("Äpfel", "a, b", "c"),
        ),
        ("-", b"cat,dog,eel\n", ("cat", "dog", "eel")),
    ],
)
def test_classes_by_name(run, argument, contents, classes):
    Path("names.txt").write_bytes(contents)
    assert parsed(run(f"generate one-vs-all {argument}", contents)[1]).classes == classes


@pytest.mark.parametrize(
    ("command", "make"),
    [
        ("exhaustive 1,2,3,4,5", lambda: cb.load("figure2.csv")),
        ("random-dense 8 12 --trials 9 --seed 3", lambda: cb.random_dense(8, 12, trials=9, seed=3)),
        ("random-sparse 8 --trials 9", lambda: cb.random_sparse(8, trials=9)),
        ("bch 10 15", lambda: cb.bch(10, 15)),
        ("hadamard 12", lambda: cb.hadamard(12)),
        ("one-vs-one 4", lambda: cb.one_vs_one(4)),
        ("ordinal 4", lambda: cb.ordinal(4)),
        ("ternary-complete 4", lambda: cb.ternary_complete(4)),
    ],
)
def test_generate(run, command, make):
    _, output, errors = run(f"generate {command}")
    assert parsed(output) == make()
    assert f"row distance {cb.row_distance(make())}" in errors


def test_extend_in_place_keeps_the_old_entries(run):
    before = cb.load("figure1_r.csv")
    assert (
        run("extend figure1_r.csv --classes k,7 --columns 2 --effort 0.1 -o figure1_r.csv")[0] == 0
    )
    after = cb.load("figure1_r.csv")
    assert (after.classes, after.length) == ((*before.classes, "k", "7"), 17)
    assert np.array_equal(after.matrix[:10, :15], before.matrix)


def test_audit(run):
    report = cb.audit(cb.load("figure1.csv"))
    assert run("audit figure1.csv")[:2] == (0, f"{report}\n")
    figures = json.loads(run("audit - --json", Path("figure1_spreadsheet.csv").read_bytes())[1])
    assert (figures["row_distance"], figures["column_distance"]) == (7, 2)
    assert figures.keys() == report.to_dict().keys()


def test_audit_as_a_gate(run):
    assert run("audit figure1.csv --min-distance 7 --require-trainable")[0] == 0
    assert run("audit figure1.csv --min-distance 8")[::2] == (
        1,
        "codebooks: row distance 7 is below 8\n",
    )
    assert run("audit sylvester_first_ten_rows.csv --min-distance 16")[0] == 0
    assert run("audit sylvester_first_ten_rows.csv --require-trainable")[0] == 1


def test_one_line_says_how_a_file_was_read(run):
    status, output, errors = run("convert barcodes/spaced_bits_padded.csv --label-column 1")
    assert (status, parsed(output).matrix.shape) == (0, (7, 8))
    assert errors.splitlines()[0].endswith("ignored lines 1-3 and column 2 ('id')")
    assert run("audit barcodes/repeated_label.csv --repeated-labels drop -q")[::2] == (0, "")
    assert run("design 5 -o ours.csv -q")[0] == 0
    assert run("audit ours.csv")[::2] == (0, "")
    assert "ant,ACC" in run("convert barcodes/letters.csv --column Code")[1]
    assert "fitcecoc takes only" in run("convert barcodes/letters.csv -o dna.mat")[2]


def test_bound_and_frontier(run):
    assert "at most 8 (Plotkin)" in run("bound 10 15")[1]
    assert json.loads(run("bound 26 71 --density 0.5 --json")[1])["row_bound"] == 9
    points = json.loads(run("frontier 16 --max-distance 3 --json --plot frontier.svg")[1])
    # The Hamming code has 16 words of length 7.
    assert points[2] == {"distance": 3, "length": 7, "shortest_possible": 7, "is_optimal": True}
    assert "<svg" in Path("frontier.svg").read_text()
    assert run("frontier 16 --max-distance 3")[1].splitlines()[3].split() == [
        "3",
        "1",
        "7",
        "7",
        "optimal",
    ]


def test_convert(run):
    book = cb.load("figure1_r.csv")
    assert run("convert figure1_r.csv b.mat")[0] == run("convert b.mat -o b.tsv")[0] == 0
    assert cb.load("b.tsv") == book
    assert "no labels" in run("convert b.tsv b.npy --transpose-output")[2]
    output = run("convert - --transpose --bare --zero-one", Path("b.npy").read_bytes())[1]
    assert output.replace(",", "") == Path("figure1_bits.txt").read_text()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("design 10 3", "the minimum is 4"),
        ("design 3 4", "only 3 different columns"),
        ("design 1", "at least 2"),
        ("design -3 5", "negative"),
        ("design 2.5", "whole number"),
        ("design 1,000 20", "whole number"),
        ("design ten", "not a count"),
        ("design a,b,a", "duplicate class label 'a'"),
        ("design names.txt", "names.txt: No such file"),
        ("design 10 x", "LENGTH"),
        ("design 10 15 --start figure1.csv", "--search"),
        ("design 10 --search tabu", "LENGTH"),
        ("generate exhaustive 40", "limit"),
        ("generate ordinal 5 9", "takes no length"),
        ("generate golay 5", "hadamard"),
        ("extend figure1.csv", "--columns"),
        ("audit", "FILE"),
        ("audit .", "directory"),
        ("audit -", "empty"),
        ("audit figure1.csv --kind fuzzy", "binary, ternary, q-ary"),
        ("audit figure1.csv --plot audit.doc", ".png"),
        ("audit figure1.csv --encoding klingon", "unknown"),
        ("convert figure1.csv a.csv -o b.csv", "one output"),
        ("audti", "audti"),
    ],
)
def test_a_mistake_costs_one_line(run, command, cause):
    status, output, errors = run(command)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


@pytest.mark.parametrize(
    "flags",
    [
        "-o missing/b.csv",
        "-o b.xlsx",
        "-o b.mat --zero-one",
        "-o b.json --bare",
        "--density .5 --zero-one",
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_search(run, monkeypatch, flags):
    monkeypatch.setitem(vars(cb), "design", lambda *_, **__: pytest.fail("searched"))
    assert run(f"design 10 15 {flags}")[0] == 2


def test_ctrl_c_still_writes_the_best_codebook(run, monkeypatch):
    def press_ctrl_c(self, progress):
        if progress.row_distance:
            raise KeyboardInterrupt

    monkeypatch.setattr(console.ProgressDisplay, "__call__", press_ctrl_c)
    status, _, errors = run("design 100 100 --search tabu --effort 1000 -o best.csv")
    assert (status, "interrupted" in errors) == (130, True)
    assert not cb.audit(cb.load("best.csv")).problems


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.parametrize("quiet", [True, False])
def test_long_work_shows_progress(capsys, monkeypatch, is_terminal, quiet):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(console, "_BAR_DELAY", 0)
    monkeypatch.setattr(console, "_LOG_INTERVAL", 0)
    with console.ProgressDisplay(quiet=quiet) as display:
        display(cb.Progress("tabu", 0.25, 7, 8))
    output, errors = capsys.readouterr()
    assert (output, "tabu, row distance 7 of at most 8" in errors) == ("", not quiet)


@pytest.mark.parametrize(
    "command",
    [
        "audit figure1_spreadsheet.csv",
        "convert figure1_spreadsheet.csv",
        "bound 26 31",
        "generate hadamard 26",
    ],
)
def test_a_plain_terminal_and_no_heavy_imports(samples, command):
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "codebooks", *command.split()],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        cwd=samples,
        capture_output=True,
        text=True,
        check=True,
    )
    assert (r"'\xc4pfel'" in finished.stdout) == command.startswith("audit")
    heavy = "numba|scipy|sklearn|ortools|galois|matplotlib|openpyxl|rich"
    assert not re.findall(rf"\| +({heavy})\n", finished.stderr)


@pytest.mark.parametrize("page", ["files.md", "trainers.md"])
def test_the_shell_blocks_of_the_manual(run, page):
    """Run each command in this process. In a console block, its output must be as shown."""
    blocks = re.findall(r"```(sh|console)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    steps = []
    for language, text in blocks:
        if language == "sh":
            steps += [(line, None) for line in text.splitlines()]
        else:
            steps += [step.split("\n", 1) for step in f"\n{text}".split("\n$ ")[1:]]
    steps = [step for step in steps if step[0].startswith("codebooks ")]
    assert steps
    for line, shown in steps:
        output = ""
        for command in line.partition("  #")[0].split(" | "):
            status, output, errors = run(command.removeprefix("codebooks "), output.encode())
            assert status == 0, (line, errors)
        assert shown is None or output.strip() == shown.strip()
