"""The commands' constraints, their files of alike classes, and their files of scores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import codebooks as cb

ANIMALS = ["cat", "dog", "owl", "hen", "oak", "elm"]
VECTORS = np.random.default_rng(0).normal(size=(6, 3)).round(3)
PATHS = dict(zip(ANIMALS, [("a", "fur")] * 2 + [("a", "wing")] * 2 + [("b",)] * 2, strict=True))


@pytest.fixture
def files(run):
    pd.DataFrame(VECTORS, ANIMALS).to_csv("embedding.csv")
    pd.DataFrame(VECTORS @ VECTORS.T, ANIMALS, ANIMALS).to_csv("similarity.csv")
    Path("hierarchy.json").write_text(json.dumps(PATHS))
    np.save("bare.npy", VECTORS)


def made(run, command):
    status, _, errors = run(f"{command} -o made.json")
    assert status == 0, errors
    return cb.load("made.json")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("flag", "options"),
    [
        ("--embedding embedding.csv", {"embedding": VECTORS}),
        ("--similarity similarity.csv", {"similarity": VECTORS @ VECTORS.T}),
        ("--hierarchy hierarchy.json", {"hierarchy": PATHS}),
    ],
)
def test_counted_classes_take_the_labels_of_the_file(run, flag, options):
    expected = cb.design(ANIMALS, 7, distance=2, **options)
    assert made(run, f"design 6 7 --distance 2 {flag}") == expected


@pytest.mark.usefixtures("files")
def test_named_classes_are_found_in_any_order(run):
    expected = cb.design(["elm", "cat", "owl", "dog"], 4, embedding=VECTORS[[5, 0, 2, 1]])
    assert made(run, "design elm,cat,owl,dog 4 --embedding embedding.csv") == expected
    assert made(run, "design 6 7 --embedding bare.npy") == cb.design(6, 7, embedding=VECTORS)


def test_a_panel_keeps_its_weight(run):
    run("design 130 16 --weight 4 -o panel.csv")
    grown = made(run, "extend panel.csv --classes 10")
    assert set((grown.matrix > 0).sum(axis=1)) == {4}
    assert (
        cb.row_distance(grown) == json.loads(run("bound 140 16 --weight 4 --json")[1])["row_bound"]
    )


def test_balanced_columns(run):
    assert not made(run, "design 12 9 --balanced --effort 0.1").matrix.sum(axis=0).any()


def write_scores(book, y):
    scores = book.encode(y) + np.random.default_rng(0).normal(size=(len(y), book.length))
    pd.DataFrame(scores).assign(label=y).to_csv("scores.csv", index=False)
    return scores


def test_a_diagnosis_leads_to_new_columns(run):
    book, y = cb.hadamard(["=1+1", *ANIMALS[1:]], 7), ["=1+1", *ANIMALS[1:]] * 30
    cb.save(book, "book.csv")
    scores = write_scores(book, y)
    status, output, _ = run(
        "diagnose book.csv scores.csv --json --confusions pairs.csv --plot d.png"
    )
    assert (status, Path("d.png").exists()) == (0, True)
    assert json.loads(output)["error"] == np.mean(book.decode(scores) != y) > 0
    assert "\n=" not in Path("pairs.csv").read_text()
    counts = confusion_matrix(y, book.decode(scores), labels=book.classes)
    expected = cb.extend(book, columns=2, similarity=counts)
    assert made(run, "extend book.csv --columns 2 --similarity pairs.csv") == expected


@pytest.mark.parametrize("labels", [ANIMALS, [0, 1, 2, 3, 4, 5], ["a", "b", "c", "d", "e", "07"]])
def test_scores_place_a_new_class(run, labels):
    whole = cb.hadamard(labels, 7)
    cb.save(cb.Codebook(whole.matrix[:5], labels[:5]), "book.csv")
    write_scores(whole, labels[5:] * 50)
    assert made(run, "extend book.csv --scores scores.csv") == whole


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(run):
    book = cb.hadamard(ANIMALS, 7)
    cb.save(book, "book.csv")
    write_scores(cb.Codebook(book.matrix[:2], ["weight=4", "kitten"]), ["weight=4"] * 50)
    status, _, errors = run("extend book.csv --scores scores.csv -q")
    assert (status, errors.count("\n")) == (0, 1)
    assert errors.startswith("codebooks: warning: the codeword of the new class 'weight=4' is too")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("design 7 7 --embedding embedding.csv", "describes 6 classes, not 7"),
        ("design a,b,c 3 --embedding bare.npy", "describes 6 classes, not 3"),
        ("design cat,fox,oak --hierarchy hierarchy.json", "no row for 'fox'"),
        ("design 6 7 --embedding embedding.csv --hierarchy hierarchy.json", "only one of"),
        ("design 20 16 --weight 4 --alphabet 3", "--weight 4 and --alphabet 3"),
        ("design 20 16 --weight 4 --search tabu", "takes no --weight"),
        ("extend figure1.csv --classes 1 --weight 4 --any-weight", "only one of"),
        ("diagnose - -", "only one file"),
    ],
)
def test_mistakes_are_named(run, command, message):
    status, _, errors = run(command)
    assert status == 2
    assert message in errors


@pytest.mark.parametrize(
    "text",
    [
        "Gene\nGad1\nSst\nVip",
        "Gene,expr\nGad1,1.5\nSst,2\nVip,0",
        "My panel\nid;Gene name\nT1;Gad1\nT2;Sst\nT3;Vip",
        "Gad1\t1.5\nSst\t2\nVip\t0",
    ],
)
def test_labels_are_found_under_a_heading_and_in_a_table(run, text):
    Path("genes.csv").write_text(text)
    assert made(run, "generate one-vs-all genes.csv").classes == ("Gad1", "Sst", "Vip")


def test_a_comma_may_be_part_of_a_label(run):
    Path("names.txt").write_text("Smith, Ann\nJones, Bo\ntarget")
    assert made(run, "generate ordinal names.txt").classes == ("Smith, Ann", "Jones, Bo", "target")


@pytest.mark.parametrize("stem", ["f", "score_"])
def test_scores_are_matched_to_the_learners_by_name(run, stem):
    book, y = cb.hadamard(12, 11), np.arange(120) % 12
    cb.save(book, "book.csv")
    frame = pd.DataFrame(3.0 * book.encode(y)).add_prefix(stem).sort_index(axis=1).assign(y=y)
    frame.to_csv("sorted.csv")
    _, output, errors = run("diagnose book.csv sorted.csv --json --no-learn")
    assert (json.loads(output)["error"], "order of their names" in errors) == (0, True)
    frame.drop(columns=f"{stem}10").to_csv("short.csv")
    status, _, errors = run("diagnose book.csv short.csv")
    assert (status, "f10" in errors) == (2, True)


def test_scores_are_matched_to_the_names_in_the_codebook_s_file(run):
    book, names = cb.hadamard(ANIMALS, 7), ["f6", "big", "f0", "tame", "label2", "true", "red"]
    pd.DataFrame(book.matrix, ANIMALS, names).to_csv("book.csv")
    pd.DataFrame(3.0 * book.matrix, ANIMALS, names).sort_index(axis=1).to_csv("scores.csv")
    assert json.loads(run("diagnose book.csv scores.csv --json --no-learn")[1])["error"] == 0


def test_a_design_in_letters(run):
    words = run("design 16 4 --alphabet 4 --letters ACGT --bare --effort 0.05")[1].split()
    assert (len(set(words)), set("".join(words))) == (16, set("ACGT"))
    assert "takes 5 letters" in run("design 16 4 --alphabet 5 --letters ACGT")[2]


@pytest.mark.usefixtures("files")
def test_each_file_of_alike_classes_says_how_it_was_read(run):
    for kind, name, account in [
        ("embedding", "embedding.csv", "labels from column 1, entries from columns 2-4"),
        ("similarity", "similarity.csv", "labels from column 1, values from columns 2-7"),
        ("hierarchy", "hierarchy.json", "6 classes, such as 'cat' under 'a > fur'"),
    ]:
        assert run(f"design 6 7 --{kind} {name} --effort 0.05")[2].startswith(f"{name}: {account}")


def test_select_mirrors_the_library_and_keeps_the_letters(run):
    pool = cb.load("barcodes/letters.csv")
    _, output, errors = run("select barcodes/letters.csv --classes 3")
    assert set(output.split()[1:]) < set(Path("barcodes/letters.csv").read_text().split())
    assert errors.endswith("row distance 3, optimal for this pool\n")
    assert made(run, "select barcodes/letters.csv --distance 3") == cb.select(pool, distance=3)
    book, y = cb.hadamard(ANIMALS, 7), ANIMALS * 30
    cb.save(book, "book.csv")
    expected = cb.select(book, columns=4, scores=write_scores(book, y), y=y)
    assert made(run, "select book.csv --columns 4 --scores scores.csv") == expected
    assert "say what to keep" in run("select book.csv")[2]


def test_row_numbers_are_no_part_of_a_label(run):
    pd.Series(ANIMALS).to_csv("names.csv")
    assert "head the column of labels" in run("generate ordinal names.csv")[2]
