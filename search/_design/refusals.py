"""Refuse requests that cannot hold together, and name the nearest request that can."""

from dataclasses import replace

import numpy as np

from codebooks._bounds.rows import check_weight
from codebooks._checks.validation import (
    check_alphabet,
    check_count,
    check_size,
    column_support,
)
from codebooks._codebook.space import Space
from codebooks.search._engines.run import Run

_WEIGHTS_TRIED = 64


def checked_space(
    n_classes: int, alphabet: int, density: float, weight: int | None, balanced: bool
) -> Space:
    alphabet = check_alphabet(alphabet)
    support = column_support(n_classes, density, alphabet)
    weight = None if weight is None else check_weight(weight, alphabet, density)
    if not isinstance(balanced, bool | np.bool_):
        raise TypeError(f"balanced must be True or False, not {balanced!r}")
    return Space(n_classes, alphabet, support, weight, bool(balanced))


def refuse_without_lengths(space: Space) -> None:
    if space.weight is None or _has_lengths(space):
        return
    others = (replace(space, weight=other) for other in _by_nearness(space.weight, 2**20))
    advice = next((f"Try weight={s.weight}" for s in others if _has_lengths(s)), "")
    raise ValueError(
        f"no length gives {space.n_classes:,} classes different rows and different columns"
        f"{with_constraints(space)}. {advice or 'Leave out the weight'}"
    )


def _has_lengths(space: Space) -> bool:
    return space.fewest_columns <= space.most_columns


def _by_nearness(weight: int, length: int) -> list[int]:
    """List other weights, the nearest first, and last the one with the most words."""
    nearest = min(weight, length - 1)
    near = range(max(1, nearest - _WEIGHTS_TRIED), min(length, nearest + _WEIGHTS_TRIED))
    return [*sorted(set(near) - {weight}, key=lambda w: (abs(w - weight), w)), max(1, length // 2)]


def with_constraints(space: Space, word: str = "with") -> str:
    given = " and ".join(f"{name}={value}" for name, value in space.constraints.items())
    return f" {word} {given}" if given else ""


def _other_weight(space: Space, length: int, distance: int) -> list[str]:
    """Name the nearest weight that the bounds allow at this length, if there is one."""
    for weight in _by_nearness(space.weight, length) if space.weight else ():
        other = replace(space, weight=weight)
        if other.allows(length) and other.row_bound(length).value >= distance:
            return [f"weight={weight}"]
    return []


def checked_length(space: Space, length: object) -> int:
    count, k = check_count("length", length), space.n_classes
    if not space.constraints or space.allows(count):
        return space.check_length(count)
    check_size(k, count)
    is_short = count < space.fewest_columns
    if space.weight is not None and count <= space.weight:
        reason = "a row needs more columns than ones"
    elif (
        space.weight is not None and space.balanced and replace(space, balanced=False).allows(count)
    ):
        reason = "even columns need half of all the entries to be ones"
    elif is_short:
        reason = "there are too few different codewords, or their columns would repeat"
    else:
        reason = "there are too few different columns"
    nearest = space.fewest_columns if is_short else space.most_columns
    others = [f"length={nearest}"] * _has_lengths(space) + _other_weight(space, count, 1)
    if not others:
        refuse_without_lengths(space)
    raise ValueError(
        f"length={count} is impossible for {k:,} classes{with_constraints(space)}: {reason}. "
        f"Ask for {' or '.join(others)}"
    )


def refuse_impossible(run: Run, distance: int) -> None:
    size = f"{run.space.n_classes:,} classes and {run.length:,} columns"
    size += with_constraints(run.space, "at")
    if distance > run.bound.value:
        others = "".join(f", or try {w}" for w in _other_weight(run.space, run.length, distance))
        raise ValueError(
            f"distance={distance} is impossible with {size}: the most is {run.bound}. "
            "Leave out the length to get the shortest codebook that reaches it"
            f"{others}"
        )
    if run.column_floor > (most := run.space.column_bound(run.length)).value:
        raise ValueError(
            f"column_distance={run.column_floor} is impossible with {size}: the most is {most}"
        )


def refuse_shortfall(run: Run, distance: int) -> None:
    constraints = with_constraints(run.space, "and")
    if run.best is None:
        if constraints:
            raise ValueError(
                f"found no codebook for {run.space.n_classes:,} classes with length={run.length}"
                f"{constraints} whose rows and columns all differ: "
                "change the length, or raise effort"
            )
        return
    for name, wanted, found in (
        ("column_distance", run.column_floor, run.best.column_distance),
        ("distance", distance, run.best.row_distance),
    ):
        if found < wanted:
            raise ValueError(
                f"found no codebook of length={run.length} with {name}={wanted}{constraints}: the "
                f"best had {found}. Ask for that, change the length, or raise effort"
            )
