"""A change to the library's searches or random draws must not break the catalogue's origins."""

import numpy as np
import pytest

from codebooks.search._catalogue import store
from hunt import files
from hunt.replay import RECIPES, replays

ENTRIES = [entry for name in files.NAMES for entry in store.shipped(name)]


def recipes_in(origin):
    parents = [part for part in origin if isinstance(part, list) and isinstance(part[0], str)]
    return {origin[0]}.union(*map(recipes_in, parents))


def test_the_recipes_are_those_that_the_origins_name():
    named = set().union(*(recipes_in(entry.origin) for entry in ENTRIES))
    assert named == {*RECIPES, store.UNRECORDED}
    unrecorded = [(e.length, e.kernel, e.distance) for e in ENTRIES if not e.is_replayable]
    assert unrecorded == [(108, 8, 52), (268, 15, 120)]


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_shortest_origin_that_names_each_recipe_replays(recipe):
    using = (entry for entry in ENTRIES if recipe in recipes_in(entry.origin))
    assert replays(min(using, key=lambda entry: len(str(entry.origin))))


def test_twenty_random_entries_replay():
    entries = [entry for entry in ENTRIES if entry.is_replayable]
    for index in np.random.default_rng(0).choice(len(entries), 20, replace=False):
        assert replays(entries[index]), entries[index].origin


def test_writing_what_was_read_gives_the_same_files(tmp_path):
    for name in files.NAMES:
        files.write(tmp_path, name, store.shipped(name))
        written, shipped = (store.path_of(folder, name) for folder in (tmp_path, store.FOLDER))
        assert written.read_bytes() == shipped.read_bytes()
