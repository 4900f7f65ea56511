"""Every code of one weight that we ship is measured again, and can be made again."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from codebooks.search._catalogue import store
from codebooks.search._constructions import weight_codes
from hunt import files
from hunt.__main__ import app
from hunt.constant_weight import short_search
from hunt.constant_weight.code import Shape


def most_shared(masks):
    bits = (masks[:, None] >> np.arange(62) & 1).astype(np.float32)
    bits, most = bits[:, bits.any(axis=0)], 0
    for start in range(0, len(bits), 256):
        shared = bits[start : start + 256] @ bits[start:].T
        np.fill_diagonal(shared, 0)
        most = max(most, shared.max())
    return most


def test_every_entry_is_what_it_says():
    entries = store.shipped(store.CONSTANT_WEIGHT)
    assert len(entries) == len(store.of_one_weight()) > 300
    for entry in entries:
        masks = entry.code().words() @ (1 << np.arange(entry.length))
        assert len(masks) == entry.size
        assert {mask.bit_count() for mask in masks.tolist()} == {entry.weight}
        assert masks.max() < 2**entry.length
        assert 2 * (entry.weight - most_shared(masks)) >= entry.distance, entry
        assert store.root_of(entry.origin)[0] in ("weight_orbits", "weight_trials")


def test_entries_are_near_the_published_records_and_within_the_published_bounds(records):
    with (records / "constant_weight.csv").open() as lines:
        table = {Shape(*(int(r[name]) for name in Shape._fields)): r for r in csv.DictReader(lines)}
    shares = []
    for shape, entry in store.of_one_weight().items():
        if entry.origin[0] != "weight_trials" or shape in table:
            assert entry.size <= int(table[shape]["upper"] or entry.size)
        if entry.origin[0] != "weight_trials":
            shares.append(entry.size / int(table[shape]["lower"]))
    assert np.mean(shares) > 0.98


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_sample_replays_from_its_origins():
    result = run("replay", "--weight", 5, "--sample", 5)
    assert (result.exit_code, result.output.count("weight 5 the same")) == (0, 5)
    assert run("replay", "--length", 99, "--weight", 4).exit_code == 2


def test_replay_notices_a_false_origin(tmp_path):
    false = replace(store.of_one_weight()[16, 4, 4], origin=["weight_orbits", 16, 4, 4, 1, 0])
    files.write(tmp_path, store.CONSTANT_WEIGHT, [false])
    result = run("replay", "--folder", tmp_path)
    assert (result.exit_code, "DIFFERENT" in result.output) == (1, True)


def test_the_short_search_adds_a_shape_that_has_no_code(tmp_path, monkeypatch):
    monkeypatch.setattr(short_search, "shapes", lambda: [Shape(13, 6, 4)])
    monkeypatch.setattr(weight_codes, "of_one_weight", dict)  # or design has this code already
    for _ in range(2):
        assert run("shapes", "--folder", tmp_path, "--milliseconds", 100).exit_code == 0
    [entry] = store.read(tmp_path, store.CONSTANT_WEIGHT)
    assert entry.code().size == 13  # the projective plane of order 3
    assert run("replay", "--folder", tmp_path).exit_code == 0


@pytest.mark.filterwarnings("error")
def test_the_long_search_builds_a_catalogue_from_nothing_and_resumes(tmp_path):
    aims = tmp_path / "aims.csv"
    for rows in ("7,4,3,7\n8,4,4,14\n", "7,4,3,7\n8,4,4,14\n13,6,4,13\n"):
        aims.write_text(f"length,distance,weight,lower\n{rows}")
        result = run("weights", aims, "--checkpoint", tmp_path / "pool", "--folder", tmp_path)
        assert result.exit_code == 0, result.output
    entries = store.read(tmp_path, store.CONSTANT_WEIGHT)
    assert sorted(entry.code().size for entry in entries) == [7, 13, 14]
    assert run("replay", "--folder", tmp_path).exit_code == 0
