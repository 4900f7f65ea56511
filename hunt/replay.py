"""Make a code again from its origin alone."""

from collections.abc import Callable

from codebooks._generators.algebra.code import Code
from codebooks.search._catalogue.store import Entry, Origin, cut
from hunt.binary.lifts import lift
from hunt.binary.permuted_codes import permuted_code
from hunt.binary.tower_search import tower_search
from hunt.constant_weight import recipes as weights
from hunt.constant_weight.code import InvariantCode
from hunt.constant_weight.short_search import weight_trials
from hunt.linear import orbit_search, rules
from hunt.nonlinear import cliques, word_lists
from hunt.nonlinear.linear_cuts import linear_cut
from hunt.nonlinear.symmetric_cosets import (
    exchanged_cosets,
    symmetric_cosets,
)
from hunt.origins import entry_of

_RECIPES: list[Callable[..., Code | InvariantCode]] = [
    rules.simplex,
    rules.single_check,
    rules.reed_muller,
    rules.reed_solomon,
    rules.quadratic_residue,
    rules.constacyclic,
    rules.extend,
    rules.shorten,
    rules.subcode,
    rules.residual,
    rules.puncture,
    rules.drop_repeats,
    rules.construction_x,
    rules.juxtapose,
    rules.plotkin_sum,
    rules.concatenate,
    rules.walk,
    orbit_search.orbit_packing,
    orbit_search.orbit_swapping,
    tower_search,
    permuted_code,
    lift,
    cliques.clique_search,
    cliques.enlarge,
    symmetric_cosets,
    exchanged_cosets,
    word_lists.generalised_hadamard,
    word_lists.kronecker_sum,
    word_lists.shorten_words,
    word_lists.add_parity,
    cut,
    linear_cut,
    weights.weight_orbits,
    weights.refine,
    weight_trials,
    weights.subgroup,
    weights.regroup,
    weights.shorten_weight,
    weights.lengthen_weight,
]
RECIPES = {recipe.__name__: recipe for recipe in _RECIPES}


def _is_origin(argument: object) -> bool:
    return isinstance(argument, list) and isinstance(argument[0], str)


def follow(origin: Origin) -> Code | InvariantCode:
    name, *arguments = origin
    return RECIPES[name](*(follow(a) if _is_origin(a) else a for a in arguments))


def replays(entry: Entry) -> bool:
    """Say whether the entry's origin gives its code, symbol for symbol."""
    return entry_of(follow(entry.origin), entry.origin) == entry


def spelled_out(origin: Origin) -> str:
    """Write an origin as the calls that it stands for.

    >>> spelled_out(["shorten", ["simplex", 3, 3], 0])
    'shorten(simplex(3, 3), 0)'
    """
    name, *arguments = origin
    return f"{name}({', '.join(spelled_out(a) if _is_origin(a) else repr(a) for a in arguments)})"
